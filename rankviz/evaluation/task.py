"""What a method is given, and what it gives back. It never sees a test label."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rankviz.axes.head import Head
from rankviz.encoders import Encoder

Budget = Literal["quick", "paper"]


@dataclass(frozen=True, eq=False)
class Photos:
    files: list[str]
    vectors: np.ndarray  # (n, d), from the frozen encoder


@dataclass(frozen=True, eq=False)
class Labelled(Photos):
    labels: np.ndarray
    flipped: np.ndarray | None = None  # the mirror images' vectors, for methods that ask for them

    def __len__(self) -> int:
        return len(self.labels)

    def __add__(self, other: "Labelled") -> "Labelled":
        flipped = (
            None
            if self.flipped is None or other.flipped is None
            else np.vstack([self.flipped, other.flipped])
        )
        vectors, labels = np.vstack([self.vectors, other.vectors]), np.r_[self.labels, other.labels]
        return Labelled(self.files + other.files, vectors, labels, flipped)

    def subset(self, rows: np.ndarray) -> "Labelled":
        flipped = None if self.flipped is None else self.flipped[rows]
        return Labelled([self.files[row] for row in rows], self.vectors[rows], self.labels[rows], flipped)


@dataclass(frozen=True, eq=False)
class Task:
    """One fold of one data set."""

    train: Labelled
    val: Labelled
    encoder: Encoder
    checkpoints: Path  # a folder of its own, which outlives a kill
    budget: Budget = "quick"
    seed: int = 0
    dataset: str = ""
    attribute: str = ""
    flip_sign: int = 1  # -1 where mirroring negates the label
    given: np.ndarray | None = None  # an axis fitted elsewhere
    other_vals: tuple[np.ndarray, ...] = ()  # masks over `train` of other possible validation sets

    def rotations(self) -> list["Task"]:
        """The same photos, with each of the other validation sets held out in turn."""
        masks = [mask for mask in self.other_vals if 2 <= mask.sum() <= len(mask) - 2]
        parts = [
            (self.train.subset(np.flatnonzero(~mask)), self.train.subset(np.flatnonzero(mask)))
            for mask in masks
        ]
        return [replace(self, train=rest + self.val, val=held) for rest, held in parts]


@dataclass(frozen=True, eq=False)
class Prediction:
    scores: np.ndarray
    values: np.ndarray | None = None  # in the labels' units, if the method knows them
    probabilities: np.ndarray | None = None  # (n, ranks)


@dataclass(frozen=True, eq=False)
class Ranks:
    """Labels as K ordered classes."""

    values: np.ndarray  # (K,) the label that each stands for
    edges: np.ndarray  # (K - 1,)
    how: str

    def of(self, labels: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges, labels, side="right")


@dataclass(eq=False)
class Fitted:
    predict: Callable[[Photos], Prediction]
    selection: dict[str, Any] = field(default_factory=dict)  # what validation chose
    direction: np.ndarray | None = None
    head: Head | None = None
    weights: bytes | None = (
        None  # a trained image encoder, as safetensors; `direction` and `head` then need it
    )
    ranks: Ranks | None = None
    note: str = ""  # where the method departs from its paper
    histogram: list[int] | None = None  # training photos a rank

    @classmethod
    def along(cls, direction: np.ndarray, **selection: Any) -> "Fitted":
        """An order with no units."""
        return cls(lambda photos: Prediction(photos.vectors @ direction), selection, direction)
