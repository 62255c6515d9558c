import shutil
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankviz import Album, Filter, Progress, RankvizError
from rankviz.encoders.base import unit
from rankviz.encoders.specs import CLIP_CUT_OFFS
from rankviz.indexing.vectors import Vectors
from rankviz.ranking import stacks
from rankviz.ranking.periods import period
from tests.support.photos import levels, paint, write_photo


def brightness(vectors):
    return vectors[:, 0]


@pytest.fixture
def library(tmp_path, colours):
    folder = tmp_path / "library"
    for name, facts in {
        "2019/10.jpg": {"taken": datetime(2019, 12, 31, 23, 59), "rating": 1, "people": ["Zoë"]},
        "2020/50.jpg": {"taken": datetime(2020, 1, 1), "rating": 2, "keywords": ["Beach", "sun"]},
        "2020/June/90.jpg": {"taken": datetime(2020, 6, 30, 18), "rating": 4, "keywords": ["beach"]},
        "2020 trip/130.jpg": {"taken": datetime(2021, 3, 1), "rating": 5, "people": ["Zoë", "Al"]},
        "170.jpg": {},
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_photo(folder / name, level=levels([name])[0], **facts)
    return Album.open(folder, encoder=colours)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"folder": "2020"}, [50, 90]),
        ({"folder": "2020\\june\\"}, [90]),
        ({"since": "2020"}, [50, 90, 130]),
        ({"since": "Jan 2020", "until": "30.6.2020"}, [50, 90]),
        ({"until": "2019"}, [10]),
        ({"min_stars": 4}, [90, 130]),
        ({"keywords": ("BEACH",)}, [50, 90]),
        ({"keywords": ("beach", "sun")}, [50]),
        ({"people": ("zoë",), "min_stars": 2}, [130]),
    ],
)
def test_narrowing_by_what_the_files_say(library, conditions, expected):
    ranking = library.rank(brightness, only=Filter(**conditions))
    assert levels(ranking.paths) == expected
    assert ranking[-1].percentile == (100 if len(expected) > 1 else 50)


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ({"folder": "2022"}, "no folder"),
        ({"people": ("Zoe",)}, "Named: Zoë"),
        ({"since": "3/4/2020"}, "day first or month first"),
        ({"until": "2020-13"}, "not a date"),
    ],
)
def test_a_filter_that_cannot_be_meant_names_the_cause(library, conditions, cause):
    with pytest.raises(RankvizError, match=cause):
        library.rank(brightness, only=Filter(**conditions))


@given(
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_day_in_any_plain_spelling(day, spelling):
    start = datetime(day.year, day.month, day.day, tzinfo=UTC)
    assert period(day.strftime(spelling)) == (start.timestamp(), (start + timedelta(1)).timestamp())


def test_a_rating_made_later_in_a_sidecar_counts(library):
    selection = library.rank(brightness).select(top=1)
    selection.write_sidecars(selection.plan_sidecars())
    library.index()
    assert levels(library.rank(brightness, only=Filter(min_stars=5)).paths) == [130, 170]
    assert library.axis(labels_from="stars").evidence.labels.summary.count == 4  # none of its own


def test_narrowing_by_another_axis_and_by_marks(album, greys):
    dark_first = album.axis(low="234.png", high="0.png")
    assert levels(album.rank(brightness, only=Filter(axis=dark_first, between=(90, 100))).paths) == [
        0,
        6,
        12,
        18,
    ]
    album.mark("6.png", "kept")
    album.mark("12.png", "rejected")
    (greys / "6.png").rename(greys / "06.png")
    album.index()
    assert album.rank(brightness, only=Filter(mark="kept")).paths == ["06.png"]
    assert levels(album.rank(brightness, only=Filter(mark="not-rejected")).paths)[:3] == [0, 6, 18]
    assert album.rank(brightness).select().stars()[:3] == [1, 4, -1]


def test_only_photos_of_something(sample, clip_workspace):
    album = Album.open(sample)
    for conditions in ({"text": "a cat"}, {"like": "chelsea-01.jpg"}):
        found = album.rank("quality", only=Filter(**conditions)).paths
        assert sum(path.startswith("chelsea") for path in found) >= max(12, 0.9 * len(found))
        assert len(album.rank("quality", only=Filter(**conditions, strictness=0))) > len(found)


@pytest.mark.parametrize("kind", ["dates", "stars"])
def test_dates_and_stars_serve_as_labels(library, album, kind):
    assert levels(library.rank(library.axis(labels_from=kind)).paths) == [10, 50, 90, 130, 170]
    with pytest.raises(RankvizError, match="do not hold two different"):
        album.axis(labels_from=kind)


def vectors_of(matrix):
    count = len(matrix)
    return Vectors(
        unit(matrix), np.arange(count), np.zeros(count), np.empty((count, 0)), np.ones(count, bool)
    )


def at_angles(*angles):
    return vectors_of(np.column_stack([np.cos(angles), np.sin(angles)]))


def test_a_burst_needs_both_likeness_and_time():
    taken = np.array([0, 1, 2, 5000, np.nan])
    found = stacks.find_stacks(at_angles(0, 0.4, 2, 2.4, 2.8), taken, CLIP_CUT_OFFS, Progress())
    assert found[0] == found[1] and len(set(found)) == 4


def test_a_chain_of_small_steps_is_not_one_stack():
    found = stacks.find_stacks(
        at_angles(*np.arange(0, 2, 0.2)), np.full(10, np.nan), CLIP_CUT_OFFS, Progress()
    )
    assert np.bincount(found).tolist() == [2] * 5


def test_duplicates_are_found_in_an_album_too_large_to_compare_in_full():
    random = np.random.default_rng(0)
    originals = random.normal(size=(6000, 64))
    matrix = np.vstack([originals, originals[:500] + 0.15 * random.normal(size=(500, 64))])
    found = stacks.find_stacks(vectors_of(matrix), np.full(6500, np.nan), CLIP_CUT_OFFS, Progress())
    assert (found[:500] == found[6000:]).mean() > 0.97 and len(set(found[:6000])) == 6000


def test_a_stack_shows_its_best_photo_unless_a_mark_says_otherwise(data, tmp_path, clip_workspace):
    from PIL import Image, ImageFilter

    (tmp_path / "shoot").mkdir()
    for name in ("10", "20", "30"):
        shutil.copy(data / "live-challenge" / "images" / f"{name}.jpg", tmp_path / "shoot")
    for name, blur in (("10 soft", 0.3), ("10 copy", 0)):
        Image.open(tmp_path / "shoot" / "10.jpg").filter(ImageFilter.GaussianBlur(blur)).save(
            tmp_path / "shoot" / f"{name}.png"
        )
    album = Album.open(tmp_path / "shoot")
    burst = [path for path in album.rank("quality").paths if path.startswith("10")]
    folded = album.rank("quality", stack=True)
    assert sorted(folded.paths) == sorted([burst[-1], "20.jpg", "30.jpg"])
    assert [photo.path for photo in folded.stacks.under(folded.paths.index(burst[-1]))] == burst[::-1]
    album.mark(burst[0], "kept")
    assert burst[0] in album.rank("quality", stack=True).paths
    album.mark(burst[0], "rejected")
    plan = album.rank("quality", stack=True).select().plan_sidecars()
    assert {change.path: change.after for change in plan if change.path in burst[:2]} == {burst[0]: -1}
    album.mark(burst[0], None)


def test_a_selection_keeps_its_ranks_and_never_replaces_an_original(album, greys, tmp_path):
    ranking = album.rank(brightness)
    assert levels(ranking.select(between=(50, 100), spread=2).paths) == [120, 234]
    assert ranking.select(top=2).positions.tolist() == [38, 39]
    assert np.bincount(ranking.select().stars()).tolist() == [0, 8, 12, 12, 6, 2]
    with pytest.raises(RankvizError, match="one of your photos"):
        ranking.select().to_csv(greys / "0.png")
    with pytest.raises(RankvizError, match="outside it"):
        ranking.select().to_folder(greys / "best")
    assert ranking.select(top=3).to_folder(paint(tmp_path / "x.png", 0).with_name("best")).written == 3


@pytest.mark.parametrize("name", ["strip.png", "strip.jpg", "sweep.gif", "sweep.webp"])
def test_an_export_saved_inside_the_album_does_not_join_it(album, greys, name):
    for _ in range(2):
        selection = album.rank(brightness).select()
        (selection.to_contact_sheet if "strip" in name else selection.to_sweep)(greys / name)
        album.index()
        assert len(album.unranked()) == 40 and "exported" in album.skipped[name]
