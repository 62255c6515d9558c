"""The page's requests against a real session, with the stand-in encoder."""

import os
import subprocess
import sys
import threading

import pytest

from rankviz.ui.server import access, routes
from tests.support.page import Page
from tests.support.photos import paint


@pytest.fixture
def ranked(page):
    page.add("low", "0.png")
    page.add("high", "234.png")
    return page


def test_photos_are_in_file_order_until_there_is_an_axis(page):
    assert page.levels() == sorted(page.levels(), key=lambda level: f"{level}.png")
    assert {photo["percentile"] for photo in page.photos()} == {None}
    page.add("low", "0.png")
    by_file = page.get("photos", group="files", start=0, count=500).json()
    assert [photo["name"] for photo in by_file] == sorted(photo["name"] for photo in by_file) != []
    strip = page.add("high", "234.png")["strip"]
    assert page.levels() == list(range(0, 240, 6))
    assert [photo["position"] for photo in strip] == [round(step * 3.9) for step in range(11)]


def test_swap_undo_and_redo(ranked):
    rising = ranked.levels()
    for action, expected in (("swap", rising[::-1]), ("undo", rising), ("redo", rising[::-1])):
        ranked.do(action)
        assert ranked.levels() == expected


def test_a_contradiction_is_explained_survives_a_restart_and_can_be_mended(ranked, colours):
    assert "both ends" in ranked.add("high", "0.png")["draft"]["problem"]
    again = Page(colours)
    assert "both ends" in again.settled()["draft"]["problem"]
    assert again.post("save", name="useless").status_code == 400
    assert again.do("remove_example", end="high", index=1)["ranked"]


def test_a_restart_keeps_the_album_the_draft_and_the_sheet(ranked, colours):
    before = ranked.do("pin")
    after = Page(colours).settled()
    assert (after["album"], after["strip"], after["sheet"]) == (
        before["album"],
        before["strip"],
        before["sheet"],
    )


def test_a_folder_without_photos_is_explained_and_not_reopened(page, colours, tmp_path):
    (tmp_path / "nothing").mkdir()
    assert "no photos" in page.post("open", folder=str(tmp_path / "nothing")).json()["error"]
    assert page.settled()["album"]["name"] == "greys"
    assert Page(colours).settled()["album"]["name"] == "greys"


def test_an_imported_axis_replaces_nothing(ranked):
    ranked.do("save", name="light/é")
    exported = ranked.get("axis", name="light/é").content
    assert ranked.upload("axis", exported, name="a.json").json()["saved"] == ["light/é", "light/é (2)"]
    foreign = ranked.upload("axis", exported.replace(b'"colours"', b'"other"'), name="a.json")
    assert "--encoder other" in foreign.json()["error"]
    assert "not a rankviz axis" in ranked.upload("axis", b"\xff", name="a.json").json()["error"]


def test_label_files(page):
    reply = page.upload("labels", b"path,label\n0.png,1\n6.png,1\n", name="same.csv").json()
    assert page.settled()["notice"] or reply["notice"]  # it is told once, and the job may be that quick
    rows = "".join(f"{level}.png,{-level}\n" for level in range(0, 240, 12))
    page.upload("labels", f"path,label\n{rows}gone.png,3\n".encode(), name="dark.csv")
    assert "gone.png" in page.settled()["draft"]["trust"]
    assert page.levels() == list(range(234, -1, -6))


def test_an_answer_names_the_higher_photo_and_can_be_taken_back(ranked):
    left, right = pair = ranked.do("next_pair")["refining"]["pair"]
    ranked.do("answer", choice="left")
    (answer,) = ranked.session.draft.evidence.answers
    assert (answer.higher.id, answer.lower.id) == (left["id"], right["id"])
    state = ranked.do("take_back_answer")
    assert state["refining"]["pair"] == pair and state["draft"]["answers"] == 0


def test_stopping_resuming_and_switching_albums(page, colours, tmp_path, monkeypatch):
    for level in range(200):
        paint(tmp_path / "many" / f"{level}.png", level, size=(20, 20))
    paint(tmp_path / "one" / "1.png", 1)
    go_on, embed = threading.Event(), colours.embed
    monkeypatch.setattr(colours, "embed", lambda prepared: go_on.wait(10) and embed(prepared))

    assert page.do("open", folder=str(tmp_path / "many"))["job"]["running"]
    page.do("stop")
    go_on.set()
    state = page.settled()
    assert not state["job"]["running"] and state["count"] < 200

    go_on.clear()
    page.do("resume")
    left_behind = page.session.album
    page.do("open", folder=str(tmp_path / "one"))
    go_on.set()
    state = page.settled()
    assert (state["job"], state["count"]) == (None, 1) and left_behind.source.missing()

    page.do("open", folder=str(tmp_path / "many"))
    assert page.settled()["count"] == 200


def test_names_that_are_not_utf8(page, tmp_path):
    try:
        paint(tmp_path / "odd" / os.fsdecode(b"caf\xe9") / os.fsdecode(b"\xff.png"), 9)
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    (folder,) = page.get("folders", path=str(tmp_path / "odd")).json()["folders"]
    page.do("open", folder=folder["path"])
    assert page.settled()["album"]["name"] == "caf\ufffd"
    assert page.add("low", "\ufffd.png")["draft"]["low"][0]["name"] == "\ufffd.png"


def test_figures_stay_small(ranked, monkeypatch):
    monkeypatch.setattr("rankviz.ui.explore.figures.MAX_POINTS", 10)
    ranked.do("pin")
    ranked.do("swap")
    compared = ranked.get("comparison", x="draft:", y="sheet:0").json()
    assert "-1.00 over 40 photos" in compared["summary"]
    assert len(compared["figure"]["data"][0]["x"]) == 10
    assert sum(ranked.get("distribution").json()["data"][0]["y"]) == 40


def test_photos_are_served_by_id_only(page, greys):
    thumbnail = page.get(f"thumbnail/{page.photos()[0]['id']}")
    assert thumbnail.content.startswith(b"\xff\xd8") and thumbnail.headers["cache-control"] == "no-store"
    for route in ("thumbnail", "large", "similar"):
        for name in ("0.png", str(greys / "0.png"), "f" * 32):
            assert page.get(route, id=name).status_code == 400


@pytest.mark.parametrize(
    ("action", "body"),
    [
        ("open", {}),
        ("open", {"folder": "no\0where"}),
        ("add_example", {"end": "middle", "id": "0" * 32}),
        ("add_example", {"end": "low", "id": "0.png"}),
        ("set_words", {"low": "dark", "high": "this encoder reads no text"}),
        ("place", {"id": "0" * 32, "percentile": 101}),
        ("answer", {"choice": "left"}),
        ("use_pinned", {"index": 3}),
        ("use_saved", {"name": "nothing"}),
        ("open_drop", {"drop": ".."}),
        ("swap", {"surprise": 1}),
    ],
)
def test_bad_requests_are_explained(page, action, body):
    reply = page.post(action, **body)
    assert reply.status_code == 400 and reply.json()["error"]


def test_size_limits(page, monkeypatch):
    assert page.post("open", folder="x" * routes.MAX_JSON_BYTES).status_code == 413
    monkeypatch.setattr(access.Access, "upload_limit", 100)
    assert page.upload("photo", bytes(101), name="big.jpg", drop="any").status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:7860", "Origin": "http://localhost:7860", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "localhost.elsewhere.example:7860"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:8000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_the_apps_own_page_is_answered(page, headers, status):
    assert page.client.get("/rv/api/state", headers=headers).status_code == status
    assert page.client.post("/rv/api/do/clear", headers=headers).status_code == status


@pytest.mark.slow
def test_the_page_does_not_wait_for_torch():
    check = "import sys, rankviz.ui.server.app; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
