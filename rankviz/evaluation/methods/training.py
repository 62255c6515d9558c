"""The training loop of fine-tuning and of the ordinal methods: selection on validation, and checkpoints."""

import io
import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from rankviz.encoders.base import Network
from rankviz.encoders.devices import best_device
from rankviz.encoders.torch.tower import seeded, standardise
from rankviz.jobs import Progress, usable_cores
from rankviz.photos.decode import decode, read_file
from rankviz.writing import write_whole

CHECKPOINT_SECONDS = 60
_CACHED_BYTES = 2_000_000_000


@dataclass
class Training:
    model: Any
    optimiser: Any
    photos: int
    batch: int
    epochs: int
    rate_factor: Callable[[float], float]  # of the share of training that is done
    loss: Callable[[np.ndarray, np.random.Generator], Any]  # of a batch's rows
    validate: Callable[[], float]  # higher is better
    validate_every: int = 1


def mixed_precision() -> Any:
    on_gpu = best_device() == "cuda"
    dtype = torch.float16 if on_gpu and not torch.cuda.is_bf16_supported() else torch.bfloat16
    return torch.autocast("cuda" if on_gpu else "cpu", dtype, enabled=on_gpu)


def train(run: Training, seed: int, checkpoint: Path, progress: Progress) -> tuple[int, float]:
    """Leaves the model as it was at its best epoch, and returns that epoch and its score."""
    scaler = torch.amp.GradScaler(enabled=best_device() == "cuda" and not torch.cuda.is_bf16_supported())
    parts = {"model": run.model, "optimiser": run.optimiser, "scaler": scaler}
    rates = [group["lr"] for group in run.optimiser.param_groups]
    state = load(checkpoint) or {"epoch": 0, "best_epoch": 0, "best_score": -math.inf, "best": None}
    for name in parts.keys() & state.keys():
        parts[name].load_state_dict(state.pop(name))
    steps, saved_at = math.ceil(run.photos / run.batch), time.monotonic()
    progress.begin("Training", run.epochs * steps, "steps", state["epoch"] * steps)
    for epoch in range(state["epoch"], run.epochs):
        random = np.random.default_rng([seed, epoch])  # by epoch, so that a resumed run repeats a whole one
        run.model.train()
        for step, rows in enumerate(np.array_split(random.permutation(run.photos), steps), epoch * steps):
            for group, rate in zip(run.optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * run.rate_factor((step + 0.5) / (run.epochs * steps))
            run.optimiser.zero_grad()
            with seeded(int(random.integers(2**31))), mixed_precision():
                loss = run.loss(rows, random)
            scaler.scale(loss).backward()
            scaler.step(run.optimiser)
            scaler.update()
            progress.advance()
        state["epoch"] = epoch + 1
        run.model.eval()
        if (run.epochs - state["epoch"]) % run.validate_every == 0:
            score = run.validate()
            if score > state["best_score"] or state["best"] is None:
                state.update(best_epoch=epoch + 1, best_score=score, best=copy_of(run.model))
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            save(checkpoint, state | {name: part.state_dict() for name, part in parts.items()})
            saved_at = time.monotonic()
    run.model.load_state_dict(state["best"])
    run.model.eval()
    return state["best_epoch"], state["best_score"]


def copy_of(model: Any) -> dict[str, Any]:
    return {
        name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in model.state_dict().items()
    }


def save(file: Path, state: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, buffer := io.BytesIO())
    write_whole(file, buffer.getbuffer())


def load(file: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged. Training is seeded, so starting again gives the same result."""
    try:
        return dict(torch.load(file, map_location="cpu", weights_only=True))
    except (OSError, EOFError, RuntimeError, ValueError, LookupError, pickle.UnpicklingError):
        return None


def as_safetensors(tower: Any, base: str) -> bytes:
    from safetensors.torch import save as serialise

    return bytes(serialise(copy_of(tower), {"base": base}))


class Pixels:
    """Photos at a network's input size, decoded on threads and kept while they fit in memory."""

    def __init__(self, network: Network, resize: Callable[[Image.Image], Image.Image]) -> None:
        self._network, self._resize = network, resize
        self._kept: dict[str, np.ndarray] = {}

    def _read(self, file: str) -> np.ndarray:
        if (pixels := self._kept.get(file)) is None:
            pixels = np.asarray(self._resize(decode(read_file(file), 2 * self._network.side)))
            if len(self._kept) * pixels.nbytes < _CACHED_BYTES:
                self._kept[file] = pixels
        return pixels

    def batch(
        self, files: Sequence[str], random: np.random.Generator | None = None
    ) -> tuple[Any, np.ndarray]:
        """The network's input, and which photos were mirrored. With `random`: random crops and flips."""
        with ThreadPoolExecutor(usable_cores()) as pool:
            photos = list(pool.map(self._read, files))
        side, spare = self._network.side, len(photos[0]) - self._network.side
        corners = (
            random.integers(spare + 1, size=(len(files), 2))
            if random
            else np.full((len(files), 2), spare // 2)
        )
        crops = np.stack(
            [photo[y : y + side, x : x + side] for photo, (y, x) in zip(photos, corners, strict=True)]
        )
        mirrored = random.random(len(files)) < 0.5 if random else np.zeros(len(files), bool)
        crops[mirrored] = crops[mirrored, :, ::-1]
        return standardise(torch.from_numpy(crops).to(best_device()), self._network), mirrored

    def embed(self, tower: Any, files: Sequence[str], progress: Progress) -> np.ndarray:
        def blocks() -> Iterator[np.ndarray]:
            for start in range(0, len(files), 32):
                progress.check()
                with torch.no_grad(), mixed_precision():
                    yield tower(self.batch(files[start : start + 32])[0]).float().cpu().numpy()

        return np.concatenate(list(blocks()))
