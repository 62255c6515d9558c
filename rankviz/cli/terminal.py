"""What the commands share: common options, and progress and notes on stderr."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from rankviz.errors import RankvizError, printable
from rankviz.jobs import Progress, Status
from rankviz.photos.destination import refuse_photo

Folder = Annotated[str, typer.Argument(metavar="FOLDER", help="The photos; subfolders are included.")]
EncoderName = Annotated[
    str, typer.Option("--encoder", metavar="NAME", help="The model that embeds the photos.")
]
Exact = Annotated[
    bool, typer.Option("--exact", help="The model's own preprocessing on a full decode, in float32. Slower.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what already has that name.")]


def say(message: str) -> None:
    over_progress = f"\r{'':{shutil.get_terminal_size().columns - 1}}\r" if sys.stderr.isatty() else ""
    print(over_progress + printable(message), file=sys.stderr)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")


def describe(status: Status) -> str:
    parts = [status.stage]
    if status.total:
        parts.append(f"{status.done:,.0f} of {status.total:,.0f} {status.unit}")
    if status.rate and status.seconds_left is not None:
        parts += [f"{status.rate:,.1f} a second", f"{duration(status.seconds_left)} left"]
    return " · ".join(parts)


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """One line that rewrites itself on a terminal; in a log, a line every few seconds."""
    live = sys.stderr.isatty()
    shown_at, shown_stage, width = 0.0, "", 0

    def show(status: Status) -> None:
        nonlocal shown_at, shown_stage, width
        due = status.stage != shown_stage or time.monotonic() - shown_at > (0.1 if live else 10)
        if due and (live or status.total):
            line = printable(describe(status))
            print(
                f"\r{line:{width}}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True
            )
            shown_at, shown_stage, width = time.monotonic(), status.stage, len(line)

    try:
        yield Progress(show)
    finally:
        if live and width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def check_output(file: Path | None, overwrite: bool) -> None:
    """Before any long work, so that none is wasted."""
    if file is None:
        return
    if not file.resolve().parent.is_dir():
        raise RankvizError(f"There is no folder {file.parent} to write {file.name} in.")
    refuse_photo(file)
    if file.is_file() and file.stat().st_size and not overwrite:
        raise RankvizError(f"{file} exists. Choose another name, or add --overwrite.")
