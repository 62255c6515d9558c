"""Which variant of an encoder should embed a set of photos."""

from collections.abc import Mapping
from pathlib import Path

from rankviz.encoders.base import EXACT, HALF, INT7, INT8, REDUCED, Encoder
from rankviz.encoders.devices import best_device
from rankviz.encoders.onnx.integer_model import IntegerModel
from rankviz.jobs import Progress

VARIANTS = (EXACT, REDUCED, HALF, INT8, INT7)  # most faithful first

# Costs are in units of one photo on the reduced variant; only their rough size matters.
_EXACT_COST = 2.5
_IMPORTING_TORCH = 150
_PREPARING = 200
_LIKELY_SPEED_UP = 3.0
_DECODING_SHARE = 0.2


def choose_variant(encoder: Encoder, missing: Mapping[str, int], cache: Path, progress: Progress) -> str:
    """The variant that finishes soonest, given how many photos each lacks. Prepares it if it has to."""
    costs = {EXACT: missing[EXACT] * _EXACT_COST, REDUCED: float(missing[REDUCED])}
    if best_device() != "cpu":
        costs[HALF] = 0.9 * missing[HALF]
    elif checkpoint := encoder.model_spec.checkpoint:
        costs[EXACT] += min(_IMPORTING_TORCH, missing[REDUCED] / 2)
        model = IntegerModel(checkpoint, cache)
        verdict = model.verdict()
        if not verdict and _PREPARING + _integer_cost(
            min(missing[INT8], missing[INT7]), _LIKELY_SPEED_UP
        ) < min(costs.values()):
            verdict = model.prepare(progress)
        if verdict and verdict.passed:
            costs[verdict.variant] = _integer_cost(missing[verdict.variant], verdict.speed_up)
    return min(costs, key=costs.__getitem__)


def _integer_cost(photos: int, speed_up: float) -> float:
    return photos * (_DECODING_SHARE + (1 - _DECODING_SHARE) / speed_up)
