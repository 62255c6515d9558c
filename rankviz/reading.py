"""Read a file that was found by its name."""

import errno
import os
import stat
from pathlib import Path


def plain_file(file: str | os.PathLike[str]) -> Path:
    """Refuses a pipe or a device: opening one may wait for ever, and reading one may never end."""
    if not stat.S_ISREG(os.stat(file).st_mode):
        raise OSError(errno.EINVAL, "not a file", os.fspath(file))
    return Path(file)


def ends_of(file: str | os.PathLike[str], first: int, last: int) -> tuple[bytes, bytes]:
    """That many bytes from its start and from its end."""
    with plain_file(file).open("rb") as stream:
        start = stream.read(first)
        stream.seek(max(stream.seek(0, os.SEEK_END) - last, 0))
        return start, stream.read()
