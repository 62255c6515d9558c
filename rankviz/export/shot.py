"""What every export takes, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

KEPT_STARS = 4


@dataclass(frozen=True)
class Shot:
    file: str  # absolute
    path: str  # from the album
    number: int  # in this export, from 1
    percentile: float | None  # None for a photo that has no place in the order
    stars: int | None  # what to write: 1 to 5, -1 for rejected, None for nothing
    raw: str | None  # the RAW companion, absolute
    picture: Callable[[int], "Image.Image"]  # at about that short side: the scored face, or the photo
    kept: bool = False

    @property
    def originals(self) -> tuple[str, ...]:
        return (self.file, self.raw) if self.raw else (self.file,)


@dataclass
class Outcome:
    written: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # path from the album → reason
