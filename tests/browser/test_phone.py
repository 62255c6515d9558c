"""Culling with fingers, on a small screen."""

import pytest
from playwright.sync_api import expect

from .culling import expect_marks, stacked

UPRIGHT, SIDEWAYS = {"width": 375, "height": 667}, {"width": 667, "height": 375}


class Fingers:
    def __init__(self, page):
        self.page, self.browser = page, page.context.new_cdp_session(page)
        self.browser.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})

    def touch(self, kind, *points):
        touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        self.browser.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    def middle(self, thing):
        thing.scroll_into_view_if_needed()
        box = thing.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def tap(self, thing):
        self.touch("Start", self.middle(thing))
        self.touch("End")

    def slide(self, thing, *paths):
        """Each finger goes from one distance to the right of the middle to another."""
        x, y = self.middle(thing)
        for step in range(6):
            points = [(x + start + (end - start) * step / 5, y) for start, end in paths]
            self.touch("Move" if step else "Start", *points)
        self.touch("End")


@pytest.fixture
def fingers(screen, shoot):
    stacked(screen, shoot)
    screen.page.set_viewport_size(UPRIGHT)
    fingers = Fingers(screen.page)
    screen.page.locator("#grid").scroll_into_view_if_needed()
    expect(screen.at(3)).to_have_css("left", "0px")
    return fingers


def assert_fit_for_fingers(page, selector):
    for control in page.locator(selector).filter(visible=True).all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 44, control.evaluate("(control) => control.outerHTML")
        expect(control).to_be_in_viewport(ratio=0.99)


def test_a_long_press_selects_and_then_taps_do(screen, fingers):
    page = screen.page
    fingers.touch("Start", fingers.middle(screen.at(0)))
    expect(page.locator("#selection-count")).to_have_text("1 selected")
    fingers.touch("End")
    fingers.tap(screen.at(2))
    expect(page.locator("#selection-count")).to_have_text("2 selected")
    assert_fit_for_fingers(page, "#selection button")
    fingers.tap(page.locator("#selection-keep"))
    expect_marks(screen.tiles, "kept", "", "kept", "")
    fingers.tap(page.locator("#selection-undo"))
    expect_marks(screen.tiles, "", "", "", "")
    fingers.tap(page.locator("#selection-clear"))
    fingers.tap(screen.at(2))
    expect(page.locator("#viewer-name")).to_have_text("coffee.jpg")


def test_swipes_move_and_a_pinch_magnifies(screen, fingers):
    page = screen.page
    fingers.tap(screen.at(2))
    picture, name = page.locator("#viewer .fit"), page.locator("#viewer-name")
    fingers.slide(picture, (80, -80))
    expect(name).to_have_text("rocket.jpg")
    fingers.slide(picture, (-80, 80))
    expect(name).to_have_text("coffee.jpg")
    fitted = page.locator("#viewer-frame").bounding_box()["width"]
    fingers.slide(picture, (-30, -90), (30, 90))
    magnified = page.get_by_alt_text("coffee.jpg").and_(page.locator("#zoom img"))
    assert magnified.bounding_box()["width"] == pytest.approx(3 * fitted, rel=0.05)
    left = magnified.bounding_box()["x"]
    fingers.slide(picture, (80, -80))
    assert magnified.bounding_box()["x"] == pytest.approx(left - 160, abs=2)
    fingers.slide(picture, (-100, -20), (100, 20))
    expect(page.locator("#zoom")).to_be_hidden()
    expect(name).to_have_text("coffee.jpg")


def test_an_open_stack_holds_the_arrows_and_leaves_room_for_the_photo(screen, fingers):
    page = screen.page
    x, y = fingers.middle(screen.at(1).locator(".stack"))
    fingers.touch("Start", (x - 21, y + 21))
    fingers.touch("End")
    place = page.locator("#viewer-place")
    expect(place).to_contain_text("frame 1 of 3")
    fingers.tap(page.locator("#viewer-next"))
    expect(place).to_contain_text("frame 2 of 3")
    fingers.tap(page.locator("#viewer-next"))
    expect(place).to_contain_text("frame 3 of 3")
    fingers.slide(page.locator("#viewer .fit"), (80, -80))
    expect(page.locator("#rv .toast")).to_contain_text("last frame")
    expect(place).to_contain_text("frame 3 of 3")
    for size in (UPRIGHT, SIDEWAYS):
        page.set_viewport_size(size)
        assert_fit_for_fingers(page, "#viewer :is(button:not(.thumb), select)")
        room = page.locator("#viewer .fit").bounding_box()
        assert min(room["width"], room["height"]) > 280


def test_back_closes_a_dialog_and_then_leaves(screen, fingers):
    page = screen.page
    for opener, dialog in ((page.locator("#show-skipped"), "#skipped-dialog"), (screen.at(2), "#viewer")):
        fingers.tap(opener)
        expect(page.locator(dialog)).to_be_visible()
        page.go_back()
        expect(page.locator(dialog)).to_be_hidden()
        expect(opener).to_be_focused()
    fingers.tap(screen.at(0))
    fingers.tap(page.locator("#viewer > .close"))
    expect(page.locator("#viewer")).to_be_hidden()
    page.go_back(wait_until="commit")
    expect(page).to_have_url("about:blank")
