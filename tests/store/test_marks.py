import shutil
from datetime import datetime

import numpy as np
import pytest
from PIL import Image, ImageOps

from rankviz import Album, RankvizError, Workspace
from rankviz.store.forgetting import forget_album
from tests.support.photos import dng, write_photo

NOON = datetime(2024, 5, 1, 12)


@pytest.fixture
def shoot(tmp_path):
    write_photo(tmp_path / "shoot" / "dated.jpg", 40, NOON)
    write_photo(tmp_path / "shoot" / "undated.jpg", 90)
    write_photo(tmp_path / "shoot" / "same second.jpg", 140, NOON)
    return tmp_path / "shoot"


def marks(folder, encoder):
    album = Album.open(folder, encoder=encoder)
    return {album.catalog.paths[photo]: album.marks()[photo] for photo in np.flatnonzero(album.marks())}


@pytest.mark.parametrize("rejected", ["dated.jpg", "backup/dated.jpg", "a copy.jpg"])
def test_one_of_several_identical_files_is_rejected_alone(shoot, colours, rejected):
    (shoot / "backup").mkdir()
    for copy in ("backup/dated.jpg", "a copy.jpg"):
        shutil.copy(shoot / "dated.jpg", shoot / copy)
    album = Album.open(shoot, encoder=colours)
    album.mark(rejected, "rejected")
    everything = album.unranked().select()
    assert [p for p, stars in zip(everything.paths, everything.stars(), strict=True) if stars < 0] == [
        rejected
    ]
    assert album.unranked().select(paths=[rejected]).paths == [rejected]
    assert marks(shoot / "backup", colours) == ({"dated.jpg": -1} if "/" in rejected else {})
    assert marks(shoot.rename(shoot.with_name("moved")), colours) == {rejected: -1}


def test_marks_outlast_edits_moves_and_renames(shoot, colours):
    album = Album.open(shoot, encoder=colours)
    album.mark("dated.jpg", "kept")
    album.mark("undated.jpg", "rejected")
    album.mark("same second.jpg", "rejected")
    write_photo(shoot / "dated.jpg", 70, NOON, size=(30, 30))
    write_photo(shoot / "undated.jpg", 90, keywords=["tagged elsewhere"])
    (shoot / "same second.jpg").rename(shoot / "renamed.jpg")
    expected = {"dated.jpg": 1, "undated.jpg": -1, "renamed.jpg": -1}
    assert marks(shoot, colours) == expected
    assert marks(shoot.rename(shoot.with_name("moved")), colours) == expected


def test_another_photo_under_a_marked_name_is_unmarked(shoot, colours):
    album = Album.open(shoot, encoder=colours)
    album.mark("dated.jpg", "rejected")
    album.mark("undated.jpg", "rejected")
    archive = shoot.rename(shoot.with_name("archive"))
    write_photo(shoot / "dated.jpg", 200, datetime(2025, 1, 1, 9))  # the camera's numbers start again
    write_photo(shoot / "undated.jpg", 220)
    assert marks(shoot, colours) == {}
    Album.open(shoot, encoder=colours).mark("dated.jpg", "kept")
    assert marks(archive, colours) == {"dated.jpg": -1, "undated.jpg": -1}


def test_the_latest_mark_counts_after_a_move_and_back(shoot, colours):
    Album.open(shoot, encoder=colours).mark("dated.jpg", "rejected")
    away = shoot.rename(shoot.with_name("away"))
    Album.open(away, encoder=colours).mark(away / "dated.jpg", None)
    assert marks(away.rename(shoot), colours) == {}


def test_an_open_album_sees_marks_made_elsewhere(shoot, colours):
    first, second = (Album.open(shoot, encoder=colours) for _ in range(2))
    assert not first.marks().any()
    second.mark("DATED.JPG", "kept")
    assert first.marks().tolist() == [1, 0, 0]
    with pytest.raises(RankvizError, match="no photo"):
        first.mark("missing.jpg", "kept")


def test_a_forgotten_album_leaves_its_marks_but_no_names(shoot, colours):
    Album.open(shoot, encoder=colours).mark("undated.jpg", "kept")
    workspace = Workspace.default()
    forget_album(workspace, shoot)
    assert not any(b"undated" in file.read_bytes() for file in workspace.data.glob("user.db*"))
    assert marks(shoot, colours) == {"undated.jpg": 1}


def test_a_rejected_duplicate_takes_its_mark_with_it(shoot, colours):
    shutil.copy(shoot / "dated.jpg", shoot / "copy.jpg")
    album = Album.open(shoot, encoder=colours)
    album.mark("dated.jpg", "kept")
    album.mark("copy.jpg", "rejected")
    (shoot / "copy.jpg").unlink()
    (shoot / "dated.jpg").rename(shoot / "best.jpg")
    assert marks(shoot, colours) == {"best.jpg": 1}


def test_marking_a_copy_leaves_the_original_alone(shoot, colours):
    Album.open(shoot, encoder=colours).mark("dated.jpg", "kept")
    copy = shutil.copytree(shoot, shoot.with_name("copy"))
    assert marks(copy, colours) == {"dated.jpg": 1}
    Album.open(copy, encoder=colours).mark("dated.jpg", "rejected")
    assert marks(shoot.parent, colours) == {"shoot/dated.jpg": 1, "copy/dated.jpg": -1}


def test_a_renumbered_burst_does_not_inherit_a_rejection(shoot, colours):
    Album.open(shoot, encoder=colours).mark("dated.jpg", "rejected")
    (shoot / "same second.jpg").replace(shoot / "dated.jpg")
    assert marks(shoot, colours) == {}


def test_a_mark_outlasts_one_change_after_another(shoot, colours):
    Album.open(shoot, encoder=colours).mark("dated.jpg", "kept")
    for level, (old, new) in enumerate([("dated.jpg", "second.jpg"), ("second.jpg", "third.jpg")]):
        write_photo(shoot / old, level * 10, NOON)
        assert marks(shoot, colours) == {old: 1}
        (shoot / old).rename(shoot / new)
        assert marks(shoot, colours) == {new: 1}


def test_a_raw_file_and_its_jpeg_share_a_mark(shoot, colours):
    scene = Image.new("RGB", (640, 480), "grey")
    (shoot / "dated.dng").write_bytes(dng(scene, scene, dates={0x9003: "2024:05:01 12:00:00"}))
    Album.open(shoot, encoder=colours).mark("dated.dng", "kept")
    assert marks(shoot, colours) == {"dated.jpg": 1}
    (shoot / "dated.jpg").unlink()
    assert marks(shoot, colours) == {"dated.dng": 1}


def test_rejecting_and_deleting_a_duplicate_spares_another_albums_original(shoot, colours):
    downloads = shutil.copytree(shoot, shoot.with_name("downloads"))
    Album.open(shoot, encoder=colours).mark("undated.jpg", "kept")
    duplicates = Album.open(downloads, encoder=colours)
    for name in ("dated.jpg", "undated.jpg"):
        duplicates.mark(name, "rejected")
    shutil.rmtree(downloads)
    assert marks(shoot, colours) == {"undated.jpg": 1}


def test_an_unplugged_drive_keeps_its_marks(shoot, colours):
    drive = Album.open(shoot, encoder=colours)
    drive.mark("dated.jpg", "kept")
    drive.mark("undated.jpg", "rejected")
    laptop = shutil.copytree(shoot, shoot.with_name("laptop"))
    away = shoot.rename(shoot.with_name("away"))
    copies = Album.open(laptop, encoder=colours)
    copies.mark("dated.jpg", "rejected")
    copies.mark("undated.jpg", None)
    assert marks(away.rename(shoot), colours) == {"dated.jpg": 1, "undated.jpg": -1}
    assert marks(laptop, colours) == {"dated.jpg": -1}


def test_another_card_with_a_reset_clock_is_unmarked_even_at_the_same_path(shoot, colours):
    Album.open(shoot, encoder=colours).mark("dated.jpg", "rejected")
    write_photo(shoot.with_name("other") / "dated.jpg", 200, NOON)
    assert marks(shoot.with_name("other"), colours) == {}
    first = shoot.rename(shoot.with_name("first"))
    assert marks(shoot.with_name("other").rename(shoot), colours) == {}
    assert marks(first, colours) == {"dated.jpg": -1}


def test_real_edits_of_undated_photos_keep_their_marks_and_other_photos_get_none(data, tmp_path, colours):
    originals = [Image.open(data / "live-challenge" / "images" / f"{number}.jpg") for number in range(10, 26)]
    edits = [
        lambda photo: photo.crop((40, 20, 250, 240)),
        lambda photo: photo.rotate(90),
        lambda photo: ImageOps.autocontrast(photo.convert("L")),
        lambda photo: photo.rotate(2).resize((100, 100)),
    ]
    for number, photo in enumerate(originals[:8]):
        photo.save(tmp_path / f"{number}.jpg")
    album = Album.open(tmp_path, encoder=colours)
    for number in range(8):
        album.mark(f"{number}.jpg", "rejected")
    forget_album(album.workspace, tmp_path)
    for number, photo in enumerate(originals[:8]):
        (edits[number](photo) if number < 4 else originals[8 + number]).save(tmp_path / f"{number}.jpg")
    assert marks(tmp_path, colours) == {f"{number}.jpg": -1 for number in range(4)}


def test_an_order_from_before_an_edit_does_not_undo_what_the_mark_has_followed(shoot, colours):
    album = Album.open(shoot, encoder=colours)
    album.mark("undated.jpg", "kept")
    before = album.unranked()
    write_photo(shoot / "undated.jpg", 100)
    album.index()
    before.marks()
    write_photo(shoot / "undated.jpg", 110)
    assert marks(shoot, colours) == {"undated.jpg": 1}
