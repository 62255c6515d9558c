"""Placeholders of OneDrive, iCloud and Dropbox: files that are downloaded as soon as anything reads them."""

import os
import plistlib
import shutil
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from rankviz.errors import RankvizError
from rankviz.jobs import Progress
from rankviz.reading import plain_file

NOT_HERE = "not on this computer, only in the cloud"
SIDECAR_NOT_HERE = "a sidecar that is only in the cloud. Download it for its dates and ratings to count"
STUB_SUFFIX = "icloud"  # before macOS 14, iCloud Drive leaves .NAME.icloud in the place of NAME
# Windows' FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS
_RECALLED = 0x1000 | 0x40000 | 0x400000
_DATALESS = 0x40000000  # macOS's SF_DATALESS
_STUB_SECONDS = 300
_MOST_FAILURES = 5  # in a row: the network or the service is then down


def is_placeholder(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_file_attributes", 0) & _RECALLED or getattr(status, "st_flags", 0) & _DATALESS
    )


def name_behind(stub: str) -> str:
    return stub[1 : -len(STUB_SUFFIX) - 1]


def size_behind(stub: str) -> int:
    with suppress(OSError, ValueError, LookupError, TypeError, ExpatError):
        return int(plistlib.loads(plain_file(stub).read_bytes())["NSURLFileSizeKey"])
    return 0


def fetch(folder: Path, sizes: Mapping[str, int], progress: Progress) -> None:
    """The sync program does the downloading. A file that fails stays a placeholder."""
    if (needed := sum(sizes.values())) > (free := shutil.disk_usage(folder).free):
        raise RankvizError(
            f"Those photos take {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free. "
            "Make room, or open a folder with fewer."
        )
    progress.begin("Fetching photos", len(sizes), "files")
    failed, in_a_row = [], 0
    for path in sorted(sizes):
        try:
            _fetch(folder / path, progress)
            in_a_row = 0
        except (OSError, subprocess.SubprocessError):
            failed.append(path)
            if (in_a_row := in_a_row + 1) == _MOST_FAILURES:
                break
        progress.advance()
    if failed:
        raise RankvizError(
            f"{failed[0]}{' and others' * (len(failed) > 1)} could not be fetched. "
            "Check that you are online and that OneDrive, iCloud or Dropbox is running."
        )


def _fetch(file: Path, progress: Progress) -> None:
    if not file.exists():
        subprocess.run(["brctl", "download", file], check=True, capture_output=True, timeout=_STUB_SECONDS)
        deadline = time.monotonic() + _STUB_SECONDS
        while not file.exists() and time.monotonic() < deadline:
            progress.check()
            time.sleep(0.1)
    with open(file, "rb") as stream:
        while stream.read(1 << 20):
            progress.check()
