"""The sheet: rows that stay as they were when they were added, and how it is to be printed."""

from dataclasses import dataclass, field, replace
from typing import Self

from rankviz.axes.axis import Axis
from rankviz.axes.order import STRIP_STOPS
from rankviz.errors import RankvizError
from rankviz.export.row import Row


@dataclass(frozen=True)
class Kept:
    axis: Axis
    row: Row | None = None  # user data 1 kept only the axis; the next album to be indexed for it fills this


@dataclass(frozen=True)
class Figure:
    rows: list[Kept] = field(default_factory=list)
    count: int = STRIP_STOPS
    footer: bool = True

    def at(self, index: int) -> Kept:
        if index >= len(self.rows):
            raise RankvizError("That row is no longer on the sheet.")
        return self.rows[index]

    def row_at(self, index: int) -> Row:
        if (row := self.at(index).row) is None:
            raise RankvizError(f"Row {index + 1} has no photos yet. Wait for indexing, or take it off.")
        return row

    def with_row(self, index: int, row: Row) -> Self:
        rows = [replace(kept, row=row) if at == index else kept for at, kept in enumerate(self.rows)]
        return replace(self, rows=rows)

    def with_count(self, count: int) -> Self:
        rows = [replace(kept, row=kept.row and kept.row.with_count(count)) for kept in self.rows]
        return replace(self, rows=rows, count=count)
