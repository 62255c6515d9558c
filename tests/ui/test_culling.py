"""Narrowing, stacking and marking through the page's requests, with the stand-in encoder."""

import io

import pytest
from PIL import Image

from rankviz.ranking.filters import Filter
from tests.support import shoot as fixtures

page, shoot = fixtures.page, fixtures.shoot


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"folder": "early"}, [0, 20, 40, 60]),
        ({"since": "2021", "until": "2021-06"}, [80, 100]),
        ({"min_stars": 5}, [180]),
        ({"keyword": "beach", "person": "Mia"}, [20]),
        ({"axis": "draft:", "between": [80, 100]}, [160, 180]),
        ({"mark": "kept"}, []),
    ],
)
def test_a_filter_narrows_the_order_and_the_strip(page, wanted, expected):
    state = page.do("narrow", wanted=wanted)
    assert page.levels() == expected
    assert {photo["id"] for photo in state["strip"]} == {photo["id"] for photo in page.photos()}
    page.do("clear")
    assert sorted(page.levels()) == expected


def test_a_filter_is_applied_once_limits_refining_and_ends_with_its_album(page, greys, monkeypatch):
    assert [one["name"] for one in page.get("people").json()["offered"]] == ["Mia"]
    page.do("narrow", wanted={"folder": "early"})
    for wanted in ({"since": "soon"}, {"folder": "nowhere"}, {"like": "0" * 32}, {"axis": "saved:/a.json"}):
        assert page.post("narrow", wanted=wanted).status_code == 400
    with monkeypatch.context() as patch:
        patch.setattr(Filter, "mask", None)
        page.do("swap")
        assert page.levels() == [60, 40, 20, 0]
        page.do("next_pair")
        for choice in ("skip", "same", "skip"):
            pair = page.do("answer", choice=choice)["refining"]["pair"]
            assert all(photo["name"].startswith("early/") for photo in pair)
    page.do("open", folder=str(greys))
    assert page.settled()["count"] == 40


def test_marks_move_nothing_until_they_are_applied(page):
    before = page.do("narrow", wanted={"mark": "unmarked"})
    after = page.do("mark", marks={page.photos()[0]["file"]: -1})
    assert after["order"] == before["order"] and after["narrowing"]["marks_pending"]
    assert page.get("marks").json()["marks"] == {page.photos()[0]["file"]: -1}
    assert page.do("apply_marks")["count"] == 9


def test_own_labels_videos_and_the_full_size_photo(page):
    page.do("clear")
    page.do("use_own_labels", kind="dates")
    assert page.settled()["album"]["skipped"] == 1
    assert page.levels() == list(range(0, 200, 20))
    assert Image.open(io.BytesIO(page.get(f"full_size/{page.photos()[0]['id']}").content)).size == (48, 32)


def test_forgetting_closes_the_album_and_keeps_saved_axes(page, shoot, greys):
    page.do("save", name="mine")
    assert [album["photos"] for album in page.get("storage").json()["albums"]] == [10]
    assert page.post("forget_album", folder=str(shoot.parent)).status_code == 400
    state = page.do("forget_album", folder=str(shoot))
    assert (state["album"], state["recent"], state["job"]) == (None, [], None)
    page.do("open", folder=str(greys))
    page.settled()
    assert page.do("clear_cache")["saved"] == ["mine"]
    assert page.get("storage").json()["albums"] == []
