import io
import struct
import subprocess
import sys
import time
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from rankviz.jobs import map_on_threads
from rankviz.photos import decode as decoding
from rankviz.photos.budget import PixelBudget
from rankviz.photos.colour import adobe_rgb_profile
from rankviz.photos.decode import UnreadablePhoto, as_jpeg, decode, thumbnail_of

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))


@pytest.mark.parametrize(("kind", "reference"), [("same", "reference.png"), ("grey", "reference-grey.png")])
@pytest.mark.parametrize("side", [None, 144])
def test_odd_files_show_their_reference(data, kind, reference, side):
    folder = data / "odd-files"
    expected = np.asarray(decode((folder / reference).read_bytes(), side), float)
    files = [file for file in (folder / kind).iterdir() if not file.name.startswith(".")]
    errors = {file.name: np.abs(decode(file.read_bytes(), side) - expected).mean() for file in files}
    assert errors and max(errors.values()) < 4, errors


def test_a_jpeg_that_lacks_its_last_bytes_is_read_but_half_of_one_is_not():
    whole = as_jpeg(NOISE)
    assert decode(whole[:-40]).size == NOISE.size
    with pytest.raises(UnreadablePhoto, match="cut short"):
        decode(whole[: len(whole) // 2])


@given(
    st.integers(0, 3000), st.binary(min_size=1, max_size=20), st.sampled_from(["JPEG", "PNG", "GIF", "TIFF"])
)
@pytest.mark.filterwarnings("ignore")
def test_damage_gives_pixels_or_a_reason(place, junk, format):
    buffer = io.BytesIO()
    NOISE.resize((40, 30)).save(buffer, format)
    whole = buffer.getvalue()
    try:
        assert decode(whole[:place] + junk + whole[place + len(junk) :], 16).mode == "RGB"
    except UnreadablePhoto as error:
        assert str(error)


def test_thumbnails_carry_no_metadata():
    exif = Image.Exif()
    exif[0x010F] = "Secret Camera"
    buffer = io.BytesIO()
    NOISE.save(buffer, "JPEG", exif=exif, comment=b"Secret place")
    assert b"Secret" not in thumbnail_of(decode(buffer.getvalue()))


def saved(image, format, **options):
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def colour_of(data):
    return pytest.approx(decode(data, 8).getpixel((0, 0)), abs=3)


def flat(mode, colour):
    return Image.new(mode, (16, 16), colour)


@pytest.mark.parametrize(
    ("image", "format", "options", "grey"),
    [
        (flat("I;16", 25700), "PNG", {}, 100),
        (flat("I;16", 200), "PNG", {}, 1),
        (flat("I;16B", 25700), "TIFF", {}, 100),
        (flat("I", 25700), "TIFF", {}, 100),
        (flat("F", 0.4), "TIFF", {}, 102),
        (flat("F", float("nan")), "TIFF", {}, 0),
        (flat("1", 1), "BMP", {}, 255),
        (flat("I;16", 500), "PNG", {"transparency": 500}, 255),
        (flat("LA", (0, 128)), "PNG", {}, 127),
        (flat("RGB", (9, 9, 9)), "PNG", {"transparency": (9, 9, 9)}, 255),
        (flat("P", 0), "GIF", {"transparency": 0}, 255),
        *((flat("RGBA", (0, 0, 0, 128)), kind, {}, 127) for kind in ("WEBP", "TIFF", "AVIF", "HEIF")),
        *(
            (flat("L", 60), kind, {"save_all": True, "append_images": [flat("L", 200)]}, 60)
            for kind in ("GIF", "WEBP", "PNG")
        ),
        (flat("RGB", (90, 90, 90)), "JPEG", {"icc_profile": b"not a profile"}, 90),
    ],
)
def test_depth_transparency_and_animation(image, format, options, grey):
    assert (grey,) * 3 == colour_of(saved(image, format, **options))


def test_sixteen_bit_colour_is_scaled():
    import tifffile

    levels = np.full((16, 16, 3), (51400, 25700, 2570), np.uint16)
    tifffile.imwrite(buffer := io.BytesIO(), levels, photometric="rgb")
    assert colour_of(buffer.getvalue()) == (200, 100, 10)


def test_adobe_rgb_is_converted_whether_a_profile_or_only_exif_says_so():
    brown, in_srgb = flat("RGB", (160, 100, 80)), (179, 100, 78)
    for kind in ("JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF"):
        assert in_srgb == colour_of(saved(brown, kind, icc_profile=adobe_rgb_profile(), quality=100)), kind
    for index, expected in (("R03", in_srgb), ("R98", (160, 100, 80))):
        exif = Image.Exif()
        exif[0x8769] = {0xA001: 65535, 0xA005: {1: index}}
        assert expected == colour_of(saved(brown, "JPEG", exif=exif, quality=100))


def test_cmyk_goes_through_its_profile():
    """In this profile, only the black ink has an effect."""
    ramp = bytes(range(256))
    table = b"mft1" + bytes(4) + bytes((4, 3, 2, 0)) + struct.pack(">9i", *(65536, 0, 0, 0) * 2, 65536)
    table += ramp * 4 + bytes((255, 128, 128, 0, 128, 128)) * 8 + ramp * 3
    header = bytearray(adobe_rgb_profile()[:128])
    header[:4], header[12:24] = (144 + len(table)).to_bytes(4), b"prtrCMYKLab "
    profile = bytes(header) + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    assert ImageCms.ImageCmsProfile(io.BytesIO(profile))
    for kind in ("JPEG", "TIFF"):
        assert colour_of(saved(flat("CMYK", (255, 0, 0, 128)), kind, icc_profile=profile)) == (118, 118, 118)


def grey_jpeg(width, height):
    """In a flat mid-grey JPEG, every four blocks are the same three bytes."""
    small = saved(Image.new("L", (32, 8), 128), "JPEG")
    size_at = small.index(b"\xff\xc0") + 5
    blocks = small[-5:-2] * ((width + 7) // 8 * ((height + 7) // 8) // 4 + 1)
    return small[:size_at] + struct.pack(">HH", height, width) + small[size_at + 4 : -5] + blocks + small[-2:]


_UNDER_A_CAP = """
import resource, sys
from rankviz.photos.decode import UnreadablePhoto, decode, read_file, thumbnail_of
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 150_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for file in sys.argv[1:]:
    try:
        thumbnail_of(photo := decode(read_file(file), 224))
        print(photo.size)
    except UnreadablePhoto as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_huge_photos_are_read_or_refused_within_150_megabytes(tmp_path):
    png = saved(flat("RGB", 0), "PNG")
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    too_many = "larger than the limit of 300 megapixels"
    cases = [
        (grey_jpeg(16_320, 12_240), "(298, 224)"),
        (grey_jpeg(60_000, 1_500), "(8960, 224)"),
        (grey_jpeg(60_000, 1), "(60000, 1)"),
        (saved(Image.new("RGB", (1, 100_000)), "PNG"), "(1, 100000)"),
        (grey_jpeg(20_000, 16_000), too_many),
        (png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:], too_many),
        (b"", "larger than the limit of 1 GB"),
    ]
    files = [tmp_path / str(number) for number in range(len(cases))]
    for file, (content, _) in zip(files, cases, strict=True):
        file.write_bytes(content)
    with open(files[-1], "wb") as sparse:
        sparse.truncate(decoding.MAX_BYTES + 1)
    run = subprocess.run([sys.executable, "-c", _UNDER_A_CAP, *files], capture_output=True, text=True)
    assert run.stdout.splitlines() == [expected for _, expected in cases], run.stderr


@pytest.mark.parametrize(("budget", "most"), [(2 * 320 * 240, 2), (1000, 1)])
def test_threads_share_one_budget_of_pixels(monkeypatch, budget, most):
    inside, counts = [], []

    def slowly(image):
        inside.append(image)
        counts.append(len(inside))
        time.sleep(0.02)
        inside.pop()
        return image

    monkeypatch.setattr(decoding, "_BUDGET", PixelBudget(budget, negligible=0))
    monkeypatch.setattr(decoding, "eight_bit", slowly)
    assert len(list(map_on_threads(decode, [saved(NOISE, "BMP")] * 8, 8))) == 8
    assert max(counts) <= most
