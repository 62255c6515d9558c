"""Find the EXIF, XMP and IPTC blocks in each kind of photo file, without decoding pixels."""

import io
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from rankviz.photos.tiff import MAX_BLOCK, Directory, Sliceable

JPEG_START, PNG_START = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
JPEG_EXIF, JPEG_XMP = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0"
PSD_START, JXL_STREAM, JXL_CONTAINER = b"8BPS", b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
_IPTC_RESOURCE, _EXIF_RESOURCE, _XMP_RESOURCE = 1028, 1058, 1060
PNG_XMP = b"XML:com.adobe.xmp\0"
APP0, APP1, APP2, _APP13 = 0xE0, 0xE1, 0xE2, 0xED
_TIFF_XMP, _TIFF_IPTC, _TIFF_PHOTOSHOP = 700, 0x83BB, 0x8649
_CANON_EXIF = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_CANON_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")

Parts = Iterator[tuple[bytes, int, int]]  # kind, and where its content starts and ends


@dataclass
class Blocks:
    exif: Sliceable = b""
    capture: bytes = b""  # CR3 keeps EXIF's inner directory apart
    xmp: bytes = b""
    iptc: bytes = b""


class FileBytes:
    """Reads only what is sliced: the rating of a 50 MB RAW file costs a few kilobytes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._size = stream, stream.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice, /) -> bytes:
        start, stop, _ = part.indices(self._size)
        self._stream.seek(start)
        return self._stream.read(max(stop - start, 0))


def find_blocks(data: Sliceable) -> Blocks:
    blocks, head = Blocks(), data[:16]
    with suppress(ValueError, IndexError, struct.error, zlib.error):  # keeps what lay before the damage
        if head.startswith(JPEG_START):
            _from_jpeg(data, blocks)
        elif head.startswith(PNG_START):
            _from_png(data, blocks)
        elif head[8:12] == b"WEBP":
            _from_webp(data, blocks)
        elif head[4:8] == b"ftyp":
            _from_boxes(data, blocks)
        elif head.startswith(JXL_CONTAINER):
            _from_jxl(data, blocks)
        elif head.startswith(PSD_START):
            start, end = psd_resources(data)
            found = data[start : min(end, start + MAX_BLOCK)]
            blocks.exif, blocks.xmp = resource(found, _EXIF_RESOURCE), resource(found, _XMP_RESOURCE)
            blocks.iptc = _iptc_resource(found)
        elif head.startswith(b"FUJIFILM"):
            start, size = struct.unpack(">II", data[84:92])
            _from_jpeg(data[start : start + min(size, 1 << 18)], blocks)
        elif head[:2] in (b"II", b"MM"):
            tags = Directory(data)
            iptc = tags.block(_TIFF_IPTC) or _iptc_resource(tags.block(_TIFF_PHOTOSHOP))
            return Blocks(data, xmp=tags.block(_TIFF_XMP), iptc=iptc)
    return blocks


def jpeg_segments(data: Sliceable) -> Iterator[tuple[int, int, int]]:
    """Marker, and where its content starts and ends, for the segments before the pixels."""
    place = 2
    while len(head := data[place : place + 4]) == 4 and head[0] == 0xFF and head[1] not in (0xDA, 0xD9):
        if head[1] == 0xFF:  # padding
            place += 1
            continue
        end = place + 2 + int.from_bytes(head[2:])
        yield head[1], place + 4, end
        place = end


def png_chunks(data: Sliceable) -> Parts:
    place = len(PNG_START)
    while len(head := data[place : place + 8]) == 8 and head[4:].isalpha() and head[4:] != b"IEND":
        end = place + 8 + int.from_bytes(head[:4])
        yield head[4:], place + 8, end
        place = end + 4


def webp_chunks(data: Sliceable) -> Parts:
    place, last = 12, 8 + int.from_bytes(data[4:8], "little")
    while place < last and len(head := data[place : place + 8]) == 8 and head[0]:
        end = place + 8 + int.from_bytes(head[4:], "little")
        yield head[:4], place + 8, end
        place = end + end % 2


def png_text(chunk: bytes) -> bytes:
    """The text of an iTXt chunk."""
    rest = chunk.partition(b"\0")[2]
    text = rest[2:].split(b"\0", 2)[-1]
    return _inflated(text) if rest[:1] == b"\1" else text


def _inflated(packed: bytes) -> bytes:
    return zlib.decompressobj().decompress(packed, MAX_BLOCK)


def _from_jpeg(data: Sliceable, blocks: Blocks) -> None:
    for marker, start, end in jpeg_segments(data):
        if marker == APP1:
            content = data[start:end]
            if content.startswith(JPEG_EXIF):
                blocks.exif = blocks.exif or content[len(JPEG_EXIF) :]
            elif content.startswith(JPEG_XMP):
                blocks.xmp = blocks.xmp or content[len(JPEG_XMP) :]
        elif marker == _APP13:
            blocks.iptc = blocks.iptc or _iptc_resource(data[start:end])


def _iptc_resource(resources: bytes) -> bytes:
    return resource(resources, _IPTC_RESOURCE)


def psd_resources(data: Sliceable) -> tuple[int, int]:
    """Where they start and end: after the header and the palette."""
    start = 34 + int.from_bytes(data[26:30])
    return start, start + int.from_bytes(data[start - 4 : start])


def resource(resources: bytes, number: int) -> bytes:
    """One of Photoshop's, which JPEG and TIFF files hold too."""
    rest = resources.partition(b"8BIM" + number.to_bytes(2))[2]
    size_at = (rest[0] + 2) // 2 * 2 if rest else 0  # after a name padded to an even length
    return rest[size_at + 4 : size_at + 4 + int.from_bytes(rest[size_at : size_at + 4])]


def _from_png(data: Sliceable, blocks: Blocks) -> None:
    for kind, start, end in png_chunks(data):
        if kind == b"eXIf":
            blocks.exif = data[start:end].removeprefix(JPEG_EXIF)
        elif kind == b"iTXt" and data[start : start + len(PNG_XMP)] == PNG_XMP:
            blocks.xmp = blocks.xmp or png_text(data[start:end])
        elif kind in (b"zTXt", b"tEXt") and data[start : start + 17] == b"Raw profile type ":
            # ImageMagick and exiv2 store blocks as a name, a length and hexadecimal digits.
            text = data[start:end].partition(b"\0")[2]
            name, _, digits = (_inflated(text[1:]) if kind == b"zTXt" else text).split(None, 2)
            block = bytes.fromhex(digits.decode())
            if name.lower() in (b"exif", b"app1") and block.startswith((JPEG_EXIF, b"II", b"MM")):
                blocks.exif = blocks.exif or block.removeprefix(JPEG_EXIF)
            elif name.lower() == b"iptc":
                blocks.iptc = _iptc_resource(block) or block


def _from_webp(data: Sliceable, blocks: Blocks) -> None:
    for kind, start, end in webp_chunks(data):
        if kind == b"EXIF":
            blocks.exif = data[start:end].removeprefix(JPEG_EXIF)
        elif kind == b"XMP ":
            blocks.xmp = blocks.xmp or data[start:end]


def boxes(data: Sliceable) -> Parts:
    return _boxes(data, 0, len(data))


def _boxes(data: Sliceable, place: int, last: int) -> Parts:
    while place + 8 <= last:
        size, kind = struct.unpack(">I4s", data[place : place + 8])
        start = place + (16 if size == 1 else 8)
        end = place + (int.from_bytes(data[place + 8 : start]) if size == 1 else size or last - place)
        if end < start:
            return
        yield kind, start, min(end, last)
        place = end


def _from_jxl(data: Sliceable, blocks: Blocks) -> None:
    for kind, start, end in boxes(data):
        if kind in (b"Exif", b"xml ", b"brob") and end - start <= MAX_BLOCK:
            block = data[start:end]
            if kind == b"brob":
                import imagecodecs

                with suppress(imagecodecs.BrotliError):
                    kind, block = block[:4], bytes(imagecodecs.brotli_decode(block[4:], out=MAX_BLOCK))
            if kind == b"Exif":
                blocks.exif = blocks.exif or block[4 + int.from_bytes(block[:4]) :].removeprefix(JPEG_EXIF)
            elif kind == b"xml ":
                blocks.xmp = blocks.xmp or block


def _from_boxes(data: Sliceable, blocks: Blocks) -> None:
    """HEIC, AVIF and CR3."""
    for kind, start, end in boxes(data):
        if kind == b"meta":
            _from_items(data, data[start + 4 : end], blocks)
        elif kind == b"uuid" and data[start : start + 16] == _CANON_XMP:
            blocks.xmp = data[start + 16 : end]
        elif kind == b"moov":
            for _, inner, inner_end in _boxes(data, start, end):
                if data[inner : inner + 16] == _CANON_EXIF:
                    found = {name: slice(a, b) for name, a, b in _boxes(data, inner + 16, inner_end)}
                    blocks.exif, blocks.capture = (data[found.get(n, slice(0))] for n in (b"CMT1", b"CMT2"))


def _from_items(data: Sliceable, meta: bytes, blocks: Blocks) -> None:
    parts = {kind: meta[start:end] for kind, start, end in boxes(meta)}
    listed, kinds = parts.get(b"iinf", b"\0"), {}
    for _, start, end in _boxes(listed, 8 if listed[0] else 6, len(listed)):
        id_end = start + (8 if listed[start] > 2 else 6)
        if (kind := listed[id_end + 2 : id_end + 6]) == b"Exif" or b"rdf+xml" in listed[start:end]:
            kinds[int.from_bytes(listed[start + 4 : id_end])] = kind
    for item, is_inline, start, size in _item_places(parts.get(b"iloc", b"")):
        if item in kinds and size <= MAX_BLOCK:
            block = (parts.get(b"idat", b"") if is_inline else data)[start : start + size]
            if kinds.pop(item) == b"Exif":
                blocks.exif = blocks.exif or block[4 + int.from_bytes(block[:4]) :].removeprefix(JPEG_EXIF)
            elif not blocks.xmp or b"HDRGainMapVersion" in blocks.xmp:  # a gain map has a packet of its own
                blocks.xmp = block


def _item_places(table: bytes) -> Iterator[tuple[int, bool, int, int]]:
    """Item, whether it lies inside the meta box, and the start and size of its first extent."""
    version, stream = table[0], io.BytesIO(table[6:])
    offset_size, length_size, base_size, index_size = (*divmod(table[4], 16), *divmod(table[5], 16))
    id_size, index_size = 4 if version == 2 else 2, index_size if version else 0

    def take(size: int) -> int:
        return int.from_bytes(stream.read(size))

    for _ in range(min(take(id_size), len(table))):
        item, method, _, base, extents = map(take, (id_size, 2 if version else 0, 2, base_size, 2))
        if extents:
            _, offset, length = map(take, (index_size, offset_size, length_size))
            stream.seek((extents - 1) * (index_size + offset_size + length_size), os.SEEK_CUR)
            yield item, method & 15 == 1, base + offset, length
