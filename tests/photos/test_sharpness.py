import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from rankviz.photos.decode import as_jpeg, decode
from rankviz.photos.sharpness import SIDE, sharpness_of


@pytest.fixture(scope="module")
def full_size(data):
    return decode((data / "camera" / "Canon EOS 1000D.jpg").read_bytes()).convert("L")


@pytest.fixture(scope="module")
def photo(data):
    return decode((data / "camera" / "Apple iPhone 4S.jpg").read_bytes(), SIDE).convert("L")


def blurred(photo, radius):
    return photo.filter(ImageFilter.GaussianBlur(radius))


def noisy(photo, levels):
    grain = levels * np.random.default_rng(0).standard_normal((photo.height, photo.width), np.float32)
    return Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8))


def pasted(inner, outer, share):
    """The middle of one photo, `share` of each side, on another."""
    box = [round(side * (1 + sign * share) / 2) for sign in (-1, 1) for side in inner.size]
    whole = outer.copy()
    whole.paste(inner.crop(box), box)
    return whole


def test_the_frame_in_focus_beats_noisier_ones_that_just_miss(full_size):
    frames = [noisy(full_size, 2), noisy(blurred(full_size, 2), 6), noisy(blurred(full_size, 4), 6)]
    sharp, soft, softer = (sharpness_of(decode(as_jpeg(frame, 90), SIDE)) for frame in frames)
    assert sharp - 0.5 > soft > softer + 0.5


def test_the_subject_counts_and_the_background_does_not(photo):
    soft = blurred(photo, 3)
    assert sharpness_of(pasted(photo, soft, 0.35)) == pytest.approx(sharpness_of(photo), abs=0.5)
    assert sharpness_of(pasted(soft, photo, 0.9)) < sharpness_of(photo) - 3


def test_exposure_contrast_and_noise_hardly_count(photo):
    edits = (
        ImageEnhance.Brightness(photo).enhance(0.5),
        ImageEnhance.Contrast(photo).enhance(0.5),
        noisy(photo, 2),  # as 8 levels are at 12 MP
    )
    assert [sharpness_of(edit) for edit in edits] == pytest.approx([sharpness_of(photo)] * 3, abs=0.4)


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (1, 900), (900, 1), (1000, 800)])
@pytest.mark.parametrize("colour", ["black", "white"])
def test_a_photo_without_edges_is_finite_and_below_a_blurred_one(photo, size, colour):
    assert -20 < sharpness_of(Image.new("RGB", size, colour)) < sharpness_of(blurred(photo, 8))
