"""One contract for everything that can put an album in order."""

from dataclasses import replace

import numpy as np
import pytest

from rankviz import Filter
from rankviz.axes.head import Head
from rankviz.ranking.scorers import AxisScorer, FileOrder, FunctionScorer, Scorer, Scores


class NameLength:
    """One from outside the package, which looks at no vector."""

    views, title, ends = ("photo",), "Name length", ("short", "long")

    def score(self, snapshot):
        vectors, paths = snapshot.vectors(), snapshot.catalog.paths
        return Scores(vectors, None, np.array([len(paths[photo]) for photo in vectors.owners], np.float32))


def straight(album):
    return album.axis(low="0.png", high="234.png")


def trained(album):
    axis = straight(album)
    return replace(axis, head=Head(axis.vector[None], np.ones(1), "relu", np.ones(1)))


SCORERS = {
    "axis": lambda album: AxisScorer(straight(album)),
    "trained model": lambda album: AxisScorer(trained(album)),
    "function": lambda _: FunctionScorer(lambda vectors: vectors[:, 0]),
    "file order": lambda _: FileOrder(),
    "another kind": lambda _: NameLength(),
}


@pytest.mark.parametrize("kind", SCORERS)
def test_every_scorer_ranks_filters_and_exports(album, kind, tmp_path):
    scorer = SCORERS[kind](album)
    ranking = album.rank(scorer)
    assert isinstance(scorer, Scorer) and sorted(ranking.paths) == album.catalog.paths
    order = list(zip(ranking.scores.tolist(), ranking.paths, strict=True))
    assert order == sorted(order) and album.rank(scorer).paths == ranking.paths
    assert ranking.names == (scorer.title, *scorer.ends)

    album.mark(ranking.paths[-1], "rejected")
    assert album.rank(scorer, only=Filter(mark="not-rejected")).paths == ranking.paths[:-1]
    assert ranking.select(top=1).paths == [ranking.paths[-2]]
    assert ranking.select(top=3).to_contact_sheet(tmp_path / "best.pdf").written == 3
    assert len(ranking.strip(5).tiles) == 5
