"""Which file a mark passes to, among copies and versions of one picture."""

import os
import shutil
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rankviz import Album
from tests.support.encoders import ColourEncoder
from tests.support.photos import write_photo

VALUES = {"kept": 1, "rejected": -1, None: 0}
TAKEN = datetime(2000, 1, 1)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shoot(folder, count=3, seed=0):
    for number in range(count):
        blots = np.random.default_rng([seed, number]).integers(30, 200, (6, 8, 3), np.uint8)
        write_photo(f"{folder}/{number:02}.jpg", taken=TAKEN, image=Image.fromarray(blots).resize((96, 64)))


def edit(file, change=lambda photo: photo.crop((6, 4, 90, 60))):
    write_photo(file, taken=TAKEN, image=change(Image.open(file)))


def marks(folder):
    album = Album.open(folder, encoder=ColourEncoder())
    return {album.catalog.paths[photo]: album.marks()[photo] for photo in np.flatnonzero(album.marks())}


def mark(folder, name, value):
    Album.open(folder, encoder=ColourEncoder()).mark(name, value)


def take_away(folder):
    """As if deleted, but no later file gets its inodes."""
    os.rename(folder, f".gone {time.time_ns()}")


def move_to_another_drive(folder, to):
    time.sleep(0.02)  # files' clocks are coarse
    shutil.copytree(folder, to)
    take_away(folder)


@pytest.mark.parametrize("value", ["kept", "rejected"])
@pytest.mark.parametrize("change", [lambda photo: photo.resize((48, 32)), lambda photo: photo.convert("L")])
def test_a_version_with_the_same_name_and_time_is_marked_alone(value, change):
    shoot("a/original", 15)
    shutil.copytree("a/original", "a/web")
    edit("a/web/00.jpg", change)
    mark("a", "web/00.jpg", value)
    assert marks("a") == {"web/00.jpg": VALUES[value]} and marks("a/original") == {}


def test_deleting_a_rejected_version_spares_the_original():
    shoot("original")
    shutil.copytree("original", "web")
    edit("web/00.jpg")
    mark("web", "00.jpg", "rejected")
    shutil.rmtree("web")
    assert marks("original") == {}


@pytest.mark.parametrize("back", ["trip", "archive/trip"])
def test_the_latest_marks_return_from_another_drive(back):
    shoot("trip")
    mark("trip", "00.jpg", "rejected")
    move_to_another_drive("trip", "drive/best")
    assert marks("drive/best") == {"00.jpg": -1}
    for name, value in (("00.jpg", "kept"), ("01.jpg", "kept"), ("02.jpg", "rejected")):
        mark("drive/best", name, value)
    move_to_another_drive("drive/best", back)
    assert marks(back) == {"00.jpg": 1, "01.jpg": 1, "02.jpg": -1}


def test_a_drive_that_returns_at_another_path_and_as_another_device_keeps_its_marks():
    shoot("drive")
    mark("drive", "00.jpg", "kept")
    shutil.copytree("drive", "laptop")
    os.rename("drive", "drive 2")
    for name in ("00.jpg", "01.jpg"):
        mark("laptop", name, "rejected")
    Album.open("laptop", encoder=ColourEncoder()).workspace.database.query(
        "UPDATE marks SET inode = randomblob(8), folder = randomblob(8)"
    )
    assert marks("drive 2") == {"00.jpg": 1}


def test_a_cull_of_a_cards_copy_reaches_the_archive():
    shoot("card")
    assert marks("card") == {}
    shutil.copytree("card", "trip")
    mark("trip", "00.jpg", "rejected")
    take_away("card")
    move_to_another_drive("trip", "archive")
    assert marks("archive") == {"00.jpg": -1}


def test_a_cull_that_goes_on_after_a_rename_reaches_another_drive():
    shoot("a")
    mark("a", "00.jpg", "kept")
    os.rename("a", "b")
    mark("b", "01.jpg", "rejected")
    move_to_another_drive("b", "drive/a")
    assert marks("drive/a") == {"00.jpg": 1, "01.jpg": -1}


def test_a_file_that_was_moved_and_then_rejected_is_rejected_in_a_copy():
    shoot("a")
    assert marks("a") == {}
    os.renames("a/01.jpg", "b/01.jpg")
    mark("b", "01.jpg", "rejected")
    move_to_another_drive("b", "c")
    assert marks("c") == {"01.jpg": -1}


def test_the_duplicate_that_was_spared_stays_so_on_another_drive():
    shoot("a")
    shutil.copytree("a", "a/backup")
    mark("a", "backup/00.jpg", "rejected")
    move_to_another_drive("a", "b")
    assert marks("b") == {"backup/00.jpg": -1}


@pytest.mark.parametrize("value", ["kept", "rejected"])
def test_other_pictures_with_the_same_names_and_times_in_the_same_folder_are_unmarked(value):
    shoot("card")
    mark("card", "00.jpg", value)
    shutil.copytree("card", "saved")
    shoot("card", seed=1)
    assert marks("card") == {} and marks("saved") == {"00.jpg": VALUES[value]}


@pytest.mark.parametrize(("mine", "other"), [("rejected", None), ("kept", "rejected")])
@pytest.mark.parametrize("disturb", [lambda file: os.utime(file, (1, 1)), lambda file: os.link(file, "link")])
def test_a_touch_or_a_hard_link_does_not_lose_a_later_rename(mine, other, disturb):
    shoot("a")
    shutil.copytree("a", "old/trip")
    mark("old/trip", "00.jpg", other)
    mark("a", "00.jpg", mine)
    disturb("a/00.jpg")
    assert marks("a") == {"00.jpg": VALUES[mine]}
    os.renames("a/00.jpg", "new/trip/00.jpg")
    assert marks("new/trip") == {"00.jpg": VALUES[mine]}


def test_a_hard_linked_copy_has_a_mark_of_its_own():
    shoot("a")
    mark("a", "00.jpg", "kept")
    shutil.copytree("a", "b", copy_function=os.link)
    assert marks("b") == {"00.jpg": 1}
    mark("b", "00.jpg", "rejected")
    assert marks("a") == {"00.jpg": 1} and marks("b") == {"00.jpg": -1}


def test_a_mark_of_the_first_format_follows_a_rename_past_an_unmarked_copy():
    shoot("a")
    shutil.copytree("a", "b")
    assert marks("b") == {}
    album = Album.open("a", encoder=ColourEncoder())
    album.mark("00.jpg", "rejected")
    album.workspace.database.query(
        "UPDATE marks SET sketch = NULL, inode = NULL, folder = NULL, stamp = NULL, chosen = 1"
    )
    os.rename("a", "c")
    assert marks("c") == {"00.jpg": -1} and marks("b") == {}


def test_a_backup_from_before_an_edit_has_the_mark_and_so_has_the_file_restored_from_it():
    shoot("a")
    mark("a", "00.jpg", "rejected")
    shutil.copytree("a", "backup")
    original = Path("a/00.jpg").read_bytes()
    edit("a/00.jpg")
    assert marks("a") == marks("backup") == {"00.jpg": -1}
    mark("a", "00.jpg", "kept")
    Path("a/00.jpg").write_bytes(original)
    assert marks("a") == {"00.jpg": 1} and marks("backup") == {"00.jpg": -1}


def test_a_keeper_that_is_moved_and_edited_at_once_stays_kept():
    shoot("a")
    mark("a", "00.jpg", "kept")
    os.renames("a/00.jpg", "a/best/00.jpg")
    edit("a/best/00.jpg")
    assert marks("a") == {"best/00.jpg": 1}
