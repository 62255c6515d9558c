"""A ranking's photos as the steps of a film, each with its candidates and their captions."""

from datetime import datetime, timedelta

import numpy as np

from rankviz.errors import RankvizError
from rankviz.export.film.casting import MOST_CANDIDATES, Candidate
from rankviz.export.film.plan import Film, steps_along
from rankviz.ranking.ages import Age
from rankviz.ranking.facts import Facts
from rankviz.ranking.ordering import Ordering


def film_steps(
    ranking: Ordering, positions: np.ndarray, film: Film, *, by_hand: bool = False
) -> list[list[Candidate]]:
    """Of the photos at these positions, which rise unless they were put in order by hand."""
    marks = ranking.marks()[ranking.photos]
    if not len(positions := positions[marks[positions] >= 0]):
        raise RankvizError("No photo is chosen that is not rejected, so there is nothing to make a film of.")
    if film.caption == "age" and not ranking.ages:
        raise RankvizError("Only the age preset tells ages. Sort by it, or choose another caption.")
    taken = Facts.of(ranking.catalog).taken[ranking.photos] if film.caption == "date" else None

    def candidate(position: int) -> Candidate:
        photo = ranking[position]
        caption = "" if taken is None else _date(photo.age, taken[position])
        if film.caption == "age" and photo.age:
            caption = photo.age.caption.capitalize()
        return Candidate(photo.id, photo.path, photo.face, photo.box, bool(marks[position] > 0), caption)

    boxes = ranking.vectors.boxes[ranking.rows]
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    lots = np.random.default_rng(0).random(len(ranking))  # so that whole photos come from all over a step
    steps = []
    distances = np.arange(len(positions)) if by_hand else _distances(ranking, positions)
    for step in steps_along(distances, film.most_photos):
        inside = positions[step]
        likeliest = inside[np.lexsort((lots[inside], -areas[inside], -marks[inside]))[:MOST_CANDIDATES]]
        steps.append(list(map(candidate, likeliest.tolist())))
    return steps


def _distances(ranking: Ordering, positions: np.ndarray) -> np.ndarray:
    """From the first photo, in years if there are ages. They fall along an axis whose ends are swapped."""
    values = ranking.ages.years[1, ranking.rows[positions]] if ranking.ages else ranking.scores[positions]
    return np.maximum.accumulate(np.abs(values - values[0]))


def _date(age: Age | None, taken: float) -> str:
    if age and age.year:  # the photo has no date, or one that its face contradicts
        return f"About {age.year}"
    return "" if np.isnan(taken) else f"{datetime(1970, 1, 1) + timedelta(seconds=taken):%B %Y}"
