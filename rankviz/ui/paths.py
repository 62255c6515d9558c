"""A path as the page holds it."""

import os
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from rankviz.errors import printable

_ENCODED = "file://"


def to_text(folder: Path) -> str:
    """A path that JSON cannot hold, such as one that is not UTF-8, travels percent-encoded."""
    text = str(folder)
    return text if text.isprintable() else _ENCODED + quote_from_bytes(os.fsencode(folder))


def from_text(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text.removeprefix(_ENCODED))) if text.startswith(_ENCODED) else text


def name_and_path(folder: Path) -> tuple[str, str]:
    return printable(folder.name or str(folder)), to_text(folder)
