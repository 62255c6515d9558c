"""One rule for the rating that a photo leaves with, in copies and in sidecars."""

import os
import tempfile
from pathlib import Path

import pytest

from rankviz.export.copies import write_copies
from rankviz.export.sidecars import plan_sidecars, write_sidecars
from rankviz.export.xmp_edit import with_rating
from rankviz.jobs import Progress
from rankviz.photos.metadata import read_file_metadata
from rankviz.photos.xmp import read_properties
from tests.support.photos import shot_of, write_photo, xmp_packet

KEPT, REPLACE = {"kept": True}, {"replace": True}


def in_sidecars(folder):
    return {file.name: read_properties(file.read_bytes()).rating for file in folder.glob("*.xmp")}


def export(photo, stars, kept=False, replace=False):
    """Copies the photo, then writes its sidecars. Returns the one rating that all of them hold."""
    shots, copies = [shot_of(photo, stars, kept=kept)], Path(tempfile.mkdtemp(dir=photo.parent))
    write_copies(shots, copies, Progress(), replace)
    write_sidecars(plan_sidecars(shots, replace), Progress())
    beside = in_sidecars(photo.parent).values() or [read_file_metadata(photo).rating]
    (rating,) = {
        read_file_metadata(copies / f"001 {photo.name}").rating,
        *in_sidecars(copies).values(),
        *beside,
    }
    return rating


@pytest.mark.parametrize("place", ["embedded", "a.xmp", "a.jpg.xmp"])
@pytest.mark.parametrize(
    ("users", "steps"),
    [
        (None, [(5, {}, 5), (2, {}, 2), (-1, {}, -1), (4, KEPT, 4), (1, {}, 1)]),
        (5, [(1, {}, 5), (4, KEPT, 5), (-1, {}, -1), (4, KEPT, 5), (-1, {}, -1), (2, {}, 5)]),
        (2, [(4, KEPT, 4), (5, KEPT, 5), (3, {}, 2)]),
        (-1, [(3, {}, -1), (4, KEPT, 4), (3, {}, -1)]),
        (2, [(5, REPLACE, 5), (3, {}, 3)]),
    ],
)
def test_marks_win_ours_are_updated_and_the_users_come_back(tmp_path, place, users, steps):
    photo = write_photo(tmp_path / "a.jpg", rating=users if place == "embedded" else None)
    if place != "embedded":
        (tmp_path / place).write_bytes(xmp_packet(users))
    assert [export(photo, stars, **how) for stars, how, _ in steps] == [expected for *_, expected in steps]


@pytest.mark.parametrize("place", ["a.jpg", "a.xmp", "a.jpg.xmp"])
def test_a_rating_changed_in_another_program_is_the_users(tmp_path, place):
    photo = write_photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(xmp_packet())
    assert export(photo, 4) == 4
    if place == "a.jpg":
        os.utime(write_photo(photo, rating=2), (2**32, 2**32))
    else:
        (tmp_path / place).write_bytes(with_rating((tmp_path / place).read_bytes(), 2))
    assert [export(photo, 5), export(photo, 1)] == [2, 2]


def test_a_copy_of_a_copy_is_rated_afresh(tmp_path):
    write_copies([shot_of(write_photo(tmp_path / "a.jpg"), 5)], tmp_path / "first", Progress())
    assert export(tmp_path / "first" / "001 a.jpg", 2) == 2


def test_another_photos_sidecar_is_left_alone(tmp_path):
    write_photo(tmp_path / "a.nef")
    (tmp_path / "a.xmp").write_bytes(xmp_packet(5))
    write_sidecars(plan_sidecars([shot_of(write_photo(tmp_path / "a.tif"), -1)]), Progress())
    assert in_sidecars(tmp_path) == {"a.xmp": 5, "a.tif.xmp": -1}
