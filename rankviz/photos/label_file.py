"""Read a label file, `path,label[,split][,group]`, however a spreadsheet saved it."""

import csv
import functools
import io
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from rankviz.errors import RankvizError
from rankviz.photos.finder import loosely
from rankviz.photos.label_tally import Find, LabelFile, LabelRow, Unusable, tally

MAX_BYTES = 200_000_000
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_COLUMNS = {
    "path": ("path", "file", "filename", "file name", "file_name", "image", "image_name", "photo"),
    "label": ("label", "labels"),
    "split": ("split", "set"),
    "group": ("group",),
}
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test", "": ""} | dict.fromkeys(
    ("val", "valid", "validation", "dev"), "val"
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_CELLS_REMEMBERED = 4096


def read_label_file(file: str | os.PathLike[str], find: Find = str, guess: Find | None = None) -> LabelFile:
    with open(file, "rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise RankvizError(f"{file} is larger than the limit of {MAX_BYTES // 10**6} MB for a label file.")
    return parse_labels(data, Path(file).name, find, guess)


def parse_labels(data: bytes, name: str, find: Find = str, guess: Find | None = None) -> LabelFile:
    """The rows are read twice, first for their decimal mark, and never held."""
    encoding = _encoding(data, name)
    try:
        title, records = _records(data, encoding, name)
        to_number = _number_reader((record["label"] for record in records), name)
        telling = (text for text in (title, Path(name).stem) if loosely(text) not in _COLUMNS["label"])
        rows = _rows(_records(data, encoding, name)[1], to_number, name)
        labels = tally(LabelFile(name, next(telling, "label")), rows, find, guess)
    except (csv.Error, UnicodeError) as error:
        raise RankvizError(f"{name} is not a readable CSV file: {error}.") from None
    if not (labels.rows or labels.missing.count):
        reasons = str(labels.unusable) or "it has no rows"
        raise RankvizError(f"{name} has no usable label: {reasons}. Each row needs a path and a number.")
    return labels


def given_labels(labels: Mapping[Any, Any], find: Find, guess: Find | None = None) -> LabelFile:
    """Labels by path, from Python."""

    def row(path: str, label: Any) -> LabelRow | Unusable:
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(value := float(label)):
                return LabelRow(path, value)
        return _unusable(path, "" if label is None else str(label))

    paths = (os.fspath(path) if isinstance(path, os.PathLike) else str(path) for path in labels)
    return tally(LabelFile("labels"), map(row, paths, labels.values()), find, guess)


def _unusable(path: str, cell: str) -> Unusable:
    return Unusable(path, f"“{cell}” is not a number" if cell else "no label")


def _encoding(data: bytes, name: str) -> str:
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise RankvizError(f"{name} is not a text file. Save it from your spreadsheet as CSV (UTF-8).")
    return "utf_8_sig" if text.encoding == "utf_8" else text.encoding


def _rows(
    records: Iterable[dict[str, str]], to_number: Callable[[str], float | None], name: str
) -> Iterator[LabelRow | Unusable]:
    for number, record in enumerate(records, 1):
        path, split = record["path"].replace("\\", "/"), record.get("split", "")
        if not path:
            yield Unusable(f"row {number} under the header", "no path")
        elif loosely(split) not in _SPLITS:
            raise RankvizError(f"{name} has the split “{split}”. Use train, val or test.")
        elif (label := to_number(record["label"])) is None:
            yield _unusable(path, record["label"])
        else:
            yield LabelRow(path, label, _SPLITS[loosely(split)], record.get("group", ""))


def _records(data: bytes, encoding: str, name: str) -> tuple[str, Iterator[dict[str, str]]]:
    """The label column's title, and the rows by column. The delimiter is the one that yields a header."""
    for delimiter in _DELIMITERS:
        lines = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = (cells for row in reader if any(cells := [cell.strip() for cell in row]))
        for _, header in zip(range(_ROWS_ABOVE_HEADER), rows, strict=False):
            if columns := _columns(header, name):
                records = (_record(row, header, columns, name) for row in rows if row != header)
                return header[columns["label"]], records
    raise RankvizError(f"{name} needs a header row with the columns path and label.")


def _columns(header: list[str], name: str) -> dict[str, int] | None:
    titles = [loosely(title) for title in header]
    columns = {
        column: titles.index(title)
        for column, spellings in _COLUMNS.items()
        if (title := next((spelling for spelling in spellings if spelling in titles), None))
    }
    others = [index for index, title in enumerate(titles) if title and index not in columns.values()]
    if "label" not in columns and len(others) == 1:  # as in `path,age`
        columns["label"] = others[0]
    if not {"path", "label"} <= columns.keys():
        return None
    for index in columns.values():
        if titles.count(titles[index]) > 1:
            raise RankvizError(f"{name} has two columns named {titles[index]}. Rename or remove one.")
    return columns


def _record(row: list[str], header: list[str], columns: dict[str, int], name: str) -> dict[str, str]:
    if any(row[len(header) :]):
        raise RankvizError(
            f"In {name}, the row of {row[columns['path']]} has more cells than the header. "
            "Put quotes around a name or a number that holds a comma."
        )
    return {column: row[index] if index < len(row) else "" for column, index in columns.items()}


def _number_reader(cells: Iterator[str], name: str) -> Callable[[str], float | None]:
    """One column has one decimal mark: 1,234 beside 2,5 is not the same number as beside 2.5."""

    def bare(cell: str) -> str:
        return re.sub(r"[\s'’%$€£]", "", cell.translate(_FULL_WIDTH)).replace("−", "-")

    marks: set[str] = set()
    comma, whole = None, False
    while some := dict.fromkeys(islice(cells, _CELLS_REMEMBERED)):
        numbers = [number for cell in some if re.fullmatch(r"[-+\d.,eE]+", number := bare(cell))]
        marks.update(filter(None, map(_decimal_mark, numbers)))
        comma = comma or next((n for n in numbers if "," in n and _GROUPED.fullmatch(n)), None)
        whole = whole or any(number.lstrip("+-").isdigit() for number in numbers)
    # Alone, such numbers keep their order either way. Beside a whole number, they do not.
    if comma and (len(marks) > 1 or (whole and not marks)):
        raise RankvizError(
            f"In {name}, “{comma}” could have a decimal comma or a thousands separator. "
            "Save the labels without thousands separators, or with a decimal point."
        )
    column_mark = next(iter(marks)) if len(marks) == 1 else "," if comma else "."

    @functools.lru_cache(_CELLS_REMEMBERED)
    def to_number(cell: str) -> float | None:
        number = bare(cell)
        mark = _decimal_mark(number) or column_mark
        try:
            value = float(number.replace("." if mark == "," else ",", "").replace(",", "."))
        except ValueError:
            return None
        return value if math.isfinite(value) and _well_grouped(number, mark) else None

    return to_number


def _decimal_mark(number: str) -> str | None:
    """The decimal mark that this number proves, if it proves one."""
    marks = re.findall("[.,]", number)
    if not marks or _GROUPED.fullmatch(number):
        return None
    if marks.count(marks[-1]) == 1:
        return marks[-1]
    other = "." if marks[-1] == "," else ","
    return other if _well_grouped(number, other) else None


def _well_grouped(number: str, mark: str) -> bool:
    """False for a date such as 1.2.2020."""
    groups = number.partition(mark)[0].split("." if mark == "," else ",")
    return all(len(group) == 3 for group in groups[1:])
