"""A data set, and the rows that a reader collects on the way to one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MISSING = "image missing"
UNUSABLE = "unusable label"
UNLISTED = "not in the paper's split"
NO_SPLIT = "no split given"


@dataclass(frozen=True, eq=False)
class Fold:
    """Ascending indices into a data set's files and labels."""

    train: NDArray[np.intp]
    val: NDArray[np.intp]
    test: NDArray[np.intp]
    other_vals: tuple[NDArray[np.intp], ...] = ()  # parts of `train` that could have been held out instead


@dataclass(frozen=True, eq=False)
class Dataset:
    """n photos, their (n,) labels and the folds that split them, from `load_dataset` or `make_dataset`."""

    name: str
    title: str
    attribute: str  # empty if unknown
    files: list[str] = field(repr=False)
    labels: NDArray[np.float64] = field(repr=False)
    folds: list[Fold] = field(repr=False)
    flip_sign: int = 1  # -1 where mirroring a photo negates its label
    left_out: dict[str, int] = field(default_factory=dict)  # reason → photos
    differs: list[str] = field(default_factory=list)  # from the data that the paper had
    folder: Path = Path()
    spec: str = ""  # what load_dataset takes to load it again; empty if it was built in Python
    attribute_inferred: bool = False  # from a label file's column or name

    def measuring(self, attribute: str, *, inferred: bool = False) -> "Dataset":
        """With that attribute, and its flip rule."""
        attribute = " ".join(attribute.lower().replace("_", " ").split())
        flip_sign = -1 if attribute in ("yaw", "roll") else 1
        return replace(self, attribute=attribute, flip_sign=flip_sign, attribute_inferred=inferred)


@dataclass
class Rows:
    files: list[str] = field(default_factory=list)
    labels: list[float] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    splits: list[tuple[str, ...]] = field(default_factory=list)  # of each row, in each fold
    attribute: str = ""  # what a label file says that it measures
    seeded_folds: int = 1  # how many folds to make if the rows have no split
    left_out: Counter[str] = field(default_factory=Counter)
    differs: list[str] = field(default_factory=list)

    def add(self, file: str | None, label: float | None, *splits: str, group: str = "") -> None:
        """A row without a file or a label is counted instead."""
        if label is None:
            self.left_out[UNUSABLE] += 1
        elif file is None:
            self.left_out[MISSING] += 1
        else:
            self.files.append(file)
            self.labels.append(label)
            self.groups.append(group)
            self.splits.append(splits or ("",))
