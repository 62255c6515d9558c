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
    """One fold of one data set, as a method receives it. `Method` has an example.

    Attributes:
        train: The photos to fit: n `files`, (n, d) unit `vectors` and (n,) `labels`.
        val: The same for the photos to choose by. `train + val` joins them.
        encoder: What made the vectors, for a method that needs words or pixels too.
        checkpoints: A folder of this fold's own, which outlives a kill.
        budget: How hard to search: `quick` or `paper`.
        seed: For everything random in the method.
        dataset: The data set's name.
        attribute: What the labels measure, such as `age`; empty if unknown.
        flip_sign: -1 where mirroring a photo negates its label.
        given: A (d,) axis fitted elsewhere, for transfer.
        other_vals: Masks over `train` of other possible validation sets.
    """

    train: Labelled
    val: Labelled
    encoder: Encoder
    checkpoints: Path
    budget: Budget = "quick"
    seed: int = 0
    dataset: str = ""
    attribute: str = ""
    flip_sign: int = 1
    given: np.ndarray | None = None
    other_vals: tuple[np.ndarray, ...] = ()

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
    scores: np.ndarray  # (n,), higher for a higher label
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
    """What a method gives back. Only `predict` is needed; `along` makes one from a direction.

    Args:
        predict: From n `Photos` to their `Prediction`. It is called with the test photos.
        selection: What validation chose, by name, for the report.
        direction: A (d,) axis, with which the result can sort an album.
        head: The same for a model that is not linear.
        weights: A trained image encoder, as safetensors. `direction` and `head` then apply to its vectors.
        ranks: The classes that `Prediction.probabilities` is over.
        note: Where the method departs from its paper.
        histogram: How many training photos each rank had.

    Example:
        >>> import numpy as np
        >>> from rankviz.evaluation.task import Fitted, Photos
        >>> fitted = Fitted.along(np.array([0.0, 1.0]), penalty=0.1)
        >>> fitted.predict(Photos(["a.jpg", "b.jpg"], np.eye(2))).scores
        array([0., 1.])
    """

    predict: Callable[[Photos], Prediction]
    selection: dict[str, Any] = field(default_factory=dict)
    direction: np.ndarray | None = None
    head: Head | None = None
    weights: bytes | None = None
    ranks: Ranks | None = None
    note: str = ""
    histogram: list[int] | None = None

    @classmethod
    def along(cls, direction: np.ndarray, **selection: Any) -> "Fitted":
        """An order along a (d,) direction, with no units. The keywords are what validation chose."""
        return cls(lambda photos: Prediction(photos.vectors @ direction), selection, direction)
