"""Example photos and answers reach sharpness, and only those that point to it have the album measured."""

import threading

import pytest
from PIL import ImageFilter

from rankviz import Album
from rankviz.axes.features import MEASURES
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.indexing.extractors.measures import Sharpness
from rankviz.photos.decode import decode
from tests.support.page import Page

SHARPNESS = frozenset(["sharpness"])
BLURS = (0, 1.5, 3)
SCENES = range(6)


@pytest.fixture(scope="module")
def bursts(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bursts")
    for scene, file in zip(SCENES, sorted((data / "camera").iterdir()), strict=False):
        photo = decode(file.read_bytes(), 1000)
        for step, radius in enumerate(BLURS):
            photo.filter(ImageFilter.GaussianBlur(radius)).save(folder / f"{scene}-{step}.jpg", quality=92)
    return folder


@pytest.fixture
def album(bursts, tmp_path, clip_workspace):
    """Of files that are new to the index, so that no sharpness is known."""
    (folder := tmp_path / "drive").mkdir()
    for file in bursts.iterdir():
        (folder / file.name).write_bytes(file.read_bytes() + bytes(tmp_path))
    return Album.open(folder)


def frames(album, axis):
    """Of each burst, the steps of blur in their order."""
    paths = album.rank(axis).paths
    return {tuple(int(path[2]) for path in paths if path.startswith(str(scene))) for scene in SCENES}


@pytest.mark.parametrize(
    ("low", "high", "order"),
    [("1-1.jpg", "1-0.jpg", (2, 1, 0)), ("2-2.jpg", "4-0.jpg", (2, 1, 0)), ("0-0.jpg", "3-2.jpg", (0, 1, 2))],
)
def test_a_blurred_and_a_sharp_example_find_sharpness(album, low, high, order):
    axis = album.axis(low=low, high=high)
    assert frames(album, axis) == {order}
    steps = [int(path[2]) for path in album.rank(axis).paths]
    assert steps[0] == order[0] and steps[-1] == order[-1]


def test_ordinary_examples_have_no_other_photo_measured(album):
    for low, high in (("0-0.jpg", "3-0.jpg"), ("2-2.jpg", "4-2.jpg")):
        album.rank(album.axis(low=low, high=high))
    album.rank(album.axis(low="2-2.jpg", high="4-0.jpg", low_text="indoors", high_text="outdoors"))
    assert album.source.missing("photo", SHARPNESS) == len(album)


def test_answers_find_sharpness(album):
    refiner = album.refine(album.axis(low="3-0.jpg", high="0-0.jpg"))
    for scene in SCENES:
        for other in (1, 2):
            refiner.answer(lower=f"{scene}-2.jpg", higher=f"{(scene + other) % len(SCENES)}-0.jpg")
    assert frames(album, refiner.axis) == {(2, 1, 0)}
    assert "sharpness" in refiner.axis.blocks


def test_the_app_measures_the_album_once_its_examples_point_to_sharpness(album):
    page = Page(DEFAULT_ENCODER)
    page.do("open", folder=str(album.folder))
    page.do("clear")
    page.settled()
    page.add("low", "1-1.jpg")
    page.add("high", "1-0.jpg")
    page.settled()
    assert not page.session.draft.provisional and len(page.photos()) == len(album)
    assert frames(album, page.session.axis) == {(2, 1, 0)}
    page.do("clear")
    page.session.close()


def test_the_app_goes_on_asking_while_answers_turn_to_sharpness(album):
    page = Page(DEFAULT_ENCODER)
    page.do("open", folder=str(album.folder))
    page.do("clear")
    page.settled()
    page.add("low", "3-0.jpg")
    page.add("high", "0-0.jpg")
    page.do("next_pair")
    for _ in range(14):
        left, right = (
            album.gatherer.example(photo.id).vector[MEASURES["sharpness"]]
            for photo in page.session.refining.pair
        )
        page.do("answer", choice="left" if left > right else "right")
    page.settled()
    assert "sharpness" in page.session.axis.blocks
    page.do("clear")
    page.session.close()


def test_the_measuring_ends_with_the_words_that_needed_it(album, monkeypatch):
    begun, retyped, extract = threading.Event(), threading.Event(), Sharpness.extract

    def held(self, photo):
        begun.set()
        retyped.wait(60)
        return extract(self, photo)

    monkeypatch.setattr(Sharpness, "extract", held)
    page = Page(DEFAULT_ENCODER)
    page.do("open", folder=str(album.folder))
    page.do("clear")
    page.settled()
    page.do("set_words", low="blurry", high="")
    assert begun.wait(60)
    page.do("set_words", low="blurry memories", high="a happy face")
    retyped.set()
    assert page.settled()["job"] is None and len(page.photos()) == len(album)
    assert page.session.album.source.missing("photo", SHARPNESS) > 0
    page.do("clear")
    page.session.close()


def test_an_example_serves_while_its_file_is_out_of_reach(album, tmp_path):
    album.folder.rename(tmp_path / "unplugged")
    assert album.gatherer.example("1-1.jpg").vector.any()
    assert not album.skipped
