"""OrdinalCLIP's lists: train.txt, test.txt and perhaps val.txt, with lines of `path label [label…]`."""

import os
import statistics
from pathlib import Path

from rankviz.errors import RankvizError
from rankviz.evaluation.datasets.dataset import Rows
from rankviz.evaluation.datasets.folders import Folders, lines_of
from rankviz.evaluation.datasets.tables import number
from rankviz.photos.finder import PathFinder

_PATHS_TRIED = 50

Entry = tuple[str, float | None]


def has_lists(folder: Path) -> bool:
    return bool(_fold_folders(folder))


def read_lists(place: Path, require_files: bool = True) -> Rows:
    """`place` is a folder with the lists, one with a folder of lists for each fold, or a single list."""
    rows = Rows()
    if place.is_file():
        homes = [place.parent]
        folds = [_fold(place.parent, rows) if _is_split_list(place) else {"": _entries(place)}]
    elif homes := _fold_folders(place):
        folds = [_fold(home, rows) for home in homes]
    else:
        raise RankvizError(
            f"{place} has no train.txt and test.txt. Each should have lines of “path label”, "
            "with paths from their own folder or one beside it."
        )
    splits: dict[Entry, list[str]] = {}
    for index, fold in enumerate(folds):
        for split, entries in fold.items():
            for entry in entries:
                of_entry = splits.setdefault(entry, [""] * len(folds))
                if of_entry[index] not in ("", split):
                    raise RankvizError(
                        f"In {homes[index]}, {entry[0]} is listed for both {of_entry[index]} and {split}. "
                        "Remove one of the two lines."
                    )
                rows.left_out["listed twice"] += bool(of_entry[index])
                of_entry[index] = split
    root = _image_root(place if place.is_dir() else place.parent, homes[0], [path for path, _ in splits])
    finder = PathFinder([root])
    for (path, label), of_entry in splits.items():
        rows.add(finder.find(path) or (None if require_files else str(root / path)), label, *of_entry)
    return rows


def _is_split_list(file: Path) -> bool:
    return file.stem in ("train", "val", "test") and _holds_lists(file.parent)


def _holds_lists(folder: Path) -> bool:
    return all(os.path.isfile(folder / f"{split}.txt") for split in ("train", "test"))


def _fold_folders(folder: Path) -> list[Path]:
    """The nearest folder of lists, and those beside it."""
    found = [inner for inner in Folders().down_from(folder) if _holds_lists(inner)]
    return [inner for inner in found if inner.parent == found[0].parent]


def _fold(folder: Path, rows: Rows) -> dict[str, list[Entry]]:
    files = {split: folder / f"{split}.txt" for split in ("train", "val", "test")}
    fold = {split: _entries(file) for split, file in files.items() if file.is_file()}
    if {path for path, _ in fold.get("val", ())} & {path for path, _ in fold["test"]}:
        del fold["val"]
        rows.differs.append("val.txt shares photos with test.txt, so validation is 10% of train instead.")
    return fold


def _entries(file: Path) -> list[Entry]:
    entries: list[Entry] = []
    for line in lines_of(file):
        path, labels = line.strip(), []
        # From the right, as a path may hold spaces.
        while len(parts := path.rsplit(None, 1)) == 2 and (label := number(parts[1])) is not None:
            path = parts[0]
            labels.append(label)
        entries.append((path.replace("\\", "/"), statistics.median_high(labels) if labels else None))
    return entries


def _image_root(top: Path, home: Path, paths: list[str]) -> Path:
    """The lists do not say where their paths start: it is the nearby folder in which most are found."""
    folders = Folders()
    tried = paths[:: len(paths) // _PATHS_TRIED + 1]
    roots = [home, *folders.down_from(top), *folders.down_from(top.parent, 1)]
    return max(roots, key=lambda root: sum(os.path.isfile(root / path) for path in tried))
