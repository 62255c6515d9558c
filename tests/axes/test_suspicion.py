"""Photos and answers find a plain measure when it explains them, and only then."""

import numpy as np
import pytest

from rankviz.axes.estimator import Observations, fit
from rankviz.axes.features import MEASURE_SPREAD, MEASURES, WIDE
from rankviz.axes.labels import srcc
from rankviz.axes.population import Population


@pytest.fixture(scope="module")
def album():
    vectors = np.random.default_rng(0).normal(size=(600, WIDE)).astype(np.float32) * 0.04
    vectors[:, list(MEASURES.values())] *= MEASURE_SPREAD / 0.04
    return vectors, Population.of(vectors)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("measure", MEASURES)
def test_two_photos_from_a_measures_ends_find_it(album, measure, sign):
    vectors, population = album
    order = np.argsort(truth := sign * vectors[:, MEASURES[measure]])
    fitted = fit(Observations(low=vectors[order[[5]]], high=vectors[order[[-6]]]), population)
    assert srcc(vectors @ fitted.direction, truth) > 0.9


def test_twenty_answers_find_a_measure_and_other_answers_do_not(album):
    vectors, population = album

    def follows_warmth(column):
        pairs = np.array(
            [sorted(pair, key=lambda row: row[column]) for pair in vectors[:40].reshape(20, 2, -1)]
        )
        fitted = fit(Observations(lower=pairs[:, 0], higher=pairs[:, 1]), population)
        return srcc(vectors @ fitted.direction, vectors[:, MEASURES["warmth"]])

    assert follows_warmth(MEASURES["warmth"]) > 0.9 and abs(follows_warmth(0)) < 0.4
