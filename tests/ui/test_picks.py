"""A chosen set keeps the user's order, whatever else changes."""

import csv

import pytest

from rankviz.store.catalog import file_key
from tests.ui.test_exports import export


@pytest.fixture
def mine(page):
    page.add("low", "0.png")
    page.add("high", "234.png")
    page.do("set_best", count=4, variety=0)
    assert page.levels() == [216, 222, 228, 234]
    page.do("move_pick", file=file_key("234.png"), position=1)
    assert page.levels() == [216, 234, 222, 228]
    return page


def test_another_count_leaves_the_order_alone(mine):
    mine.do("set_best", count=5, variety=0)
    assert mine.levels() == [216, 234, 222, 228, 210]
    mine.do("set_best", count=3, variety=0)
    assert mine.levels() == [234, 222, 228]


def test_a_rejected_photo_leaves_when_marks_are_applied_and_comes_back_to_its_place(mine):
    assert mine.do("mark", marks={file_key("234.png"): -1})["narrowing"]["marks_pending"]
    mine.do("move_pick", file=file_key("228.png"), position=2)
    assert mine.levels() == [216, 234, 228, 222]
    mine.do("apply_marks")
    assert mine.levels() == [216, 228, 222]
    mine.do("undo_mark")
    mine.do("apply_marks")
    assert mine.levels() == [216, 234, 228, 222]


def test_a_swapped_photo_does_not_return(mine):
    mine.do("swap_pick", file=file_key("234.png"))
    mine.do("swap_pick", file=file_key("210.png"))
    assert mine.levels() == [216, 204, 222, 228]
    assert mine.post("swap_pick", file=file_key("234.png")).status_code == 400


def test_a_part_of_it_is_exported_in_order_with_its_ranks_in_the_album(mine):
    part = {"kind": "selection", "files": [file_key("222.png"), file_key("234.png")]}
    token = export(mine, "export_download", part=part, format="csv")["token"]
    rows = csv.DictReader(mine.get("exported", token=token).text.splitlines())
    assert [(row["path"], row["rank"]) for row in rows] == [("234.png", "40"), ("222.png", "38")]


def test_a_new_order_does_not_replace_an_earlier_one(mine):
    mine.do("set_best", count=0, variety=0)
    orders = mine.do("arrange", files=[file_key("60.png"), file_key("6.png")])["narrowing"]["picks"]["orders"]
    assert mine.levels() == [6, 60] and [size for _, size in orders] == [2, 4]
    mine.do("reopen_order", changed=orders[1][0])
    assert mine.levels() == [216, 234, 222, 228]
