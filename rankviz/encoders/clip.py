"""Any open_clip model: images and text in one space."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankviz.encoders.base import INT7, INT8, REDUCED, Encoder, Network, Tower, unit
from rankviz.encoders.devices import best_device
from rankviz.encoders.fast import IntegerModel, float_tower
from rankviz.encoders.hub import hub_file
from rankviz.errors import RankvizError
from rankviz.jobs import Progress

_WEIGHT_FILES = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
# The default model is spelt out here, as asking open_clip costs seconds of importing torch.
_DEFAULT_SOURCE = "ViT-B-32-quickgelu/openai"
DEFAULT_REPOSITORY = "timm/vit_base_patch32_clip_224.openai"
_DEFAULT_SIDE = 224


class ClipEncoder(Encoder):
    has_text = True
    _embed_text: Any = None

    def __init__(self, name: str, source: str) -> None:
        super().__init__(name)
        self.is_default = source == _DEFAULT_SOURCE
        self._architecture, _, self._tag = source.partition("/")

    @functools.cached_property
    def _published(self) -> dict[str, Any]:
        import open_clip

        published = open_clip.get_pretrained_cfg(self._architecture, self._tag)
        if not published.get("hf_hub"):
            raise RankvizError(f"open_clip.list_pretrained() has no “{self._architecture}/{self._tag}”.")
        if published.get("quick_gelu") and not self._architecture.endswith("-quickgelu"):
            self._architecture += "-quickgelu"
        return dict(published)

    @property
    def short_side(self) -> int:
        if self.is_default:
            return _DEFAULT_SIDE
        import open_clip

        assert self._published
        return int(np.max(open_clip.get_model_config(self._architecture)["vision_cfg"]["image_size"]))

    def weights(self, progress: Progress | None = None) -> Path:
        if self.is_default:
            return hub_file(DEFAULT_REPOSITORY, _WEIGHT_FILES[0], progress=progress)
        repository, _, name = self._published["hf_hub"].rpartition("/")
        return hub_file(repository, *([name] if name else _WEIGHT_FILES), progress=progress)

    def download(self, progress: Progress) -> None:
        self.weights(progress)
        if self.is_default:
            hub_file(DEFAULT_REPOSITORY, "tokenizer.json", progress=progress.quiet())

    def model(self, untrained_seed: int | None = None) -> tuple[Any, Any]:
        """A fresh open_clip model, and its own preprocessing."""
        import open_clip

        from rankviz.encoders.torch_tower import seeded

        published = self._published
        logging.disable(logging.WARNING)  # open_clip warns of random weights, which are asked for here
        try:
            with seeded(untrained_seed or 0):
                model, _, transform = open_clip.create_model_and_transforms(
                    self._architecture,
                    pretrained=str(self.weights()) if untrained_seed is None else None,
                    pretrained_text=False,
                    **{
                        f"image_{key}": published[key]
                        for key in ("mean", "std", "interpolation", "resize_mode")
                    },
                )
        finally:
            logging.disable(logging.NOTSET)
        return model.eval(), transform

    def network(self, untrained_seed: int | None = None) -> Network:
        from rankviz.encoders.torch_tower import geometry_of

        model, transform = self.model(untrained_seed)
        return Network(model.visual, geometry_of(transform), self._published["mean"], self._published["std"])

    def _build_tower(self, variant: str, cache: Path) -> Tower:
        if variant in (INT8, INT7):
            from rankviz.encoders.onnx_tower import OnnxTower

            model = IntegerModel(cache)
            verdict = model.prepare(self.weights(), Progress())  # done already, except on a cluster's worker
            if not verdict.passed or verdict.variant != variant:
                raise RankvizError("The cluster's processors differ from this machine's. Add --exact.")
            return OnnxTower(model.file)
        if variant == REDUCED and self.is_default and best_device() == "cpu":
            return float_tower(self.weights())
        return super()._build_tower(variant, cache)

    def tokenizer(self) -> Any:
        import open_clip

        return open_clip.get_tokenizer(self._architecture)

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        if self._embed_text is None:
            self._embed_text = self._light_text_tower() if self.is_default else self._torch_text_tower()
        return unit(self._embed_text(list(texts)))

    def _light_text_tower(self) -> Any:
        from rankviz.encoders.text_tower import TextTower

        return TextTower(self.weights(), hub_file(DEFAULT_REPOSITORY, "tokenizer.json")).embed

    def _torch_text_tower(self) -> Any:
        import torch

        model, _ = self.model()
        model.visual = None
        model, tokenize = model.to(best_device()), self.tokenizer()

        @torch.inference_mode()
        def embed(texts: list[str]) -> np.ndarray:
            batches = tokenize(texts).to(best_device()).split(128)
            return torch.cat([model.encode_text(batch) for batch in batches]).cpu().numpy()

        return embed
