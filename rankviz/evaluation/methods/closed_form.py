"""Methods with no training loop. They run the axis code that Explore runs."""

import functools
from collections.abc import Iterator

import numpy as np

from rankviz.axes.estimator import Observations, fit
from rankviz.axes.labels import summarise_labels
from rankviz.axes.paper import paper_extremes, paper_prompts
from rankviz.axes.population import Population
from rankviz.axes.prompts import vocabulary_directions
from rankviz.encoders import Encoder
from rankviz.evaluation.methods.settings import SampleSettings, Settings
from rankviz.evaluation.metrics import srcc_of_columns
from rankviz.evaluation.prompt_banks import prompt_pairs, single_prompts
from rankviz.evaluation.task import Fitted, Photos, Prediction, Task
from rankviz.jobs import Progress

DRAWS = {"paper": 20, "quick": 5}


def extreme_pool(photos: int) -> int:
    """How many photos count as extreme at each end: 5%, and at least 8."""
    return min(max(8, round(0.05 * photos)), photos // 2)


def ridge(task: Task, _: Settings, progress: Progress) -> Fitted:
    """Leave-one-out picks the penalty, so the validation photos can be fitted too."""
    known = task.train + task.val
    vectors, labels = known.vectors, known.labels
    summary = summarise_labels(vectors, labels)
    known_scores, known_labels = np.sort(vectors @ summary.direction), np.sort(labels)

    def predict(photos: Photos) -> Prediction:
        scores = photos.vectors @ summary.direction
        return Prediction(scores, np.interp(scores, known_scores, known_labels))  # the label at that quantile

    return Fitted(
        predict,
        {"held_out_srcc": summary.held_out_srcc},
        summary.direction,
        note="Ridge fits train and validation.",
    )


def few_shot(task: Task, settings: SampleSettings, progress: Progress) -> list[Fitted]:
    random, train, fitted = np.random.default_rng(task.seed), task.train, []
    for _ in range(DRAWS[task.budget]):
        progress.check()
        rows = random.permutation(len(train))
        # A draw whose labels are all equal gives no axis, so the second photo is the first that differs.
        other = int(np.argmax(train.labels[rows] != train.labels[rows[0]]))
        rows[[1, other]] = rows[[other, 1]]
        rows = rows[: settings.samples]
        direction = summarise_labels(train.vectors[rows], train.labels[rows]).direction
        fitted.append(Fitted.along(direction, photos=len(rows)))
    return fitted


def _drawn_extremes(task: Task, samples: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    random, train = np.random.default_rng(task.seed), task.train
    pool = extreme_pool(len(train))
    for _ in range(DRAWS[task.budget]):
        order = np.lexsort((random.random(len(train)), train.labels))
        low, high = (random.permutation(end)[: samples // 2] for end in (order[:pool], order[-pool:]))
        yield train.vectors[low], train.vectors[high]


def extremes(task: Task, settings: SampleSettings, progress: Progress) -> list[Fitted]:
    draws = _drawn_extremes(task, settings.samples)
    return [Fitted.along(paper_extremes(low, high), photos=2 * len(low)) for low, high in draws]


@functools.lru_cache(maxsize=1)
def _vocabulary(encoder: Encoder) -> np.ndarray:
    return vocabulary_directions(encoder.embed_text)


def estimator(task: Task, settings: SampleSettings, progress: Progress) -> list[Fitted]:
    album, fitted = Population.of(task.train.vectors), []
    vocabulary = _vocabulary(task.encoder) if task.encoder.has_text else None
    for low, high in _drawn_extremes(task, settings.samples):
        progress.check()
        direction = fit(Observations(low=low, high=high, vocabulary=vocabulary), album).direction
        fitted.append(Fitted.along(direction, photos=2 * len(low)))
    return fitted


def _best_on_validation(task: Task, prompts: list[str], directions: np.ndarray) -> Fitted:
    scores = srcc_of_columns(task.val.vectors @ directions.T, task.val.labels)
    best = int(scores.argmax())
    return Fitted.along(directions[best], prompt=prompts[best], val_srcc=float(scores[best]))


def single_prompt(task: Task, _: Settings, progress: Progress) -> Fitted:
    prompts = single_prompts(task.attribute)
    return _best_on_validation(task, prompts, task.encoder.embed_text(prompts))


def prompt_pair(task: Task, _: Settings, progress: Progress) -> Fitted:
    pairs = prompt_pairs(task.attribute)
    lows, highs = (task.encoder.embed_text(end) for end in zip(*pairs, strict=True))
    directions = np.stack([paper_prompts(low, high) for low, high in zip(lows, highs, strict=True)])
    return _best_on_validation(task, [" → ".join(pair) for pair in pairs], directions)


def transfer(task: Task, _: Settings, progress: Progress) -> Fitted:
    assert task.given is not None
    return Fitted.along(task.given)
