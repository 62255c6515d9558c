"""A browser hands over bytes, not paths, so dropped photos are kept here. Nothing is overwritten."""

import itertools
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import xxhash

from rankviz.errors import RankvizError, printable
from rankviz.photos.files import PHOTO_SUFFIXES, suffix_of
from rankviz.photos.libraries import is_housekeeping
from rankviz.store.scratch import make_private
from rankviz.writing import write_whole

SUFFIXES = PHOTO_SUFFIXES | {"xmp", "json"}
NOT_A_PHOTO = "not a photo or a sidecar"
_REFUSALS_LISTED = 500
_DEEPEST = 20
_ENDING = re.compile(rf"(\.({'|'.join(PHOTO_SUFFIXES)}))?(\.xmp)?\Z", re.I)


class Receipt(msgspec.Struct):
    """What came of one drop, in files. The defaults describe an album that has no receipt."""

    expected: int = 0
    arrived: int = 0
    refused: int = 0
    reasons: list[tuple[str, str]] = []  # of the first that were refused
    has_photos: bool = True
    ended: bool = True  # the copying finished, or the user has seen that it did not


class Drop:
    """One dropped album. It keeps the folders that its files came in, so sidecars stay with their photos."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / ".receipt.json"

    @property
    def receipt(self) -> Receipt:
        with suppress(OSError, msgspec.MsgspecError):
            return msgspec.json.decode(self._file.read_bytes(), type=Receipt)
        return Receipt()

    def note(self, receipt: Receipt) -> None:
        write_whole(self._file, msgspec.json.encode(receipt))

    def keep(self, path: str, data: bytes) -> None:
        parts = [part for part in path.split("/") if part.strip(".")]
        if not parts or suffix_of(path) not in SUFFIXES:
            raise RankvizError(NOT_A_PHOTO)
        if len(parts) > _DEEPEST:
            raise RankvizError(f"more than {_DEEPEST} folders deep")
        if any(map(is_housekeeping, parts)):
            raise RankvizError("a hidden or system file")
        inner = Path(*map(_storable, parts))
        # A repeated name goes into another folder, since under another name it would lose its sidecar.
        places = (self.folder / (f"({copy})" if copy > 1 else "") / inner for copy in itertools.count(1))
        file = next(place for place in places if not place.exists())
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, data)
        receipt = self.receipt
        receipt.arrived += 1
        receipt.has_photos |= suffix_of(path) in PHOTO_SUFFIXES
        self.note(receipt)

    def refuse(self, reasons: Sequence[tuple[str, str]]) -> None:
        receipt = self.receipt
        receipt.refused += len(reasons)
        receipt.reasons = [*receipt.reasons, *reasons][:_REFUSALS_LISTED]
        self.note(receipt)

    def end(self) -> None:
        if (receipt := self.receipt).has_photos:
            self.note(msgspec.structs.replace(receipt, ended=True))
        else:
            shutil.rmtree(self.folder)


class Dropped:
    def __init__(self, folder: Path) -> None:
        self.folder, self.examples = folder, folder / "examples"
        if folder.exists():
            make_private(folder)

    def albums(self) -> list[Drop]:
        """The newest first."""
        return [Drop(one) for one in sorted(self.folder.glob("*/"), reverse=True) if one != self.examples]

    def named(self, name: str) -> Drop:
        for drop in self.albums():
            if drop.folder.name == name:
                return drop
        raise RankvizError("That dropped album is no longer here.")

    def receipt_of(self, folder: Path) -> Receipt:
        return Drop(folder).receipt if folder.parent == self.folder else Receipt()

    def begin(self, expected: int) -> Drop:
        name = time.strftime("Dropped %Y-%m-%d %H.%M")
        for copy in itertools.count(1):
            folder = make_private(self.folder) / (f"{name} ({copy})" if copy > 1 else name)
            with suppress(FileExistsError):
                folder.mkdir()
                break
        (drop := Drop(folder)).note(Receipt(expected, has_photos=False, ended=False))
        return drop

    def keep_example(self, name: str, data: bytes) -> Path:
        make_private(self.folder)
        file = self.examples / xxhash.xxh3_64_hexdigest(data) / _storable(name.rpartition("/")[2])
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            write_whole(file, data)
        return file


def _storable(name: str) -> str:
    """A name that any disk takes. Files that shared a stem still do, and no others."""
    stem = _ENDING.sub("", name)
    safe = re.sub(r'[<>:"|?*\\]', "_", printable(stem)).lstrip(". ").encode()[:180].decode(errors="ignore")
    if safe != stem or not safe:
        safe = f"{safe or 'photo'} {xxhash.xxh3_64_hexdigest(stem.encode(errors='replace'))[:8]}"
    return safe + name.removeprefix(stem)
