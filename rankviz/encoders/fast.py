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

from rankviz.encoders.base import INT7, INT8
from rankviz.encoders.weights import map_weights
from rankviz.jobs import Progress
from rankviz.writing import write_whole

if TYPE_CHECKING:
    from rankviz.encoders.onnx_tower import OnnxTower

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


def float_tower(weights: Path) -> OnnxTower:
    return _float_tower(weights, with_layer_inputs=False)[0]


def _float_tower(weights: Path, with_layer_inputs: bool) -> tuple[OnnxTower, list[str]]:
    from rankviz.encoders.onnx_tower import OnnxTower
    from rankviz.encoders.vit_graph import FloatLayers, build_tower
    from rankviz.onnx_models.graph import Graph

    layers = FloatLayers(Graph())
    outputs = [
        build_tower(map_weights(weights), layers),
        *(layers.inputs.values() if with_layer_inputs else ()),
    ]
    constants = layers.graph.large_constants
    return OnnxTower(layers.graph.serialise(outputs, constants), constants), list(layers.inputs)


class IntegerModel:
    """The prepared model in a cache folder. Another kind of processor gets its own."""

    def __init__(self, cache: Path) -> None:
        extensions = np.show_config("dicts").get("SIMD Extensions", {}).get("found")
        processor = xxhash.xxh3_64_hexdigest(f"{platform.machine()} {extensions}".encode())
        self.file = cache / "models" / f"clip-vit-b32-{processor}.onnx"
        self._verdict_file = self.file.with_suffix(".json")

    def verdict(self) -> Verdict | None:
        """None until it is prepared, and if its record is damaged."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if self.file.exists():
                return msgspec.json.decode(self._verdict_file.read_bytes(), type=Verdict)
        return None

    def prepare(self, weights: Path, progress: Progress, variant: str | None = None) -> Verdict:
        from filelock import FileLock

        self.file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.file.with_suffix(".lock")):
            return self.verdict() or self._prepare(weights, progress, variant or _widest_variant())

    def _prepare(self, weights: Path, progress: Progress, variant: str) -> Verdict:
        from rankviz.encoders.onnx_tower import OnnxTower
        from rankviz.encoders.quantise import IntegerLayers
        from rankviz.encoders.vit_graph import build_tower
        from rankviz.onnx_models.graph import Graph
        from rankviz.photos.sample import varied_crops

        progress.begin("Preparing the fast model, once", 100, "%")
        photos = [OnnxTower.prepare(crop) for crop in varied_crops(_CALIBRATION_PHOTOS + _CHECK_PHOTOS)]
        reference, layer_names = _float_tower(weights, with_layer_inputs=True)
        progress.advance(20)
        samples = dict(
            zip(layer_names, reference.run(np.stack(photos[:_CALIBRATION_PHOTOS]))[1:], strict=True)
        )
        progress.advance(20)
        bits = 8 if variant == INT8 else 7
        layers = IntegerLayers(Graph(), samples, bits, lambda: progress.advance(40 / len(samples)))
        model = layers.graph.serialise([build_tower(map_weights(weights), layers)])
        expected, float_seconds = _timed(reference, photos[_CALIBRATION_PHOTOS:])
        found, integer_seconds = _timed(OnnxTower(model), photos[_CALIBRATION_PHOTOS:])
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
