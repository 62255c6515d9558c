import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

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
