"""An open album follows its folder, and says how much of it is sorted."""

import io
import threading
import zipfile

import pytest

from tests.support.page import Page
from tests.support.photos import paint, xmp_packet


@pytest.fixture
def page(greys, colours):
    page = Page(colours)
    page.do("open", folder=str(greys))
    page.settled()
    page.add("low", "0.png")
    page.add("high", "234.png")
    yield page
    page.session.close()


def come_back(page):
    for _ in range(2):  # a look that began before the change may still be under way
        page.get("poll", returning=True)
        page.session.watch.job.wait()
    return page.settled()


def test_added_deleted_renamed_and_edited_photos_show_by_themselves(page, greys):
    page.session.album.mark("6.png", "kept")
    paint(greys / "new" / "250.png", 250)
    paint(greys / "12.png", 255)
    (greys / "18.png").unlink()
    (greys / "6.png").rename(greys / "7.png")
    assert come_back(page)["album"]["photos"] == 40
    assert page.levels()[:3] + page.levels()[-2:] == [0, 7, 24, 250, 12]
    token = page.do("export_download", part={"kind": "kept"}, format="zip")["export"]["token"]
    page.session.exports.current.job.wait()
    (name,) = zipfile.ZipFile(io.BytesIO(page.get("exported", token=token).content)).namelist()
    assert name.endswith(" 7.png")


def test_stars_from_another_program_show_by_themselves(page, greys):
    page.do("narrow", wanted={"min_stars": 4})
    vectors = page.session.album.source.snapshot.vectors()
    for stars, expected in ((5, [6]), (3, [])):
        (greys / "6.png.xmp").write_bytes(xmp_packet(stars))
        come_back(page)
        assert page.levels() == expected and page.session.album.source.snapshot.vectors() is vectors


def test_a_change_in_the_folder_applies_no_pending_mark_and_reaches_refine(page, greys):
    page.do("narrow", wanted={"mark": "unmarked"})
    page.do("mark", marks={photo["file"]: 1 for photo in page.photos()[:3]})
    page.do("next_pair")
    for level in range(30, 234, 6):
        (greys / f"{level}.png").unlink()
    assert come_back(page)["count"] == 6
    for _ in range(3):
        assert all(
            (greys / one["name"]).exists() for one in page.do("answer", choice="skip")["refining"]["pair"]
        )


def test_an_unchanged_folder_changes_nothing(page):
    job, order = page.session.indexing.job, page.settled()["order"]
    assert come_back(page)["order"] == order and page.session.indexing.job is job


def test_an_unplugged_drive_is_explained_and_taken_up_again(page, greys, colours):
    away = greys.rename(greys.with_name("away"))
    state = come_back(page)
    assert "plug its drive in" in state["job"]["error"] and state["count"] == 40
    assert "Your last album cannot be opened" in Page(colours).get("poll").json()["notice"]
    away.rename(greys)
    assert come_back(page)["job"] is None


def test_a_stopped_album_says_how_much_is_sorted_and_stays_stopped(page, greys, colours, monkeypatch):
    for level in range(200):
        paint(greys / "more" / f"{level}.png", level, size=(20, 20))
    go_on, embed = threading.Event(), colours.embed
    monkeypatch.setattr(colours, "embed", lambda prepared: go_on.wait(10) and embed(prepared))
    page.do("resume")
    while page.session.indexing.job.progress.status.stage != "Indexing":
        threading.Event().wait(0.01)
    page.do("stop")
    go_on.set()
    done = page.settled()["album"]["sorted"]
    (greys / "6.png").unlink()
    (greys / "12.png").rename(greys / "more" / "renamed.png")
    state = come_back(page)
    assert (state["album"]["photos"], state["album"]["sorted"], state["count"]) == (239, done - 1, done - 1)
    assert done < 200 and not state["job"]["running"]
