"""Marks as the page writes, follows and undoes them."""

from contextlib import closing
from datetime import datetime, timedelta

import pytest

import rankviz
from rankviz.ui.session import marking
from tests.support.page import Page
from tests.support.photos import write_photo


@pytest.fixture
def folder(tmp_path):
    for step in range(10):
        taken = datetime(2020, 1, 1) + timedelta(days=100 * step)
        write_photo(tmp_path / "shoot" / f"{step * 20}.jpg", step * 20, taken=taken)
    return tmp_path / "shoot"


@pytest.fixture
def page(folder, colours):
    page = Page(colours)
    page.do("open", folder=str(folder))
    page.settled()
    yield page
    page.session.close()


def marks(page):
    return page.get("marks").json()["marks"]


def files(photos):
    return [photo["file"] for photo in photos]


def rescan(page, folder):
    page.do("open", folder=str(folder))
    return page.settled()


def largest_stack(page):
    page.do("set_stack", stack=True)
    page.settled()
    top = max(page.photos(), key=lambda photo: photo["stack"])
    return files(page.get("stack", position=top["position"]).json())


def test_the_state_lists_a_few_changes_and_only_announces_many(page, monkeypatch):
    monkeypatch.setattr(marking, "_CHANGES_LISTED", 3)
    first, *others = files(page.photos())
    before = page.settled()["marks"]
    after = page.do("mark", marks={first: 1})["marks"]
    assert after["change"] == {"since": before["version"], "marks": {first: 1}}
    assert page.settled()["marks"] == after
    many = page.do("mark", marks=dict.fromkeys(others, -1))["marks"]
    assert many["change"] is None and many["version"] != after["version"]
    assert page.get("marks").json() == {
        "version": many["version"],
        "marks": {first: 1} | dict.fromkeys(others, -1),
    }


def test_a_mark_from_another_process_shows(page):
    before = page.do("narrow", wanted={"mark": "unmarked"})["marks"]
    with closing(rankviz.Workspace.default()) as other:
        other.marks.set(page.session.album.catalog, {0: -1})
    assert page.settled()["marks"]["change"] == {
        "since": before["version"],
        "marks": {page.photos()[0]["file"]: -1},
    }
    assert page.settled()["narrowing"]["marks_pending"]


def test_undo_goes_back_step_by_step_and_ends_with_the_album(page, greys):
    first, second, *_ = files(page.photos())
    page.do("mark", marks={first: 1})
    page.do("mark", marks={second: -1, first: -1})
    undo = page.do("undo_mark")["marks"]["undo"]
    assert marks(page) == {first: 1} and (undo["photo"]["file"], undo["axis_step"]) == (
        first,
        page.session.drafts.history.step,
    )
    assert page.do("undo_mark")["marks"]["undo"] is None and marks(page) == {}
    assert page.post("undo_mark").status_code == page.post("mark", marks={}).status_code == 400
    page.do("mark", marks={first: 1})
    assert rescan(page, greys)["marks"]["undo"] is None


def test_a_tile_stands_for_its_stack_except_for_kept_frames(page):
    top, kept, *rest = largest_stack(page)
    page.do("mark", marks={kept: 1})
    step = page.do("mark", marks={top: -1}, tiles_of="order")["marks"]["undo"]
    rejected = dict.fromkeys([top, *rest], -1) | {kept: 1}
    assert rest and marks(page) == rejected and (step["count"], step["spared"]) == (1 + len(rest), 1)
    page.do("mark", marks={top: 0}, tiles_of="order")
    assert marks(page) == {kept: 1}
    page.do("undo_mark")
    assert marks(page) == rejected
    page.do("undo_mark")
    assert marks(page) == {kept: 1}


@pytest.mark.parametrize(("value", "tiles_of"), [(1, "order"), (-1, None)])
def test_keeping_a_tile_or_marking_in_the_large_view_reaches_one_frame(page, value, tiles_of):
    top, *_ = largest_stack(page)
    page.do("mark", marks={top: value}, tiles_of=tiles_of)
    assert marks(page) == {top: value}


def test_only_photos_with_a_tile_have_a_position(page):
    first, second, third, *_ = files(page.photos())
    page.do("mark", marks={second: 1})
    page.do("narrow", wanted={"mark": "unmarked"})
    assert page.do("positions", files=[first, second, third, "0" * 16]) == {first: 0, third: 1}
    assert page.do("positions", files=[first], group="faceless") == {}
    assert page.get("locate", file=second).json()["position"] is None


def test_the_large_view_and_undo_follow_a_rename_and_notice_a_deletion(page, folder):
    renamed, deleted = page.photos()[:2]
    before = page.do("mark", marks={renamed["file"]: -1, deleted["file"]: -1})["marks"]["version"]
    (folder / renamed["name"]).rename(folder / "new.jpg")
    (folder / deleted["name"]).unlink()
    after = rescan(page, folder)["marks"]  # so that the page asks for all of them again
    assert before not in (after["version"], after["change"] and after["change"]["since"])
    found = page.get("locate", file=renamed["file"], id=renamed["id"]).json()
    assert found == page.photos()[-1] and marks(page) == {found["file"]: -1}
    assert page.get("locate", file=deleted["file"], id=deleted["id"]).json() is None
    page.do("undo_mark")
    assert marks(page) == {}
