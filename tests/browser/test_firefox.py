"""One sort, and the checks of boxes and Tab. In Firefox, Playwright cannot drag or use an open list."""

import pytest
from playwright.sync_api import expect

from .conftest import BROWSER, MOST_TAB_STOPS
from .sweep import Sweep, selector_of

pytestmark = pytest.mark.skipif(BROWSER != "firefox", reason="in Chromium the whole sweep runs")


def keyboard_faults(sweep, within):
    """Once Tab has left the page, Firefox sends it no focus events, so each stop is asked for."""
    page, sweep.within = sweep.page, within
    sweep.rest()
    controls = [control for control in sweep.look().values() if not control.chosen]
    stops = page.evaluate_handle("new Set()")
    for _ in range(MOST_TAB_STOPS):
        page.keyboard.press("Tab")
        stops.evaluate("(stops) => void stops.add(document.activeElement)")
    faults = []
    for control in controls:
        fellows = page.locator(selector_of(control.target) if control.roving else control.target)
        is_stop = fellows.evaluate_all("(nodes, stops) => nodes.some((node) => stops.has(node))", stops)
        if not (is_stop or control.has_key):
            faults.append(f"{control.address} is no tab stop")
    boxes = [control for control in controls if control.kind == "box"]
    assert boxes
    for control in boxes:
        box = page.locator(control.target)
        held = box.input_value()
        if problem := sweep.operate(control):
            faults.append(f"{control.address} {problem}")
        sweep.replace_text(box, held)
        page.keyboard.press("Tab")
        sweep.rest()
    return faults


def test_a_sort_and_the_keyboard(screen, cats, tmp_path):
    page, (folder, by_sharpness), sweep = screen.page, cats, Sweep(screen, tmp_path)
    faults = keyboard_faults(sweep, "body")

    screen.open(folder)
    screen.tile(by_sharpness[0]).hover()
    screen.do("add_example", lambda: screen.tile(by_sharpness[0]).locator(".low").click())
    screen.walk_to(screen.tile(by_sharpness[-1]))
    screen.do("add_example", lambda: page.keyboard.press("h"))
    strip = screen.strip()
    assert strip[0] in by_sharpness[:5] and strip[-1] in by_sharpness[-5:]
    expect(screen.at(0)).to_have_attribute("title", strip[0])

    page.click("#narrow")
    faults += keyboard_faults(sweep, "#rv")
    page.get_by_role("tab", name="Evaluate").click()
    page.click("#ev-part-settings > summary")
    faults += keyboard_faults(sweep, "#ev")
    assert not faults
