"""Whatever can put an album in order. To all that comes after, they are alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import UNNAMED, Ends, Evidence, View
from rankviz.axes.features import NO_BLOCKS, Blocks
from rankviz.errors import RankvizError
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.ages import Ages, with_ages
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.catalog import Catalog

ScoreFunction = Callable[[np.ndarray], np.ndarray]  # (n, d) vectors → n scores


@dataclass(frozen=True, eq=False)
class Standing:
    """What one part of a blend makes of each of the catalog's photos; NaN if it cannot score one."""

    name: str
    weight: float
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Scores:
    """One for each photo that can be scored, in any order."""

    vectors: Vectors  # the photos or faces that were looked at
    rows: np.ndarray | None  # which of them stands for each scored photo; None if each does
    values: np.ndarray
    ages: Ages | None = None  # of all of `vectors`
    standings: Sequence[Standing] = ()

    @property
    def photos(self) -> np.ndarray:
        """Each value's place in the catalog."""
        return self.vectors.owners if self.rows is None else self.vectors.owners[self.rows]


@runtime_checkable
class Scorer(Protocol):
    @property
    def views(self) -> Sequence[View]:
        """What must be indexed for it. The first is what its ranking shows."""

    @property
    def blocks(self) -> Blocks:
        """What it needs besides their embeddings."""

    @property
    def title(self) -> str: ...

    @property
    def ends(self) -> Ends: ...

    def score(self, snapshot: Snapshot) -> Scores: ...


@dataclass(frozen=True)
class AxisScorer:
    """A straight axis, or the trained model that it holds."""

    axis: Axis

    @property
    def views(self) -> Sequence[View]:
        return [self.axis.view]

    @property
    def blocks(self) -> Blocks:
        return self.axis.blocks

    @property
    def title(self) -> str:
        return self.axis.title

    @property
    def ends(self) -> Ends:
        return self.axis.ends

    def score(self, snapshot: Snapshot) -> Scores:
        axis, features = self.axis, snapshot.features(self.axis.view)
        vectors = features.having(axis.blocks)
        if axis.head and len(vectors):
            vectors.check_width(len(axis.vector))
        values = (
            _applied(axis, vectors) if axis.head or not len(vectors) else features.times(axis.vector, vectors)
        )
        values, ages = with_ages(axis, snapshot, vectors, values)
        return replace(one_a_photo(snapshot.catalog, vectors, values, axis.evidence), ages=ages)


@dataclass(frozen=True)
class FunctionScorer:
    function: ScoreFunction
    views: Sequence[View] = ("photo",)
    blocks: Blocks = NO_BLOCKS
    title: str = ""
    ends: Ends = UNNAMED

    def score(self, snapshot: Snapshot) -> Scores:
        vectors = snapshot.vectors(self.views[0])
        values = _applied(lambda matrix: self.function(matrix.copy()), vectors)  # it may work in place
        return one_a_photo(snapshot.catalog, vectors, values, Evidence())


@dataclass(frozen=True)
class FileOrder:
    """By path, with each photo seen as `evidence` sees it: whole, or by a face."""

    evidence: Evidence = Evidence()
    blocks: Blocks = NO_BLOCKS
    title: str = ""
    ends: Ends = UNNAMED

    @property
    def views(self) -> Sequence[View]:
        return [self.evidence.view]

    def score(self, snapshot: Snapshot) -> Scores:
        vectors = snapshot.vectors(self.evidence.view)
        return one_a_photo(snapshot.catalog, vectors, np.zeros(len(vectors), np.float32), self.evidence)


def _applied(function: ScoreFunction, vectors: Vectors) -> np.ndarray:
    values = np.asarray(function(vectors.matrix) if len(vectors) else (), np.float32).reshape(-1)
    if len(values) != len(vectors) or not np.isfinite(values).all():
        raise RankvizError("A scorer must map (n, d) vectors to n finite numbers.")
    return values


def one_a_photo(catalog: Catalog, vectors: Vectors, values: np.ndarray, evidence: Evidence) -> Scores:
    """Of a photo's faces, the one that counts."""
    if not vectors.boxes.shape[1]:
        return Scores(vectors, None, values)
    firsts = vectors.firsts
    counts = np.diff(firsts, append=len(vectors))
    rows = firsts.copy()
    if evidence.face != "main":
        best = (np.minimum if evidence.face == "lowest" else np.maximum).reduceat(values, firsts)
        winners = np.flatnonzero(values == np.repeat(best, counts))
        rows = winners[np.searchsorted(winners, firsts)]
    for id, face in evidence.chosen_faces.items():
        chosen = np.flatnonzero(
            (vectors.owners == catalog.photo_with(bytes.fromhex(id))) & (vectors.faces == face)
        )
        rows[np.searchsorted(firsts, chosen, "right") - 1] = chosen
    return Scores(vectors, rows, values[rows])
