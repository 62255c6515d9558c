"""How well each photo fits a few groups of phrases. It needs only the embeddings that the index has."""

import functools
from importlib.resources import files
from weakref import WeakKeyDictionary

import numpy as np

from rankviz.axes.prompts import ENGLISH, EmbedText
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.subjects import everyday_subjects

Fits = dict[str, np.ndarray]  # by group, for each of the catalog's photos; differences are log odds

_TEMPERATURE = 100  # CLIP's own
_ROWS_PER_PASS = 8192
_PAPERWORK = {"a screenshot", "a document", "a receipt", "handwriting", "a map", "a chart"}


@functools.cache
def _groups() -> dict[str, list[str]]:
    text = files("rankviz.ranking.junk").joinpath("looks.txt").read_text(encoding="utf-8")
    sections = (section.split("]\n") for section in text.split("\n[")[1:])
    groups = {name: phrases.splitlines() for name, phrases in sections}
    groups["photo"] += [ENGLISH.subject.format(one) for one in everyday_subjects() if one not in _PAPERWORK]
    return groups


class Looks:
    def __init__(self, embed_text: EmbedText | None) -> None:
        """Without a text tower, everything looks like an ordinary photo."""
        self._embed_text = embed_text
        self._fits: WeakKeyDictionary[Vectors, Fits] = WeakKeyDictionary()

    def fits(self, vectors: Vectors) -> Fits:
        """NaN for a photo that is not indexed."""
        if (fits := self._fits.get(vectors)) is None:
            self._fits[vectors] = fits = {name: self._fit(vectors, name) for name in _groups()}
        return fits

    def _fit(self, vectors: Vectors, group: str) -> np.ndarray:
        fit = np.full(len(vectors.looked_at), np.nan)
        if not (self._embed_text and len(vectors)):
            fit[vectors.owners] = _TEMPERATURE * (group in ("photo", "sharp"))
            return fit
        phrases = _TEMPERATURE * self._embed_text(_groups()[group]).T
        for start in range(0, len(vectors), _ROWS_PER_PASS):
            rows = slice(start, start + _ROWS_PER_PASS)
            logits = vectors.matrix[rows] @ phrases
            best = logits.max(axis=1)
            fit[vectors.owners[rows]] = best + np.log(np.exp(logits - best[:, None]).sum(axis=1))
        return fit
