"""Lightroom's flags, and the files whose stars it reads only from inside."""

import numpy as np
import pytest
from PIL import Image

from rankviz.export.copies import write_copies
from rankviz.export.sidecars import plan_sidecars, steps_left, write_sidecars
from rankviz.jobs import Progress
from rankviz.photos.xmp import MEDIA, read_properties
from tests.support.photos import exiftool, shot_of, write_photo, xmp_packet


def flagged(stars, attributes="", inside=""):
    start = f'rdf:about="" xmlns:dm="{MEDIA}" {attributes}'
    return xmp_packet(stars, inside=inside).replace(b'rdf:about=""', start.encode())


def export(photo, stars, kept=False):
    assert not write_sidecars(plan_sidecars([shot_of(photo, stars, kept=kept)]), Progress()).problems
    assert not any(change.writes for change in plan_sidecars([shot_of(photo, stars, kept=kept)]))
    return read(photo.with_suffix(".xmp"))


def read(file):
    (tags,) = exiftool("-j", "-n", "-XMP-xmp:Rating", "-XMP-xmpDM:all", file)
    return tags.get("Rating"), tags.get("Pick"), tags.get("Good")


@pytest.mark.parametrize(
    "packet",
    [
        flagged(3, 'dm:pick="-1"'),
        flagged(0, 'dm:good="False"'),
        flagged(None, inside="<dm:pick>-1</dm:pick>"),
    ],
)
def test_a_reject_gets_no_stars(tmp_path, packet):
    (tmp_path / "a.xmp").write_bytes(packet)
    changes = plan_sidecars([shot_of(write_photo(tmp_path / "a.nef"), 5)])
    assert {(change.action, change.after) for change in changes} == {("keep", -1)}


def test_marks_become_flags_and_go_again(tmp_path):
    photo = write_photo(tmp_path / "a.nef")
    steps = [export(photo, -1), export(photo, 4, kept=True), export(photo, 4)]
    assert steps == [(-1, -1, False), (4, 1, True), (4, None, None)]


def test_the_users_reject_comes_back_with_its_stars(tmp_path):
    photo = write_photo(tmp_path / "a.nef")
    (tmp_path / "a.xmp").write_bytes(flagged(3, inside="<dm:pick>-1</dm:pick><dm:good>false</dm:good>"))
    assert [export(photo, 4, kept=True), export(photo, 2)] == [(4, 1, True), (3, -1, False)]


def test_the_users_pick_is_a_keeper_and_comes_back(tmp_path):
    photo = write_photo(tmp_path / "a.nef")
    (tmp_path / "a.xmp").write_bytes(flagged(0, 'dm:pick="1"'))
    steps = [export(photo, 1), export(photo, -1), export(photo, 5)]
    assert steps == [(4, 1, True), (-1, -1, False), (5, 1, True)]


def test_stars_given_to_our_reject_outrank_its_flag(tmp_path):
    export(write_photo(tmp_path / "a.nef"), -1)
    packet = (tmp_path / "a.xmp").read_bytes().replace(b'xmp:Rating="-1"', b'xmp:Rating="3"')
    assert read_properties(packet).rating == 3


@pytest.mark.parametrize(
    ("name", "mode", "tags"), [("a.dng", "RGB", {700: xmp_packet(0)}), ("a.tif", "I;16B", {})]
)
def test_copies_of_dng_and_tiff_hold_their_stars(tmp_path, name, mode, tags):
    picture = Image.linear_gradient("L").convert(mode)
    picture.save(tmp_path / name, "TIFF", tiffinfo=tags)
    write_copies([shot_of(tmp_path / name, 5, kept=True)], tmp_path / "out", Progress())
    (copy,) = (tmp_path / "out").iterdir()
    assert read(copy) == (5, 1, True)
    with Image.open(copy) as copied:
        assert np.array_equal(copied, picture)


@pytest.mark.parametrize(("name", "is_told"), [("a.dng", True), ("a.jpg", True), ("a.nef", False)])
def test_the_user_is_told_when_sidecars_miss_lightroom(tmp_path, name, is_told):
    notes = steps_left(plan_sidecars([shot_of(write_photo(tmp_path / name), 3)]))
    assert [note.split()[0] for note in notes] == ["Lightroom"] * is_told
