"""On made-up faces: each is what all faces share, plus its person's looks, plus its day's."""

import numpy as np
import pytest

from rankviz.encoders.base import unit
from rankviz.indexing.vectors import Vectors
from rankviz.people.recognition import margins
from rankviz.ranking.face_space import FaceSpace


def faces_of(people):
    random = np.random.default_rng(0)
    shared, looks, days = (unit(random.normal(size=(count, 512))) for count in (1, 50, len(people)))
    return unit(shared + 0.5 * looks[people] + 0.45 * days).astype(np.float32)


def placed(faces):
    count = len(faces)
    rows = np.arange(count)
    return FaceSpace(Vectors(faces, rows, rows * 0, np.zeros((count, 4)), np.ones(count, bool))).faces


@pytest.mark.parametrize("count", [1, 2, 5, 10])
def test_the_few_strangers_of_a_small_album_stay_apart(count):
    faces = placed(faces_of(np.arange(count)))
    assert np.flatnonzero(margins(faces, faces[:1], faces[:0]) > 0).tolist() == [0]


def test_copies_change_nothing_for_the_other_faces():
    faces = faces_of(np.arange(100) % 5)
    with_copies = placed(np.concatenate([faces, np.repeat(faces[:30], 12, axis=0)]))
    assert np.allclose(with_copies[:100], placed(faces), atol=1e-3)


def test_the_newest_answers_count_among_hundreds():
    faces = unit(np.random.default_rng(0).normal(size=(700, 512))).astype(np.float32)
    assert (margins(faces[-20:], faces, faces[:0]) > 0).all()
    look_alikes = unit(faces[:20] + 0.4 * faces[20:40])
    assert (margins(look_alikes, faces[:20], faces[:0]) > 0).all()
    assert (margins(look_alikes, faces[:20], np.concatenate([faces[40:], look_alikes])) < 0).all()
