import os
import shutil
import sqlite3
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from rankviz import Album, Axis, Progress, RankvizError, Workspace
from rankviz.axes.order import ascending
from rankviz.export.strip import Sheet
from rankviz.jobs import Cancelled
from tests.support.photos import levels, paint

LEVELS = list(range(0, 240, 6))


def brightness(album):
    return album.axis(low="0.png", high="234.png")


def test_two_extremes_order_the_album(album):
    ranking = album.rank(brightness(album))
    assert levels(ranking.paths) == LEVELS
    assert (np.diff(ranking.scores) > 0).all()
    assert (ranking[0].percentile, ranking[-1].percentile) == (0, 100)
    assert levels(album.rank(brightness(album).swapped()).paths) == LEVELS[::-1]


def test_any_function_of_the_vectors_ranks(album):
    assert levels(album.rank(lambda vectors: -vectors[:, 0]).paths) == LEVELS[::-1]


def test_an_extreme_may_lie_outside_the_album(album, tmp_path):
    axis = album.axis(low=paint(tmp_path / "white.png", 255), high="0.png")
    assert levels(album.rank(axis).paths) == LEVELS[::-1]


@given(arrays(np.float32, st.integers(0, 60), elements=st.floats(width=32, allow_nan=False)))
def test_the_order_is_a_stable_sort(scores):
    assert ascending(scores, np.arange(len(scores))).tolist() == np.argsort(scores, kind="stable").tolist()


@pytest.mark.parametrize(
    ("evidence", "advice"),
    [
        ({"low": "0.png", "high": "0.png"}, "both ends"),
        ({"low_text": " ", "high_text": ""}, "needs something"),
        ({"high_text": "bright"}, "reads only images"),
        ({"low_text": "Old", "high_text": "old"}, "differently"),
        ({"labels": {"0.png": 1, "6.png": 1}}, "labels"),
        ({"low": "missing.png"}, "no photo"),
        ({"start": Axis("another", np.ones(13, np.float32))}, "--encoder another"),
    ],
)
def test_a_useless_axis_says_what_to_do(album, evidence, advice):
    with pytest.raises(RankvizError, match=advice):
        album.axis(**evidence)


def test_a_saved_axis_sorts_another_album(album, colours, tmp_path):
    album.workspace.axes.save(brightness(album), "Light <b>")
    for level in (200, 10, 90):
        paint(tmp_path / "other" / f"{level}.png", level)
    other = Album.open(tmp_path / "other", encoder=colours)
    assert levels(other.rank("light <B>").paths) == [10, 90, 200]


def test_an_axis_file_keeps_its_evidence_and_no_path(album, tmp_path):
    refiner = album.refine(album.axis(low="0.png", high="234.png", labels={"6.png": 1, "60.png": 2}))
    refiner.answer(lower="12.png", higher="18.png")
    refiner.axis.save(tmp_path / "axis.json")
    loaded = Axis.load(tmp_path / "axis.json")
    assert loaded.to_json() == refiner.axis.to_json()
    np.testing.assert_allclose(album.fitter.fit(loaded.evidence).vector, refiner.axis.vector, atol=1e-4)
    assert tmp_path.name not in (tmp_path / "axis.json").read_text()


@pytest.mark.parametrize(
    "text", ["", "[]", '{"rankviz_axis": 1}', '{"rankviz_axis": 99}', '{"x":' * 100_000], ids=range(5)
)
def test_a_file_that_is_no_axis_is_refused(text):
    with pytest.raises(RankvizError, match="axis"):
        Axis.from_json(text)


def test_indexing_stops_keeps_its_work_and_resumes(tmp_path, colours):
    for level in range(256):
        paint(tmp_path / "all" / f"{level}.png", level)
    progress = Progress(lambda status: status.done >= 32 and progress.cancel())
    album = Album.open(tmp_path / "all", encoder=colours, index=False)
    with pytest.raises(Cancelled):
        album.index(progress)
    done = len(album.unranked())
    assert 32 <= done < 256
    colours.embedded = 0
    assert len(Album.open(tmp_path / "all", encoder=colours).unranked()) == 256
    assert colours.embedded == 256 - done


def test_an_unreadable_file_is_listed_and_shifts_nothing(greys, colours):
    (greys / "100.jpg").write_text("<html>")
    album = Album.open(greys, encoder=colours)
    assert album.skipped == {"100.jpg": "not a photo, or its header is damaged"}
    assert levels(album.rank(brightness(album)).paths) == LEVELS
    assert Album.open(greys, encoder=colours).skipped == album.skipped


def test_moves_and_copies_cost_no_inference_and_edits_are_seen(album, greys, colours):
    axis = brightness(album)
    (greys / "sub").mkdir()
    (greys / "0.png").rename(greys / "sub" / "0.png")
    shutil.copy(greys / "6.png", greys / "sub" / "6.png")
    before = (greys / "12.png").stat()
    paint(greys / "12.png", 255)
    os.utime(greys / "12.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    colours.embedded = 0
    album.index()
    paths = album.rank(axis).paths
    assert colours.embedded == 1
    assert (paths[0], set(paths[1:3]), paths[-1]) == ("sub/0.png", {"6.png", "sub/6.png"}, "12.png")


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names that are not UTF-8")
def test_clutter_is_left_out_and_stops_nothing(greys, colours):
    for name in (
        "._0.png",
        ".hidden/1.png",
        "@eaDir/1.png",
        "$RECYCLE.BIN/1.png",
        "#recycle/1.png",
        "../1.png",
    ):
        paint(greys / name, 1)
    paint(greys / os.fsdecode(b"caf\xe9.png"), 3)
    (greys / "film.MOV").touch()
    (greys / "loop").symlink_to(greys)
    (greys / "up").symlink_to(greys.parent)
    (greys / "dangling.jpg").symlink_to("nowhere")
    (greys / "self.jpg").symlink_to("self.jpg")
    os.mkfifo(greys / "pipe.jpg")
    album = Album.open(greys, encoder=colours)
    assert len(album) == len(album.unranked()) == len(LEVELS) + 1
    assert set(album.skipped) == {"dangling.jpg", "self.jpg", "pipe.jpg", "film.MOV"}


def test_more_like_this(album):
    assert set(levels(photo.path for photo in album.similar("120.png", 2))) == {114, 126}


def test_two_axes_against_each_other(album):
    axis = brightness(album)
    assert album.rank(axis).against(album.rank(axis.swapped())).srcc == pytest.approx(-1)


def test_a_strip_shows_the_percentiles_and_sheets_stack(album, tmp_path):
    strip = album.rank(brightness(album)).strip(3)
    assert [
        (tile.percentile, strip.image().getpixel((190 + 310 * at, 200))[0])
        for at, tile in enumerate(strip.tiles)
    ] == [
        (0, 0),
        (50, 120),
        (100, 234),
    ]
    strip.save(tmp_path / "one.png")
    Sheet([strip, strip]).save(tmp_path / "two.pdf")
    assert Sheet([strip, strip]).image().height > 1.7 * Image.open(tmp_path / "one.png").height
    assert (tmp_path / "two.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["data/user.db", "cache/index.db"])
def test_a_store_from_a_newer_version_is_refused_untouched(tmp_path, name):
    Workspace.at(tmp_path).close()
    database = sqlite3.connect(tmp_path / name)
    database.execute("PRAGMA user_version = 99")
    database.close()
    before = (tmp_path / name).read_bytes()
    with pytest.raises(RankvizError, match="newer rankviz"):
        Workspace.at(tmp_path)
    assert (tmp_path / name).read_bytes() == before


def test_a_typo_is_reported_before_the_album_is_indexed(greys, colours):
    with pytest.raises(RankvizError, match="typo.png"):
        Album.open(greys, encoder=colours, index=False).axis(low="0.png", high="typo.png")
    assert colours.embedded == 1


def test_an_unplugged_drive_stops_indexing_and_erases_nothing(album, greys, colours):
    paint(greys / "255.png", 255)
    album.source.scan(Progress())
    greys.rename(greys.with_name("away"))
    with pytest.raises(RankvizError, match="Plug its drive in"):
        album.index(scan=False)
    greys.with_name("away").rename(greys)
    colours.embedded = 0
    assert len(Album.open(greys, encoder=colours).unranked()) == 41 and colours.embedded == 1


def test_a_moved_album_keeps_the_variant_that_it_was_indexed_in(greys, colours):
    Album.open(greys, encoder=colours, exact=True)
    colours.embedded = 0
    assert len(Album.open(greys.rename(greys.with_name("moved")), encoder=colours).unranked()) == 40
    assert colours.embedded == 0
