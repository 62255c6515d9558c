"""What a film is asked to be, and its steps along the order."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from rankviz.errors import RankvizError

Caption = Literal["age", "date"]
USUAL_SECONDS, SHORTEST, LONGEST = 30, 2, 600
_FINEST_STEP = 0.25  # of an even share of the range


@dataclass(frozen=True)
class Film:
    seconds: float = USUAL_SECONDS
    caption: Caption | None = None

    def __post_init__(self) -> None:
        if not SHORTEST <= self.seconds <= LONGEST:
            raise RankvizError(f"A film lasts from {SHORTEST} to {LONGEST} seconds.")
        if self.caption not in (None, *get_args(Caption)):
            raise RankvizError("A film's caption is “age” or “date”.")

    @property
    def most_photos(self) -> int:
        return int(self.seconds)


USUAL_FILM = Film()


def check_format(format: str) -> None:
    if format.lower().lstrip(".") != "mp4":
        raise RankvizError("Save the film with a name that ends in .mp4.")


def steps_along(values: np.ndarray, most: int) -> list[range]:
    """Splits photos with these rising values into steps of one width, however many photos each holds.

    Where gaps leave steps to spare the width shrinks, but only so far, or a crowded stretch would take them.
    """
    if len(values) <= most:
        return [range(at, at + 1) for at in range(len(values))]
    if values[0] == values[-1]:
        values = np.arange(len(values))
    shares = (values.astype(float) - values[0]) / (values[-1] - values[0])

    def starts(width: float) -> list[int]:
        found = [0]
        while found[-1] < len(shares) and len(found) <= most:
            found.append(int(np.searchsorted(shares, shares[found[-1]] + width, "right")))
        return found

    too_narrow, wide_enough = _FINEST_STEP / most, 1.01 / most
    for _ in range(20):
        width = (too_narrow + wide_enough) / 2
        fits = starts(width)[-1] == len(shares)
        too_narrow, wide_enough = (too_narrow, width) if fits else (width, wide_enough)
    return [range(*ends) for ends in pairwise(starts(wide_enough))]
