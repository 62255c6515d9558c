"""Which variant of an encoder should embed a set of photos."""

from collections.abc import Mapping

from rankviz.encoders.base import EXACT, HALF, REDUCED
from rankviz.encoders.devices import best_device

VARIANTS = (EXACT, REDUCED, HALF)  # most faithful first
_COST_PER_PHOTO = {EXACT: 2.5, REDUCED: 1.0, HALF: 0.9}


def cheapest_variant(missing: Mapping[str, int]) -> str:
    """The variant that finishes soonest, given how many photos each still lacks."""
    runnable = (EXACT, REDUCED) if best_device() == "cpu" else VARIANTS
    return min(runnable, key=lambda variant: missing[variant] * _COST_PER_PHOTO[variant])
