"""JPEG XL, Photoshop, and files whose metadata is damaged."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, UnidentifiedImageError

from rankviz.photos.colour import adobe_rgb_profile
from rankviz.photos.containers import JXL_CONTAINER
from rankviz.photos.decode import UnreadablePhoto, decode, sides_of
from rankviz.photos.metadata import read_metadata
from tests.support.photos import xmp_packet

COLOUR = (200, 100, 40)
# Turned a quarter, with a resolution unit and a resolution that lies beyond the end.
BAD_EXIF = b"Exif\0\0II*\0\x08\0\0\0\3\0" + struct.pack(
    "<" + "HHII" * 3 + "I", 274, 3, 1, 6, 282, 5, 1, 9999, 296, 3, 1, 2, 0
)


def saved(kind, **options):
    Image.new("RGB", (48, 32), COLOUR).save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def box(kind, content):
    return (len(content) + 8).to_bytes(4) + kind + content


def psd(depth=8, version=1, resources=b""):
    header = struct.pack(">4sH6xHIIHH4xI", b"8BPS", version, 3, 32, 48, depth, 3, len(resources))
    planes = b"".join(bytes([level]) * (48 * 32 * depth // 8) for level in COLOUR)
    return header + resources + bytes(4 * version + 2) + planes


def shows_the_colour(data, size=(48, 32)):
    image = decode(data)
    return image.size == size and np.allclose(image.getpixel((9, 9)), COLOUR, atol=5)


@pytest.mark.parametrize("size", [(48, 32), (64, 64), (601, 35)])
@pytest.mark.parametrize(("kind", "white"), [("u1", 255), ("u2", 65535)])
def test_jpeg_xl(size, kind, white):
    levels = np.full((*size[::-1], 3), np.array(COLOUR) * white / 255).astype(kind)
    data = bytes(imagecodecs.jpegxl_encode(levels, usecontainer=kind == "u2"))
    assert shows_the_colour(data, size) and sides_of(data) == (min(size), max(size))


def test_a_packed_jpeg_keeps_its_profile_and_orientation():
    (exif := Image.Exif())[274] = 6
    jpeg = saved("JPEG", icc_profile=adobe_rgb_profile(), exif=exif)
    assert decode(bytes(imagecodecs.jpegxl_encode_jpeg(jpeg))) == decode(jpeg)


def test_photoshop_at_each_depth_and_its_large_format():
    assert all(map(shows_the_colour, (psd(), psd(depth=16), psd(version=2))))
    assert decode(psd(), 16).size == (24, 16)


def test_their_metadata_is_read():
    packet = xmp_packet(rating=4)
    assert read_metadata(psd(resources=b"8BIM\x04\x24\0\0" + len(packet).to_bytes(4) + packet)).rating == 4
    for held in (box(b"xml ", packet), box(b"brob", b"xml " + imagecodecs.brotli_encode(packet))):
        assert read_metadata(JXL_CONTAINER + held).rating == 4


def test_a_huge_jpeg_xl_is_refused_by_its_header():
    with pytest.raises(UnreadablePhoto, match="megapixels"):
        decode(b"\xff\x0a" + (2 << 1 | 99_999 << 3 | 1 << 21).to_bytes(8, "little"))


def test_bad_metadata_costs_neither_pixels_nor_orientation():
    jpeg, png = saved("JPEG"), saved("PNG")

    def with_segment(marker, content):
        return jpeg[:2] + marker + (len(content) + 2).to_bytes(2) + content + jpeg[2:]

    with pytest.raises(UnidentifiedImageError):
        Image.open(io.BytesIO(with_segment(b"\xff\xe1", BAD_EXIF)))
    assert shows_the_colour(with_segment(b"\xff\xe1", BAD_EXIF), (32, 48))
    assert sides_of(with_segment(b"\xff\xe1", BAD_EXIF)) == (32, 48)
    assert shows_the_colour(with_segment(b"\xff\xe2", b"ICC_PROFILE\0"))
    assert shows_the_colour(with_segment(b"\xff\xed", b"Photoshop 3.0\08BIM\x04\x04"))
    for place in (33, -12):
        for chunk in (b"\0\0\0\3tEXta\0bxxxx", b"\0\0\0\1pHYsaxxxx", b"\0\0\0\3iCCPa\0\7xxxx"):
            assert shows_the_colour(png[:place] + chunk + png[place:])
    assert shows_the_colour(psd(resources=b"not resources!"))
    for kind in ("AVIF", "HEIF", "WEBP"):
        (exif := Image.Exif())[271] = "Camera"
        assert shows_the_colour(saved(kind, exif=exif.tobytes()).replace(b"MM\0*", b"????"))
    resolution = struct.pack("<HHI", 282, 5, 1)
    assert shows_the_colour(saved("TIFF", dpi=(72, 72)).replace(resolution, struct.pack("<HHI", 282, 2, 4)))


def test_no_reason_is_a_codecs_own():
    jxl = bytes(imagecodecs.jpegxl_encode(np.zeros((32, 48, 3), "u1")))
    for data in (jxl, psd(), *map(saved, ("PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP"))):
        with pytest.raises(UnreadablePhoto, match="^(the file is cut short|not a photo, or|its picture is)"):
            decode(data[: len(data) // 2])
