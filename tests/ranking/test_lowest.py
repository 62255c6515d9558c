import shutil

import pytest

from rankviz import Album, Filter, RankvizError
from rankviz.ranking.filter_words import FilterWords
from tests.support.photos import levels


def test_the_lowest_pass_over_kept_photos_and_count_identical_files_once(greys, colours):
    (greys / "copies").mkdir()
    shutil.copy(greys / "0.png", greys / "copies")
    album = Album.open(greys, encoder=colours)
    for name, mark in {"6.png": "kept", "12.png": "rejected", "234.png": "kept"}.items():
        album.mark(name, mark)
    ranking = album.rank(album.axis(low="0.png", high="234.png"))
    lowest = ranking.select(bottom=3)
    assert levels(lowest.paths) == [0, 12, 18]
    assert lowest.notes() == ["Leaves out 1 kept photo.", "Includes 1 rejected photo."]
    assert len(ranking.select(bottom=1000)) == 38
    with pytest.raises(RankvizError, match="Choose one"):
        ranking.select(top=1, bottom=1)


def test_without_adds_to_the_words():
    asked = Filter(text="a beach, no dogs", without=["a screenshot", "cars or buses"]).words
    assert asked == FilterWords("a beach", ("dogs", "a screenshot", "cars", "buses"))
    assert Filter(without="a screenshot").words == FilterWords("", ("a screenshot",))
