"""The best N are good and different, and an order made by hand holds in every export."""

import shutil
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from rankviz import Album, Progress, RankvizError
from rankviz.encoders.base import unit
from rankviz.export.film import writer
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import FileOrder
from rankviz.ranking.snapshot import Derived, Snapshot
from tests.ranking.test_selection import in_fours, table
from tests.support.cli import run
from tests.support.photos import levels, write_photo


@pytest.fixture
def light(album):
    return album.axis(low="0.png", high="234.png")


def staged(album, looks, people=None, days=None):
    """The album's 40 photos by path, as if they showed these subjects and people on these days."""

    def vectors(kinds):
        photos = np.arange(len(kinds))
        matrix = unit(np.eye(64)[kinds] + np.random.default_rng(0).normal(0, 0.01, (len(kinds), 64)))
        return Vectors(matrix.astype("f4"), photos, 0 * photos, np.empty((len(kinds), 0)), np.ones(40, bool))

    views = {"photo": vectors(looks), "faces": vectors(np.zeros(0, int) if people is None else people)}
    snapshot = Snapshot(album.catalog, 1, lambda view: Features(views[view]), Derived(album.encoder.cut_offs))
    if days is not None:
        snapshot.facts = replace(snapshot.facts, taken=86400.0 * days)
    return Ranking.of(snapshot, FileOrder(), album.workspace.marks)


def chosen(ranking, **part):
    return ranking.select(**part).positions.tolist()


def test_each_picture_comes_once_and_no_variety_is_quality_alone(album):
    ranking = staged(album, np.arange(40) // 4)
    assert chosen(ranking, best=4) == [27, 31, 35, 39]
    assert chosen(ranking, best=4, variety=0) == [36, 37, 38, 39]
    assert len(chosen(ranking, best=500)) == 40


def test_the_best_spread_over_time_and_people(album):
    places = np.arange(40)
    assert chosen(staged(album, places), best=2, variety=100) == [38, 39]
    assert chosen(staged(album, places, days=365 * (places > 34)), best=2, variety=100) == [34, 39]
    people = np.where(places > 36, 0, 1 + places % 3)
    assert chosen(staged(album, places, people=people), best=2, variety=100) == [36, 39]


def test_keepers_are_in_and_rejects_are_out(album, light):
    for name, mark in {"0": "kept", "6": "kept", "234": "rejected"}.items():
        album.mark(f"{name}.png", mark)
    for ranking in (album.rank(light), in_fours(album.rank(light))):
        assert levels(ranking.select(best=3).paths) == [0, 6, 228]
    assert album.rank(light).select(best=1).notes() == ["Has no room for 1 kept photo."]


def test_identical_files_count_once(tmp_path, album):
    for level in (10, 120, 240):
        shutil.copy(write_photo(tmp_path / "twice" / f"{level}.png", level), tmp_path / f"twice/{level}c.png")
    twice = Album.open(tmp_path / "twice", encoder=album.encoder)
    twice.mark("120c.png", "kept")
    ranking = twice.rank(twice.axis(low="10.png", high="240.png"))
    assert ranking.select(top=2).paths == ranking.select(best=2, variety=0).paths == ["120c.png", "240.png"]
    assert ranking.select(best=2, variety=0).swapped("240.png").paths == ["10.png", "120c.png"]


def test_a_swap_takes_the_next_of_its_kind_and_moves_no_other(album):
    ranking = staged(album, np.arange(40) // 4)
    best = ranking.select(best=3).arranged([ranking.paths[35], ranking.paths[39]])
    once = best.swapped(ranking.paths[35])
    assert best.positions.tolist() == [35, 39, 31] and once.positions.tolist() == [34, 39, 31]
    assert once.swapped(ranking.paths[34]).positions.tolist() == [33, 39, 31]
    with pytest.raises(RankvizError, match="No other photo"):
        ranking.select(best=40).swapped(ranking.paths[0])
    with pytest.raises(RankvizError, match="not among the chosen"):
        best.swapped(ranking.paths[0])


def test_every_export_follows_the_hand(album, light, tmp_path, monkeypatch):
    mine = ["120.png", "234.png", "0.png", "60.png"]
    selection = album.rank(light).select(paths=mine, best_first=True).arranged(mine)
    assert [(row["path"], row["rank"]) for row in table(selection)] == list(
        zip(mine, ["21", "40", "1", "11"], strict=True)
    )
    selection.to_folder(tmp_path / "copies")
    assert [Image.open(one).getpixel((0, 0))[0] for one in sorted(tmp_path.glob("copies/*.png"))] == levels(
        mine
    )
    seen = []
    monkeypatch.setattr(writer, "write_film", lambda steps, *_: seen.append(steps))
    selection.export("film", tmp_path / "film", None, False, Progress())
    assert selection.strip().row.title == "Ordered by hand"
    drawn = selection.strip().image()
    assert [drawn.getpixel((150 + 232 * at, 200))[0] for at in range(4)] == pytest.approx(levels(mine), abs=2)
    assert [step[0].path for step in seen[0]] == mine


@pytest.mark.parametrize("part", [{"best": 0}, {"best": 1001}, {"best": 2, "variety": float("nan")}])
def test_a_count_or_variety_out_of_range_is_refused(album, light, part):
    with pytest.raises(RankvizError):
        album.rank(light).select(**part)


def test_the_command_chooses_swaps_and_keeps_the_order_of_picks(capsys, tmp_path, clip_workspace):
    for level in (20, 90, 160, 230):
        write_photo(tmp_path / "few" / f"{level}.jpg", level, taken=datetime(2020, 1, 1 + level // 10))

    def printed(*more):
        rows = run(capsys, "rank", tmp_path / "few", "--axis", "brightness", *more)[1]
        return levels(row["path"] for row in rows)

    assert printed("--best", 2, "--variety", 0) == [160, 230]
    assert printed("--best", 3, "--variety", 0, "--swap", "160.jpg") == [20, 90, 230]
    assert printed("--pick", "160.jpg", "--pick", "20.jpg", "--pick", "90.jpg", "--as-picked") == [
        160,
        20,
        90,
    ]


def test_a_runner_up_comes_from_the_same_range(album, light):
    ranking = album.rank(light)
    for part in ({"best": 2, "variety": 0}, {"top": 2}):
        lower = ranking.select(between=(0, 50), **part)
        assert lower.swapped(lower.paths[0]).positions.max() < 20
    picked = ranking.select(paths=["0.png", "6.png", "12.png"], best=2, variety=0)
    assert levels(picked.swapped("12.png").paths) == [0, 6]
    with pytest.raises(RankvizError, match="no runner-up"):
        ranking.select(bottom=2).swapped("0.png")


def test_the_command_refuses_two_ends_before_it_opens_the_album(capsys, tmp_path):
    ended, _, said = run(capsys, "rank", tmp_path / "nowhere", "--axis", "age", "--best", 2, "--bottom", 2)
    assert "Choose one" in f"{ended}{said}"
