"""The figures that the two papers publish, under our names for data sets, encoders and methods."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rankviz.errors import RankvizError

Cell = str | float | None

# The paper names no encoder for Tables 4 to 6. Table 4's diagonal is within 0.015 of this encoder's column
# in Table 3, and Table 6's linear column is the mean of the three CLIP columns.
TRANSFER_ENCODER = "clip-vit-b32"
MAE_ENCODER = "clip-convnext-l"  # stated in the caption of Table C19


@dataclass(frozen=True)
class Table:
    title: str
    source: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""


@functools.cache
def _tables() -> dict[str, dict[str, Any]]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def published_table(name: str) -> Table:
    """By number: 2 to 6, B8 to B18 and C19 of the rankability paper, O1 to O6 of OrdinalCLIP's supplement."""
    if not (table := _tables().get(name.upper())):
        raise RankvizError(f"There is no published table “{name}”. Choose from {', '.join(_tables())}.")
    rows = [list(row) for row in table["rows"]]
    return Table(table["title"], table["source"], list(table["columns"]), rows, table.get("note", ""))


def _figure(table: dict[str, Any], row_name: str, column: str) -> float | None:
    if column not in table["columns"][1:]:
        return None
    return next((row[table["columns"].index(column)] for row in table["rows"] if row[0] == row_name), None)


def published_srcc(dataset: str, encoder: str, method: str) -> float | None:
    """From Tables B8 to B18. The method is no-train, linear, mlp or finetune."""
    table = next((table for table in _tables().values() if table.get("dataset") == dataset), None)
    return _figure(table, encoder, method) if table else None


def published_transfer(source: str, target: str) -> float | None:
    """SRCC on the target of an axis fitted on the source."""
    return _figure(_tables()["4"], source, target)


def published_cosine(a: str, b: str) -> float | None:
    return _figure(_tables()["5"], a, b)


def published_zero_shot(dataset: str, setting: str) -> float | None:
    """The setting is single or difference."""
    return _figure(_tables()["6"], dataset, setting)


def published_mae(dataset: str) -> list[tuple[str, float]]:
    """By method. Empty for AVA and KonIQ-10k, for which Table C19 gives only SRCC."""
    rows = _tables()["C19"]["rows"]
    return [(method, mae) for name, method, _, mae, _ in rows if name == dataset and mae is not None]
