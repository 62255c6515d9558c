"""Exporting through the page's requests, with the stand-in encoder."""

import io
import threading
import zipfile

import av
import pytest

from rankviz.ranking.selection import STAR_CUTS, Selection
from tests.support import shoot as fixtures

page, shoot = fixtures.page, fixtures.shoot


def export(page, action, **body):
    page.do(action, **body)
    page.session.exports.current.job.wait()
    return page.get("poll").json()["export"]


def test_kept_photos_are_exported_from_inside_a_stack(page):
    page.do("set_stack", stack=True)
    page.settled()
    top = max(page.photos(), key=lambda photo: photo["stack"])
    under = page.get("stack", position=top["position"]).json()
    assert len(under) == top["stack"] > 2 and under[0]["id"] == top["id"]
    assert page.get("position", file=under[1]["file"]).json() == under[1] | {"stack": top["stack"]}
    page.do("mark", marks={photo["file"]: 1 for photo in under[1:3]})
    page.do("apply_marks")
    assert under[1]["id"] in [photo["id"] for photo in page.photos()]
    assert page.do("count_export", part={"kind": "kept"})["count"] == 2


@pytest.mark.parametrize(("format", "start"), [("csv", b"rank"), ("zip", b"PK"), ("contact_sheet", b"%PDF")])
def test_a_download_is_sent_once_and_deleted(page, format, start):
    done = export(page, "export_download", part={"kind": "top", "count": 2}, format=format)
    data = page.get("exported", token=done["token"]).content
    assert data.startswith(start) and done["written"] == 2
    if format == "zip":
        assert zipfile.ZipFile(io.BytesIO(data)).namelist() == ["001 160.jpg", "002 180.jpg"]
    assert not list((page.session.workspace.cache / "temporary").iterdir())
    assert page.get("exported", token=done["token"]).status_code == 400


def test_a_film_is_a_download_of_the_chosen_length(page):
    told = page.do("count_export", part={}, format="film", film={"seconds": 2})
    assert told["notes"] == ["Shows up to 2 of 10 photos."]
    done = export(page, "export_download", part={}, format="film", film={"seconds": 2})
    assert done["download"].endswith(".mp4") and done["written"] == 2
    assert av.open(io.BytesIO(page.get("exported", token=done["token"]).content)).duration == 2_000_000
    assert not list((page.session.workspace.cache / "temporary").iterdir())
    refused = page.post("export_download", part={}, format="film", film={"seconds": 601})
    assert "from 2 to 600 seconds" in refused.json()["error"]


def test_a_stopped_export_leaves_no_file(page, monkeypatch):
    stopped = threading.Event()
    monkeypatch.setattr(Selection, "to_zip", lambda *_: stopped.wait(10) and None)
    page.do("export_download", part={}, format="zip")
    assert page.post("export_download", part={}, format="csv").status_code == 400
    page.do("stop_export")
    stopped.set()
    page.session.exports.current.job.wait()
    assert not page.settled()["export"]["finished"]
    assert not list((page.session.workspace.cache / "temporary").iterdir())


def test_copies_list_problems_and_overwrite_nothing(page, shoot, tmp_path):
    body = {"part": {"kind": "range", "between": [0, 25]}, "folder": str(tmp_path / "best")}
    (shoot / "early/0.jpg").rename(tmp_path / "away")
    done = export(page, "export_copies", **body)
    (tmp_path / "away").rename(shoot / "early/0.jpg")
    assert done["written"] == 2 and done["problems"][0][0] == "early/0.jpg"
    assert "already in use" in export(page, "export_copies", **body)["error"]
    assert page.post("export_copies", part={}, folder="relative").status_code == 400


def test_sidecars_are_written_only_from_the_plan_that_was_shown(page, shoot):
    earlier = export(page, "plan_sidecars", part={}, stars=STAR_CUTS, replace_ratings=True)
    shown = export(page, "plan_sidecars", part={}, stars=[1, 2, 3, 4])
    assert shown["plan"]["counts"] == {"create": 8, "keep": 1, "same": 1}
    assert page.post("write_sidecars", token=earlier["token"]).status_code == 400
    assert not list(shoot.rglob("*.xmp"))
    assert export(page, "write_sidecars", token=shown["token"])["written"] == 8
    page.settled()
    assert page.do("narrow", wanted={"min_stars": 5})["count"] == 8


def test_the_count_is_what_is_written_under_a_filter_with_stacks(page):
    page.do("set_stack", stack=True)
    page.settled()
    page.do("narrow", wanted={"folder": "late"})
    top = max(page.photos(), key=lambda photo: photo["stack"])
    frames = page.get("stack", position=top["position"]).json()
    page.do("mark", marks={photo["file"]: mark for photo, mark in zip(frames, (1, 1, -1), strict=False)})
    shown = page.do("apply_marks")["count"]
    told = page.do("count_export", part={})
    assert told["count"] == shown + 1 and f"{shown} of 10 photos (4 filtered out" in told["notes"][0]
    done = export(page, "export_download", part={}, format="zip")
    assert (done["written"], done["notes"]) == (told["count"], told["notes"])
    assert done["download"].endswith(f"(among {shown} of 10 photos).zip")
    plan = export(page, "plan_sidecars", part={}, stars=STAR_CUTS)["plan"]
    assert (
        sum(plan["counts"].values())
        == page.do("count_export", part={}, format="sidecars")["count"]
        == shown + 2
    )


def test_copies_go_to_a_quoted_path(page, tmp_path):
    assert export(page, "export_copies", part={}, folder=f' "{tmp_path}/my best" ')["written"] == 10
    assert len(list((tmp_path / "my best").iterdir())) == 10


def test_a_strip_with_no_photo_is_refused_with_the_reason(page):
    page.do("narrow", wanted={"mark": "kept"})
    assert "10 filtered out" in page.post("pin").json()["error"]
