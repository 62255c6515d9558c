"""The one place where splits are made. No label is looked at, and the order of the rows does not matter."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankviz.errors import RankvizError
from rankviz.evaluation.datasets.dataset import NO_SPLIT, UNUSABLE, Dataset, Fold

VAL_SHARE, TEST_SHARE = 0.1, 0.2
SMALL_VALIDATION, OTHER_VALIDATIONS = 100, 4
FEWEST_IN_SPLIT = 3  # two photos always correlate at 1 or -1
_SPLITS = ("train", "val", "test")
_WORDS = {"train": "training", "val": "validation", "test": "testing"}

Indices = NDArray[np.intp]


def make_dataset(
    name: str,
    files: Sequence[str | os.PathLike[str]],
    labels: ArrayLike,
    splits: Sequence[str] | Sequence[Sequence[str]] | None = None,
    groups: Sequence[object] | None = None,
    seed: int = 0,
    *,
    folds: int = 1,
    title: str = "",
    attribute: str = "",
    flip_sign: int = 1,
    left_out: Mapping[str, int] | None = None,
    differs: Sequence[str] = (),
    spec: str = "",
) -> Dataset:
    """A data set from photos and their labels, to pass to `evaluate`.

    Args:
        name: Shown in results.
        files: The n photos' paths.
        labels: n numbers. A photo whose label is not finite is left out, and counted.
        splits: "train", "val", "test" or "" for each file; or for each file a list, with one for each fold.
            Without splits, the files are divided 70/10/20.
        groups: A value for each file, such as the person shown. A group stays within one split.
        seed: For the splits that are made here.
        folds: Above 1, files without splits are cross-validated.
        title: A longer name for reports.
        attribute: What the labels measure, such as `age`. It selects the prompts.
        flip_sign: -1 if mirroring a photo negates its label, as for yaw.
        left_out: How many photos the caller left out, by reason, for the report.
        differs: How the data differs from a paper's, for the report.
        spec: What `load_dataset` takes to load it again, if anything.

    Raises:
        RankvizError: If the lengths differ, a group is in two splits, or there are too few photos.

    Example:
        >>> from rankviz.evaluation.datasets import make_dataset
        >>> dataset = make_dataset("ages", [f"{age}.jpg" for age in range(100)], range(100), folds=5)
        >>> len(dataset.folds), len(dataset.folds[0].test)
        (5, 20)
    """
    paths = [os.path.abspath(file) for file in files]
    values = _numbers(name, labels)
    for what, column in (("labels", values), ("splits", splits), ("groups", groups)):
        if column is not None and len(column) != len(paths):
            raise RankvizError(f"{name} has {len(paths):,} files but {len(column):,} {what}.")
    if seed < 0 or folds < 1:
        raise RankvizError("The seed cannot be negative, and there must be at least one fold.")
    dropped, notes = Counter(left_out or {}), list(differs)
    keep = np.isfinite(values)
    dropped[UNUSABLE] += int((~keep).sum())
    _need_photos(name, int(keep.sum()), dropped)
    units, unit_names = _units(paths, groups)
    table = _split_table(name, splits, len(paths))
    if given := bool((table != "").any()):
        for column in table.T:
            _complete(name, column, units, unit_names, notes)
        placed = (table != "").any(axis=1)
        dropped[NO_SPLIT] += int((keep & ~placed).sum())
        keep &= placed
    paths = [path for path, kept in zip(paths, keep, strict=True) if kept]
    values, units, table = values[keep], units[keep], table[keep]
    _need_photos(name, len(paths), dropped)
    if given:
        made = [_given_fold(column, units, seed, notes) for column in table.T]
    else:
        made = _seeded_folds(units, folds, seed)
    for fold in made:
        _check(name, fold, values, grouped=len(np.unique(units)) < len(units))
    return Dataset(
        name=name,
        title=title or name,
        attribute=attribute,
        files=paths,
        labels=values,
        folds=made,
        flip_sign=flip_sign,
        left_out=dict(+dropped),
        differs=list(dict.fromkeys(notes)),
        folder=_common_folder(paths),
        spec=spec,
    )


def _numbers(name: str, labels: ArrayLike) -> NDArray[np.float64]:
    try:
        values = np.array(labels, dtype=np.float64)
        if values.ndim == 1:
            return values
    except (TypeError, ValueError):
        pass
    raise RankvizError(f"The labels of {name} must be one number for each file.")


def _need_photos(name: str, count: int, left_out: Counter[str]) -> None:
    if count < (fewest := 3 * FEWEST_IN_SPLIT + 1):
        reasons = ", ".join(f"{reason}: {number:,}" for reason, number in (+left_out).items())
        raise RankvizError(
            f"{name} has {count} usable photos{f' ({reasons})' if reasons else ''}. "
            f"An evaluation needs at least {fewest}."
        )


def _units(paths: list[str], groups: Sequence[object] | None) -> tuple[Indices, list[str]]:
    """What stays together: a group, or else the rows of one file. Numbered in the order of their names."""
    names = [f"photo “{path.replace(os.sep, '/')}”" for path in paths]
    for row, group in enumerate(() if groups is None else groups):
        if group is not None and group == group and group != "":  # a table's empty cell may be NaN
            names[row] = f"group “{group}”"
    ordered = sorted(set(names))
    number = {name: index for index, name in enumerate(ordered)}
    return np.array([number[name] for name in names], dtype=np.intp), ordered


def _split_table(name: str, splits: Sequence[str] | Sequence[Sequence[str]] | None, rows: int) -> NDArray:
    """Rows by folds."""
    table = np.array([""] * rows if splits is None else list(splits), dtype=object).reshape(rows, -1)
    for split in table.flat:
        if split not in _SPLITS and split != "":
            raise RankvizError(f"{name} has the split “{split}”. Use train, val or test.")
    return table.astype("U5")


def _complete(name: str, splits: NDArray, units: Indices, unit_names: list[str], notes: list[str]) -> None:
    """A row without a split follows its group, or trains if only the held-out rows are marked."""
    of_unit = np.full(len(unit_names), "", dtype=splits.dtype)
    for split in _SPLITS:
        members = np.unique(units[splits == split])
        if len(taken := members[of_unit[members] != ""]):
            raise RankvizError(
                f"In {name}, the {unit_names[taken[0]]} is in both {of_unit[taken[0]]} and {split}. "
                "Put all its rows in one split, or remove the splits to have them made."
            )
        of_unit[members] = split
    if followers := int(((splits == "") & (of_unit[units] != "")).sum()):
        notes.append(f"Photos without a split that took their group's: {followers:,}.")
    splits[:] = of_unit[units]
    if not (splits == "train").any() and (unmarked := int((splits == "").sum())):
        notes.append(f"Photos without a split that are used for training: {unmarked:,}.")
        splits[splits == ""] = "train"


def _given_fold(splits: NDArray, units: Indices, seed: int, notes: list[str]) -> Fold:
    train, val, test = (np.flatnonzero(splits == split) for split in _SPLITS)
    if not len(test):
        notes.append(f"No photo is marked for testing, so a seeded {TEST_SHARE:.0%} of train is held out.")
        train, test = _hold_out(train, units, TEST_SHARE * len(train), seed)
    return (
        Fold(train, val, test)
        if len(val)
        else _with_validation(train, test, units, VAL_SHARE * len(train), seed)
    )


def _seeded_folds(units: Indices, count: int, seed: int) -> list[Fold]:
    everything = untested = np.arange(len(units))
    folds = []
    for remaining in range(count, 0, -1):
        wanted = TEST_SHARE * len(units) if count == 1 else len(untested) / remaining
        untested, test = _hold_out(untested, units, wanted, seed)
        rest = np.setdiff1d(everything, test)
        folds.append(
            _with_validation(rest, test, units, VAL_SHARE * len(units if count == 1 else rest), seed)
        )
    return folds


def _with_validation(rest: Indices, test: Indices, units: Indices, wanted: float, seed: int) -> Fold:
    """A small validation set is a noisy judge, so it comes with others to take turns with."""
    train, val = _hold_out(rest, units, wanted, seed)
    unused = train
    others: list[Indices] = []
    while len(val) < SMALL_VALIDATION and len(others) < OTHER_VALIDATIONS and len(unused) > 2 * len(val):
        unused, other = _hold_out(unused, units, wanted, seed)
        others.append(other)
    return Fold(train, val, test, tuple(others))


def _hold_out(rows: Indices, units: Indices, wanted: float, seed: int) -> tuple[Indices, Indices]:
    """The rows that remain, and about `wanted` others, in whole units."""
    _, unit_of_row, sizes = np.unique(units[rows], return_inverse=True, return_counts=True)
    wanted = max(round(wanted), FEWEST_IN_SPLIT)
    order = np.random.default_rng([seed, len(sizes)]).permutation(len(sizes))
    held, count = np.zeros(len(sizes), dtype=bool), 0
    for unit, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if count + size / 2 <= wanted:  # taking it comes closer than leaving it
            held[unit] = True
            count += size
    for unit in order[np.argsort(sizes[order], kind="stable")]:
        if count >= FEWEST_IN_SPLIT:
            break
        if not held[unit]:
            held[unit] = True
            count += sizes[unit]
    return rows[~held[unit_of_row]], rows[held[unit_of_row]]


def _check(name: str, fold: Fold, labels: NDArray[np.float64], grouped: bool) -> None:
    parts = {"train": fold.train, "val": fold.val, "test": fold.test}
    for split, rows in parts.items():
        if len(rows) < FEWEST_IN_SPLIT:
            advice = "Add photos or groups: a group is never divided." if grouped else "Add photos."
            raise RankvizError(
                f"{name} leaves {len(rows)} photos for {_WORDS[split]}, "
                f"and each split needs at least {FEWEST_IN_SPLIT}. {advice}"
            )
    for split in ("train", "test"):
        if np.ptp(values := labels[parts[split]]) == 0:
            raise RankvizError(
                f"In {name}, every photo for {_WORDS[split]} has the label {values[0]:g}, "
                "so there is no order to find. The labels must differ."
            )


def _common_folder(paths: list[str]) -> Path:
    try:
        return Path(os.path.commonpath(list({os.path.dirname(path) for path in paths})))
    except ValueError:  # on several drives
        return Path(paths[0]).parent
