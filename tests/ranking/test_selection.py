"""Which photos a part holds, how they are numbered, and what it says of the rest of the album."""

import csv
import io
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from rankviz import Album, Filter, Progress
from rankviz.export import contact_sheet, strip, sweep
from rankviz.export.scope import Scope
from rankviz.photos.files import pasted_path
from tests.support.photos import levels, paint


@pytest.fixture
def light(album):
    return album.axis(low="0.png", high="234.png")


def in_fours(ranking):
    """Stacks of 0 to 18, 24 to 42 and so on."""
    stack_of = np.array(levels(ranking.catalog.paths)) // 24
    return ranking.folded(stack_of, np.zeros(len(stack_of), bool))


def table(selection):
    selection.write_csv(text := io.StringIO())
    return list(csv.DictReader(io.StringIO(text.getvalue())))


@pytest.fixture
def drawn(monkeypatch):
    """The texts that were drawn into pictures."""
    texts = []
    for module in (strip, contact_sheet, sweep):
        monkeypatch.setattr(module, "write", lambda pen, at, text, *_: texts.append(text))
    return texts


def test_rankviz_never_picks_a_rejected_photo(album, light):
    for name in ("234.png", "222.png", "0.png"):
        album.mark(name, "rejected")
    ranking = album.rank(light)
    assert levels(ranking.select(top=3).paths) == [210, 216, 228]
    assert ranking.select(top=3).notes() == ["Leaves out 2 rejected photos."]
    assert levels(ranking.select(spread=2).paths) == [6, 228]
    assert len(ranking.select()) == 40 and ranking.select().notes() == ["Includes 3 rejected photos."]


@pytest.mark.parametrize("part", [{}, {"top": 1}, {"between": (95, 100)}, {"spread": 2}])
def test_every_kept_frame_comes_with_its_stack(album, light, part):
    for name, mark in {"216": "kept", "228": "kept", "234": "rejected"}.items():
        album.mark(f"{name}.png", mark)
    selection = in_fours(album.rank(light)).select(**part, best_first=True)
    assert levels(selection.paths)[:2] == [228, 216] and selection.stars()[:2] == [5, 5]
    assert not {222, 234} & set(levels(selection.paths))
    rejected = [change.path for change in selection.plan_sidecars() if change.after < 0]
    assert rejected == ([] if {"top", "spread"} & set(part) else ["234.png"])


def test_a_picked_photo_comes_alone(album, light):
    for name in ("216.png", "228.png"):
        album.mark(name, "kept")
    assert in_fours(album.rank(light)).select(paths=["228.png"]).paths == ["228.png"]


def test_a_rejected_stack_is_not_among_the_highest(album, light):
    for level in range(216, 240, 6):
        album.mark(f"{level}.png", "rejected")
    assert in_fours(album.rank(light)).select(top=1).paths == ["210.png"]


@pytest.mark.parametrize(("best_first", "expected"), [(False, [222, 228, 234]), (True, [234, 228, 222])])
def test_one_export_numbers_its_photos_one_way(album, light, tmp_path, drawn, best_first, expected):
    selection = album.rank(light).select(top=3, best_first=best_first)
    names = [f"00{number} {level}.png" for number, level in enumerate(expected, 1)]
    selection.to_zip(archive := io.BytesIO())
    selection.to_folder(tmp_path / "copies")
    selection.to_contact_sheet(io.BytesIO())
    assert zipfile.ZipFile(archive).namelist() == sorted(os.listdir(tmp_path / "copies")) == names
    assert [f"00{row['number']} {row['path']}" for row in table(selection)] == names
    assert [int(row["rank"]) for row in table(selection)] == [level // 6 + 1 for level in expected]
    assert [f"00{number} {name}" for number, name in zip(drawn[3::3], drawn[5::3], strict=True)] == names


def test_every_export_says_how_much_of_the_album_is_ranked(album, light, greys, colours, drawn):
    assert list(table(album.rank(light).select())[0]) == ["rank", "path", "score", "percentile"]
    album.mark("0.png", "rejected")
    for level in (2, 3):
        paint(greys / f"{level}.png", level)
    album = Album.open(greys, encoder=colours, index=False)
    album.source.scan(Progress())
    ranking = in_fours(album.rank(light, only=Filter(mark="not-rejected"), index=False))
    note = (
        "Percentiles are places among 10 of 42 photos (2 not indexed yet, 1 filtered out, 29 under a stack)."
    )
    selection = ranking.select()
    selection.to_zip(archive := io.BytesIO())
    assert zipfile.ZipFile(archive).comment.decode() == note and selection.notes() == [note]
    assert {row["among"] for row in table(selection)} == {"10 of 42 photos"}
    for save in (ranking.strip().save, selection.to_contact_sheet, selection.to_sweep):
        drawn.clear()
        save(io.BytesIO())
        assert note in drawn or "among 10 of 42 photos" in drawn


def test_an_unreadable_file_does_not_make_the_album_partial(album, light, greys):
    (greys / "broken.png").write_bytes(b"")
    album.index()
    assert album.rank(light).scope == Scope(40)


def test_a_sheet_keeps_every_row_with_its_title_and_its_own_note(album, light, drawn):
    whole, empty = (album.rank(light, only=only).strip() for only in (None, Filter(mark="kept")))
    faces = replace(whole, row=replace(whole.row, title="Age", scope=Scope(40, faceless=10)))
    strip.Sheet([whole, empty, faces]).image()
    assert drawn.count(light.title) == 2
    assert [text for text in drawn if text.endswith(".")] == [
        "Percentiles are places in this album.",
        "No photo is ranked: 40 filtered out.",
        "Percentiles are places among 40 of 50 photos (10 with no face).",
    ]


@pytest.mark.parametrize(
    "typed",
    ["~/my best", ' "~/my best" ', "'{}/my best'", "“{}/my best”", r"{}/my\ best ", "file://{}/my%20best"],
)
def test_a_path_is_taken_as_people_paste_it(tmp_path, monkeypatch, typed):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert pasted_path(typed.format(tmp_path)) == f"{tmp_path}/my best"


def test_a_name_keeps_its_own_quotes(tmp_path):
    (tmp_path / 'say "cheese"').mkdir()
    for name in ('say "cheese"', "the kids'"):
        assert pasted_path(tmp_path / name) == str(tmp_path / name)
