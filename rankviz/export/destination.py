"""Write an export whole or not at all, and never over an original."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rankviz.errors import RankvizError, printable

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
    """A file appears when the block ends without an error. One that it replaces lends its permissions."""
    if not isinstance(destination, str | os.PathLike):
        yield destination
        return
    refuse_originals(destination, originals)
    if os.path.exists(destination) and not os.path.isfile(destination):  # a pipe or a device
        with open(destination, "wb") as stream:
            yield stream
        return
    file = Path(destination)
    partial = file.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with open(partial, "xb") as stream:
            yield stream
            if file.exists():
                stream.flush()
                os.fsync(stream.fileno())  # a power cut must not take both the old and the new
                _copy_permissions(file, partial)
        partial.replace(file)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(file)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def _copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    with suppress(OSError, AttributeError):  # memory cards and Windows have no owners
        os.chown(target, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    with suppress(OSError):
        shutil.copymode(source, target)


def format_of(destination: Destination, format: str | None, default: str) -> str:
    if format is None:
        format = Path(destination).suffix if isinstance(destination, str | os.PathLike) else default
    return format.lower().lstrip(".")
