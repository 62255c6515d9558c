"""An order as CSV."""

import csv
from collections.abc import Iterable, Mapping
from typing import IO

Place = tuple[int, float, float]  # rank, score and percentile
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def path_as_text(path: str) -> str:
    """A spreadsheet would run `=cmd.jpg` as a formula. `./=cmd.jpg` is text, and is still the same file."""
    return f"./{path}" if path.lstrip(" ").startswith(_FORMULA_STARTS) else path


def cell_as_text(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def write_order(
    stream: IO[str], rows: Iterable[tuple[str, Place | None]], more: Mapping[str, Iterable[object]]
) -> None:
    """Rows of rank, path, score and percentile, and then `more` columns by name."""
    plain = csv.writer(stream, lineterminator="\n")
    # Where a semicolon or a tab separates cells, one in a bare name would start a new cell.
    # The writer does not know that a carriage return would start a new row.
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(("rank", "path", "score", "percentile", *more))
    for (path, place), *cells in zip(rows, *more.values(), strict=True):
        writer = quoted if any(character in path for character in ";\t\r") else plain
        rank, *numbers = (place[0], f"{place[1]:.7f}", f"{place[2]:.3f}") if place else ("", "", "")
        writer.writerow((rank, path_as_text(path), *numbers, *cells))
