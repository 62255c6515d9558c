"""Read single tags from TIFF structures: EXIF blocks, TIFF files and most camera RAW files."""

import struct
from typing import Protocol

MAKE, ORIENTATION, SUB_DIRECTORIES, EXIF_DIRECTORY = 0x010F, 0x0112, 0x014A, 0x8769
MAX_BLOCK = 16_000_000
_TYPE_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}
_NUMBER_CODES = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i", 13: "I"}
_MOST_ENTRIES = 1000


class Sliceable(Protocol):
    """Bytes, or a file that is read only where it is sliced."""

    def __getitem__(self, part: slice, /) -> bytes: ...

    def __len__(self) -> int: ...


class Directory:
    """Far quicker than Pillow's reader, and silent on damage: what cannot be read is absent."""

    def __init__(self, data: Sliceable, offset: int | None = None) -> None:
        self._data = data
        self._byte_order = "<" if data[:2] == b"II" else ">"
        self._entries: dict[int, tuple[int, int, bytes]] = {}
        if offset is None:
            offset = self._integer(data[4:8]) if data[:2] in (b"II", b"MM") else 0
        if offset:
            count = min(self._integer(data[offset : offset + 2]), _MOST_ENTRIES)
            table = data[offset + 2 : offset + 2 + 12 * count]
            entries = struct.iter_unpack(self._byte_order + "HHI4s", table[: len(table) // 12 * 12])
            self._entries = {tag: (kind, count, value) for tag, kind, count, value in entries}

    def __contains__(self, tag: int) -> bool:
        return tag in self._entries

    def block(self, tag: int) -> bytes:
        kind, count, value = self._entries.get(tag, (1, 0, b""))
        size = count * _TYPE_SIZES.get(kind, 1)
        if size <= 4:
            return value[:size]
        start = self._integer(value)
        return self._data[start : start + size] if size <= MAX_BLOCK else b""

    def text(self, tag: int) -> str:
        return self.block(tag).partition(b"\0")[0].decode("latin-1").strip()

    def numbers(self, tag: int, limit: int = 16) -> tuple[int, ...]:
        if tag not in self or not (code := _NUMBER_CODES.get(self._entries[tag][0])):
            return ()
        block = self.block(tag)
        count = min(len(block) // struct.calcsize(self._byte_order + code), limit)
        return struct.unpack_from(f"{self._byte_order}{count}{code}", block)

    def number(self, tag: int) -> int | None:
        return next(iter(self.numbers(tag, 1)), None)

    def child(self, tag: int) -> "Directory":
        return Directory(self._data, max(self.number(tag) or 0, 0))

    def children(self, tag: int) -> list["Directory"]:
        return [Directory(self._data, offset) for offset in self.numbers(tag) if offset > 0]

    def place_of(self, tag: int) -> int:
        """Where a value of more than four bytes starts."""
        return self._integer(self._entries[tag][2])

    def _integer(self, packed: bytes) -> int:
        return int.from_bytes(packed, "little" if self._byte_order == "<" else "big")
