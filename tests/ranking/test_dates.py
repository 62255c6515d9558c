import csv
import json
import time
from datetime import datetime

import pytest
from PIL import Image

from rankviz import Album, Filter
from rankviz.photos.clock import as_datetime
from rankviz.photos.name_dates import date_in_name
from rankviz.photos.takeout import Pairing
from rankviz.store import takeout_records
from rankviz.store.forgetting import forget_album
from tests.support.cli import run
from tests.support.photos import write_photo, xmp_packet

NOON = 1471176000  # 14 August 2016, in UTC
LONG = "a very long name for a picnic by the river with everyone"


@pytest.fixture(autouse=True)
def in_new_york(monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "EST5")
        time.tzset()
        yield
    time.tzset()


def takeout(photo, utc, uploaded=1700000000, **more):
    times = {"photoTakenTime": {"timestamp": str(utc)}, "creationTime": {"timestamp": str(uploaded)}}
    photo.with_name(f"{photo.name}.json").write_text(json.dumps(times | more))


def dates(album):
    found = {path: album.date_of(path) for path in album.catalog.paths}
    return {path: date and (str(date.taken), date.source) for path, date in found.items()}


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "IMG-20210315-WA0002": "2021-03-15",
        "WhatsApp Image 2022-10-01 at 17.20.44 (1)": "2022-10-01 17:20:44",
        "Screenshot 2023-01-08 at 9.12.30\u202fPM": "2023-01-08 21:12:30",
        "Captura de pantalla 2023-01-08 a las 12.12.30 a. m.": "2023-01-08 00:12:30",
        "截屏2023-01-08 下午3.12.30": "2023-01-08 15:12:30",
        "Screenshot 2023-01-08 091230": "2023-01-08 09:12:30",
        "Screenshot_2021-03-15-12-30-45-123_com.app": "2021-03-15 12:30:45.123",
        "signal-2021-03-15-123045": "2021-03-15 12:30:45",
        "photo_12@05-03-2021_12-30-45": "2021-03-05 12:30:45",
        "IMG20210315123045": "2021-03-15 12:30:45",
        "PXL_20220405_020123740.PORTRAIT": "2022-04-04 21:01:23.740",
        f"FB_IMG_{NOON}000": "2016-08-14 07:00",
        "Photo Mar 15, 2021, 9 12 30 AM": "2021-03-15 09:12:30",
        "scan_1042": None,
        "48201907041_f00d_o": None,
        "20190704_0123abcdef_o": None,
        "20190704-1b2c-4d5e-8f90-a1b2c3d4e5f6": None,
        "3fa20190704bc91d": None,
        "20190704996677": None,
        "Snapchat-1471176000": None,
        "IMG_20210231": None,
        "IMG_20990101": None,
        "03-04-2021": None,
    }.items(),
)
def test_dates_in_names(name, expected):
    found = date_in_name(f"{name}.jpg")
    assert (found and as_datetime(found)) == (expected and datetime.fromisoformat(expected))


def test_each_photo_finds_its_takeout_sidecar_and_no_other():
    expected = {
        "a.jpg": "a.jpg.supplemental-metadata.json",
        "a(1).jpg": "a.jpg.supplemental-metadata(1).json",
        "a(2).jpg": None,
        "a-edited.jpg": "a.jpg.supplemental-metadata.json",
        "a-modifie\u0301(1).jpg": "a.jpg.supplemental-metadata(1).json",
        "a(1)-編集済み.jpg": "a.jpg.supplemental-metadata(1).json",
        "a-party.jpg": None,
        "a-Edith.jpg": None,
        "a-editorial shoot.jpg": None,
        "a-ha editado.jpg": "a.jpg.supplemental-metadata.json",
        "a-editat.jpg": "a.jpg.supplemental-metadata.json",
        "a1.jpg": None,
        "b-bearbeitet.jpg": "b.HEIC.json",
        "c(1).jpg": "c(1).jpg.s.json",
        "d.JPG": "d.json",
        "e.jpg": "e.jpg..json",
        f"{LONG[:47]}.jpg": f"{LONG[:46]}.json",
        f"{LONG[:46]}X.jpg": f"{LONG[:46]}(1).json",
        f"{LONG[:44]}.png": f"{LONG[:44]}.p.json",
        f"{LONG[1:43]}-edit.jpg": f"{LONG[1:43]}.jpg.json",
    }
    titles = {f"{LONG[:46]}.json": f"{LONG}.jpg", f"{LONG[:46]}(1).json": f"{LONG[:46]}X.jpg"}
    pairing = Pairing(set(filter(None, expected.values())), lambda sidecar: titles.get(sidecar, ""))
    assert {photo: pairing.sidecar_of(photo) for photo in expected} == expected


def test_a_correction_wins_then_the_file_then_the_name(tmp_path, colours):
    def photo(name, taken=None, xmp=None):
        file = tmp_path / name
        write_photo(file, len(list(tmp_path.iterdir())) * 9, taken)
        if xmp:
            date = f"<xmp:CreateDate>{xmp}</xmp:CreateDate>"
            (tmp_path / f"{name}.xmp").write_bytes(xmp_packet(inside=date))
        return file

    takeout(photo("tokyo.jpg", "2016:08:14 21:00:00"), NOON)
    takeout(photo("same trip.jpg"), NOON + 4 * 3600)
    takeout(photo("home.jpg"), NOON + 30 * 86400, people=[{"name": "Ada"}], favorited=True)
    takeout(photo("moved.jpg", "2023:01:01 10:00:00"), -NOON)
    takeout(photo("IMG-20150315-WA0002.jpg"), NOON, uploaded=NOON)
    photo("IMG_20200101_101010.jpg", "2019:05:05 10:00:00")
    photo("scan.jpg", "2023:01:01 10:00:00", "1974-06-02T12:00:00+02:00")
    photo("year.jpg", "2023:01:01 10:00:00", "1974")
    photo("repeated.jpg", "2023:01:01 10:00:07", "2023-01-01")
    photo("damaged.jpg").with_suffix(".jpg.json").write_text('{"photoTakenTime": [')
    album = Album.open(tmp_path, encoder=colours)
    assert dates(album) == {
        "tokyo.jpg": ("2016-08-14 21:00:00", "file"),
        "same trip.jpg": ("2016-08-15 01:00:00", "takeout"),
        "home.jpg": ("2016-09-13 07:00:00", "takeout"),
        "moved.jpg": ("1923-05-20 07:00:00", "takeout"),
        "IMG-20150315-WA0002.jpg": ("2015-03-15 00:00:00", "name"),
        "IMG_20200101_101010.jpg": ("2019-05-05 10:00:00", "file"),
        "scan.jpg": ("1974-06-02 12:00:00", "sidecar"),
        "year.jpg": ("1974-01-01 00:00:00", "sidecar"),
        "repeated.jpg": ("2023-01-01 10:00:07", "file"),
        "damaged.jpg": None,
    }
    favourite = Filter(people="Ada", keywords="favourite", min_stars=5)
    assert album.rank(lambda vectors: vectors[:, 0], only=favourite).paths == ["home.jpg"]
    snapshot = album.source.snapshot
    filters = Filter(since="2016"), Filter(since="2016", min_stars=5), Filter()
    assert [one.undated(snapshot, album.meanings) for one in filters] == [1, 0, 0]
    moments = zip(album.catalog.paths, snapshot.facts.moments, strict=True)
    assert {path for path, moment in moments if moment != moment} == {
        "IMG-20150315-WA0002.jpg",
        "damaged.jpg",
    }


def test_a_takeout_sidecar_is_read_once_until_it_changes_and_is_forgotten(greys, colours, monkeypatch):
    read, real = [], takeout_records.read_sidecar
    monkeypatch.setattr(takeout_records, "read_sidecar", lambda file: read.append(file) or real(file))
    takeout(greys / "0.png", NOON)
    takeout(greys / "6.png", NOON)
    for _ in range(2):
        assert Album.open(greys, encoder=colours).date_of("0.png").taken.year == 2016
    takeout(greys / "0.png", 200_000_000)
    album = Album.open(greys, encoder=colours)
    assert (album.date_of("0.png").taken.year, len(read)) == (1976, 3)
    forget_album(album.workspace, greys)
    assert not album.workspace.store.database.query("SELECT * FROM takeout")


def test_the_dates_of_real_libraries(data, colours):
    if not (folder := data.parent / "albums" / "libraries").is_dir():
        pytest.skip(f"no {folder}")
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    expected = {row["path"]: row["taken"] for row in rows if row["listed"] == "yes" and row["taken"] != "any"}
    found = dates(Album.open(folder, encoder=colours))
    assert {path: found[path][0][:10] if found[path] else "" for path in expected} == expected


def test_the_command_says_how_many_undated_photos_it_left_out(few_samples, clip_workspace, capsys):
    write_photo(few_samples / "IMG-20210315-WA0002.jpg")
    undated = len(list(few_samples.iterdir())) - 1
    _, rows, said = run(capsys, "rank", few_samples, "--axis", "brightness", "--since", "2021")
    assert [row["path"] for row in rows] == ["IMG-20210315-WA0002.jpg"]
    assert f"left out {undated} undated photos" in said


def test_times_in_names_make_a_burst_and_a_bare_day_does_not(sample, clip_workspace, tmp_path):
    with Image.open(sample / "coffee-01.jpg") as whole:
        frames = whole.copy(), whole.crop((whole.width // 4, 0, whole.width, whole.height * 3 // 4))
    stacks = {}
    for kind, name in {"times": "IMG_20210315_10101{}.jpg", "day": "IMG-20210315-WA000{}.jpg"}.items():
        for number, frame in enumerate(frames):
            write_photo(tmp_path / kind / name.format(number), image=frame)
        stacks[kind] = len(Album.open(tmp_path / kind).rank("brightness", stack=True))
    assert stacks == {"times": 1, "day": 2}
