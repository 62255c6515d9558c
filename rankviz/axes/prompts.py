"""Words as evidence: a user's prompts, a general vocabulary of opposites, and names for an axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from rankviz.axes.population import Population
from rankviz.errors import RankvizError

EmbedText = Callable[[Sequence[str]], np.ndarray]

VOCABULARY_TEMPLATES = ("{}", "very {}")


@dataclass(frozen=True)
class Templates:
    """What typed words are put into, for one text tower."""

    ends: tuple[str, ...]
    missing_end: tuple[str, ...]  # what stands in for one, from the other
    subject: str  # of a filter


ENGLISH = Templates(
    # An intensifier makes the text tower read a word as a degree of something, not as a thing.
    ends=("{}", "a photo of {}.", "very {}", "extremely {}"),
    missing_end=("a photo", "not {}"),  # either alone reverses some prompts, as CLIP half ignores "not"
    subject="a photo of {}",
)
# The multilingual tower averages its tokens, so a long English template drowns the words in it.
OTHER_LANGUAGES = Templates(
    ends=("{}", "{0}, {0}, {0}", "{} scene", "{} photo", "extremely {}"),
    missing_end=("a photo", "something"),
    subject="{}",
)


@cache
def attribute_pairs() -> tuple[tuple[str, str], ...]:
    """The vocabulary's (low, high) opposites."""
    lines = (files("rankviz.axes") / "attributes.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("|") for line in lines if line.strip() and not line.startswith("#"))
    return tuple((low.strip(), high.strip()) for low, high in pairs)


def vocabulary_phrases() -> list[str]:
    """Every phrase that `vocabulary_directions` embeds; a cache of its result is stale when these change."""
    return _phrases([word for pair in attribute_pairs() for word in pair], VOCABULARY_TEMPLATES)


def vocabulary_directions(embed_text: EmbedText) -> np.ndarray:
    """Embed the vocabulary as (2 × pairs, d): each pair's low word, then its high word."""
    return _average(embed_text(vocabulary_phrases()), len(VOCABULARY_TEMPLATES))


def prompt_direction(
    embed_text: EmbedText, low: str, high: str, templates: Templates = ENGLISH
) -> np.ndarray:
    """Embed the two ends of a prompt as (2, d), low first. One end may be empty."""
    low, high = low.strip(), high.strip()
    if not low and not high:
        raise RankvizError("Both prompts are empty. Describe the low end, the high end or both.")
    missing = _phrases([low or high], templates.missing_end)
    lows, highs = (_phrases([end] if end else missing, templates.ends) for end in (low, high))
    embedded = np.split(embed_text(lows + highs), [len(lows)])
    ends = np.concatenate([_average(end, len(end)) for end in embedded])
    if np.linalg.norm(ends[1] - ends[0]) < 1e-4:
        raise RankvizError(f"The prompts {low!r} and {high!r} mean the same. Describe two opposite ends.")
    return ends


def name_axis(
    low: np.ndarray, high: np.ndarray, vocabulary: np.ndarray, population: Population, count: int = 3
) -> list[tuple[str, str]]:
    """Suggest (low word, high word) pairs for what sets `high` (b, d) apart from `low` (a, d), best first.

    An end without photos stands for the album's average photo.
    """
    low_centre, high_centre = (end.mean(axis=0) if len(end) else population.mean for end in (low, high))
    attributes = population.rotate(vocabulary[1::2] - vocabulary[::2])
    # Two photos differ by chance in many rare ways, so favour the ways in which the whole album varies.
    difference = population.rotate(high_centre - low_centre) * np.sqrt(population.variances)
    scales = np.sqrt(population.spread(attributes) * np.linalg.norm(attributes, axis=1))
    gaps = attributes @ difference / np.maximum(scales, 1e-20)
    pairs = attribute_pairs()
    best = [row for row in np.argsort(-np.abs(gaps))[:count] if gaps[row]]
    return [pairs[row] if gaps[row] > 0 else (pairs[row][1], pairs[row][0]) for row in best]


def _phrases(words: Sequence[str], templates: Sequence[str]) -> list[str]:
    return [template.format(word) for word in words for template in templates]


def _average(embedded: np.ndarray, group: int) -> np.ndarray:
    means = embedded.reshape(-1, group, embedded.shape[1]).mean(axis=1)
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)
