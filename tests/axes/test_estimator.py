"""The estimator against constructed albums whose true axis is known."""

import json
import zlib
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rankviz.axes.estimator import Observations, fit
from rankviz.axes.labels import PENALTIES, LabelSummary, ranks, srcc, summarise_labels
from rankviz.axes.paper import paper_extremes, paper_prompts
from rankviz.axes.population import Population
from rankviz.axes.prompts import attribute_pairs, name_axis, prompt_direction, vocabulary_directions
from rankviz.axes.propagation import ANSWER_NOISE, LAPSE_RATE, propagate
from rankviz.errors import RankvizError

seeded = settings(derandomize=True, deadline=None, max_examples=25)


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def random_photos(count, dimension=16, seed=0):
    """Unit vectors around a common centre, as an encoder's are."""
    return unit(np.random.default_rng(seed).normal(size=(count, dimension)) + 1)


def embed_text(phrases, dimension=16):
    seeds = [zlib.crc32(phrase.encode()) for phrase in phrases]
    return unit(np.array([np.random.default_rng(seed).normal(size=dimension) for seed in seeds]))


AXIS = unit(np.tile([1.0, -1.0], 8))
ROUGH_AXIS = unit(AXIS + unit(np.repeat([1.0, -1.0], 8)))
PHOTOS = random_photos(400)
PHOTOS = PHOTOS[np.argsort(PHOTOS @ AXIS)]  # a row's number is its true rank
TRUTH = np.arange(len(PHOTOS))
ALBUM = Population.of(PHOTOS)
EXTREMES = Observations(low=PHOTOS[:1], high=PHOTOS[-1:])
VOCABULARY = vocabulary_directions(embed_text)


def agreement(evidence):
    return srcc(PHOTOS @ fit(evidence, ALBUM).direction, TRUTH)


def answered(evidence, count, wrong_every=None):
    rng, pairs = np.random.default_rng(0), []
    for turn in range(1, count + 1):
        wrong = bool(wrong_every and turn % wrong_every == 0)
        pairs.append(sorted(fit(evidence, ALBUM).choose_pair(PHOTOS, rng), reverse=wrong))
        lower, higher = np.transpose(pairs)
        evidence = replace(evidence, lower=PHOTOS[lower], higher=PHOTOS[higher], same=np.zeros(turn, bool))
    return evidence


def test_ranks_and_srcc_average_ties():
    assert ranks([30, 10, 30, 20]).tolist() == [3.5, 1, 3.5, 2]
    assert srcc([1, 2, 3, 4], [1, 3, 2, 4]) == pytest.approx(0.8)
    assert srcc([1, 2, 3], [5, 5, 5]) == 0


def test_paper_formulas():
    x, y, z = np.eye(3)
    assert paper_prompts(x, y) == pytest.approx(unit(y - x))
    assert paper_extremes(np.stack([x, y]), z[None]) == pytest.approx(unit(z - (x + y) / 2))
    with pytest.raises(RankvizError):
        paper_prompts(x, x)


@pytest.mark.parametrize("count", [12, 40])
def test_labels_match_ridge_refitted_without_each_photo(count):
    photos = random_photos(count).astype(float)
    labels = photos @ AXIS + np.random.default_rng(1).normal(0, 0.1, count)
    target = ranks(labels)

    def ridge(rows, penalty):
        centred = photos[rows] - photos[rows].mean(axis=0)
        return np.linalg.solve(centred.T @ centred + penalty * np.eye(16), centred.T @ target[rows])

    def error(row, penalty):
        rest = np.delete(np.arange(count), row)
        predicted = (photos[row] - photos[rest].mean(axis=0)) @ ridge(rest, penalty) + target[rest].mean()
        return (predicted - target[row]) ** 2

    penalties = PENALTIES * photos.var(axis=0).sum() * count / min(count - 1, 16)
    best = min(penalties, key=lambda penalty: sum(error(row, penalty) for row in range(count)))
    assert summarise_labels(photos, labels).direction == pytest.approx(unit(ridge(..., best)), abs=1e-5)


def test_held_out_srcc_tells_signal_from_noise():
    assert summarise_labels(PHOTOS, TRUTH**3).held_out_srcc > 0.98
    assert abs(summarise_labels(PHOTOS, np.random.default_rng(0).random(400)).held_out_srcc) < 0.2
    assert summarise_labels(PHOTOS[:2], [0, 1]).held_out_srcc is None


@pytest.mark.parametrize("labels", [[3, 3, 3], [1, np.nan, 2], [1, 2]])
def test_unusable_labels_are_refused(labels):
    with pytest.raises(RankvizError):
        summarise_labels(PHOTOS[:3], labels)


@pytest.mark.parametrize("step", [1, 40, 399])
def test_labels_alone_give_their_direction_after_saving(step):
    summary = summarise_labels(PHOTOS[::step], TRUTH[::step])
    saved = LabelSummary(**json.loads(json.dumps(asdict(summary), default=np.ndarray.tolist)))
    assert np.array_equal(fit(Observations(labels=saved), ALBUM).direction, summary.direction)


def test_a_few_labels_improve_on_two_photos():
    labels = summarise_labels(PHOTOS[5::10], TRUTH[5::10])
    assert agreement(replace(EXTREMES, labels=labels)) > max(0.9, agreement(EXTREMES))


def test_one_judgement_gives_the_exact_posterior_mean():
    rng = np.random.default_rng(0)
    gaps = rng.normal(-0.3, 1, 400_000)
    likelihood = np.where(gaps + rng.normal(0, ANSWER_NOISE**0.5, len(gaps)) > 0, 1 - LAPSE_RATE, LAPSE_RATE)
    update = propagate(np.array([-0.3]), np.ones((1, 1)), np.empty(0), np.empty(0))
    assert -0.3 + update.pull[0] == pytest.approx(np.average(gaps, weights=likelihood), abs=0.01)


@pytest.mark.parametrize("evidence", [Observations(low=PHOTOS[:5]), Observations(high=PHOTOS[-150:])])
def test_one_end_is_enough(evidence):
    assert agreement(evidence) > 0.7


def test_answers_improve_the_order_even_when_some_are_wrong():
    start = Observations(start=ROUGH_AXIS, start_trust=0.4)
    assert agreement(answered(start, 40)) > 0.92
    assert agreement(answered(start, 40, wrong_every=10)) > agreement(start) + 0.1


def test_a_start_comes_back_unchanged_and_trust_holds_it_in_place():
    assert np.array_equal(fit(Observations(start=AXIS), ALBUM).direction, AXIS)
    mistake = Observations(start=AXIS, lower=PHOTOS[220:221], higher=PHOTOS[180:181])
    assert agreement(replace(mistake, start_trust=0.95)) > agreement(replace(mistake, start_trust=0.3))


def test_same_draws_two_photos_together():
    start = Observations(start=AXIS, start_trust=0.5)
    tied = replace(start, lower=PHOTOS[[50]], higher=PHOTOS[[350]], same=np.array([True]))
    gap = PHOTOS[350] - PHOTOS[50]
    assert abs(gap @ fit(tied, ALBUM).direction) < 0.75 * gap @ AXIS


@seeded
@given(row=st.integers(0, 399), place=st.floats(0, 1), trust=st.floats(0.2, 0.95))
def test_a_dragged_photo_lands_at_its_place(row, place, trust):
    evidence = Observations(start=AXIS, start_trust=trust, placed=PHOTOS[[row]], places=np.array([place]))
    scores = PHOTOS @ fit(evidence, ALBUM).direction
    assert np.mean(scores < scores[row]) == pytest.approx(place, abs=0.05)


@pytest.mark.parametrize(
    "evidence",
    [
        Observations(),
        Observations(low=PHOTOS[:1], high=PHOTOS[:1]),
        Observations(prompts=[prompt_direction(embed_text, *ends) for ends in ("ab", "ba")]),
        Observations(lower=PHOTOS[[0, 1]], higher=PHOTOS[[1, 0]]),
        Observations(lower=PHOTOS[:1], higher=PHOTOS[1:2], same=np.array([True])),
    ],
)
def test_evidence_without_a_direction_is_refused(evidence):
    with pytest.raises(RankvizError):
        fit(replace(evidence, vocabulary=VOCABULARY), ALBUM)


@seeded
@given(size=st.sampled_from([0, 1, 2, 5, 50]), dimension=st.sampled_from([8, 96]), seed=st.integers(0, 99))
def test_any_album_puts_high_above_low_and_swapping_the_ends_reverses_it(size, dimension, seed):
    photos = random_photos(size + 2, dimension, seed)
    album, low, high = Population.of(photos[:size]), photos[-1:], photos[:1]
    direction = fit(Observations(low=low, high=high), album).direction
    assert direction.dtype == np.float32
    assert np.linalg.norm(direction) == pytest.approx(1, abs=1e-5)
    assert (high - low) @ direction > 0
    assert fit(Observations(low=high, high=low), album).direction == pytest.approx(-direction, abs=1e-4)


@seeded
@given(rows=st.lists(st.integers(0, 4), min_size=2, max_size=12), avoid=st.sets(st.integers(0, 11)))
def test_pairs_differ_and_avoid_what_they_can(rows, avoid):
    posterior, rng = fit(EXTREMES, ALBUM), np.random.default_rng(0)
    if len(set(rows)) == 1:
        with pytest.raises(RankvizError):
            posterior.choose_pair(PHOTOS[rows], rng, avoid)
        return
    pair = posterior.choose_pair(PHOTOS[rows], rng, avoid)
    free = {photo for row, photo in enumerate(rows) if row not in avoid}
    assert rows[pair[0]] != rows[pair[1]]
    assert len(avoid & set(pair)) == max(0, 2 - len(free))


def test_the_one_different_photo_is_found_among_copies():
    copies = PHOTOS[[0] * 20_000 + [1]]
    assert 20_000 in fit(EXTREMES, ALBUM).choose_pair(copies, np.random.default_rng(0))


def test_an_answered_pair_is_not_asked_again():
    posterior = fit(replace(EXTREMES, lower=PHOTOS[[100, 100]], higher=PHOTOS[[101, 399]]), ALBUM)
    assert set(posterior.choose_pair(PHOTOS[[100, 101, 399]], np.random.default_rng(0))) == {1, 2}


@pytest.mark.parametrize("ends", [("dim", "lit"), ("", "lit"), ("dim", "")])
@pytest.mark.parametrize("vocabulary", [None, VOCABULARY])
def test_swapping_prompts_reverses_the_axis(ends, vocabulary):
    prompt, swapped = prompt_direction(embed_text, *ends), prompt_direction(embed_text, *ends[::-1])
    direction = fit(Observations(prompts=[prompt], vocabulary=vocabulary), ALBUM).direction
    assert direction @ paper_prompts(*prompt) > 0.8
    reverse = fit(Observations(prompts=[swapped], vocabulary=vocabulary), ALBUM).direction
    assert reverse == pytest.approx(-direction, abs=1e-5)


@pytest.mark.parametrize("ends", [("", " "), ("dim", "dim")])
def test_prompts_without_a_difference_are_refused(ends):
    with pytest.raises(RankvizError):
        prompt_direction(embed_text, *ends)


def test_the_axis_is_named_after_the_attribute_that_lies_along_it():
    vocabulary, row = VOCABULARY.copy(), attribute_pairs().index(("young", "old"))
    vocabulary[2 * row : 2 * row + 2] = -AXIS, AXIS
    assert name_axis(PHOTOS[:10], PHOTOS[-10:], vocabulary, ALBUM)[0] == ("young", "old")
    assert name_axis(PHOTOS[-10:], PHOTOS[:0], vocabulary, ALBUM, count=1) == [("old", "young")]
