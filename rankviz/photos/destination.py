"""Write an export whole or not at all, and never over a photo."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rankviz.errors import RankvizError, printable
from rankviz.photos.libraries import library_of
from rankviz.writing import replacing

Destination = str | os.PathLike[str] | IO[bytes]


def refuse_library(path: str | os.PathLike[str]) -> None:
    if library := library_of(path):
        raise RankvizError(
            f"Only its own program may write inside {printable(library)}. Choose another folder."
        )


def refuse_photo(file: str | os.PathLike[str]) -> None:
    """No export takes the place of a photo, whether or not it is in an album, or lands in a library."""
    refuse_library(file)
    if os.path.isfile(file):
        from rankviz.photos.decode import is_photo

        if is_photo(file):
            raise RankvizError(
                f"{printable(os.fspath(file))} is one of your photos, so it stays. Choose another name."
            )


@contextmanager
def opened(destination: Destination) -> Iterator[IO[bytes]]:
    """A file appears when the block ends without an error."""
    if not isinstance(destination, str | os.PathLike):
        yield destination
        return
    refuse_photo(destination)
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
