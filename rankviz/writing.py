"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """A kill or a full disk leaves the earlier file, never half of the new one."""
    partial = file.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(file: Path, data: bytes | memoryview) -> None:
    with replacing(file) as stream:
        stream.write(data)
