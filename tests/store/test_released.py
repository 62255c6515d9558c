"""What each release stored opens whole. The stores are written by that release's own code."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from rankviz import Album, Axis
from rankviz.indexing.extractors.embedding import Embedding
from rankviz.indexing.extractors.faces import FaceDetector
from tests.photos.test_formats import BAD_EXIF, psd, saved
from tests.support.page import Page
from tests.support.photos import write_photo

USE = """
import json, sys, rankviz
from conftest import ColourEncoder
from rankviz.ui.draft import Draft
from rankviz.ui.records import Pinned
from rankviz.ui.session import Session

assert rankviz.__file__.startswith(sys.path[0])
folder, file = sys.argv[1:]
album = rankviz.Album.open(folder, encoder=ColourEncoder())
refiner = album.refine(album.axis(low="0.png", high="234.png", labels={"6.png": 1, "60.png": 2, "90.png": 3}))
refiner.answer("12.png", "18.png")
axis = album.workspace.axes.save(refiner.place("120.png", 50), "light")
axis.save(file)
for path, mark in (("6.png", "kept"), ("12.png", "rejected"), ("dated.jpg", "kept")):
    album.mark(path, mark)
session = Session(album.workspace, encoder=album.encoder, exact=False)
session.open(folder)
session.job.wait()
session.adopt(Draft(axis))
session.set_sheet([Pinned(axis)])
print(json.dumps(album.rank(axis).paths))
"""
USE_THE_REAL_MODEL = """
import json, sys, rankviz
assert rankviz.__file__.startswith(sys.path[0])
album = rankviz.Album.open(sys.argv[1])
rankings = [album.rank(name) for name in ("quality", "age")]
print(json.dumps([[ranking.paths, ranking.scores.tolist()] for ranking in rankings]))
"""


def test_a_released_index_of_photos_and_faces_is_not_read_again(release, sample, tmp_path, monkeypatch):
    (folder := tmp_path / "photos").mkdir()
    for name in ("astronaut-01.jpg", "astronaut-02.jpg", "coffee-01.jpg"):
        shutil.copy(sample / name, folder)
    (folder / "broken.jpg").write_bytes(b"no photo")
    (release / "use.py").write_text(USE_THE_REAL_MODEL)
    before = json.loads(subprocess.check_output([sys.executable, release / "use.py", folder]))

    monkeypatch.setattr(Embedding, "extract", lambda *_: pytest.fail("embedded again"))
    monkeypatch.setattr(FaceDetector, "extract", lambda *_: pytest.fail("searched again"))
    album = Album.open(folder)
    rankings = [album.rank(name) for name in ("quality", "age")]
    assert [[ranking.paths, ranking.scores.tolist()] for ranking in rankings] == before
    assert len(rankings[1].strip().tiles) == 2 and list(album.skipped) == ["broken.jpg"]


def test_indexing_gives_a_released_index_its_sideways_faces(release, sample, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("astronaut-01.jpg", "astronaut-02.jpg"):
        shutil.copy(sample / name, folder)
    Image.open(sample / "astronaut-01.jpg").rotate(90, expand=True).save(folder / "scan.jpg")
    (release / "use.py").write_text(USE_THE_REAL_MODEL)
    subprocess.check_output([sys.executable, release / "use.py", folder])

    album = Album.open(folder)
    before = {photo.path: photo.box for photo in album.rank("age")}
    album.index(view="faces")
    for one in (album, Album.open(folder)):
        after = {photo.path: photo.box for photo in one.rank("age")}
        assert after.pop("scan.jpg") and after == before and len(one.rank("age").strip().tiles) == 3


def test_a_released_home_opens_whole_with_nothing_embedded_again(release, greys, colours, tmp_path):
    write_photo(greys / "dated.jpg", 100, "2020:01:01 10:00:00")
    (release / "use.py").write_text(USE)
    command = [sys.executable, release / "use.py", greys, tmp_path / "axis.json"]
    order = json.loads(
        subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(release / "tests")})
    )

    album = Album.open(greys, encoder=colours)
    assert album.rank("light").paths == album.rank(Axis.load(tmp_path / "axis.json")).paths == order
    assert colours.embedded == 0 and len(album.workspace.axes.get("light").evidence.answers) == 1
    page = Page(colours)
    state = page.settled()
    assert (state["draft"]["name"], state["sheet"][0]["name"]) == ("light", "light")
    assert [tile["id"] for tile in state["sheet"][0]["strip"]] == [photo["id"] for photo in state["strip"]]
    assert [photo["name"] for photo in page.photos()] == order
    assert [page.do("swap")["draft"]["name"] for _ in range(2)] == ["low → high", "light"]
    page.session.close()

    write_photo(greys / "dated.jpg", 130, "2020:01:01 10:00:00")
    (greys / "6.png").rename(greys / "06.png")
    album.index()
    marks = {
        path: mark for path, mark in zip(album.catalog.paths, album.marks().tolist(), strict=True) if mark
    }
    assert marks == {"06.png": 1, "12.png": -1, "dated.jpg": 1}


def test_a_released_index_picks_up_what_can_now_be_read(release, greys, colours, monkeypatch):
    jpeg = saved("JPEG")
    (greys / "bad.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1" + (len(BAD_EXIF) + 2).to_bytes(2) + BAD_EXIF + jpeg[2:]
    )
    (greys / "new.psd").write_bytes(psd())
    for folder in ("originals", "resources"):
        write_photo(greys / "A.photoslibrary" / folder / "a.jpg", level=len(folder))
    (release / "use.py").write_text(
        "import sys, rankviz\nfrom conftest import ColourEncoder\n"
        "print(*rankviz.Album.open(sys.argv[1], encoder=ColourEncoder()).skipped)"
    )
    paths = {"PYTHONPATH": str(release / "tests")}
    assert subprocess.check_output(
        [sys.executable, release / "use.py", greys], env=os.environ | paths
    ).split() == [b"bad.jpg"]
    embedded, extract = [], Embedding.extract
    monkeypatch.setattr(Embedding, "extract", lambda *given: embedded.append(1) or extract(*given))
    album = Album.open(greys, encoder=colours)
    assert len(album.unranked()) == 43 and not album.skipped and len(embedded) == 2
