import os
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankviz.photos.metadata import Metadata, read_file_metadata, read_metadata, with_sidecars
from tests.support.photos import exiftool, write_photo, xmp_packet

KINDS = ("jpg", "png", "webp", "tif", "heic", "avif", "dng")
NOON = datetime(2021, 6, 5, 12, 30, 15, 250_000)


def seconds(moment):
    return moment.replace(tzinfo=UTC).timestamp()


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    tags = {"taken": NOON, "rating": 4, "keywords": ["Été", "R&D"], "people": ["Zoë"]}
    return {kind: write_photo(folder / f"a.{kind}", **tags) for kind in KINDS}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_its_metadata(tagged, kind):
    expected = Metadata(seconds(NOON), 4, ("Été", "R&D"), ("Zoë",), from_camera=kind == "dng")
    assert read_metadata(tagged[kind].read_bytes()) == read_file_metadata(str(tagged[kind])) == expected


@settings(max_examples=400)
@given(st.sampled_from(KINDS), st.integers(0, 999), st.binary(min_size=1, max_size=6), st.booleans())
def test_damage_never_raises(tagged, kind, place, junk, is_cut):
    whole = tagged[kind].read_bytes()
    place = len(whole) - place if kind == "dng" else place % len(whole)
    read_metadata(whole[:place] + junk + (b"" if is_cut else whole[place + len(junk) :]))


def test_what_other_tools_write_is_read(tmp_path):
    files = [write_photo(tmp_path / f"a.{kind}") for kind in KINDS]
    exiftool(
        "-overwrite_original",
        "-EXIF:DateTimeOriginal=2021:06:05 12:30:15",
        "-EXIF:SubSecTimeOriginal=25",
        "-EXIF:RatingPercent=75",
        "-XPKeywords=lake;boat",
        "-IPTC:Keywords=Zürich",
        "-HierarchicalSubject=People|Family|Ada",
        "-HierarchicalSubject=darktable|format|jpg",
        "-TagsList=People/Ben",
        "-RegionInfo={RegionList=[{Name=Cy,Type=Face},{Name=Rex,Type=Pet}]}",
        "-RegionInfoMP={Regions=[{PersonDisplayName=Di}]}",
        *files,
    )
    for file in files:
        found = read_metadata(file.read_bytes())
        assert (found.taken, found.rating, set(found.people)) == (
            seconds(NOON),
            4,
            {"Ada", "Ben", "Cy", "Di"},
        )
        iptc = {"Zürich"} if file.suffix in (".jpg", ".png", ".tif", ".dng") else set()
        assert set(found.keywords) == {"People", "Family", "Ada", "Ben", "lake", "boat"} | iptc, file


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2021-06-05T12:30:15.25+02:00", NOON),
        ("2021/6/5 12:30", datetime(2021, 6, 5, 12, 30)),
        ("2021:06:05 01:30:15 PM", datetime(2021, 6, 5, 13, 30, 15)),
        ("2021:06:05 24:10:00", datetime(2021, 6, 5, 0, 10)),
        ("20210605_123015", datetime(2021, 6, 5, 12, 30, 15)),
        ("20210605123015", datetime(2021, 6, 5, 12, 30, 15)),
        ("Sat Jun 05 12:30:15 2021", datetime(2021, 6, 5, 12, 30, 15)),
        ("05.06.2021 12:30:15", datetime(2021, 6, 5, 12, 30, 15)),
        ("1931:06:05", datetime(1931, 6, 5)),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("2021:13:05 12:30:15", None),
        ("2021-12", None),
        ("2021:02:30 12:30:15", None),
        ("1825:06:05 12:30:15", None),
        ("1970:01:01 01:00:07", None),
        ("1969:12:31 19:00:00", None),
        pytest.param(f"{datetime.now() + timedelta(days=3):%Y:%m:%d %H:%M:%S}", None, id="future"),
    ],
)
def test_dates(tmp_path, text, moment):
    file = write_photo(tmp_path / "a.jpg", taken=text)
    assert read_metadata(file.read_bytes()).taken == (moment and seconds(moment))


def test_the_newest_sidecar_gives_the_rating_and_all_give_tags(tmp_path):
    entity = b'<!DOCTYPE x [<!ENTITY e "boom">]>' + xmp_packet(1, ["?"]).replace(b"?", b"&e;")
    packets = [
        xmp_packet(0),
        xmp_packet(2, ["sea"]),
        xmp_packet(-1, ["SUN"]).decode().encode("utf-16"),
        xmp_packet(people=["Ada"]),
        xmp_packet(5)[:-9],
        entity,
        entity.decode().encode("utf-16"),
    ]
    files = [str(tmp_path / f"{age}.xmp") for age in range(len(packets))]
    for age, packet in enumerate(packets):
        (tmp_path / f"{age}.xmp").write_bytes(packet)
        os.utime(files[age], (age, age))
    own = Metadata(1.0, 3, ("sun",))
    assert with_sidecars(own, [*files[::-1], "gone.xmp"]) == Metadata(1.0, -1, ("sun", "sea"), ("Ada",))
    assert with_sidecars(own, files[:1]).rating is None
