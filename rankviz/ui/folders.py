"""Folders of this computer, as the folder browser shows them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

from rankviz.errors import printable
from rankviz.photos.files import as_folder, is_housekeeping

MAX_LISTED = 2000
_ENCODED = "file://"


def to_text(folder: Path) -> str:
    """A path that JSON cannot hold, such as one that is not UTF-8, travels percent-encoded."""
    text = str(folder)
    return text if text.isprintable() else _ENCODED + quote_from_bytes(os.fsencode(folder))


def from_text(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text.removeprefix(_ENCODED))) if text.startswith(_ENCODED) else text


def describe(folder: Path) -> dict[str, str]:
    return {"name": printable(folder.name or str(folder)), "path": to_text(folder)}


def browse(typed: str) -> dict[str, Any]:
    folder = as_folder(from_text(typed)) if typed.strip() else Path.home()
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not is_housekeeping(entry.name) and os.path.isdir(entry)]
    return {
        "path": to_text(folder),
        "parent": None if folder.parent == folder else to_text(folder.parent),
        "folders": [describe(folder / name) for name in sorted(names, key=str.casefold)[:MAX_LISTED]],
    }
