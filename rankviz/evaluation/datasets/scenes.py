"""Crowds, aesthetics and decades: ShanghaiTech, UCF-QNRF, AVA, KonIQ-10k, Image Aesthetics and HCI."""

import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rankviz.evaluation.datasets.dataset import Rows
from rankviz.evaluation.datasets.folders import Folders, lines_of, photos_by_stem, stem_of
from rankviz.evaluation.datasets.lists import has_lists, read_lists
from rankviz.evaluation.datasets.tables import number, read_columns, read_split_file, split_rows

KONIQ_TABLE = "koniq10k_distributions_sets.csv"
BEAUTY_TABLE = "beauty-icwsm15-dataset.tsv"
_KONIQ_SPLITS = {"training": "train", "validation": "val", "test": "test"}
_DECADES = ("1930s", "1940s", "1950s", "1960s", "1970s")


def read_shanghaitech(folder: Path, part: str) -> Rows:
    folders, rows = Folders(), Rows()
    for split in ("train", "test"):
        if half := folders.first([folder], f"part_{part}*/{split}_data"):
            photos = {file.stem: str(file) for file in folders.matches(half, "images/*.jpg")}
            heads = {file.stem[len("GT_") :]: file for file in folders.matches(half, "ground?truth/GT_*.mat")}
            _add_crowds(rows, split, photos, heads, lambda mat: mat["image_info"][0, 0][0, 0][0])
    return rows


def read_qnrf(folder: Path) -> Rows:
    folders, rows = Folders(), Rows()
    for split in ("train", "test"):
        photos = {file.stem: str(file) for file in folders.matches(folder, f"{split}/img_*.jpg")}
        heads = {
            file.stem[: -len("_ann")]: file for file in folders.matches(folder, f"{split}/img_*_ann.mat")
        }
        _add_crowds(rows, split, photos, heads, lambda mat: mat["annPoints"])
    return rows


def _add_crowds(
    rows: Rows, split: str, photos: dict[str, str], heads: dict[str, Path], points: Callable[[Any], Any]
) -> None:
    from scipy.io import loadmat

    for name in sorted(photos.keys() | heads.keys()):
        try:
            count = len(points(loadmat(heads[name])))
        except Exception:  # a damaged MATLAB file fails in a dozen ways, and each means no label
            count = None
        rows.add(photos.get(name), count, split)


def read_ava(folder: Path) -> Rows:
    records = (line.split() for line in lines_of(_table(folder, "AVA.txt")))
    scores = {cells[1] if len(cells) > 1 else cells[0]: _mean_vote(cells[2:12]) for cells in records}
    name = "AVA-split.json"
    return split_rows(photos_by_stem(folder), scores, read_split_file(folder, name), name)


def _mean_vote(cells: list[str]) -> float | None:
    votes = [int(cell) for cell in cells if cell.isdecimal()]
    if len(votes) != 10 or not any(votes):
        return None
    return sum(score * count for score, count in enumerate(votes, 1)) / sum(votes)


def read_koniq(folder: Path) -> Rows:
    photos, rows = photos_by_stem(folder), Rows()
    for name, score, split in read_columns(_table(folder, KONIQ_TABLE), "image_name", "MOS", "set"):
        rows.add(photos.get(stem_of(name)), number(score), _KONIQ_SPLITS.get(split, split))
    return rows


def read_image_aesthetics(folder: Path) -> Rows:
    if has_lists(folder):
        return read_lists(folder)
    photos = photos_by_stem(folder)
    rows = Rows(
        seeded_folds=5, differs=["The five folds are seeded ones, over all four categories together."]
    )
    table = _table(folder, BEAUTY_TABLE)
    for photo, scores in read_columns(table, "#flickr_photo_id", "beauty_scores", delimiter="\t"):
        votes = [vote for score in scores.split(",") if (vote := number(score)) is not None]
        rows.add(photos.get(photo), int(statistics.median(votes)) if votes else None)
    return rows


def read_hci(folder: Path) -> Rows:
    folders = Folders()
    photos: dict[str, str] = {}
    ranks: dict[str, float] = {}
    for rank, decade in enumerate(_DECADES):
        if inner := folders.first(folders.down_from(folder, 3), decade):
            found = photos_by_stem(inner)
            photos |= found
            ranks |= dict.fromkeys(found, rank)
    name = "HCI-split.json"
    return split_rows(photos, ranks, read_split_file(folder, name), name)


def _table(folder: Path, name: str) -> Path:
    return Folders().first([folder], name) or folder / name
