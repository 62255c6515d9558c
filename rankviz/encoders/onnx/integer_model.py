"""Prepare the integer tower, once, and check that it is faster and faithful on this processor."""

from __future__ import annotations

import platform
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import xxhash

from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.towers import INT7, INT8
from rankviz.encoders.weights import map_weights
from rankviz.jobs import Progress
from rankviz.writing import write_whole

if TYPE_CHECKING:
    from rankviz.encoders.onnx.tower import OnnxTower

LEAST_COSINE = 0.99
LEAST_SPEED_UP = 1.15
_CALIBRATION_PHOTOS, _CHECK_PHOTOS = 36, 16


@dataclass(frozen=True)
class Verdict:
    variant: str
    cosine: float  # mean, to float32, on photos that calibration did not see
    speed_up: float

    @property
    def passed(self) -> bool:
        return self.cosine >= LEAST_COSINE and self.speed_up >= LEAST_SPEED_UP


class IntegerModel:
    """The prepared model in a cache folder. Another kind of processor gets its own."""

    def __init__(self, checkpoint: ClipCheckpoint, cache: Path) -> None:
        self._checkpoint = checkpoint
        extensions = np.show_config("dicts").get("SIMD Extensions", {}).get("found")
        processor = xxhash.xxh3_64_hexdigest(f"{platform.machine()} {extensions}".encode())
        self.file = cache / "models" / f"{checkpoint.name}-2-{processor}.onnx"
        self._verdict_file = self.file.with_suffix(".json")

    def verdict(self) -> Verdict | None:
        """None until it is prepared, and if its record is damaged."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if self.file.exists():
                return msgspec.json.decode(self._verdict_file.read_bytes(), type=Verdict)
        return None

    def prepare(self, progress: Progress, variant: str | None = None) -> Verdict:
        from filelock import FileLock

        self.file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.file.with_suffix(".lock")):
            return self.verdict() or self._prepare(progress, variant or _widest_variant())

    def tower(self) -> OnnxTower:
        from rankviz.encoders.onnx.tower import OnnxTower

        return OnnxTower(self._checkpoint, self.file)

    def _prepare(self, progress: Progress, variant: str) -> Verdict:
        from rankviz.encoders.onnx.float_model import float_tower
        from rankviz.encoders.onnx.quantise import IntegerLayers
        from rankviz.encoders.onnx.tower import OnnxTower
        from rankviz.encoders.onnx.vit_graph import build_tower
        from rankviz.onnx_models.graph import Graph
        from rankviz.photos.sample import varied_crops

        checkpoint = self._checkpoint
        weights = map_weights(checkpoint_file(checkpoint, checkpoint.weights))
        progress.begin("Preparing the fast model, once", 100, "%")
        reference, layer_names = float_tower(checkpoint, with_layer_inputs=True)
        photos = [reference.prepare(crop) for crop in varied_crops(_CALIBRATION_PHOTOS + _CHECK_PHOTOS)]
        progress.advance(20)
        samples = dict(
            zip(layer_names, reference.run(np.stack(photos[:_CALIBRATION_PHOTOS]))[2:], strict=True)
        )
        progress.advance(20)
        bits = 8 if variant == INT8 else 7
        layers = IntegerLayers(
            Graph(), samples, bits, checkpoint.kept_in_float, lambda: progress.advance(40 / len(samples))
        )
        model = layers.graph.serialise(build_tower(checkpoint, weights, layers))
        expected, float_seconds = _timed(reference, photos[_CALIBRATION_PHOTOS:])
        found, integer_seconds = _timed(OnnxTower(checkpoint, model), photos[_CALIBRATION_PHOTOS:])
        verdict = Verdict(variant, float((expected * found).sum(1).mean()), float_seconds / integer_seconds)
        write_whole(self.file, model if verdict.passed else b"")
        write_whole(self._verdict_file, msgspec.json.encode(verdict))
        return verdict


def _timed(tower: OnnxTower, photos: list[np.ndarray]) -> tuple[np.ndarray, float]:
    start = time.thread_time()  # unlike the clock, this is not fooled by a busy machine
    return tower.embed(photos), max(time.thread_time() - start, 1e-6)


def _widest_variant() -> str:
    """Without VNNI, x86 sums pairs of products in 16 bits, which only 7-bit weights cannot overflow."""
    from rankviz.onnx_models.graph import Graph
    from rankviz.onnx_models.stream import Stream

    graph, one = Graph(), np.array(1.0)
    output = graph.add("MatMulIntegerToFloat", "pixels", np.full((64, 64), 127, np.int8), one, one)
    sums = Stream(graph.serialise([output])).run(np.full((8, 64), 255, np.uint8))[0]
    return INT8 if (sums == 64 * 127 * 255).all() else INT7
