"""Run an image encoder in torch, on the best device."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from PIL import Image

from rankviz.encoders.devices import best_device, taking_turns
from rankviz.encoders.towers import Network, unit
from rankviz.photos.decode import without_far_ends

_seeding = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Repeatable initial weights and dropout, leaving the caller's random state as it was."""
    on_gpu = (kind := best_device()) != "cpu"
    with _seeding, torch.random.fork_rng([0] * on_gpu, device_type=kind):
        (torch.manual_seed if on_gpu else torch.default_generator.manual_seed)(seed)
        yield


def geometry_of(transform: Any) -> Callable[[Image.Image], Image.Image]:
    """The model's own resize and crop: the steps of its transform that come before the tensor."""
    steps = transform.transforms
    steps = steps[: next(i for i, step in enumerate(steps) if "ToTensor" in type(step).__name__)]

    def to_input_size(image: Image.Image) -> Image.Image:
        image = without_far_ends(image)
        for step in steps:
            image = step(image)
        return image

    return to_input_size


def standardise(pixels: Any, network: Network) -> Any:
    """(n, h, w, 3) bytes → (n, 3, h, w) floats, on the pixels' device."""
    mean, std = (torch.tensor(values, device=pixels.device) for values in (network.mean, network.std))
    return ((pixels / 255 - mean) / std).permute(0, 3, 1, 2)


def resize_for_crop(side: int) -> Callable[[Image.Image], Image.Image]:
    """OrdinalCLIP squashes a photo to 256 × 256 and crops 224 × 224 from it."""
    return lambda image: image.resize((side * 8 // 7,) * 2, Image.Resampling.BILINEAR)


def resize_then_crop(side: int) -> Callable[[Image.Image], Image.Image]:
    margin = (side * 8 // 7 - side) // 2
    return lambda image: resize_for_crop(side)(image).crop((margin, margin, margin + side, margin + side))


class Projected(torch.nn.Module):
    """An image encoder to train: unit vectors, after a linear layer if a `width` is given."""

    def __init__(self, network: Network, width: int | None = None) -> None:
        super().__init__()
        self.backbone, self.projection = network.module, torch.nn.Identity()
        if width:
            with torch.no_grad():
                own_width = self.backbone(torch.zeros(1, 3, network.side, network.side)).shape[1]
            self.projection = torch.nn.Linear(own_width, width)

    def forward(self, pixels: Any) -> Any:
        return torch.nn.functional.normalize(self.projection(self.backbone(pixels)).float())


class TorchTower:
    def __init__(self, network: Network, half: bool = False, middle_blocks: Sequence[Any] = ()) -> None:
        self._means: list[Any] = []  # of the pass under way
        for block in middle_blocks:
            block.register_forward_hook(lambda _, __, tokens: self._means.append(tokens.float().mean(1)))
        self._network = network
        self._device = torch.device(best_device())
        self._half = half
        with taking_turns():
            self._module = network.module.to(self._device).eval()
        self._one_at_a_time = threading.Lock()  # torch uses every core; other threads decode meanwhile
        self._fits = 256  # photos a pass; halved whenever the device runs out of memory

    def prepare(self, image: Image.Image) -> np.ndarray:
        return np.asarray(self._network.to_input_size(image))

    def embed(self, prepared: Sequence[np.ndarray]) -> np.ndarray:
        return self.embed_with_layers(prepared)[0]

    def embed_with_layers(self, prepared: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        # Bytes cross to the GPU: a quarter of the traffic. NumPy copies them, as torch would take every core.
        shape, pinned = (len(prepared), *prepared[0].shape), self._device.type == "cuda"
        pixels = torch.empty(shape, dtype=torch.uint8, pin_memory=pinned)
        np.stack(prepared, out=pixels.numpy())
        with self._one_at_a_time, taking_turns():
            while True:
                try:
                    outputs = np.concatenate([self._vectors(part) for part in pixels.split(self._fits)])
                    width = outputs.shape[1] - sum(mean.shape[1] for mean in self._means)
                    return unit(outputs[:, :width]), outputs[:, width:]
                except RuntimeError as error:
                    if "out of memory" not in str(error) or self._fits == 1:
                        raise
                    self._fits = max(1, min(self._fits, len(pixels)) // 2)

    def _vectors(self, pixels: Any) -> np.ndarray:
        vectors = self._forward(pixels, self._half)
        overflowed = self._half and not np.isfinite(vectors).all()
        return self._forward(pixels, half=False) if overflowed else vectors

    def _forward(self, pixels: Any, half: bool) -> np.ndarray:
        with (
            torch.inference_mode(),
            torch.autocast(self._device.type, torch.float16 if half else None, enabled=half),
            torch.backends.cudnn.flags(enabled=True, allow_tf32=half),
        ):
            inputs = standardise(pixels.to(self._device, non_blocking=True), self._network)
            self._means.clear()
            vectors = self._module(inputs).float()
            return torch.cat([vectors, *self._means], 1).cpu().numpy()
