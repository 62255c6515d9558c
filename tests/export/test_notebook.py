"""Results show themselves in a notebook."""

import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import rankviz
from tests.support.photos import paint


class Shown(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.text, self.tags, self.pictures, self.html = "", set(), [], result._repr_html_()
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            assert set(dict(attributes)) == {"src", "alt", "style"}
            data = base64.b64decode(dict(attributes)["src"].removeprefix("data:image/jpeg;base64,"))
            self.pictures.append(Image.open(io.BytesIO(data)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def ranking(album):
    return album.rank(album.axis(low="0.png", high="234.png"))


def test_a_ranking_a_strip_and_a_sheet_show_their_picture(ranking):
    strip = ranking.strip(5)
    for result, drawn in (ranking, ranking.strip()), (strip, strip), (rankviz.Sheet([strip] * 2),) * 2:
        [picture] = Shown(result).pictures
        expected = np.asarray(drawn.image().resize(picture.size), float)
        assert picture.width <= 1600 and np.abs(np.asarray(picture) - expected).mean() < 3
    assert "40 photos" in Shown(ranking).text


def test_a_selection_shows_its_own_photos_and_only_a_few(ranking):
    best = Shown(ranking.select(top=2, best_first=True))
    assert best.text == "Selection of 2 photos" + "1. 234.png" + "2. 228.png"
    assert [picture.getpixel((5, 5))[0] for picture in best.pictures] == pytest.approx([234, 228], abs=2)
    everything = Shown(ranking.select())
    assert len(everything.pictures) == 12
    assert "40 photos, of which 12" in everything.text and everything.text.endswith("40. 234.png")


def test_nothing_to_show_is_said(ranking):
    empty = ranking.narrowed(np.zeros(40, bool))
    assert "No photo is ranked: 40 filtered out." in Shown(empty).text
    assert Shown(empty.select()).text == "Selection of 0 photos"
    assert Shown(rankviz.Sheet([])).text == "The sheet has no row."


def test_names_stay_text(tmp_path, colours):
    name = '"><b onclick=x>$1 & $2.png'
    paint(tmp_path / "odd" / name, 50)
    ranking = rankviz.Album.open(tmp_path / "odd", encoder=colours).unranked()
    selection = Shown(ranking.select())
    assert name in selection.text and "b" not in selection.tags and "<span>$</span>1" in selection.html
    assert Shown(ranking.strip().named(name, name, name)).tags == {"img"}
