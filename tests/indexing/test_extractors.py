"""Extractors share one decode, and a new version redoes only its own work."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from rankviz import Album, Progress
from rankviz.cluster import HERE
from rankviz.indexing.extractor import Extractor, Task, run_extractors
from rankviz.indexing.extractors.embedding import Embedding
from rankviz.indexing.extractors.faces import FaceDetector
from rankviz.indexing.extractors.thumbnail import Thumbnail
from rankviz.indexing.indexer import Indexer
from rankviz.photos import decode, faces
from rankviz.photos.files import list_folder
from rankviz.store.index import Indexed, Output
from tests.support.photos import paint


@pytest.fixture
def calls(monkeypatch):
    """Counts decodes, thumbnails and searches for faces. Every photo shows one face."""
    made = []

    def spy(module, name, function):
        monkeypatch.setattr(module, name, lambda *given: (made.append(name), function(*given))[1])

    spy(decode, "decode", decode.decode)
    spy(decode, "thumbnail_of", decode.thumbnail_of)
    spy(faces, "find_faces", lambda *_: (np.array([[0, 0, 1, 1]], np.float32), np.zeros((1, 5, 2))))

    def since_last():
        counts = Counter(made)
        made.clear()
        return counts

    return since_last


def open_faces(folder, encoder):
    album = Album.open(folder, encoder=encoder, index=False)
    album.index(view="faces")
    return album


def test_one_decode_serves_every_extractor(greys, colours, calls):
    open_faces(greys, colours)
    assert calls() == {"decode": 40, "find_faces": 40, "thumbnail_of": 80} and colours.embedded == 40
    open_faces(greys, colours)
    assert not calls() and colours.embedded == 40


@pytest.mark.parametrize(
    ("extractor", "redone", "embedded"),
    [
        (Thumbnail, {"thumbnail_of": 40}, 0),
        (Embedding, {}, 40),
        (FaceDetector, {"find_faces": 40, "thumbnail_of": 40}, 40),  # and what is cut from its boxes
    ],
)
def test_a_new_version_redoes_only_its_own_work(
    greys, colours, calls, monkeypatch, extractor, redone, embedded
):
    database = open_faces(greys, colours).workspace.store.database
    rows, colours.embedded, _ = database.query("SELECT count(*) FROM outputs"), 0, calls()
    monkeypatch.setattr(extractor, "version", 2)
    assert len(open_faces(greys, colours).source.snapshot.vectors("faces")) == 40
    assert calls() == {"decode": 40} | redone and colours.embedded == embedded
    assert database.query("SELECT count(*) FROM outputs") == rows


class Level(Extractor):
    name, side = "level", 8

    def extract(self, photo):
        level = photo.pixels.getpixel((0, 0))[0]
        if level == 120 and self.version == 1:
            raise decode.UnreadablePhoto("too grey")
        return Output(data=bytes([level]))


def test_a_failure_is_tried_again_only_by_a_new_version_of_what_failed(greys, album, calls, monkeypatch):
    store = album.workspace.store

    def run(*extractors):
        indexer = Indexer(store, list_folder(greys), f"{greys}/")
        indexer.retry_failures(extractors)
        indexer.run(extractors, indexer.missing(*extractors), Progress(), HERE, "Measuring", 8)
        indexer.remember(extractors)
        return indexer.catalog

    assert run(Level()).skipped == {"120.png": "too grey"} and calls()["decode"] == 40
    assert run(Level()).skipped and not calls()
    monkeypatch.setattr(Thumbnail, "version", 2)
    assert run(Thumbnail(), Level()).skipped and calls()["decode"] == 39
    monkeypatch.setattr(Level, "version", 2)
    catalog = run(Level())
    levels = [store.output(Level().key, content).data[0] for content in catalog.contents]
    assert [f"{level}.png" for level in levels] == catalog.paths


def test_a_snapshot_never_changes(greys, colours):
    album = Album.open(greys, encoder=colours, index=False)
    album.source.scan(Progress())
    unread = album.source.snapshot
    album.index()
    whole = album.source.snapshot
    paint(greys / "255.png", 255)
    (greys / "0.png").rename(greys / "black.png")
    album.index()
    assert len(unread.vectors()) == 0 and not any(unread.catalog.contents)
    assert len(whole.vectors()) == 40 and "0.png" in whole.catalog.paths
    assert len(album.source.snapshot.vectors()) == 41
    with pytest.raises(dataclasses.FrozenInstanceError):
        whole.catalog.contents = []


def test_a_real_face_keeps_its_landmarks(sample, tmp_path, colours):
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "face.jpg").write_bytes((sample / "astronaut-01.jpg").read_bytes())
    album = open_faces(tmp_path / "one", colours)
    found = album.workspace.store.output(FaceDetector(tmp_path).key, album.catalog.contents[0])
    box, points = np.frombuffer(found.boxes, "<f4")[:4], np.frombuffer(found.data, "<f4").reshape(-1, 5, 2)[0]
    left_eye, right_eye, nose, mouth_left, mouth_right = points
    assert (box[:2] < points).all() and (points < box[2:]).all()
    assert left_eye[0] < nose[0] < right_eye[0] and mouth_left[0] < mouth_right[0]
    assert max(left_eye[1], right_eye[1]) < nose[1] < min(mouth_left[1], mouth_right[1])


def test_a_snapshot_gains_nothing_from_a_later_view(album, calls):
    before = album.source.snapshot
    album.index(view="faces")
    assert (len(before.vectors("faces")), len(album.source.snapshot.vectors("faces"))) == (0, 40)


def test_a_photo_edited_since_the_scan_never_keeps_its_old_vector(greys, album, calls):
    axis = album.axis(low="6.png", high="234.png")
    assert album.rank(axis).paths[0] == "0.png"
    paint(greys / "0.png", 255)
    album.index(view="faces", scan=False)
    assert album.rank(axis).paths[-1] == "0.png"


def test_an_embedding_sees_the_same_pixels_whatever_else_runs(tmp_path, colours, monkeypatch):
    Image.new("RGB", (1600, 1200)).save(file := tmp_path / "large.jpg")
    sizes, prepare = [], colours.prepare
    monkeypatch.setattr(type(colours), "short_side", 224)
    monkeypatch.setattr(colours, "prepare", lambda image: (sizes.append(image.size), prepare(image))[1])
    monkeypatch.setattr(Level, "side", 1024)
    embedding = Embedding(colours, "reduced", "photo", tmp_path)
    for extractors in ([embedding], [Level(), embedding]):
        run_extractors(extractors, [Task(Indexed(), file.read_bytes(), frozenset(e.key for e in extractors))])
    assert sizes[0] == sizes[1] and min(sizes[0]) == 224
