"""Any open_clip model: images and text in one space."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankviz.encoders.base import HALF, INT7, INT8, REDUCED, Encoder, Network, Tower, unit
from rankviz.encoders.devices import best_device, taking_turns
from rankviz.encoders.hub import checkpoint_file, hub_file, tokenizer_folder
from rankviz.encoders.onnx.integer_model import IntegerModel
from rankviz.encoders.specs import spec_of
from rankviz.errors import RankvizError
from rankviz.jobs import Progress

_WEIGHT_FILES = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")


class ClipEncoder(Encoder):
    has_text = True
    _embed_text: Any = None

    def __init__(self, name: str, source: str) -> None:
        super().__init__(name)
        self.model_spec = spec_of(f"open_clip:{source}")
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
        if checkpoint := self.model_spec.checkpoint:
            return checkpoint.side
        import open_clip

        assert self._published
        return int(np.max(open_clip.get_model_config(self._architecture)["vision_cfg"]["image_size"]))

    def weights(self, progress: Progress | None = None) -> Path:
        if checkpoint := self.model_spec.checkpoint:
            return checkpoint_file(checkpoint, checkpoint.weights, progress)
        repository, _, name = self._published["hf_hub"].rpartition("/")
        return hub_file(repository, *([name] if name else _WEIGHT_FILES), progress=progress)

    def download(self, progress: Progress) -> None:
        self.weights(progress)
        if checkpoint := self.model_spec.checkpoint:
            checkpoint_file(checkpoint, checkpoint.tokenizer, progress.quiet())

    def model(self, untrained_seed: int | None = None) -> tuple[Any, Any]:
        """A fresh open_clip model, and its own preprocessing."""
        import open_clip

        from rankviz.encoders.torch.tower import seeded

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
        from rankviz.encoders.torch.tower import geometry_of

        model, transform = self.model(untrained_seed)
        return Network(model.visual, geometry_of(transform), self._published["mean"], self._published["std"])

    def _build_tower(self, variant: str, cache: Path) -> Tower:
        checkpoint = self.model_spec.checkpoint
        if checkpoint and variant in (INT8, INT7):
            model = IntegerModel(checkpoint, cache)
            verdict = model.prepare(Progress())  # done already, except on a cluster's worker
            if not verdict.passed or verdict.variant != variant:
                raise RankvizError("The cluster's processors differ from this machine's. Add --exact.")
            return model.tower()
        if checkpoint and variant == REDUCED and best_device() == "cpu":
            from rankviz.encoders.onnx.float_model import float_tower

            return float_tower(checkpoint)[0]
        if checkpoint and variant in (REDUCED, HALF):
            from rankviz.encoders.torch.vit import vit_tower

            return vit_tower(checkpoint, variant == HALF)
        from rankviz.encoders.torch.tower import TorchTower

        network, numbers = self.network(), checkpoint.middle_blocks if checkpoint else ()
        blocks = [network.module.transformer.resblocks[number - 1] for number in numbers]
        return TorchTower(network, variant == HALF, blocks)

    def tokenizer(self) -> Any:
        import open_clip

        assert self._published
        config = open_clip.get_model_config(self._architecture)
        text = config.get("text_cfg") or config["multimodal_cfg"]
        if not (repository := text.get("hf_tokenizer_name")):
            return open_clip.get_tokenizer(self._architecture)
        return open_clip.tokenizer.HFTokenizer(
            str(tokenizer_folder(repository)),
            context_length=text.get("context_length", open_clip.tokenizer.DEFAULT_CONTEXT_LENGTH),
            tokenizer_mode=text.get("tokenizer_mode"),
            **text.get("tokenizer_kwargs", {}) | {"trust_remote_code": False},
        )

    @functools.cached_property
    def multilingual(self) -> Encoder | None:
        from rankviz.encoders.multilingual import MultilingualEncoder

        return MultilingualEncoder(checkpoint) if (checkpoint := self.model_spec.multilingual) else None

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        if self._embed_text is None:
            self._embed_text = self._build_text_tower()
        return unit(self._embed_text(list(texts)))

    def _build_text_tower(self) -> Any:
        if checkpoint := self.model_spec.checkpoint:
            from rankviz.encoders.text_tower import TextTower

            return TextTower(checkpoint).embed
        import torch

        model, _ = self.model()
        model.visual = None
        with taking_turns():
            model, tokenize = model.to(best_device()), self.tokenizer()

        @torch.inference_mode()
        def embed(texts: list[str]) -> np.ndarray:
            with taking_turns():
                batches = tokenize(texts).to(best_device()).split(128)
                return torch.cat([model.encode_text(batch) for batch in batches]).cpu().numpy()

        return embed
