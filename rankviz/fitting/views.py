"""Evidence that was given in one view, seen in the other."""

import functools
from contextlib import suppress
from dataclasses import replace

from rankviz.axes.evidence import Evidence, Example
from rankviz.errors import RankvizError, some_of
from rankviz.fitting.gathering import Gatherer


def in_view(gatherer: Gatherer, given: Evidence) -> tuple[Evidence, str]:
    """The evidence with all its photos seen in its view, and a note of those that cannot be."""
    view, lost = given.view, dict[str, None]()

    @functools.cache
    def seen(photo: Example | None) -> Example | None:
        if photo is None or (photo.face is None) == (view == "photo"):
            return photo
        with suppress(RankvizError):  # it shows no face, or its file is gone
            return gatherer.example(photo.id, view, given.chosen_faces.get(photo.id))
        return None

    def needed(photo: Example) -> Example | None:
        if not seen(photo):
            lost[photo.name] = None
        return seen(photo)

    def distinct(photos: tuple[Example, ...]) -> tuple[Example, ...]:
        return tuple({photo.key: photo for photo in map(needed, photos) if photo}.values())

    evidence = replace(
        given,
        low=distinct(given.low),
        high=distinct(given.high),
        answers=tuple(
            replace(answer, lower=lower, higher=higher)
            for answer in given.answers
            if (lower := needed(answer.lower)) and (higher := needed(answer.higher))
        ),
        placements=tuple(
            replace(placed, photo=photo, below=seen(placed.below), above=seen(placed.above))
            for placed in given.placements
            if (photo := needed(placed.photo))
        ),
        labels=given.labels and gatherer.refitted(given.labels, view),
    )
    why = "no face, or no file" if view == "faces" else "no file"
    return evidence, f"Not counted in this view ({why}): {some_of(list(lost))}." if lost else ""
