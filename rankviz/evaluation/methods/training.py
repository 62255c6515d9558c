"""The training loop of fine-tuning and of the ordinal methods: selection on validation, and checkpoints."""

import io
import json
import math
import pickle
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from rankviz.encoders.base import Network
from rankviz.encoders.devices import best_device, taking_turns
from rankviz.encoders.torch.tower import seeded, standardise
from rankviz.jobs import Cancelled, Progress, usable_cores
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
    prefetch: Callable[[np.ndarray], object] = lambda rows: None  # told a batch's rows one step early


def training_precision() -> Any:
    if best_device() != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def mixed_precision() -> Any:
    precision = training_precision()
    return nullcontext() if precision == torch.float32 else torch.autocast("cuda", precision)


def train(run: Training, seed: int, checkpoint: Path, progress: Progress) -> tuple[int, float]:
    """Leaves the model as it was at its best epoch, and returns that epoch and its score."""
    scaler = torch.amp.GradScaler(enabled=training_precision() == torch.float16)
    parts = {"model": run.model, "optimiser": run.optimiser, "scaler": scaler}
    rates = [group["lr"] for group in run.optimiser.param_groups]
    state = load(checkpoint) or {"epoch": 0, "best_epoch": 0, "best_score": -math.inf, "best": None}
    for name in parts.keys() & state.keys():
        if saved := state.pop(name):  # a scaler that was not in use saves nothing
            parts[name].load_state_dict(saved)
    steps, saved_at = math.ceil(run.photos / run.batch), time.monotonic()
    state.setdefault("batch", 0)  # how many of the unfinished epoch's are done

    def keep() -> None:
        nonlocal saved_at
        save(checkpoint, state | {name: part.state_dict() for name, part in parts.items()})
        saved_at = time.monotonic()

    def learn(rows: np.ndarray, step: int, random: np.random.Generator) -> None:
        for group, rate in zip(run.optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * run.rate_factor((step + 0.5) / (run.epochs * steps))
        run.optimiser.zero_grad()
        with seeded(int(random.integers(2**31))), mixed_precision():
            loss = run.loss(rows, random)
        scaler.scale(loss).backward()
        scaler.step(run.optimiser)
        scaler.update()

    progress.begin("Training", run.epochs * steps, "steps", state["epoch"] * steps + state["batch"])
    try:
        for epoch in range(state["epoch"], run.epochs):
            random = np.random.default_rng([seed, epoch])
            batches = np.array_split(random.permutation(run.photos), steps)
            if state["batch"]:
                random.bit_generator.state = json.loads(state["random"])
            run.model.train()
            for number in range(state["batch"], steps):
                for upcoming in batches[number : number + 2]:
                    run.prefetch(upcoming)
                learn(batches[number], epoch * steps + number, random)
                state.update(batch=number + 1, random=json.dumps(random.bit_generator.state))
                progress.advance()
                if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    keep()
            run.model.eval()
            if (run.epochs - epoch - 1) % run.validate_every == 0:
                score = run.validate()
                if score > state["best_score"] or state["best"] is None:
                    state.update(best_epoch=epoch + 1, best_score=score, best=copy_of(run.model))
            state.update(epoch=epoch + 1, batch=0)
    except Cancelled:  # raised only between steps
        keep()
        raise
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
        self._pool = ThreadPoolExecutor(usable_cores())  # its threads end when it is collected
        self._coming: dict[str, Future[np.ndarray]] = {}

    def prefetch(self, files: Sequence[str]) -> None:
        """Starts decoding them, while the device works on the batch before."""
        for file in files:
            if file not in self._kept and file not in self._coming:
                self._coming[file] = self._pool.submit(self._read, file)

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
        self.prefetch(files)
        photos = [job.result() if (job := self._coming.pop(f, None)) else self._read(f) for f in files]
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
        blocks = []
        for start in range(0, len(files), 32):
            progress.check()
            self.prefetch(files[start : start + 64])
            with taking_turns(), torch.no_grad(), mixed_precision():
                blocks.append(tower(self.batch(files[start : start + 32])[0]).float().cpu().numpy())
        return np.concatenate(blocks)
