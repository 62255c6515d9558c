import numpy as np
import pytest

from rankviz import Album, Axis, RankvizError
from rankviz.axes.features import NO_BLOCKS
from rankviz.axes.labels import srcc
from tests.support.photos import levels


def agreement(album, axis):
    return srcc(levels(album.rank(axis).paths), np.arange(len(album)))


def test_answers_turn_a_wrong_axis_round_and_undo_takes_them_back(album):
    wrong = album.axis(low="126.png", high="120.png")
    refiner = album.refine(wrong)
    for _ in range(20):
        lower, higher = sorted(refiner.next_pair(), key=lambda path: levels([path]))
        refiner.answer(lower=lower, higher=higher)
    assert agreement(album, wrong) < 0 and agreement(album, refiner.axis) > 0.95
    assert 0 < refiner.axis.trust.agreed < refiner.axis.trust.asked == 20
    for _ in range(25):
        refiner.undo()
    assert refiner.axis is wrong


def test_skipping_offers_another_pair_and_one_photo_is_no_pair(album):
    refiner = album.refine(Axis("colours", album.axis(low="0.png", high="234.png").vector))
    assert not set(refiner.next_pair()) & set(refiner.next_pair())
    with pytest.raises(RankvizError, match="same photo"):
        refiner.answer("6.png", "6.png")


def test_a_dragged_photo_moves_to_where_it_was_put(sample, clip_workspace):
    album = Album.open(sample)
    axis = album.axis(low_text="dark", high_text="bright")
    photo = album.rank(axis).at(20)
    moved = album.rank(album.refine(axis).place(photo.path, 85))
    assert moved[moved.position_of(photo.id)].percentile > 60


def test_in_another_album_a_dragged_photo_keeps_its_neighbours_not_its_percentile(album):
    axis = album.refine(album.axis(low="0.png", high="234.png")).place("120.png", 70)
    here, elsewhere = (
        axis.evidence.observations(None, key, NO_BLOCKS, np.empty(0))
        for key in (album.fitter.album_key, "another")
    )
    assert here.places.tolist() == [0.7] and here.lower is None
    assert elsewhere.placed is None and len(elsewhere.lower) == 2


def test_swapping_keeps_low_and_high_as_names(album):
    swapped = album.axis(low="0.png", high="234.png").swapped()
    assert (swapped.low_name, swapped.high_name) == ("low", "high")
