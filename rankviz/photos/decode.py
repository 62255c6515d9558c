"""Turn a photo file's bytes into upright sRGB pixels."""

import io
import os
import re
import struct
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageFile, UnidentifiedImageError

from rankviz.errors import RankvizError
from rankviz.photos import raw
from rankviz.photos.bare import ever_barer
from rankviz.photos.budget import PixelBudget
from rankviz.photos.cloud import NOT_HERE, is_placeholder
from rankviz.photos.colour import eight_bit, profile_of, to_srgb
from rankviz.photos.containers import JPEG_EXIF, JPEG_START, find_blocks
from rankviz.photos.files import MEDIA_SUFFIXES, OUR_EXPORT, suffix_of
from rankviz.photos.other_formats import jpeg_inside, open_other
from rankviz.photos.tiff import ORIENTATION, Directory, Sliceable
from rankviz.reading import ends_of, plain_file

MAX_PIXELS = 300_000_000
MAX_BYTES = 1_000_000_000
THUMBNAIL_SIDE = 224

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")  # on bad tags
# Pillow's own limit refuses 200 MP phone photos.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# glibc gives blocks of over 32 MB back at once. Smaller ones stay with each thread that decoded a huge photo.
Image.core.set_block_size(max(Image.core.get_block_size(), 64 << 20))

_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP")
_TURN_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TURNED_BY_EXIF = ("JPEG", "MPO", "PNG", "WEBP")  # the others' decoders turn the pixels
_CUT_SHORT = re.compile("truncated|end of file", re.IGNORECASE)
_DAMAGED = "its picture is damaged, or saved in a way that cannot be read"
_END_OF_JPEG = b"\xff\xd9"
_LONGEST_HEADER = 1_000_000
_MOST_MISSING = 0.1
_MAX_ASPECT = 16
_USABLE_PREVIEW = 480  # pixels on the short side
_BUDGET = PixelBudget(total=200_000_000, negligible=4_000_000)
_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


class UnreadablePhoto(RankvizError):
    """The message is the reason, worded to follow the file's name."""


class _MostlyMissing(Exception):
    pass


def read_file(file: str | Path) -> bytes:
    if is_placeholder(status := os.stat(file)):
        raise UnreadablePhoto(NOT_HERE)
    if status.st_size > MAX_BYTES:
        raise UnreadablePhoto(f"larger than the limit of {MAX_BYTES // 10**9} GB")
    data = plain_file(file).read_bytes()
    if _has_our_mark(data):
        raise UnreadablePhoto(OUR_EXPORT)
    return data


def _has_our_mark(data: bytes) -> bool:
    return OUR_EXPORT.encode() in data[:2048] + data[-256:]


def is_photo(file: str | os.PathLike[str]) -> bool:
    """By its name or by its first bytes, however damaged the rest. Pictures that rankviz exported are not."""
    ends = b"".join(ends_of(file, _LONGEST_HEADER, 256))
    if not ends or _has_our_mark(ends):
        return False
    if {suffix_of(os.fspath(file)), suffix_of(os.path.realpath(file))} & MEDIA_SUFFIXES:
        return True
    try:
        open_header(ends)
    except Exception as error:  # any other error comes from a codec that knew the file for its own
        return not isinstance(error, UnidentifiedImageError)
    return True


class About(int):
    """A short side that may be exceeded, up to twice, which spares resampling."""


def decode(data: bytes, short_side: int | None = None) -> Image.Image:
    """The photo as a viewer shows it. With `short_side`, reduced to that size, which is much faster."""
    if not data:
        raise UnreadablePhoto("the file is empty")
    try:
        image, orientation = _from_any(data, short_side)
    except (UnreadablePhoto, MemoryError):
        raise
    except UnidentifiedImageError:
        raise UnreadablePhoto("not a photo, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise UnreadablePhoto(_TOO_MANY_PIXELS) from None
    except Exception as error:  # each codec has its own errors for damaged data
        raise UnreadablePhoto(
            "the file is cut short" if _CUT_SHORT.search(str(error)) else _DAMAGED
        ) from None
    image.info = {}  # no location or other metadata follows the pixels into a thumbnail or an export
    return image.transpose(_TURN_UPRIGHT[orientation]) if orientation in _TURN_UPRIGHT else image


def open_header(data: bytes) -> ImageFile.ImageFile:
    return open_other(data) or Image.open(io.BytesIO(data), formats=_FORMATS)


def sides_of(data: bytes) -> tuple[int, int]:
    """The short one first. Zeros for a RAW file, whose header may describe only a preview."""
    with suppress(Exception):  # what is wrong with it is for `decode` to say
        for readable in () if raw.is_raw(data) else ever_barer(data):
            with suppress(Exception):
                return min(size := open_header(readable).size), max(size)
    return 0, 0


def has_preview(data: bytes) -> bool:
    """Whether it is a HEIC file that holds a small copy, which decodes some thirty times as fast."""
    with suppress(Exception):  # what is wrong with it is for `decode` to say
        return bool(open_header(data).info.get("thumbnails"))
    return False


def _from_any(data: bytes, short_side: int | None) -> tuple[Image.Image, object]:
    """sRGB pixels, and the orientation that is still to be applied."""
    if (is_raw := raw.is_raw(data)) or raw.may_be_raw(data):
        with suppress(raw.UnsupportedRaw):
            return _from_raw(data, short_side)
        if is_raw:
            raise UnreadablePhoto("a RAW file that is damaged, or from a camera that is not supported yet")
    return _from_picture(data, short_side)


def _from_raw(data: bytes, short_side: int | None) -> tuple[Image.Image, object]:
    preview = None
    with suppress(UnreadablePhoto, OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        preview = _from_preview(data, short_side)
    if preview and preview[2] >= _USABLE_PREVIEW:
        return preview[:2]
    if (pixels := raw.sensor_pixels(data)) > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_MANY_PIXELS)
    try:
        with _BUDGET.holding(pixels):
            return to_srgb(reduced(raw.develop(data), short_side), None), None
    except raw.UnsupportedRaw:
        if preview is None:
            raise
        return preview[:2]


def _from_preview(data: bytes, short_side: int | None) -> tuple[Image.Image, object, int] | None:
    """Also gives the preview's own short side."""
    if (preview := raw.embedded_preview(data)) is None:
        return None
    if isinstance(preview, bytes):
        size, (image, orientation) = open_header(preview).size, _from_picture(preview, short_side)
    else:
        size, image, orientation = preview.size, to_srgb(reduced(preview, short_side), None), None
    # The RAW file and its preview may both carry the tag.
    orientation = Directory(find_blocks(data).exif).number(ORIENTATION) or orientation
    is_turned_already = orientation in (5, 6, 7, 8) and size[1] > size[0]  # sensors are wider than tall
    return image, None if is_turned_already else orientation, min(size)


def _from_picture(data: bytes, short_side: int | None) -> tuple[Image.Image, object]:
    """Bad metadata never costs the pixels."""
    try:
        return _mended(data, short_side)
    except (UnreadablePhoto, MemoryError, Image.DecompressionBombError):
        raise
    except Exception:
        with suppress(struct.error):
            for bare in islice(ever_barer(data), 1, None):
                with suppress(Exception):  # the first error is the one to report
                    return _mended(bare, short_side, find_blocks(data).exif)
        raise


def _mended(data: bytes, short_side: int | None, exif: Sliceable = b"") -> tuple[Image.Image, object]:
    if data.startswith(JPEG_START) and not data.endswith(_END_OF_JPEG):
        # Viewers show a JPEG that lacks its last bytes.
        with suppress(_MostlyMissing):
            return _load(data + _END_OF_JPEG, short_side, exif, is_mended=True)
    return _load(data, short_side, exif)


def _load(
    data: bytes, short_side: int | None, exif: Sliceable, is_mended: bool = False
) -> tuple[Image.Image, object]:
    """`exif` is what was taken out of the file."""
    image = open_header(data)
    if exif and image.format in _TURNED_BY_EXIF:
        image.info["exif"] = exif
    if (pixels := image.width * image.height) > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_MANY_PIXELS)
    if jpeg := jpeg_inside(data):
        return _from_picture(jpeg, short_side)
    if short_side:
        image.draft(None, (short_side, short_side))
    # A progressive JPEG is held at full size, however small it is decoded.
    with _BUDGET.holding(pixels if image.info.get("progressive") else image.width * image.height):
        image.decodermaxblock = len(data)  # in one piece: each further one waits its turn for the interpreter
        image.load()
        if is_mended and _share_missing(image) > _MOST_MISSING:
            raise _MostlyMissing
        orientation = _orientation(image)  # after loading: decoders that turn the pixels clear the tag
        pixels_only = to_srgb(reduced(eight_bit(image), short_side), profile_of(image))
        if pixels_only is image:  # without the file's bytes and further frames
            return image.copy(), orientation
        image.close()  # frees the full size before the budget is given back
        return pixels_only, orientation


def _share_missing(image: Image.Image) -> float:
    """The JPEG decoder paints mid-grey where the data ran out."""
    rows = np.asarray(image.resize((32, 100), Image.Resampling.NEAREST)).reshape(100, -1)
    missing = np.asarray(np.isin(rows, (127, 128)).all(axis=1))
    return float(np.cumprod(missing[::-1]).mean())


def _orientation(image: Image.Image) -> object:
    with suppress(Exception):  # damaged EXIF does not make the pixels unreadable
        if orientation := image.getexif().get(ORIENTATION):
            return orientation
    exif = image.info.get("exif") if image.format in _TURNED_BY_EXIF else None
    return Directory(exif.removeprefix(JPEG_EXIF)).number(ORIENTATION) if isinstance(exif, bytes) else None


def reduced(image: Image.Image, short_side: int | None) -> Image.Image:
    if short_side is None or min(image.size) <= short_side:
        return image
    if isinstance(short_side, About):
        return image.reduce(factor) if (factor := min(image.size) // short_side) > 1 else image
    return image.resize(scaled_size(image.size, short_side), Image.Resampling.BICUBIC, reducing_gap=2)


def scaled_size(size: tuple[int, int], short_side: int) -> tuple[int, int]:
    """Rounds down, as torchvision's Resize does, so that a centre crop falls on the same pixels."""
    return short_side * size[0] // min(size), short_side * size[1] // min(size)


def without_far_ends(image: Image.Image) -> Image.Image:
    """Scaling a one-pixel-high strip up to the model's size would take gigabytes; the crop drops its ends."""
    keep = _MAX_ASPECT * min(image.size)
    left, top = (max(0, side - keep) // 2 for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top)) if left or top else image


def as_jpeg(image: Image.Image, quality: int = 82) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def thumbnail_of(image: Image.Image) -> bytes:
    scale = min(THUMBNAIL_SIDE / min(image.size), 3 * THUMBNAIL_SIDE / max(image.size))
    if scale < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    return as_jpeg(image)
