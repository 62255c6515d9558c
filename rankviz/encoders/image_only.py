"""Any timm model, as an encoder of images alone."""

import functools
from typing import Any

from rankviz.encoders.base import Encoder, Network
from rankviz.encoders.hub import hub_file
from rankviz.encoders.specs import spec_of
from rankviz.errors import RankvizError
from rankviz.jobs import Progress


class TimmEncoder(Encoder):
    def __init__(self, name: str, source: str) -> None:
        super().__init__(name)
        self._model, self.model_spec = source, spec_of(f"timm:{source}")

    @functools.cached_property
    def _config(self) -> Any:
        import timm

        try:
            if config := timm.get_pretrained_cfg(self._model):
                return config
        except RuntimeError:
            pass
        raise RankvizError(f"timm has no model “{self._model}”. See timm.list_pretrained().")

    @property
    def short_side(self) -> int:
        return int(max(self._config.input_size) / (self._config.crop_pct or 1))

    def _weights(self, progress: Progress | None = None) -> str:
        if not self._config.hf_hub_id:
            raise RankvizError(f"timm has no published weights for {self._model}.")
        names = ("model.safetensors", "pytorch_model.bin")
        return str(hub_file(self._config.hf_hub_id, *names, progress=progress))

    def download(self, progress: Progress) -> None:
        self._weights(progress)

    def network(self, untrained_seed: int | None = None) -> Network:
        import timm

        from rankviz.encoders.torch.tower import geometry_of, seeded

        trained = untrained_seed is None
        overlay = {"file": self._weights(), "custom_load": False} if trained else None
        with seeded(untrained_seed or 0):
            module = timm.create_model(self._model, trained, pretrained_cfg_overlay=overlay, num_classes=0)
        data = timm.data.resolve_model_data_config(module)
        return Network(
            module.eval(), geometry_of(timm.data.create_transform(**data)), data["mean"], data["std"]
        )
