"""darktable's import star, and a round trip through the real program."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rankviz.export.sidecars import plan_sidecars, steps_left, write_sidecars
from rankviz.export.xmp_edit import with_rating
from rankviz.jobs import Progress
from rankviz.photos.xmp import read_properties
from tests.support.photos import shot_of, write_photo, xmp_packet

VERSION = '<d:xmp_version xmlns:d="http://darktable.sf.net/">5</d:xmp_version>'
STARS, REJECTED = 7, 8  # bits of an image's flags in darktable's library


def imported(folder, ratings):
    for number, rating in enumerate(ratings):
        (folder / f"{number}.jpg.xmp").write_bytes(xmp_packet(rating, inside=VERSION))
    return [write_photo(folder / f"{number}.jpg") for number in range(len(ratings))]


def export(photos, stars):
    write_sidecars(plan_sidecars([shot_of(photo, stars) for photo in photos]), Progress())
    return [read_properties(photo.with_suffix(".jpg.xmp").read_bytes()).rating for photo in photos]


@pytest.mark.parametrize(
    ("before", "after"),
    [([1, 1, 2, -1, 0], [4, 4, 2, -1, 4]), ([0, 0, 1], [4, 4, 1])],
    ids=["star", "no star"],
)
def test_one_star_is_the_imports_only_where_imports_got_one(tmp_path, before, after):
    photos = imported(tmp_path, before)
    assert [export(photos, 4), export(photos, 4)] == [after, after]


def test_one_star_that_a_person_gave_stays(tmp_path):
    photos = imported(tmp_path, [1, 1, 1, 1])
    write_photo(photos[0], rating=1)
    (tmp_path / "1.jpg.xmp").write_bytes(xmp_packet(1))
    assert export(photos, 4) == [1, 1, 4, 4]
    (tmp_path / "2.jpg.xmp").write_bytes(with_rating((tmp_path / "2.jpg.xmp").read_bytes(), 1))
    assert export(photos, 5) == [1, 1, 1, 5]
    (note,) = steps_left(plan_sidecars([shot_of(photo, 5) for photo in photos]))
    assert note.startswith("Back at one star since the last export: 1 photo.")


def test_the_step_is_told_only_when_darktable_has_something_to_read(tmp_path):
    shots = [shot_of(photo, 4) for photo in imported(tmp_path, [1])]
    assert "look for updated XMP files" in steps_left(changes := plan_sidecars(shots))[-1]
    write_sidecars(changes, Progress())
    assert steps_left(plan_sidecars(shots)) == []


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
def test_the_real_darktable_reads_stars_and_rejects(tmp_path):
    (album := tmp_path / "album").mkdir()

    def import_album():
        library = tmp_path / "library.db"
        folders = ["--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache", "--library", library]
        settings = ["--disable-opencl", "--conf", "write_sidecar_files=on import"]
        command = ["darktable-cli", album, tmp_path / "$(FILE_NAME).jpg", "--core", *folders, *settings]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        with closing(sqlite3.connect(library)) as database:
            rows = database.execute("SELECT flags FROM images ORDER BY filename").fetchall()
        return [-1 if flags & REJECTED else flags & STARS for (flags,) in rows]

    photos = [write_photo(album / f"{n}.jpg", rating=stars) for n, stars in enumerate([None] * 3 + [1, 3])]
    assert import_album() == [1, 1, 1, 1, 3]
    shots = [shot_of(photo, stars) for photo, stars in zip(photos, [5, 2, -1, 4, 5], strict=True)]
    write_sidecars(plan_sidecars(shots), Progress())
    assert import_album() == [5, 2, -1, 1, 3]
    write_sidecars(plan_sidecars([shot_of(photo, 4) for photo in photos]), Progress())
    assert import_album() == [4, 4, 4, 1, 3]
