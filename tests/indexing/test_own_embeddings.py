"""An album that is explored with vectors from a file."""

import numpy as np
import pytest

from rankviz import Album, Filter, RankvizError
from tests.support.cli import run
from tests.support.page import Page
from tests.support.photos import levels, paint

# An order that the pixels do not give.
ORDER = np.random.default_rng(0).permutation(range(0, 228, 6)).tolist()
LOW, HIGH = f"{ORDER[0]}.png", f"{ORDER[-1]}.png"
LACKING = dict.fromkeys(["228.png", "234.png"], "the file of embeddings has no vector for it")


def store(file, order, folder=""):
    angles = np.linspace(0, 1.5, len(order))
    vectors = 7 * np.stack([np.cos(angles), np.sin(angles), np.ones(len(order))], 1)
    np.savez(file, path=[f"{folder}{level}.png" for level in order], embedding=vectors)
    return f"embeddings:{file}"


@pytest.fixture
def own(tmp_path):
    return store(tmp_path / "own.npz", ORDER)


def test_examples_labels_refining_and_exports(greys, own, tmp_path):
    album = Album.open(greys, encoder=own)
    ranking = album.rank(axis := album.axis(low=LOW, high=HIGH))
    assert levels(ranking.paths) == ORDER
    labels = {f"{level}.png": -place for place, level in enumerate(ORDER)}
    assert levels(album.rank(album.axis(labels=labels)).paths) == ORDER[::-1]
    refiner = album.refine(axis)
    refiner.answer(f"{ORDER[5]}.png", f"{ORDER[30]}.png")
    assert len(set(refiner.next_pair())) == 2 and levels(album.rank(refiner.axis).paths) == ORDER
    ranking.select(top=1).to_folder(tmp_path / "best")
    assert [file.read_bytes() for file in (tmp_path / "best").glob("*.png")] == [(greys / HIGH).read_bytes()]
    assert ranking.strip().image().width > 1000


def test_photos_that_the_file_lacks_are_skipped_for_it_alone(greys, own, colours, tmp_path):
    Album.open(greys, encoder=colours).mark("234.png", "kept")
    for _ in range(2):
        assert Album.open(greys, encoder=own).skipped == LACKING
    usual = Album.open(greys, encoder=colours)
    assert len(usual.unranked()) == 40 and usual.marks()[usual.catalog.paths.index("234.png")] == 1
    album = Album.open(greys, encoder=store(tmp_path / "own.npz", whole := [234, 228, *ORDER[::-1]]))
    assert levels(album.rank(album.axis(low="234.png", high=LOW)).paths) == whole


def test_what_cannot_work_says_so(greys, own, tmp_path):
    album, outside = Album.open(greys, encoder=own), paint(tmp_path / LOW, 1)
    for reason, attempt in [
        ("prompts are off", lambda: album.axis(high_text="bright")),
        ("prompts are off", lambda: album.rank(album.axis(high=HIGH), only=Filter(text="a cat"))),
        ("faces are off", lambda: album.axis(high=HIGH, view="faces")),
        ("has no vector for it", lambda: album.axis(high="234.png")),
        ("outside the album", lambda: album.axis(high=outside)),
        ("names no photo", lambda: Album.open(greys, encoder=store(tmp_path / "b.npz", ORDER, "other/"))),
        ("one row", lambda: Album.open(greys, encoder=store(tmp_path / "c.npz", []))),
    ]:
        with pytest.raises(RankvizError, match=reason):
            attempt()


def test_the_command_line(greys, own, capsys):
    status, rows, said = run(capsys, "rank", greys, "--encoder", own, "--low", LOW, "--high", HIGH)
    assert not status and levels(row["path"] for row in rows) == ORDER
    assert "skipped" in said.lower()


def test_the_app(greys, own):
    page = Page(own)
    page.do("open", folder=str(greys))
    page.settled()
    page.add("low", LOW)
    page.add("high", HIGH)
    assert page.levels() == ORDER
    assert "has no vector for it" in page.get("skipped").text
    assert "faces are off" in page.post("set_view", view="faces").text + str(page.settled())
    page.do("set_view", view="photo")
    page.settled()
    assert page.levels() == ORDER
