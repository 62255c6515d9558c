"""Which of the measures of pixels a prompt pair asks for, if any."""

from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files

import numpy as np

from rankviz.axes.measure_lexicon import Lexicon, Reading
from rankviz.axes.prompts import EmbedText

Meant = tuple[str, int]  # the measure's name, and +1 if the high end has more of it or -1 if less

NO_MEASURE = "none"
_LEAST_LIKENESS = 0.35
_LEAST_LEAD = 0.08  # over the likest wording that asks for no measure


class MeasureWords:
    """Keep one for each text model: it embeds the reference wordings once, when it first needs them."""

    def __init__(self, embed_fixed: EmbedText) -> None:
        self._embed_fixed, self._lexicon = embed_fixed, Lexicon()

    def meant(self, low: str, high: str, ends: np.ndarray) -> Meant | None:
        """`ends` is `prompt_direction`'s result. One of `low` and `high` may be empty."""
        readings = self._lexicon.read(low), self._lexicon.read(high)
        if spelt := _spelt_out(*readings):
            meant, is_certain = spelt
            lows, highs = (reading.other_words for reading in readings)
            if lows == highs and (is_certain or not lows):
                return meant
            if lows & highs or not (low.strip() and high.strip()):
                return None  # the words describe something: "dark clothes → bright clothes", "a warm smile"
        return self.nearest(low, high, ends)

    def nearest(self, low: str, high: str, ends: np.ndarray) -> Meant | None:
        """By the vectors alone, so in any language."""
        measures, centre, references = self._references
        given = [bool(low.strip()), bool(high.strip())]
        likeness = np.einsum("ped,qd->peq", references, _unit(ends - centre))
        # (2, pairs): each reference as it stands, and reversed.
        fits = np.stack(
            [np.diagonal(way, 0, 1, 2)[:, given].mean(axis=1) for way in (likeness, likeness[:, ::-1])]
        )
        fits[:, measures == NO_MEASURE] += _LEAST_LEAD
        is_reversed, best = np.unravel_index(fits.argmax(), fits.shape)
        if measures[best] == NO_MEASURE or fits.max() < _LEAST_LIKENESS:
            return None
        return str(measures[best]), -1 if is_reversed else 1

    @cached_property
    def _references(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair's measure, what all wordings share, and the pairs without it as (pairs, 2, d)."""
        pairs = list(listed_pairs((files("rankviz.axes") / "measure_references.txt").read_text("utf-8")))
        vectors = self._embed_fixed([end for _, *ends in pairs for end in ends])
        centre = vectors.mean(axis=0)
        return (
            np.array([pair[0] for pair in pairs]),
            centre,
            _unit(vectors - centre).reshape(len(pairs), 2, -1),
        )


def listed_pairs(text: str) -> Iterator[tuple[str, str, str]]:
    """(heading, low, high) from lines of "low > high; low > high" under lines of "[heading]"."""
    heading = ""
    for line in text.splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif not line.startswith("#"):
            for low, high in (pair.split(">") for pair in line.split(";")):
                yield heading, low.strip(), high.strip()


def _spelt_out(low: Reading, high: Reading) -> tuple[Meant, bool] | None:
    """The measure that every end with a measure's word speaks of, and whether it can mean nothing else."""
    speaking = [end for end in (low, high) if any(end.amounts.values())]
    gaps = {name: sum(high.amounts[name]) - sum(low.amounts[name]) for name in low.amounts}
    support = {
        name: sum(abs(amount) for end in speaking for amount in end.amounts[name])
        for name, gap in gaps.items()
        if gap and all(end.amounts[name] for end in speaking)
    }
    if not support:
        return None
    name = max(support, key=support.__getitem__)
    if support[name] < 1:
        return None
    return (name, 1 if gaps[name] > 0 else -1), name in low.certain | high.certain


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
