"""What a session holds on to between requests."""

import secrets
import time
from dataclasses import dataclass, field

from rankviz.axes.axis import Axis
from rankviz.fitting.refiner import Refiner
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking

Pair = tuple[RankedPhoto, RankedPhoto]


@dataclass
class Order:
    """The ranking on screen."""

    ranking: Ranking
    axis: Axis
    revision: int
    # While only one end has photos, the grid stays in file order: the other end's photo must not move away.
    by_file: Ranking | None
    narrowing: int  # its version
    version: str = field(default_factory=lambda: secrets.token_hex(6))
    made: float = field(default_factory=time.monotonic)


@dataclass
class Pinned:
    """An axis on the sheet, with its strip as of one revision of the album and one narrowing."""

    axis: Axis
    strip: list[RankedPhoto] = field(default_factory=list)
    revision: tuple[int, int] | None = None


@dataclass
class Refining:
    refiner: Refiner
    pair: Pair
    answered: list[Pair] = field(default_factory=list)
