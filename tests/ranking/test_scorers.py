"""One contract for everything that can put an album in order."""

from dataclasses import replace

import numpy as np
import pytest

from rankviz import Filter, RankvizError
from rankviz.axes.head import Head
from rankviz.ranking.scorers import AxisScorer, FileOrder, FunctionScorer, Scorer, Scores


class NameLength:
    """One from outside the package, which looks at no vector."""

    views, blocks, title, ends = ("photo",), frozenset(), "Name length", ("short", "long")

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


def test_a_function_that_works_in_place_changes_no_later_order(album):
    before = album.rank(straight(album)).scores
    album.rank(lambda vectors: vectors.__imul__(-1)[:, 0])
    assert np.array_equal(album.rank(straight(album)).scores, before)


@pytest.mark.parametrize(
    "mistyped",
    [
        lambda album: album.axis(low="0.png", view="face"),
        lambda album: album.axis(low="0.png", face="oldest"),
        lambda album: album.axis(labels_from="date"),
        lambda album: album.index(view="face"),
        lambda album: album.mark("0.png", "keep"),
        lambda album: Filter(mark="keep"),
        lambda album: album.unranked().select(paths=["O.png"]),
    ],
)
def test_a_mistyped_choice_is_refused(album, mistyped):
    with pytest.raises(RankvizError, match="Choose from|no photo"):
        mistyped(album)


def test_photos_are_selected_by_any_kind_of_path(album, greys):
    for paths in ("6.png", [greys / "6.png"]):
        assert album.unranked().select(paths=paths).paths == ["6.png"]
