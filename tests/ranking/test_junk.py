import io
import shutil

import numpy as np
import pytest
import skimage.data
from PIL import ExifTags, Image, ImageEnhance, ImageFilter

from rankviz import Album, Filter, RankvizError
from rankviz.photos.metadata import read_metadata
from rankviz.ranking.junk.kinds import KINDS, Junk


def test_each_kind_is_offered_and_its_words_agree(tmp_path, clip_workspace):
    cat, cup = Image.fromarray(skimage.data.chelsea()), Image.fromarray(skimage.data.coffee())
    cat.save(tmp_path / "cat.jpg", quality=95)
    cat.resize((361, 240)).save(tmp_path / "sent.jpg", quality=85)
    cup.filter(ImageFilter.GaussianBlur(6)).save(tmp_path / "soft.jpg")
    ImageEnhance.Brightness(cup).enhance(0.08).save(tmp_path / "dim.jpg")
    Image.fromarray(skimage.data.page()).save(tmp_path / "page.jpg")
    Image.fromarray(skimage.data.hubble_deep_field()).save(tmp_path / "stars.jpg")
    Image.fromarray(skimage.data.rocket()).save(tmp_path / "Bildschirmfoto 1.png")
    album = Album.open(tmp_path)
    assert list(map(album.clean_up().offered, KINDS)) == [
        ["Bildschirmfoto 1.png"], ["page.jpg"], ["soft.jpg"], ["dim.jpg"], ["sent.jpg"],
    ]  # fmt: skip
    assert album.rank("quality", only=Filter(text="receipts")).paths == ["page.jpg"]
    assert len(album.rank("quality", only=Filter(without=("a screenshot", "documents")))) == 5


def test_one_copy_always_stays_and_a_clean_up_is_undone_whole(greys, colours):
    for name in ("6 copy.png", "6 copy 2.png", "6 copy 3.png"):
        shutil.copy(greys / "6.png", greys / name)
    album = Album.open(greys, encoder=colours)
    album.mark("6.png", "rejected")
    album.mark("6 copy 3.png", "kept")
    before, found = album.marks().tolist(), album.clean_up()
    assert [path for path in found.offered("copies") if "copy" in path] == ["6 copy 2.png"]
    assert found.reject("copies") == 1 and not found.offered("copies")
    assert Album.open(greys, encoder=colours).clean_up().undo() == 1
    assert album.marks().tolist() == before
    with pytest.raises(RankvizError, match="no clean-up to undo"):
        found.undo()


def test_apples_comment_marks_a_screenshot():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.UserComment] = b"ASCII\0\0\0Screenshot"
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG", exif=exif)
    metadata = read_metadata(file.getvalue())
    assert metadata.from_screen and not metadata.from_camera


def test_a_clean_up_is_undone_after_its_files_are_renamed(greys, colours):
    shutil.copy(greys / "6.png", greys / "6 copy.png")
    assert Album.open(greys, encoder=colours).clean_up().reject("copies") == 1
    (greys / "6 copy.png").rename(greys / "5 moved.png")
    album = Album.open(greys, encoder=colours)
    assert album.marks().sum() == -1
    assert album.clean_up().undo() == 1 and not album.marks().any()


def test_the_copy_that_stays_is_not_one_that_is_offered_as_other_junk(album):
    marks = np.zeros(len(album), np.int8)
    junk = Junk(album.catalog, {"screenshots": 1.0 * (np.arange(len(album)) == 0)}, [[0, 1, 2]])
    assert np.flatnonzero(junk.offered("copies", marks)).tolist() == [0, 2]
