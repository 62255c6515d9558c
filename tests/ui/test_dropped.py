"""Dropped albums, forgetting through the page, and temporary folders."""

import os
import signal
import subprocess
import sys

import pytest

from rankviz import Workspace
from rankviz.photos.files import list_folder
from rankviz.store.forgetting import bytes_used, clear_cache
from rankviz.store.scratch import Scratch, scratch_folders
from tests.support.page import Page
from tests.support.photos import paint, png

SIDECAR = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"/></rdf:RDF></x:xmpmeta>'
)


@pytest.fixture
def tab(page):
    return page


def drop_files(tab, files, expected=None):
    drop = tab.do("begin_drop", files=expected or len(files))["drop"]
    for name, data in files:
        assert tab.upload("photo", data, name=name, drop=drop).status_code == 200
    return drop


def test_two_drops_at_once_stay_apart_and_a_broken_one_says_what_arrived(tab, colours):
    first, second = (tab.do("begin_drop", files=count)["drop"] for count in (5, 3))
    for level in range(3):
        tab.upload("photo", png(level), name=f"{level}.png", drop=first)
        tab.upload("photo", png(100 + level), name=f"{100 + level}.png", drop=second)
    tab.do("end_drop", drop=second)
    for level in range(7):
        tab.do("open_drop", drop=drop_files(tab, [("a.png", png(level))]))
    again = Page(colours)
    listed = {one["name"]: (one["arrived"], one["missing"]) for one in again.settled()["dropped"]}
    assert (len(listed), listed[first], listed[second]) == (9, (3, 2), (3, 0))
    for drop, levels in ((first, [0, 1, 2]), (second, [100, 101, 102])):
        again.do("open_drop", drop=drop)
        again.settled()
        assert again.levels() == levels


def test_refused_files_stay_listed_and_a_drop_without_photos_leaves_nothing(tab):
    drop = drop_files(tab, [("a.png", png(1))], expected=2)
    reason = tab.upload("photo", b"text", name="b.txt", drop=drop).json()["error"]
    tab.do("note_refused", drop=drop, reasons=[["b.txt", reason]])
    tab.do("open_drop", drop=drop)
    assert tab.settled()["album"]["skipped"] == 1
    assert tab.get("skipped").json()["files"] == [{"name": "b.txt", "reason": "not a photo or a sidecar"}]
    state = tab.do("end_drop", drop=drop_files(tab, [("a.xmp", b"")]))
    assert [one["name"] for one in state["dropped"]] == [drop]


@pytest.mark.parametrize("stems", [("a/IMG", "b/IMG"), ("I:1", "I?1"), ("x" * 250 + "1", "x" * 250 + "2")])
def test_sidecars_and_raw_files_stay_with_their_photos(tab, stems):
    plain, starred = stems
    files = [(f"{plain}.jpg", png(1)), (f"{starred}.CR2.xmp", SIDECAR.encode())]
    drop = drop_files(tab, [*files, (f"{starred}.jpg", png(2)), (f"{starred}.CR2", b"raw")])
    listing = list_folder(folder := tab.session.workspace.dropped.named(drop).folder)
    (photo,) = listing.sidecars
    assert len(listing.paths) == 2 and list(listing.companions) == [photo]
    assert (folder / photo).read_bytes() == png(2)
    tab.do("open_drop", drop=drop)
    tab.settled()
    assert tab.do("narrow", wanted={"min_stars": 4})["count"] == 1


def test_a_repeated_name_loses_no_file(tab):
    tab.do("open_drop", drop=drop_files(tab, [("a.png", png(level)) for level in (1, 2, 2)]))
    assert tab.settled()["album"]["photos"] == 3


def test_dropped_examples_can_be_forgotten(tab):
    id = tab.upload("example", png(255), name="own.png", end="high").json()["draft"]["high"][0]["id"]
    (examples,) = (one for one in tab.get("storage").json()["albums"] if one["examples"])
    reply = tab.post("forget_album", folder=examples["path"])
    assert reply.headers["clear-site-data"] == '"cache"' and reply.json()["outcome"] == "Forgot 1 photo."
    assert reply.json()["album"] and tab.get(f"thumbnail/{id}").status_code == 400
    assert not os.path.exists(examples["path"])


def test_forgetting_the_folder_round_the_data_leaves_a_dropped_album_open(tmp_path, monkeypatch, colours):
    monkeypatch.setenv("RANKVIZ_HOME", str(tmp_path / "me" / "rankviz"))
    paint(tmp_path / "me" / "1.png", 1)
    tab = Page(colours)
    tab.do("open", folder=str(tmp_path / "me"))
    tab.settled()
    tab.do("open_drop", drop=(drop := drop_files(tab, [("a.png", png(9))])))
    tab.settled()
    assert tab.do("forget_album", folder=str(tmp_path / "me"))["album"]["name"] == drop


def test_an_unplugged_album_is_listed_as_out_of_reach(tab, greys):
    greys.rename(greys.with_name("away"))
    assert [one["in_reach"] for one in tab.get("storage").json()["albums"]] == [False]


@pytest.mark.skipif(os.name != "posix", reason="permission bits")
def test_folders_of_photos_are_private_even_if_they_were_not(tmp_path):
    for folder in (folders := [tmp_path / "data" / "dropped", tmp_path / "cache" / "temporary"]):
        folder.mkdir(parents=True)
        folder.chmod(0o755)
    Scratch(Workspace.at(tmp_path).cache).close()
    assert [folder.stat().st_mode & 0o777 for folder in folders] == [0o700, 0o700]


HOLDER = """
import sys, rankviz
from rankviz.store.scratch import Scratch, tidy_on_termination
tidy_on_termination()
scratch = Scratch(rankviz.Workspace.default().cache)
(scratch.folder / "photos.zip").write_bytes(bytes(1000))
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_temporary_files_are_listed_spared_while_in_use_and_then_removed(ending):
    workspace, pipes = Workspace.default(), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder:
        holder.stdout.readline()
        clear_cache(workspace)
        assert bytes_used(workspace)["Temporary: visitors' files and waiting downloads"] >= 1000
        holder.send_signal(getattr(signal, ending))
        holder.wait()
    assert len(scratch_folders(workspace.cache)) == (ending == "SIGKILL")
    paint(workspace.cache / "exports" / "left by version 1.png", 1)
    clear_cache(workspace)
    assert not scratch_folders(workspace.cache)
