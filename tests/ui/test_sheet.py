import io

import pytest
from PIL import Image

from tests.support.page import Page
from tests.support.photos import paint


@pytest.fixture
def pinned(page):
    page.add("low", "0.png")
    page.add("high", "234.png")
    page.do("pin")
    return page


def picture(page):
    return Image.open(io.BytesIO(page.get("sheet", format="png").content))


def test_a_row_stays_through_a_filter_another_album_and_a_restart(pinned, colours, tmp_path):
    pinned.do("name_row", index=0, title="Light", low_name="", high_name="lit")
    rows, drawn = pinned.do("swap_tile", index=0, tile=2, step=1)["sheet"], picture(pinned)
    assert (rows[0]["title"], rows[0]["low_name"]) == ("Light", "")
    assert pinned.do("narrow", wanted={"mark": "kept"})["sheet"] == rows
    pinned.do("open", folder=str(paint(tmp_path / "other" / "7.png", 7).parent))
    assert pinned.settled()["sheet"] == rows
    again = Page(colours)
    assert again.settled()["sheet"] == rows and picture(again) == drawn
    again.session.close()


def test_the_count_changes_within_the_order_that_was_added(pinned):
    order = [photo["id"] for photo in pinned.photos()]
    pinned.do("swap")
    for count in range(2, 16):
        (row,) = pinned.do("lay_out_sheet", count=count, footer=False)["sheet"]
        places = [order.index(tile["id"]) / 39 for tile in row["strip"]]
        assert places == pytest.approx([step / (count - 1) for step in range(count)], abs=0.013)
    assert pinned.post("lay_out_sheet", count=16, footer=True).status_code >= 400


def test_one_axis_can_be_added_for_each_filter_but_one_strip_only_once(pinned):
    assert "already" in pinned.post("pin").json()["error"]
    pinned.do("narrow", wanted={"axis": "draft:", "between": [94, 100]})
    state = pinned.do("pin")
    assert [len(row["strip"]) for row in state["sheet"]] == [11, 3] and len(state["strip"]) == 3
    assert pinned.do("unpin", index=0)["sheet"] == state["sheet"][1:]


def test_a_forgotten_album_leaves_no_picture_or_path_on_the_sheet(pinned, greys, tmp_path):
    rows = pinned.settled()["sheet"]
    pinned.do("open", folder=str(paint(tmp_path / "other" / "7.png", 7).parent))
    pinned.settled()
    (row,) = pinned.do("forget_album", folder=str(greys))["sheet"]
    assert {tile["id"] for tile in row["strip"]} == {None}
    assert "no longer indexed" in pinned.get("sheet", format="pdf").json()["error"]
    stored = pinned.session.workspace.settings.get(f"ui.sheet.{pinned.session.encoder.name}")
    assert b"greys" not in stored and b"120.png" not in stored
    pinned.do("open", folder=str(greys))
    assert pinned.settled()["sheet"] == rows
