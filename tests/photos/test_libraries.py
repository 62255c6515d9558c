"""Other programs' libraries and caches, and files that are named instead of ranked."""

import csv

import pytest

from rankviz import Album
from rankviz.errors import RankvizError
from rankviz.export.copies import write_copies
from rankviz.export.sidecars import plan_sidecars, write_sidecars
from rankviz.jobs import Progress
from rankviz.photos.destination import opened
from rankviz.photos.files import list_folder
from tests.support.cli import run
from tests.support.photos import numbered, paint, shot_of

ID = "7B2E0C1A-0000-4000-8000-00000000000F"
LAYOUTS = {  # the one photo, then what the program keeps with it
    "A.photoslibrary": "originals/7/7B.jpeg resources/derivatives/7/7B_1.jpeg resources/renders/a.jpg",
    "B.photoslibrary": "Masters/2016/a.jpg resources/proxies/a.jpg private/a.jpg",
    "C.photolibrary": "Masters/2012/a.jpg Previews/2012/a.jpg Thumbnails/2012/a.jpg",
    "iPhoto Library": "Originals/2007/Roll/a.jpg Modified/2007/Roll/a.jpg Data/2007/Roll/a.jpg",
    "Old/iPhoto Library": "2004/02/24/a.jpg 2004/02/24/Thumbs/1.jpg 2004/02/24/Originals/a.jpg Albums/a.jpg",
    "D.aplibrary": "Trips/P.approject/i/a/a.jpg Trips/P.approject/i/a/Previews/a.jpg",
    "E.cocatalog": "Originals/2020/a.jpg Cache/Previews/a.jpg",
    "F.lrlibrary": "0f/originals/2020/a.jpg 0f/previews/a.jpg",
    "session": "Capture/a.jpg Capture/CaptureOne/Cache/a.jpg Trash/b.jpg s.cosessiondb",
    "immich": "library/a.jpg thumbs/u/a.webp encoded-video/u/a.mp4 profile/u/a.jpg",
    "prism": "originals/a.jpg storage/.ppstorage storage/cache/x/a.jpg storage/sidecar/a.heic.jpg",
    "nas": "a.jpg @eaDir/a.jpg/t.jpg .@__thumb/a.jpg .dtrash/a.jpg .picasaoriginals/a.jpg x.lrdata/a.jpg",
    "phone": "DCIM/a.jpg DCIM/.thumbnails/a.jpg DCIM/.trashed-1-b.jpg Android/data/app/cache/a.jpg",
}


def make(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_photo_is_listed_once_from_above_and_from_within(tmp_path, name):
    make(tmp_path / name, LAYOUTS[name])
    photo, listing = LAYOUTS[name].split()[0], list_folder(tmp_path)
    assert listing.paths == [f"{name}/{photo}"] and not listing.unreadable
    assert list_folder(tmp_path / name).paths == [photo]


def test_the_users_own_folders_of_those_names_stay(tmp_path):
    make(
        tmp_path, names := "Originals/a.jpg Previews/a.jpg Trash/a.jpg cache/a.jpg profile/a.jpg thumbs/a.jpg"
    )
    assert list_folder(tmp_path).paths == names.split()


def test_a_folder_that_is_only_named_like_a_library_keeps_its_photos(tmp_path):
    make(tmp_path / "iPhoto Library", "2009/a.jpg Wedding/a.jpg")
    assert list_folder(tmp_path).paths == ["iPhoto Library/2009/a.jpg", "iPhoto Library/Wedding/a.jpg"]


def test_sidecars_in_the_cloud_are_named_and_left_unread(tmp_path, monkeypatch):
    make(tmp_path, "a.jpg b.jpg b.xmp other/c.json")
    for name in ("a.xmp", "a.jpg.json", "other/c.json"):
        (tmp_path / name).write_text("cloud")
    monkeypatch.setattr("rankviz.photos.cloud.is_placeholder", lambda status: status.st_size == 5)
    listing = list_folder(tmp_path)
    assert listing.sidecars == {"b.jpg": ["b.xmp"]} and not listing.json_stamps
    assert set(listing.unreadable) == set(listing.absent_sidecars) == {"a.xmp", "a.jpg.json"}


def test_photos_pairs_its_raw_files_and_names_what_it_lacks(tmp_path):
    lacking = "resources/derivatives/A/AA_1_105_c.jpeg"
    make(tmp_path / "A.photoslibrary", f"originals/7/{ID}.jpeg originals/7/{ID}_4.cr2 {lacking}")
    make(tmp_path, "B.migratedphotolibrary/Masters/a.jpg")
    listing = list_folder(tmp_path)
    assert len(listing.paths) == len(listing.companions) == 1
    assert set(listing.unreadable) == {f"A.photoslibrary/{lacking}", "B.migratedphotolibrary/"}


def test_nothing_is_written_inside_a_library(tmp_path):
    library = tmp_path / "A.photoslibrary"
    paint(photo := library / "originals" / "a.jpg", 100)
    (link := tmp_path / "link").symlink_to(library)
    shots, before = numbered([shot_of(photo, 5)]), set(library.rglob("*"))
    outcome = write_sidecars(plan_sidecars(shots), Progress())
    assert "A.photoslibrary" in outcome.problems["a.jpg.xmp"]
    with pytest.raises(RankvizError, match="A.photoslibrary"):
        write_copies(shots, link / "best", Progress())
    with pytest.raises(RankvizError, match="A.photoslibrary"), opened(link / "order.csv"):
        pass
    assert set(library.rglob("*")) == before
    assert write_copies(shots, tmp_path / "best", Progress()).written == 1


def test_no_picture_or_video_goes_unnamed(tmp_path, colours):
    make(tmp_path, "a.jp2 b.SVG c.mov d.jpg_large notes.txt README")
    (tmp_path / "e").write_bytes(b"\xff\xd8\xff\xe0")
    with pytest.raises(RankvizError, match=r"a.jp2 \(JP2 pictures are not read.* and 2 more"):
        Album.open(tmp_path, encoder=colours)
    paint(tmp_path / "f.jpg", 9)
    assert set(Album.open(tmp_path, encoder=colours).skipped) == {
        "a.jp2",
        "b.SVG",
        "c.mov",
        "d.jpg_large",
        "e",
    }


def test_many_videos_hide_no_damaged_photo(greys, colours, capsys, monkeypatch):
    monkeypatch.setattr("rankviz.album.load_encoder", lambda _: colours)
    make(greys, "z.jpg " + " ".join(f"{number}.mov" for number in range(30)))
    said = run(capsys, "index", greys)[2]
    assert said.index("z.jpg") < said.index("0.mov") and "10 more" in said
    assert run(capsys, "index", greys, "--list-skipped")[2].count(".mov") == 30


def test_real_libraries(data, colours):
    if not (folder := data.parent / "albums" / "libraries").is_dir():
        pytest.skip("needs the album of libraries")
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    album = Album.open(folder, encoder=colours)
    assert set(album.unranked().paths) == {row["path"] for row in rows if row["listed"] == "yes"}
    assert not album.skipped
