import csv
import io
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from rankviz import Album, Axis, Ranking
from rankviz.ranking.ages import Age
from rankviz.ranking.scorers import AxisScorer
from tests.support.photos import write_photo

AGES = (1, 2, 5, 8, 12, 16, 24, 25, 26, 30, 35, 40)
DATES = {
    "01.jpg": datetime(2021, 3, 4, 10),  # the day of scanning
    "08.jpg": datetime(1988, 6, 5, 12),
    "24.jpg": datetime(2005, 7, 1, 9, 0, 2),
    "25.jpg": datetime(2005, 7, 1, 9, 0, 1),
    "26.jpg": datetime(2005, 7, 1, 9, 0, 0),
    "40.jpg": datetime(2020, 8, 9, 10),
}


@pytest.fixture
def life(data, clip_workspace, tmp_path):
    for age in AGES:
        face, name = min((data / "utkface" / "UTKFace").glob(f"{age}_1_0_*")), f"{age:02}.jpg"
        write_photo(tmp_path / "life" / name, taken=DATES.get(name), image=Image.open(face))
    return Album.open(tmp_path / "life", index=False)


def as_one_person(album, axis):
    rows = album.rank(axis).vectors.firsts
    return Ranking.of(album.source.snapshot.only_faces(rows, is_one_person=True), AxisScorer(axis))


def table(ranking, **options):
    ranking.select().write_csv(text := io.StringIO(), **options)
    return list(csv.DictReader(io.StringIO(text.getvalue())))


def test_the_age_preset_tells_ages_also_when_saved_swapped_or_refined(life):
    axis = life.axis("age")
    ages = {photo.path: photo.age for photo in life.rank(axis)}
    assert sum(age.low - 1 <= int(path[:2]) <= age.high for path, age in ages.items()) >= 9
    assert {(age.taken, age.year) for age in ages.values()} == {(None, None)}
    for same in (Axis.from_json(axis.named("years").to_json()), axis.swapped()):
        assert all(photo.age.years == pytest.approx(ages[photo.path].years) for photo in life.rank(same))
    refined = [photo.age.years for photo in life.rank(life.refine(axis).answer("25.jpg", "26.jpg"))]
    assert refined == sorted(refined)


def test_other_orders_tell_no_age(life):
    refiner = life.refine("age")
    for old, young in zip(AGES[:5:-1], AGES[:6], strict=True):
        refiner.answer(f"{old:02}.jpg", f"{young:02}.jpg")
    for axis in (refiner.axis, life.axis("head pitch"), life.axis("age", view="photo")):
        assert life.rank(axis)[0].age is None and len(table(life.rank(axis))[0]) == 4


def test_one_persons_dates_set_the_order_and_give_scans_a_year(life):
    ranking = as_one_person(life, life.axis("age"))
    ages = {photo.path: photo.age for photo in ranking}
    assert [path for path in ranking.paths if path in DATES] == [
        f"{n:02}.jpg" for n in (1, 8, 26, 25, 24, 40)
    ]
    assert (ages["08.jpg"].taken, ages["08.jpg"].year) == (DATES["08.jpg"], None)
    assert ages["01.jpg"].taken is None and 1976 <= ages["01.jpg"].year <= 1985
    years = [age.year or age.taken.year for age in ages.values()]
    assert years == sorted(years) and (np.diff(ranking.scores) > 0).all()
    assert as_one_person(life, life.axis("age").swapped()).paths == ranking.paths[::-1]

    later = ranking.narrowed(np.arange(len(AGES)) >= 3)
    assert [photo.age for photo in later] == [ages[path] for path in later.paths]
    assert [(row["estimated_age"], row["estimated_year"]) for row in table(later)] == [
        (str(int(photo.age.years)), str(photo.age.year or "")) for photo in later
    ]
    assert list(table(later, plain=True)[0]) == ["rank", "path", "score", "percentile"]
    assert [tile.photo.caption for tile in ranking.strip(2).tiles] == [
        ranking[0].age.caption,
        ranking[-1].age.caption,
    ]


def test_copies_carry_no_estimate(life, tmp_path):
    (chosen := as_one_person(life, life.axis("age")).select()).to_folder(tmp_path / "out")
    copies = [file.read_bytes() for file in sorted((tmp_path / "out").iterdir())]
    assert copies == [(tmp_path / "life" / path).read_bytes() for path in chosen.paths]


@pytest.mark.parametrize(
    ("age", "label", "text"),
    [
        (Age(0.6, 0.2, 0.9), "under 1", "under 1"),
        (Age(7.9, 7.1, 8.2, datetime(1994, 6, 5)), "about 7 · 1994", "about 7 (7 to 8) · 5 June 1994"),
        (
            Age(7.2, 5.5, 10.1, None, 1994, (1992, 1997)),
            "about 7 · 1994?",
            "about 7 (5 to 10) · probably 1994 (1992 to 1997)",
        ),
    ],
)
def test_wording(age, label, text):
    assert (age.label, str(age)) == (label, text)
