"""The tables and split files that data sets are published with."""

import csv
import json
import math
from collections.abc import Mapping
from pathlib import Path

from rankviz.errors import RankvizError
from rankviz.evaluation.datasets.dataset import MISSING, UNLISTED, Rows
from rankviz.evaluation.datasets.folders import Folders, lines_of
from rankviz.reading import plain_file


def number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_columns(file: Path, *columns: str, delimiter: str = ",") -> list[list[str]]:
    reader = csv.DictReader(lines_of(file), delimiter=delimiter, restval="")
    try:
        if absent := [column for column in columns if column not in (reader.fieldnames or ())]:
            raise RankvizError(f"{file} has no column named {absent[0]}. Download it again.")
        return [[record[column].strip() for column in columns] for record in reader]
    except csv.Error as error:
        raise RankvizError(f"{file} is not a readable table ({error}). Download it again.") from None


def read_split_file(folder: Path, name: str) -> dict[str, str] | None:
    """The split of each image id, if the file is in or beside the data set's folder."""
    folders = Folders()
    if not (file := folders.first(folders.around(folder), name)):
        return None
    try:
        lists = json.loads(plain_file(file).read_bytes())
        return {str(image): split for split in ("train", "test") for image in lists[f"{split}_id"]}
    except (ValueError, KeyError, TypeError):
        raise RankvizError(f"{file} should be JSON with the lists train_id and test_id.") from None


def split_rows(
    photos: Mapping[str, str], labels: Mapping[str, float | None], splits: Mapping[str, str] | None, name: str
) -> Rows:
    """Rows by image id. `name` is that of the paper's split file, which `splits` came from."""
    rows = Rows()
    if splits is None:
        rows.differs.append(f"The paper's split ({name}) is not in the folder, so the split is a seeded one.")
        splits = dict.fromkeys(labels, "")
    for image, split in splits.items():
        if image in labels or image in photos:
            rows.add(photos.get(image), labels.get(image), split)
        else:
            rows.left_out[MISSING] += 1
    rows.left_out[UNLISTED] += len(labels.keys() - splits.keys())
    return rows
