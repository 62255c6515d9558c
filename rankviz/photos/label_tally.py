"""Rows of labels → one label for each photo. Memory follows the photos, however many rows there are."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from rankviz.errors import RankvizError

_NAMES_KEPT = 5
_SPELLINGS_REMEMBERED = 4096

Find = Callable[[str], str | None]


class LabelRow(NamedTuple):
    path: str
    label: float
    split: str = ""
    group: str = ""


class Unusable(NamedTuple):
    path: str
    why: str


@dataclass
class LeftOut:
    """How many rows, and the first few names."""

    count: int = 0
    names: list[str] = field(default_factory=list)

    def add(self, name: str, rows: int = 1) -> None:
        self.count += rows
        if len(self.names) < _NAMES_KEPT and name not in self.names:
            self.names.append(name)

    def __str__(self) -> str:
        rest = self.count - len(self.names)
        return ", ".join(self.names) + (f" and {rest:,} more" if rest else "")


@dataclass
class LabelFile:
    name: str
    attribute: str = "label"  # what is labelled: the column's title, or else the file's name
    rows: list[LabelRow] = field(default_factory=list)  # one for each photo, by the path that was found
    unusable: LeftOut = field(default_factory=LeftOut)
    missing: LeftOut = field(default_factory=LeftOut)
    repeated: int = 0  # photos with several rows

    @property
    def repeats_note(self) -> str:
        return f"Photos with several rows, which got the mean of their labels: {self.repeated:,}." * bool(
            self.repeated
        )


@dataclass(slots=True)
class _Photo:
    typed: str
    total: Decimal = Decimal(0)  # exact, so that equal means tie whatever the order of the rows
    rows: int = 0
    split: str = ""
    group: str = ""
    contested: bool = False  # two different paths were guessed to mean it

    def add(self, row: LabelRow, name: str) -> None:
        self.total += Decimal(repr(row.label))
        self.rows += 1
        for what, ours, theirs in (("split", self.split, row.split), ("group", self.group, row.group)):
            if ours and theirs and ours != theirs and not self.contested:
                raise RankvizError(
                    f"In {name}, the photo “{row.path}” is in both {ours} and {theirs}. "
                    f"Put all its rows in one {what}."
                )
        self.split, self.group = self.split or row.split, self.group or row.group


def tally(
    labels: LabelFile, rows: Iterable[LabelRow | Unusable], find: Find, guess: Find | None = None
) -> LabelFile:
    """Several rows of one photo are several opinions: it counts once, with their mean.

    What `find` misses, `guess` may place, as long as no other path leads to the same photo.
    """
    found: dict[str, _Photo] = {}
    guessed: dict[str, _Photo] = {}

    @functools.lru_cache(_SPELLINGS_REMEMBERED)
    def photo_at(typed: str) -> _Photo | None:
        if file := find(typed):
            return found.setdefault(file, _Photo(typed))
        if guess and (file := guess(typed)):
            photo = guessed.setdefault(file, _Photo(typed))
            photo.contested |= photo.typed != typed
            return photo
        return None

    for row in rows:
        photo = photo_at(row.path)
        if isinstance(row, Unusable):
            labels.unusable.add(f"{row.path} ({row.why})")
        elif photo:
            photo.add(row, labels.name)
        else:
            labels.missing.add(row.path)
    for file, photo in guessed.items():
        if not photo.contested and file not in found:
            found[file] = photo
        elif photo.rows:
            labels.missing.add(photo.typed, photo.rows)
    for file, photo in found.items():
        if photo.rows:
            labels.rows.append(LabelRow(file, float(photo.total / photo.rows), photo.split, photo.group))
            labels.repeated += photo.rows > 1
    return labels
