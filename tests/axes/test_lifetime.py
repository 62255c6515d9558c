import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankviz.axes.age_scale import age_scale
from rankviz.axes.lifetime import lifetime

SCALE, BORN, NOW = age_scale(), 1985.3, 2026.0
AGES = np.linspace(0.7, 5.5, 30) ** 2
TRUE = BORN + AGES
LOOKS = SCALE.usual(AGES) + 0.7 * SCALE.spread * np.random.default_rng(0).normal(size=len(AGES))


def dated(*photos):
    dates = np.full(len(AGES), np.nan)
    dates[list(photos)] = TRUE[list(photos)]
    return dates


def test_dates_set_the_order_and_the_rest_fall_between():
    life = lifetime(SCALE, LOOKS, dates := dated(*range(0, 30, 2)), NOW)
    assert np.array_equal(life.believed, np.isfinite(dates))
    assert (np.diff(LOOKS[::2]) < 0).any() and (np.diff(life.ages[1, ::2]) > 0).all()
    assert np.array_equal(np.argsort(life.ages[1]), np.argsort(life.times[1]))
    assert np.mean((life.times[0] <= TRUE) & (life.times[2] >= TRUE)) > 0.8


def test_dates_tell_the_birth_and_so_every_age_better():
    life, alone = lifetime(SCALE, LOOKS, TRUE, NOW), SCALE.years(LOOKS)
    assert abs(life.ages[1] - AGES).max() < 0.5 < abs(alone[1] - AGES).mean()
    assert np.ptp(life.ages[:, -1]) < np.ptp(alone[:, -1]) / 5


def test_many_dates_of_a_grown_person_leave_the_age_unsure():
    ages = np.linspace(40, 42, 2000)
    life = lifetime(SCALE, SCALE.usual(ages), 1980 + ages, NOW)
    assert life.believed.all() and np.ptp(life.ages[:, 0]) > 10


@pytest.mark.parametrize("photos", [(29,), (27, 28, 29)])
def test_scans_younger_than_every_dated_photo_come_before_them(photos):
    life = lifetime(SCALE, LOOKS, dated(*photos), NOW)
    assert life.times[1, :15].max() < TRUE[27] - 5
    assert life.times[0, 0] < TRUE[0] < life.times[2, 0]


@pytest.mark.parametrize(
    ("photos", "date"),
    [
        pytest.param(slice(20), 2021.52, id="a shoebox scanned on one day"),
        pytest.param(slice(20), 2021.51 + np.arange(20) / 365, id="or one a day"),
        pytest.param(slice(8), 2021.52, id="only the baby photos"),
        pytest.param(slice(1), 2021.52, id="one of them"),
        pytest.param(slice(20, 21), 1980.0, id="a clock that was reset"),
        pytest.param(slice(20, 21), 1850.0, id="a date before any life"),
    ],
)
def test_dates_that_the_faces_contradict_are_not_believed(photos, date):
    dates = dated(22, 25, 29)
    wanted = lifetime(SCALE, LOOKS, dates, NOW)
    dates[photos] = date
    life = lifetime(SCALE, LOOKS, dates, NOW)
    assert np.array_equal(life.believed, wanted.believed) and np.array_equal(life.times, wanted.times)


def test_a_baby_dated_after_the_adult_is_the_scan():
    life = lifetime(SCALE, LOOKS[[0, 29]], np.array([2021.5, TRUE[29]]), NOW)
    assert life.believed.tolist() == [False, True]


@pytest.mark.parametrize("date", [np.nan, 2021.52])
def test_no_date_or_only_the_scanning_day_tells_no_year(date):
    assert lifetime(SCALE, LOOKS, np.full(len(LOOKS), date), NOW) is None


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(-0.3, 0.3), st.none() | st.floats(1826, NOW)), min_size=1, max_size=8))
def test_any_faces_and_dates_give_a_possible_life(photos):
    if life := lifetime(SCALE, *np.array(photos, float).T, NOW):
        assert (life.ages >= 0).all() and (life.ages < 121).all() and (life.times[1] <= NOW).all()
        assert (np.diff(life.ages, axis=0) >= 0).all() and (np.diff(life.times, axis=0) >= 0).all()
