import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankviz.export.sidecars import plan_sidecars, write_sidecars
from rankviz.export.xmp_edit import with_rating
from rankviz.jobs import Progress
from rankviz.photos.xmp import OURS, RDF, XMP, UnreadableXmp, read_properties
from tests.support.photos import exiftool, shot_of, write_photo, xmp_packet

HISTORY = '<d:history xmlns:d="http://darktable.sf.net/"><rdf:Seq><rdf:li d:num="0"/></rdf:Seq></d:history>'
DECOYS = (
    "<!-- {p}:Rating='1' é -->",
    "<o:note><![CDATA[<{p}:Rating>1</{p}:Rating>]]></o:note>",
    "<o:Rating>1</o:Rating>",
    "<o:from><r:Description {p}:Rating='1'/></o:from>",
    "<o:text o:a='x > y'>&amp;&#233;\r\n</o:text>",
)


@st.composite
def templates(draw):
    """A packet with § where its rating goes, and an encoding."""
    prefix, space = draw(st.sampled_from(["xmp", "xap", "n"])), draw(st.sampled_from([" ", "\r\n\t"]))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "iso-8859-1"]))
    attribute, element = draw(
        st.sampled_from(
            [
                (' {p}:Rating="§"', ""),
                ("{s}{p}:Rating = '§'", ""),
                ("", "<{p}:Rating>§</{p}:Rating>"),
                ("", f'<Rating xmlns="{XMP}">§</Rating>'),
            ]
        )
    )
    before, after = ("".join(draw(st.lists(st.sampled_from(DECOYS), max_size=3))) for _ in range(2))
    text = (
        (f'<?xml version="1.0" encoding="{encoding}"?>' if encoding == "iso-8859-1" else "")
        + f'<r:RDF xmlns:r="{RDF}" xmlns:o="urn:o">{{s}}'
        + draw(st.sampled_from(["", '<r:Description r:about="" xmlns:xmp="urn:other" xmp:Rating="é"/>']))
        + f"""<r:Description o:a='{{p}}:Rating="1">' xmlns:{{p}}="{XMP}"{attribute}{{s}}>"""
        + f"{before}{element}{after}</r:Description></r:RDF>{{s}}"
    )
    rating = (attribute + element).format(p=prefix, s=space)
    return text.format(p=prefix, s=space), rating, encoding


@settings(max_examples=150)
@given(templates(), st.sampled_from(["0", "3", "-1", "4.0", ""]), st.integers(-1, 5))
def test_an_edit_changes_the_rating_and_no_other_byte(template, old, stars):
    text, _, encoding = template
    edited = with_rating(text.replace("§", old).encode(encoding), stars)
    assert edited == text.replace("§", str(stars)).encode(encoding)


@settings(max_examples=150)
@given(templates(), st.integers(-1, 5))
def test_a_first_rating_is_one_insertion(template, stars):
    text, rating, encoding = template
    packet = text.replace(rating, "").encode(encoding)
    assert read_properties(packet).rating is None
    edited = with_rating(packet, stars)
    assert read_properties(edited).rating == stars
    assert edited.endswith(packet[len(os.path.commonprefix([packet, edited])) :])


@settings(max_examples=150)
@given(st.integers(0, 400), st.binary(max_size=4))
def test_damage_is_refused_or_edited_rightly(place, junk):
    whole = xmp_packet(2, ["sea"])
    try:
        edited = with_rating(whole[:place] + junk + whole[place + 1 :], 5)
    except UnreadableXmp:
        return
    assert read_properties(edited).rating == 5


@pytest.mark.parametrize(
    "packet",
    [
        f'<rdf:RDF xmlns:rdf="{RDF}"/>',
        f'<RDF xmlns="{RDF}"> </RDF>\0\0',
        f'<RDF xmlns="{RDF}"><Description xmlns:xmp="urn:taken"/></RDF>',
        f'<RDF xmlns="{RDF}"><Description><Rating xmlns="{XMP}"/></Description></RDF>',
    ],
)
def test_bare_packets_take_a_rating(packet):
    assert read_properties(with_rating(packet.encode(), 3)).rating == 3


def actions(changes):
    return {Path(change.sidecar).name: (change.action, change.before, change.after) for change in changes}


def test_sidecars_for_darktable_and_lightroom(tmp_path):
    raw = write_photo(tmp_path / "a.CR2")
    shots = [shot_of(write_photo(tmp_path / "a.jpg"), 4, raw), shot_of(write_photo(tmp_path / "b.heic"), -1)]
    shots += [shot_of(write_photo(tmp_path / "c.dng"), 2), shot_of(write_photo(tmp_path / "d.jpg"), None)]
    (lightroom := tmp_path / "a.XMP").write_bytes(packet := xmp_packet(0, ["sea"], inside=HISTORY))
    lightroom.chmod(0o640)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    changes = plan_sidecars(shots)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert actions(changes)["a.XMP"] == ("update", None, 4)
    assert write_sidecars(changes, Progress()).written == 6
    record = f' xmlns:rankviz="{OURS}" rankviz:WrittenRating="4" rankviz:UserRating="0"'.encode()
    assert lightroom.read_bytes() == packet.replace(b'Rating="0"', b'Rating="4"' + record)
    assert lightroom.stat().st_mode & 0o777 == 0o640
    assert all(file.read_bytes() == data for file, data in before.items() if file != lightroom)
    assert {change.action for change in plan_sidecars(shots)} == {"same"}
    read = exiftool("-j", "-XMP-xmp:Rating", "-Subject", "-Warning", "-ext", "xmp", tmp_path)
    assert {Path(tags.pop("SourceFile")).name: tags for tags in read} == {
        **{name: {"Rating": 4, "Subject": "sea"} for name in ("a.XMP", "a.jpg.xmp", "a.CR2.xmp")},
        "b.heic.xmp": {"Rating": -1},
        "c.xmp": {"Rating": 2},
        "c.dng.xmp": {"Rating": 2},
    }


def test_existing_ratings_are_kept_unless_told_otherwise(tmp_path):
    shots = [
        shot_of(write_photo(tmp_path / "a.jpg", rating=2), 5),
        shot_of(write_photo(tmp_path / "b.nef"), 5),
    ]
    (tmp_path / "b.xmp").write_bytes(xmp_packet(-1))
    kept = plan_sidecars(shots)
    assert list(actions(kept).values()) == [("keep", 2, 2), ("keep", -1, -1), ("keep", -1, -1)]
    assert write_sidecars(kept, Progress()).written == 0
    replaced = actions(plan_sidecars(shots, replace_ratings=True))
    assert replaced == {
        "a.jpg.xmp": ("create", 2, 5),
        "b.nef.xmp": ("create", -1, 5),
        "b.xmp": ("update", -1, 5),
    }


def test_doubtful_sidecars_are_left_alone_and_reported(tmp_path):
    names = ("damaged", "link", "locked", "edited", "appeared", "gone")
    shots = [shot_of(write_photo(tmp_path / f"{name}.jpg"), 3) for name in names]
    (tmp_path / "gone.jpg").unlink()
    (tmp_path / "damaged.jpg.xmp").write_bytes(xmp_packet()[:-5])
    for name in ("target", "locked.jpg.xmp", "edited.jpg.xmp"):
        (tmp_path / name).write_bytes(xmp_packet())
    (tmp_path / "link.jpg.xmp").symlink_to("target")
    (tmp_path / "locked.jpg.xmp").chmod(0o444)
    changes = plan_sidecars(shots)
    for name in ("edited.jpg.xmp", "appeared.jpg.xmp"):
        (tmp_path / name).write_bytes(xmp_packet(1))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    outcome = write_sidecars(changes, Progress())
    assert (outcome.written, list(outcome.problems)) == (0, [f"{name}.jpg.xmp" for name in names])
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
