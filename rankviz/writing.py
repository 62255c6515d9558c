"""Write a file whole or not at all."""

import os
from pathlib import Path


def write_whole(file: Path, data: bytes | memoryview) -> None:
    """A kill or a full disk leaves the earlier file, never half of the new one."""
    partial = file.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
