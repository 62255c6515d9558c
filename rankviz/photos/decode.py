"""Turn a photo file's bytes into upright sRGB pixels."""

import functools
import io
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageFile, UnidentifiedImageError

from rankviz.errors import RankvizError

MAX_PIXELS = 300_000_000
MAX_BYTES = 1_000_000_000
THUMBNAIL_SIDE = 224

pillow_heif.register_heif_opener()
# Pillow's own limit refuses 200 MP phone photos.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP")
_ORIENTATION_TAG = 0x0112
_TURN_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_START_OF_JPEG, _END_OF_JPEG = b"\xff\xd8", b"\xff\xd9"
_MOST_MISSING = 0.1
_MAX_ASPECT = 16
_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


class UnreadablePhoto(RankvizError):
    """The message is the reason, worded to follow the file's name."""


def read_file(file: str | Path) -> bytes:
    if os.path.getsize(file) > MAX_BYTES:
        raise UnreadablePhoto(f"larger than the limit of {MAX_BYTES // 10**9} GB")
    return Path(file).read_bytes()


def decode(data: bytes, short_side: int | None = None) -> Image.Image:
    """The photo as a viewer shows it. With `short_side`, reduced to that size, which is much faster."""
    if not data:
        raise UnreadablePhoto("the file is empty")
    try:
        image = _load(data, short_side)
        orientation = _orientation(image)  # after loading: decoders that turn the pixels clear the tag
        image = _to_srgb(_reduce(_eight_bit(image), short_side), image.info.get("icc_profile"))
    except (UnreadablePhoto, MemoryError):
        raise
    except UnidentifiedImageError:
        raise UnreadablePhoto("not a photo, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise UnreadablePhoto(_TOO_MANY_PIXELS) from None
    except Exception as error:  # each codec has its own errors for damaged data
        reason = "the file is cut short" if "truncated" in str(error).lower() else f"damaged ({error})"
        raise UnreadablePhoto(reason) from None
    image.info = {}  # no location or other metadata follows the pixels into a thumbnail or an export
    return image.transpose(_TURN_UPRIGHT[orientation]) if orientation in _TURN_UPRIGHT else image


def open_header(data: bytes) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def _load(data: bytes, short_side: int | None) -> Image.Image:
    if data.startswith(_START_OF_JPEG) and not data.endswith(_END_OF_JPEG):
        mended = _load(data + _END_OF_JPEG, short_side)  # viewers show a JPEG that lacks its last bytes
        if _share_missing(mended) <= _MOST_MISSING:
            return mended
    image = open_header(data)
    if image.width * image.height > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_MANY_PIXELS)
    if short_side:
        image.draft(None, (short_side, short_side))
    image.decodermaxblock = len(data)  # in one piece: each further piece waits its turn for the interpreter
    image.load()
    return image


def _share_missing(image: Image.Image) -> float:
    """The JPEG decoder paints mid-grey where the data ran out."""
    rows = np.asarray(image.resize((32, 100), Image.Resampling.NEAREST)).reshape(100, -1)
    missing = np.asarray(np.isin(rows, (127, 128)).all(axis=1))
    return float(np.cumprod(missing[::-1]).mean())


def _orientation(image: Image.Image) -> object:
    with suppress(Exception):  # damaged EXIF does not make the pixels unreadable
        return image.getexif().get(_ORIENTATION_TAG)
    return None


def _eight_bit(image: Image.Image) -> Image.Image:
    """Mode L, RGB or CMYK, with transparency composited on white."""
    if image.mode[0] in "IF":
        levels = np.asarray(image)
        white = next((top for top in (1, 255) if image.mode in "IF" and levels.max() <= top), 65535)
        return Image.fromarray((levels.clip(0, white) * np.float32(255 / white) + 0.5).astype(np.uint8))
    if image.has_transparency_data:
        transparent = image.convert("RGBA")
        flat = Image.new("RGB", image.size, "white")
        flat.paste(transparent, mask=transparent)
        return flat
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _reduce(image: Image.Image, short_side: int | None) -> Image.Image:
    if short_side is None or min(image.size) <= short_side:
        return image
    return image.resize(scaled_size(image.size, short_side), Image.Resampling.BICUBIC, reducing_gap=2)


def scaled_size(size: tuple[int, int], short_side: int) -> tuple[int, int]:
    """Rounds down, as torchvision's Resize does, so that a centre crop falls on the same pixels."""
    return short_side * size[0] // min(size), short_side * size[1] // min(size)


def without_far_ends(image: Image.Image) -> Image.Image:
    """Scaling a one-pixel-high strip up to the model's size would take gigabytes; the crop drops its ends."""
    keep = _MAX_ASPECT * min(image.size)
    left, top = (max(0, side - keep) // 2 for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top)) if left or top else image


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _colour_transform(profile, image.mode)):
        return transform.apply(image)
    return image.convert("RGB")


@functools.lru_cache(maxsize=32)
def _colour_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB IEC"):
            return None
        # Without the one-pixel cache, a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):  # viewers also ignore a profile that does not fit the pixels
        return None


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
