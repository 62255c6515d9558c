"""Write an export whole or not at all, and never over an original."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rankviz.errors import RankvizError, printable
from rankviz.writing import replacing

Destination = str | os.PathLike[str] | IO[bytes]


def refuse_originals(file: str | os.PathLike[str], originals: Iterable[str]) -> None:
    """Compares the files themselves, so that a link or another letter case does not get past."""
    if not os.path.exists(file):
        return
    for original in originals:
        with suppress(OSError):
            if os.path.samefile(file, original):
                raise RankvizError(f"{printable(os.fspath(file))} is one of the photos. Choose another name.")


@contextmanager
def opened(destination: Destination, originals: Iterable[str] = ()) -> Iterator[IO[bytes]]:
    """A file appears when the block ends without an error."""
    if not isinstance(destination, str | os.PathLike):
        yield destination
        return
    refuse_originals(destination, originals)
    if os.path.exists(destination) and not os.path.isfile(destination):  # a pipe or a device
        with open(destination, "wb") as stream:
            yield stream
        return
    with replacing(Path(destination)) as stream:
        yield stream


def format_of(destination: Destination, format: str | None, default: str) -> str:
    if format is None:
        format = Path(destination).suffix if isinstance(destination, str | os.PathLike) else default
    return format.lower().lstrip(".")
