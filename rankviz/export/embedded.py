"""Put a rating into a JPEG, PNG, WebP, TIFF or DNG file's XMP, and leave its pixels and other metadata."""

import struct
import zlib

from rankviz.export.ratings import Rating
from rankviz.export.xmp_edit import with_our_rating
from rankviz.photos import containers
from rankviz.photos.containers import APP0, APP1, APP2, JPEG_XMP, PNG_XMP
from rankviz.photos.tiff import Directory
from rankviz.photos.xmp import UnreadableXmp

_LONGEST_SEGMENT, _MPF, _MPF_PICTURES = 65_535, b"MPF\0", 0xB002
_WEBP_HAS_XMP, _WEBP_HAS_ALPHA = 0x04, 0x10
_TIFF_ORDERS, _TIFF_XMP, _TIFF_BYTES = {b"II*\0": "<", b"MM\0*": ">"}, 700, (1, 2, 7)


def with_embedded_rating(data: bytes, rating: Rating, suffix: str = "") -> bytes | None:
    """None for other kinds of file, and where the XMP is damaged or has no room."""
    try:
        if data.startswith(containers.JPEG_START):
            return _in_jpeg(data, rating)
        if data.startswith(containers.PNG_START):
            return _in_png(data, rating)
        if suffix in ("dng", "tif", "tiff") and data[:4] in _TIFF_ORDERS:  # other RAW files only look alike
            return _in_tiff(data, rating)
        return _in_webp(data, rating) if data[8:12] == b"WEBP" else None
    except (UnreadableXmp, struct.error, zlib.error, StopIteration):
        return None


def _in_jpeg(data: bytes, rating: Rating) -> bytes | None:
    segments = list(containers.jpeg_segments(data))
    if not segments or not data.startswith(b"\xff", segments[-1][2]):  # XMP may lie beyond the damage
        return None
    start = end = 2
    packet = b""
    for marker, first, last in segments:
        if marker == APP1 and data.startswith(JPEG_XMP, first):
            start, end, packet = first - 4, last, data[first + len(JPEG_XMP) : last]
            break
        if marker in (APP0, APP1) and first - 4 == end:  # JFIF and EXIF must stay first
            start = end = last
    content = JPEG_XMP + _within_padding(with_our_rating(packet, rating), len(packet))
    if len(content) + 2 > _LONGEST_SEGMENT:
        return None
    segment = struct.pack(">BBH", 0xFF, APP1, len(content) + 2) + content
    edited = bytearray(data)
    for marker, first, last in segments:
        if marker == APP2 and data.startswith(_MPF, first):
            growth = len(segment) - (end - start)
            edited[first + 4 : last] = _grown_index(data[first + 4 : last], growth, start > first)
    edited[start:end] = segment
    return bytes(edited)


def _within_padding(packet: bytes, size: int) -> bytes:
    """Cameras pad their XMP so that an edit moves nothing that their maker notes point to."""
    body, closing, rest = packet.rpartition(b"<?xpacket end")
    extra = len(packet) - size
    return body[:-extra] + closing + rest if extra > 0 and body[-extra:].isspace() else packet


def _grown_index(index: bytes, growth: int, moves_others: bool) -> bytes:
    """MPF lists the first picture's size, and the offsets of gain maps and previews from the index itself."""
    tags, grown = Directory(index), bytearray(index)
    layout = "<II" if index.startswith(b"II") else ">II"
    for number in range(len(tags.block(_MPF_PICTURES)) // 16):
        place = tags.place_of(_MPF_PICTURES) + 16 * number + 4
        size, offset = struct.unpack_from(layout, index, place)
        if number == 0 and size:
            size += growth
        elif offset and moves_others:
            offset += growth
        struct.pack_into(layout, grown, place, size, offset)
    return bytes(grown)


def _in_tiff(data: bytes, rating: Rating) -> bytes | None:
    """The packet and a new first directory are appended, so nothing that an offset points to moves."""
    order = _TIFF_ORDERS[data[:4]]
    (first,) = struct.unpack_from(order + "I", data, 4)
    (count,) = struct.unpack_from(order + "H", data, first)
    layout = struct.Struct(order + "HHII")  # tag, type, count, and the value or its offset
    entries = [layout.unpack_from(data, first + 2 + 12 * number) for number in range(count)]
    (following,) = struct.unpack_from("4s", data, first + 2 + 12 * count)
    packet = b""
    for tag, kind, size, place in entries:
        if tag == _TIFF_XMP:
            if kind not in _TIFF_BYTES or place + size > len(data):
                return None
            packet = data[place : place + size]
    packet = with_our_rating(packet, rating)
    start = len(data) + len(data) % 2
    end = start + len(packet) + len(packet) % 2
    entries = [entry for entry in entries if entry[0] != _TIFF_XMP] + [(_TIFF_XMP, 1, len(packet), start)]
    head = data[:4] + struct.pack(order + "I", end)
    directory = struct.pack(order + "H", len(entries)) + b"".join(layout.pack(*e) for e in sorted(entries))
    padded = (bytes(len(data) % 2), packet, bytes(len(packet) % 2))
    return b"".join((head, memoryview(data)[8:], *padded, directory, following))


def _in_png(data: bytes, rating: Rating) -> bytes:
    chunks = list(containers.png_chunks(data))
    start = end = next(first - 8 for kind, first, _ in chunks if kind != b"IHDR")
    packet = b""
    for kind, first, last in chunks:
        if kind == b"iTXt" and data.startswith(PNG_XMP, first):
            start, end, packet = first - 8, last + 4, containers.png_text(data[first:last])
            break
    chunk = b"iTXt" + PNG_XMP + bytes(4) + with_our_rating(packet, rating)
    return data[:start] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + data[end:]


def _in_webp(data: bytes, rating: Rating) -> bytes | None:
    chunks = list(containers.webp_chunks(data))
    riff_end = 8 + int.from_bytes(data[4:8], "little")
    if not chunks or riff_end > len(data) or riff_end % 2:
        return None
    found = next(((first, last) for kind, first, last in chunks if kind == b"XMP "), None)
    start, end = (found[0] - 8, found[1] + found[1] % 2) if found else (riff_end, riff_end)
    packet = with_our_rating(data[slice(*found)] if found else b"", rating)
    chunk = b"XMP " + struct.pack("<I", len(packet)) + packet + bytes(len(packet) % 2)
    body = bytearray(_extended_header(data) + data[12:start] + chunk + data[end:riff_end])
    body[8] |= _WEBP_HAS_XMP
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WEBP" + body + data[riff_end:]


def _extended_header(webp: bytes) -> bytes:
    """A simple WebP file lacks the chunk that announces metadata."""
    if webp[12:16] == b"VP8X":
        return b""
    if webp[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", webp, 21)
        flags, sides = _WEBP_HAS_ALPHA * (bits >> 28 & 1), [bits & 0x3FFF, bits >> 14 & 0x3FFF]
    else:
        flags, sides = 0, [max((side & 0x3FFF) - 1, 0) for side in struct.unpack_from("<HH", webp, 26)]
    return b"VP8X" + struct.pack("<II", 10, flags) + b"".join(side.to_bytes(3, "little") for side in sides)
