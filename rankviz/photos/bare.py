"""A photo file without its metadata, for when a codec stumbles over that."""

import struct
from collections.abc import Iterator

from rankviz.photos import containers
from rankviz.photos.containers import APP0, APP2, JPEG_START, PNG_START, PSD_START

_ADOBE, _LAST_APP, _COMMENT = 0xEE, 0xEF, 0xFE  # Adobe's segment says how the colours are coded
_TIFF_PROFILE, _PSD_PROFILE = 34675, 1039
# Size, samples, compression, orientation, strips, tiles, palette and JPEG tables.
_TIFF_LAYOUT = {256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 284, 292, 293, 317, 320, 338, 339, 347}
_TIFF_LAYOUT |= {*range(322, 326), *range(512, 522), *range(529, 533)}


def ever_barer(data: bytes) -> Iterator[bytes]:
    """The file, then its pixels with their colour profile, then its pixels alone."""
    yield data
    for keeps_profile in (True, False):
        if (barer := _bare(data, keeps_profile)) != data:
            yield (data := barer)


def _bare(data: bytes, keeps_profile: bool) -> bytes:
    if data.startswith(JPEG_START):
        return _jpeg(data, keeps_profile)
    if data.startswith(PNG_START):
        needed = (b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"iCCP" * keeps_profile)
        chunks = (
            data[start - 8 : end + 4] for kind, start, end in containers.png_chunks(data) if kind in needed
        )
        return b"".join((PNG_START, *chunks, b"\0\0\0\0IEND\xaeB`\x82"))
    if data[8:12] == b"WEBP":
        return _webp(data, keeps_profile)
    if data[4:8] == b"ftyp":  # a reader passes over items of a kind that it does not know
        start, end = next(((a, b) for kind, a, b in containers.boxes(data) if kind == b"meta"), (0, 0))
        return data[:start] + data[start:end].replace(b"Exif", b"skip").replace(b"mime", b"skip") + data[end:]
    if data.startswith((b"II*\0", b"MM\0*")):
        return _tiff(data, keeps_profile)
    if data.startswith(PSD_START):
        start, end = containers.psd_resources(data)
        profile = containers.resource(data[start:end], _PSD_PROFILE) * keeps_profile
        kept = profile and struct.pack(">4sH2xI", b"8BIM", _PSD_PROFILE, len(profile)) + profile
        kept += bytes(len(kept) % 2)
        return data[: start - 4] + len(kept).to_bytes(4) + kept + data[end:]
    return data


def _jpeg(data: bytes, keeps_profile: bool) -> bytes:
    kept, end = [JPEG_START], len(JPEG_START)
    for marker, start, end in containers.jpeg_segments(data):
        is_metadata = marker == _COMMENT or (APP0 <= marker <= _LAST_APP and marker != _ADOBE)
        if not is_metadata or (keeps_profile and marker == APP2 and data.startswith(b"ICC_PROFILE", start)):
            kept.append(data[start - 4 : end])
    return b"".join((*kept, data[end:]))


def _webp(data: bytes, keeps_profile: bool) -> bytes:
    dropped = (b"EXIF", b"XMP ", b"" if keeps_profile else b"ICCP")
    chunks = containers.webp_chunks(data)
    body = b"".join(data[start - 8 : end + end % 2] for kind, start, end in chunks if kind not in dropped)
    return b"RIFF" + (len(body) + 4).to_bytes(4, "little") + b"WEBP" + body


def _tiff(data: bytes, keeps_profile: bool) -> bytes:
    order = "<" if data.startswith(b"II") else ">"
    (start,) = struct.unpack_from(order + "I", data, 4)
    (count,) = struct.unpack_from(order + "H", data, start)
    entries = struct.iter_unpack(order + "H10s", data[start + 2 : start + 2 + 12 * count])
    needed = _TIFF_LAYOUT | {_TIFF_PROFILE} if keeps_profile else _TIFF_LAYOUT
    kept = [struct.pack(order + "H10s", *entry) for entry in entries if entry[0] in needed]
    table = struct.pack(order + "H", len(kept)) + b"".join(kept) + bytes(4)
    return data[:start] + table + data[start + len(table) :]
