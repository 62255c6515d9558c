"""Which photos show a subject.

Cosines to different words cannot be compared: "people" fits a portrait less than "sushi" fits some streets.
So a photo's standing is how far the words stand out among everyday subjects, in standard deviations of
their fits to it.
"""

import functools
from dataclasses import dataclass
from importlib.resources import files
from weakref import WeakKeyDictionary

import numpy as np

from rankviz.axes.prompts import EmbedText
from rankviz.encoders.base import unit
from rankviz.indexing.vectors import Vectors

_SAME_NAME = 0.75  # the cosine from which words are taken for a family's name
_ROWS_PER_PASS = 8192

# The standings of photos without the subject and with it: two bells of one width.
_USUAL_MEANS, _USUAL_WIDTH = np.array([0.3, 3.8]), 0.8
_MEANS_FROM, _MEANS_TO = (-np.inf, 3), (2, np.inf)
_MEANS_WEIGHT, _WIDTH_WEIGHT, _SHARE_WEIGHT = 2, 10, 0.3  # of what is usual, in photos
_CUTS, _FIRST_CUT = (2, 3.5), 2.55
_RARE_FROM = 50  # a subject of one photo in more than so many is rare
_PRESENCE_RISE, _CUT_RISE = 0.2, 0.35  # in standing, each time that it is e times as rare
_LIKENESS, _LIKENESS_HALVED_AT = 1.5, 3  # the most that it moves a standing; photos on the smaller side
_ROUNDS = 15


@functools.cache
def _lines() -> list[tuple[list[str], list[str]]]:
    """(a family's names or none, subjects)"""
    text = files("rankviz.ranking").joinpath("subjects.txt").read_text(encoding="utf-8")
    lines = (line.rpartition(": ") for line in text.splitlines() if not line.startswith("#"))
    return [(names.split(", ") if names else [], members.split(", ")) for names, _, members in lines]


def everyday_subjects() -> list[str]:
    return [subject for _, members in _lines() for subject in members]


class Rivals:
    """The everyday subjects, as directions from their mean."""

    def __init__(self, embed_text: EmbedText, template: str, present_from: float) -> None:
        self.present_from = present_from  # the standing that a common subject must reach, to be found
        phrases = list(dict.fromkeys(phrase for line in _lines() for part in line for phrase in part))
        embedded = dict(
            zip(phrases, embed_text([template.format(phrase) for phrase in phrases]), strict=True)
        )
        subjects = np.stack([embedded[phrase] for phrase in everyday_subjects()])
        self._mean = subjects.mean(axis=0)
        self._directions = unit(subjects - self._mean)
        self._families = [
            [unit(np.stack([embedded[phrase] for phrase in part]) - self._mean) for part in line]
            for line in _lines()
            if line[0]
        ]
        self._spreads: WeakKeyDictionary[Vectors, np.ndarray] = WeakKeyDictionary()

    def subject(self, embedded: np.ndarray) -> "Subject":
        direction = unit((embedded - self._mean)[None])
        names, members = max(self._families, key=lambda family: (family[0] @ direction.T).max())
        if (names @ direction.T).max() < _SAME_NAME:
            return Subject(direction, self)
        # Nobody captions a portrait "people", so a family is also looked for by each of its members.
        return Subject((unit(direction + unit(members.mean(axis=0, keepdims=True))) + members) / 2, self)

    def spread(self, vectors: Vectors) -> np.ndarray:
        """For each row, how much the subjects' fits to it differ."""
        if (spread := self._spreads.get(vectors)) is None:
            blocks = np.array_split(vectors.matrix, 1 + len(vectors) // _ROWS_PER_PASS)
            spread = np.concatenate([(block @ self._directions.T).std(axis=1) for block in blocks])
            self._spreads[vectors] = spread
        return spread


@dataclass(frozen=True, eq=False)
class Subject:
    directions: np.ndarray  # (k, d); the one that fits a photo best counts
    rivals: Rivals

    def margins(self, vectors: Vectors) -> np.ndarray:
        """How far each row stands above this album's cut."""
        if not len(vectors):
            return np.empty(0)
        standings = (vectors.matrix @ self.directions.T).max(axis=1) / self.rivals.spread(vectors)
        # Among more photos some stand higher by chance, so the smaller a share, the higher it must stand.
        rarity = np.log(np.maximum(len(standings) / np.arange(1, len(standings) + 1) / _RARE_FROM, 1))
        beyond_chance = np.sort(standings)[::-1] - self.rivals.present_from - _PRESENCE_RISE * rarity
        if beyond_chance.max() < 0:
            return standings - standings.max() + beyond_chance.max()
        margins = standings - max(_cut(standings), _CUTS[0] + _CUT_RISE * rarity[beyond_chance >= 0].min())
        return margins + _LIKENESS * _likeness(vectors.matrix, margins >= 0)


def _cut(standings: np.ndarray) -> float:
    """Where a photo is as likely to show the subject as not: the commoner it is in the album, the lower."""
    shows = (standings > _FIRST_CUT).astype(np.float32)
    for _ in range(_ROUNDS):
        weights = np.stack([1 - shows, shows])
        counts = weights.sum(axis=1)
        means = (weights @ standings + _MEANS_WEIGHT * _USUAL_MEANS) / (counts + _MEANS_WEIGHT)
        low, high = np.clip(means, _MEANS_FROM, _MEANS_TO).tolist()
        squares = weights[0] @ (standings - low) ** 2 + weights[1] @ (standings - high) ** 2
        variance = float(squares + _WIDTH_WEIGHT * _USUAL_WIDTH**2) / (len(standings) + _WIDTH_WEIGHT)
        slope, rarity = (high - low) / variance, -np.diff(np.log(counts + _SHARE_WEIGHT)).item()
        cut = float(np.clip((low + high) / 2 + rarity / slope, *_CUTS))
        shows = (1 + np.tanh(slope * (standings - cut) / 2)) / 2
    return cut


def _likeness(matrix: np.ndarray, found: np.ndarray) -> np.ndarray:
    """From −1 for a row that looks like the others left out, to 1 for one like the others found."""
    sides = np.stack([~found, found]).astype(np.float32)
    counts = sides.sum(axis=1, keepdims=True)
    if (fewest := counts.min()) < 2:
        return np.zeros(len(matrix))
    means = sides @ matrix / counts
    distances = 1 - 2 * means @ matrix.T + np.vecdot(means, means)[:, None]
    distances *= (counts / (counts - sides)) ** 2  # from the mean of its side without itself
    nearer = (distances[0] - distances[1]) / np.sum((means[1] - means[0]) ** 2)
    return np.clip(nearer, -1, 1) * fewest / (fewest + _LIKENESS_HALVED_AT)
