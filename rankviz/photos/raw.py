"""Camera RAW files: tell them by their content, and get their preview or a quick development."""

import io

from PIL import Image

from rankviz.photos.tiff import MAKE, SUB_DIRECTORIES, Directory

_SIGNATURES = {
    0: (b"FUJIFILM", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"\0MRM", b"FOVb"),
    4: (b"ftypcrx ",),
    6: (b"HEAPCCDR",),
    8: (b"CR\2", b"IIII"),
}
_TIFF_STARTS = (b"II*\0", b"MM\0*")
_WIDTH, _HEIGHT, _PHOTOMETRIC, _MOSAIC_PATTERN, _DNG_VERSION = 256, 257, 262, 33422, 50706
_SENSOR_DATA = (32803, 34892)


class UnsupportedRaw(Exception):
    """LibRaw does not know the camera or its compression, or the data is damaged."""


def is_raw(data: bytes) -> bool:
    if any(data.startswith(signatures, place) for place, signatures in _SIGNATURES.items()):
        return True
    return any(
        _DNG_VERSION in tags or _MOSAIC_PATTERN in tags or tags.number(_PHOTOMETRIC) in _SENSOR_DATA
        for tags in _directories(data)
    )


def may_be_raw(data: bytes) -> bool:
    """Some makers mark nothing, but a plain TIFF file seldom has both a camera and inner pictures."""
    return any(MAKE in tags and SUB_DIRECTORIES in tags for tags in _directories(data)[:1])


def sensor_pixels(data: bytes) -> int:
    """Where the header does not say, a guess of one pixel a byte."""
    stated = ((tags.number(_WIDTH) or 0) * (tags.number(_HEIGHT) or 0) for tags in _directories(data))
    return max(stated, default=0) or len(data)


def _directories(data: bytes) -> list[Directory]:
    if not data.startswith(_TIFF_STARTS):
        return []
    first = Directory(data)
    return [first, *first.children(SUB_DIRECTORIES)]


def embedded_preview(data: bytes) -> bytes | Image.Image | None:
    """The largest one, as a JPEG file or as pixels, and not yet turned upright."""
    import rawpy

    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            preview = raw.extract_thumb().data
    except (rawpy.LibRawError, OSError, NotImplementedError):
        return None
    return preview if isinstance(preview, bytes) else Image.fromarray(preview.squeeze())


def develop(data: bytes) -> Image.Image:
    """Upright sRGB at half size, which needs no demosaicing."""
    import rawpy

    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True).squeeze())
    except (rawpy.LibRawError, OSError) as error:
        raise UnsupportedRaw from error
