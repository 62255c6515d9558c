"""Age and head pose: UTKFace, Adience, MORPH II and BIWI."""

import math
import re
from pathlib import Path

import numpy as np

from rankviz.errors import RankvizError
from rankviz.evaluation.datasets.dataset import Rows
from rankviz.evaluation.datasets.folders import Folders, if_present, photos_by_stem, stem_of
from rankviz.evaluation.datasets.lists import has_lists, read_lists
from rankviz.evaluation.datasets.tables import read_columns, split_rows
from rankviz.reading import plain_file

_UTKFACE_AGES = range(21, 61)
# Each group, then the odd labels that the rankability paper's loader counts as that group.
_ADIENCE_GROUPS = (
    ("(0, 2)", "2", "3"),
    ("(4, 6)",),
    ("(8, 12)", "(8, 13)", "(8, 23)", "13"),
    ("(15, 20)", "22"),
    ("(25, 32)", "(27, 32)", "23", "29", "32", "34"),
    ("(38, 43)", "(38, 42)", "(38, 48)", "35", "36", "42", "45"),
    ("(48, 53)", "46", "56"),
    ("(60, 100)", "55", "57", "58"),
)
_ADIENCE_FOLDS = range(5)
_BIWI_HELD_OUT = dict.fromkeys((3, 5, 6, 10, 12, 15, 17, 18), "test") | {11: "val"}


def read_utkface(folder: Path) -> Rows:
    photos = photos_by_stem(folder)
    # The lists have an age column too, but it counts from 21.
    ages = {name: int(match[1]) if (match := re.match(r"(\d{1,3})_", name)) else None for name in photos}
    folders = Folders()
    lists = {split: folders.first(folders.around(folder), f"utk_{split}.csv") for split in ("train", "test")}
    splits = None
    if all(lists.values()):
        splits = {
            stem_of(name): split
            for split, file in lists.items()
            if file
            for (name,) in read_columns(file, "file")
        }
    else:
        ages = {name: age for name, age in ages.items() if age is None or age in _UTKFACE_AGES}
    rows = split_rows(photos, ages, splits, "utk_train.csv and utk_test.csv")
    rows.left_out["outside the paper's ages, 21 to 60"] += len(photos) - len(ages)
    return rows


def read_adience(folder: Path) -> Rows:
    ranks = {label: rank for rank, group in enumerate(_ADIENCE_GROUPS) for label in group}
    folders, rows = Folders(), Rows()
    images = folders.first(folders.around(folder), "aligned") or folder / "aligned"
    for fold in _ADIENCE_FOLDS:
        if not (file := folders.first([folder], f"fold_{fold}_data.txt")):
            raise RankvizError(f"{folder} lacks fold_{fold}_data.txt. Adience needs all five fold files.")
        splits = ["test" if other == fold else "train" for other in _ADIENCE_FOLDS]
        records = read_columns(file, "user_id", "original_image", "face_id", "age", delimiter="\t")
        for user, image, face, age in records:
            photo = if_present(images / user / f"landmark_aligned_face.{face}.{image}")
            rows.add(photo, ranks.get(age), *splits, group=user)
    return rows


def read_morph(folder: Path) -> Rows:
    if has_lists(folder):
        rows = read_lists(folder)
        rows.differs.append("The lists set the split, so one person can be in both train and test.")
        return rows
    rows = Rows(
        differs=["The authors' lists are not in the folder, so the split is a seeded one, by person."]
    )
    for name, photo in photos_by_stem(folder).items():
        match = re.fullmatch(r"(\d+)_\d+[MF](\d{1,3})", name, re.IGNORECASE)
        rows.add(photo, int(match[2]) if match else None, group=str(int(match[1])) if match else "")
    return rows


def read_biwi(folder: Path, angle: str) -> Rows:
    folders, rows = Folders(), Rows()
    for sequence in folders.matches(folder, "[0-9][0-9]"):
        split = _BIWI_HELD_OUT.get(int(sequence.name), "train")
        files = (
            file for end in ("rgb.png", "pose.txt") for file in folders.matches(sequence, f"frame_*_{end}")
        )
        for frame in sorted({file.name.rpartition("_")[0] for file in files}):
            label = _head_angles(sequence / f"{frame}_pose.txt").get(angle)
            rows.add(if_present(sequence / f"{frame}_rgb.png"), label, split, group=sequence.name)
    return rows


def _head_angles(pose_file: Path) -> dict[str, float]:
    """In degrees; empty if the file holds no rotation matrix."""
    try:
        rotation = np.array(plain_file(pose_file).read_text().split()[:9], dtype=float).reshape(3, 3).T
    except (OSError, ValueError):
        return {}
    radians = {
        "pitch": math.atan2(rotation[2, 1], rotation[2, 2]),
        "yaw": -math.atan2(-rotation[2, 0], math.hypot(rotation[2, 1], rotation[2, 2])),
        "roll": -math.atan2(rotation[1, 0], rotation[0, 0]),
    }
    return {angle: math.degrees(value) for angle, value in radians.items()}
