"""How sure it is that each photo is junk of each kind."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from rankviz.indexing.extractors.measures import tone_levels
from rankviz.jobs import Progress
from rankviz.ranking.junk.copies import find_copies
from rankviz.ranking.junk.looks import Fits, Looks
from rankviz.ranking.junk.paperwork import paperwork_odds
from rankviz.ranking.scorers import FileOrder, Scores
from rankviz.ranking.snapshot import Snapshot
from rankviz.ranking.source import Source
from rankviz.store.catalog import Catalog

JunkKind = Literal["screenshots", "documents", "blurred", "dark", "copies"]
KINDS: tuple[JunkKind, ...] = ("screenshots", "documents", "blurred", "dark", "copies")

_LOOKS_BLURRED, _LOOKS_UNDEREXPOSED = -0.2, 0.3  # log odds
_SOFT = -2.2  # in standard deviations of ordinary photos
_DARK, _DULL = 36, 16  # the mean and the spread of luma, of 255


@dataclass(frozen=True, eq=False)
class Junk:
    catalog: Catalog
    sureness: dict[str, np.ndarray]  # above 0 for a photo of that kind
    copies: list[list[int]]

    def offered(self, kind: JunkKind, marks: np.ndarray) -> np.ndarray:
        """Above 0 for each photo on offer. Those that are rejected already are among them."""
        sureness = self._spare(marks) if kind == "copies" else self.sureness[kind]
        return np.where((sureness > 0) & (marks <= 0), sureness, 0)

    def _spare(self, marks: np.ndarray) -> np.ndarray:
        """The best copy that is neither rejected nor other junk stays. Identical files are surest."""
        sureness, contents = np.zeros(len(marks)), self.catalog.contents
        is_junk = np.any([one > 0 for one in self.sureness.values()], axis=0) & (marks == 0)
        drawbacks = 2 * (marks < 0) + is_junk
        for files in self.copies:
            best = min(files, key=drawbacks.__getitem__)
            for photo in files:
                sureness[photo] = 0 if photo == best else 1 + (contents[photo] == contents[best])
        return sureness


@dataclass(frozen=True, eq=False)
class SurestFirst(FileOrder):
    sureness: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def score(self, snapshot: Snapshot) -> Scores:
        scores = super().score(snapshot)
        if len(self.sureness) != len(snapshot.catalog.paths):  # a scan has just ended: a new order follows
            return scores
        return replace(scores, values=-self.sureness[scores.vectors.owners].astype(np.float32))


def measure_blur(source: Source, looks: Looks, progress: Progress) -> None:
    """The slow part: the photos that may be blurred are read again, once."""
    source.measure_sharpness(lambda now: np.flatnonzero(_looks_blurred(looks.fits(now.vectors()))), progress)


def find_junk(snapshot: Snapshot, looks: Looks, progress: Progress) -> Junk:
    """From the index alone, so a blurred photo is found only after `measure_blur`."""
    progress.begin("Looking for junk")
    fits, features = looks.fits(snapshot.vectors()), snapshot.features()
    sureness = paperwork_odds(snapshot.catalog.paths, snapshot.facts, fits)
    luma, spread = tone_levels(features.tone()).T[:2]
    # A night photo has lights, so its luma spreads widely for its mean.
    is_dim = (luma < _DARK) & (spread < np.clip(0.8 * luma, 3, _DULL))
    is_dark = is_dim & (fits["underexposed"] - fits["night"] > _LOOKS_UNDEREXPOSED)
    others = {
        "dark": np.where(is_dark, _DARK - luma, 0),
        "blurred": np.where(_looks_blurred(fits), _SOFT - features.sharpness(), 0),
    }
    for kind, values in others.items():  # a photo is offered once
        sureness[kind] = np.where(np.any([one > 0 for one in sureness.values()], axis=0), 0, values)
    return Junk(snapshot.catalog, sureness, find_copies(snapshot, progress))


def _looks_blurred(fits: Fits) -> np.ndarray:
    """A clear sky has no sharp edge either, so the pixels alone cannot tell."""
    return np.asarray(fits["blurred"] - fits["sharp"] > _LOOKS_BLURRED)
