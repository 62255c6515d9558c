"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def write_whole(file: Path, data: bytes | memoryview) -> None:
    with replacing(file) as stream:
        stream.write(data)


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """A kill or a full disk leaves the earlier file, never half of the new one. Permissions carry over."""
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
