"""Any bit depth, transparency and colour space → 8-bit sRGB."""

import functools
import io
import struct

import numpy as np
from PIL import Image, ImageCms

from rankviz.photos.containers import JPEG_EXIF
from rankviz.photos.tiff import EXIF_DIRECTORY, Directory

_COLOUR_SPACE, _INTEROPERABILITY, _INTEROPERABILITY_INDEX = 0xA001, 0xA005, 1
_D50 = (0.9642, 1.0, 0.8249)
_ADOBE_PRIMARIES = {
    b"rXYZ": (0.60974, 0.31111, 0.01947),
    b"gXYZ": (0.20528, 0.62567, 0.06087),
    b"bXYZ": (0.14919, 0.06322, 0.74457),
}


def eight_bit(image: Image.Image) -> Image.Image:
    """Mode L, RGB or CMYK, with transparency composited on white."""
    if image.mode[0] in "IF":
        return _scaled_grey(image)
    if image.has_transparency_data:
        mode = "L" if image.mode in ("L", "LA") else "RGB"  # a grey profile fits only grey pixels
        transparent = image if image.mode == mode + "A" else image.convert(mode + "A")
        flat = Image.new(mode, image.size, "white")
        flat.paste(transparent, mask=transparent)
        return flat
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _scaled_grey(image: Image.Image) -> Image.Image:
    levels = np.asarray(image)
    white = 65535
    if image.mode in ("I", "F"):  # these state no range
        brightest = np.fmax.reduce(levels, axis=None)
        white = next((top for top in (1, 255, 65535) if brightest <= top), 2**31)
    grey = np.empty(levels.shape, np.uint8)
    for top in range(0, len(levels), 256):  # in bands: as floats, the whole would take gigabytes
        band = levels[top : top + 256]
        grey[top : top + 256] = np.nan_to_num(band * np.float32(255 / white)).clip(0, 255) + 0.5
    if (transparent := image.info.get("transparency")) is not None:
        grey[levels == transparent] = 255
    return Image.fromarray(grey)


def profile_of(image: Image.Image) -> bytes | None:
    """Cameras set to Adobe RGB embed no profile, and say so only in EXIF."""
    if profile := image.info.get("icc_profile"):
        return profile
    if not isinstance(exif := image.info.get("exif"), bytes):
        return None
    capture = Directory(exif.removeprefix(JPEG_EXIF)).child(EXIF_DIRECTORY)
    space, index = (
        capture.number(_COLOUR_SPACE),
        capture.child(_INTEROPERABILITY).text(_INTEROPERABILITY_INDEX),
    )
    return adobe_rgb_profile() if space == 2 or (space != 1 and index == "R03") else None


@functools.cache
def adobe_rgb_profile() -> bytes:
    """Pillow can make only sRGB, Lab and XYZ profiles."""

    def xyz(values: tuple[float, ...]) -> bytes:
        return struct.pack(">3i", *(round(value * 65536) for value in values))

    tags = {
        name: b"XYZ \0\0\0\0" + xyz(values) for name, values in {**_ADOBE_PRIMARIES, b"wtpt": _D50}.items()
    }
    tags |= dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), struct.pack(">4s4xIH6x", b"curv", 1, 563))  # gamma 2.2
    start = 132 + 12 * len(tags)
    table = b"".join(struct.pack(">4sII", name, start + 20 * n, 20) for n, name in enumerate(tags))
    fields = start + 20 * len(tags), 0x02100000, b"mntrRGB XYZ ", b"acsp", xyz(_D50), len(tags)
    return struct.pack(">I4xI12s12x4s28x12s48xI", *fields) + table + b"".join(tags.values())


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _colour_transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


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
