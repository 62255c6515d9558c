"""The order on screen holds still while an album is being indexed."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from rankviz.axes.axis import Axis, blend_of
from rankviz.axes.evidence import Evidence
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.blends import scorer_of
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.snapshot import Derived, Snapshot
from rankviz.ui.session.orders import Order, _is_due


def with_faces_of(album, count):
    """Every photo is indexed whole, and the first `count` for faces."""

    def features(view):
        photos = np.arange(40 if view == "photo" else count)
        matrix = np.random.default_rng(0).random((len(photos), 2), "f4")
        return Features(Vectors(matrix, photos, 0 * photos, matrix[:, :0], np.arange(40) < len(photos)))

    return Snapshot(album.catalog, count, features, Derived(album.encoder.cut_offs))


@pytest.mark.parametrize(("searched", "is_due"), [(11, False), (13, True)])
def test_a_blend_waits_for_its_slowest_view_to_grow(album, searched, is_due):
    vector = np.ones(2, "f4")
    axis = blend_of([(Axis("any", vector, Evidence(view=view)), 1) for view in ("photo", "faces")])
    ranking = Ranking.of(with_faces_of(album, 10), scorer_of(axis))
    order = Order(ranking, axis, 10, None, 0, [], "", False)
    source = SimpleNamespace(revision=searched, snapshot=with_faces_of(album, searched))
    indexing = SimpleNamespace(busy=True, began=time.monotonic())
    assert _is_due(order, SimpleNamespace(source=source), indexing) == is_due
