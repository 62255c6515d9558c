"""Choosing the best N, and putting photos in order by hand."""

import csv
import re
import shutil

import pytest
from playwright.sync_api import expect

from .test_phone import Fingers


@pytest.fixture
def sorted_album(screen, sample, tmp_path):
    (folder := tmp_path / "year").mkdir()
    for file in sorted(sample.glob("*-0[12].jpg"))[:16]:
        shutil.copy(file, folder)
    screen.open(folder)
    screen.type_words("dull", "beautiful")


def tiles(screen, count):
    expect(screen.tiles).to_have_count(count)
    expect(screen.at(count - 1)).to_have_attribute("aria-label", re.compile("100th percentile"))
    return [screen.at(position).get_attribute("title") for position in range(count)]


def expect_order(screen, names):
    expect(screen.tiles).to_have_count(len(names))
    for position, name in enumerate(names):
        expect(screen.at(position)).to_have_attribute("title", name)


def test_the_best_are_moved_swapped_exported_and_remembered(screen, sorted_album, app):
    page = screen.page
    page.click("#narrow")
    screen.type("#best", "5")
    screen.do("set_best", lambda: page.keyboard.press("Enter"))
    a, b, c, d, e = tiles(screen, 5)
    screen.at(0).drag_to(screen.at(3))
    expect_order(screen, [b, c, d, a, e])
    screen.walk_to(screen.at(4))
    for key in ",,,.":
        page.keyboard.press(key)
    expect_order(screen, [b, c, e, d, a])
    screen.do("swap_pick", lambda: page.keyboard.press("r"))
    expect(screen.at(2)).not_to_have_attribute("title", e)
    mine = [b, c, screen.at(2).get_attribute("title"), d, a]
    screen.type_words("bright", "dark")
    expect_order(screen, mine)
    assert screen.strip(5) == mine
    page.goto("about:blank")
    app.stop()
    app.start()
    screen.visit()
    expect_order(screen, mine)
    page.click("#export")
    screen.choose("[name=format]", "CSV table")
    with page.expect_download() as download:
        page.click("#export-go")
    assert [row["path"] for row in csv.DictReader(download.value.path().read_text().splitlines())] == mine
    page.keyboard.press("Escape")
    screen.do("set_best", lambda: page.click("#picked-chip"))
    expect(screen.tiles).to_have_count(16)
    page.click("#narrow")
    screen.choose("#orders", page.locator("#orders option").last.inner_text())
    expect_order(screen, mine)


def test_a_selection_is_arranged_with_a_finger(screen, sorted_album):
    page = screen.page
    a, b, c = tiles(screen, 16)[1:4]
    for position in (1, 2, 3):
        screen.at(position).click(modifiers=["ControlOrMeta"])
    page.set_viewport_size({"width": 390, "height": 800})
    fingers = Fingers(page)
    expect(page.locator("#selection-export")).to_be_in_viewport(ratio=1)
    fingers.tap(page.locator("#selection-arrange"))
    expect_order(screen, [a, b, c])
    (x, y), (to_x, to_y) = fingers.middle(screen.at(2).locator(".grip")), fingers.middle(screen.at(0))
    for step in range(6):
        fingers.touch("Move" if step else "Start", (x + (to_x - x) * step / 5, y + (to_y - y) * step / 5))
    fingers.touch("End")
    expect_order(screen, [c, a, b])
    fingers.tap(screen.at(0).locator(".swap"))
    expect(screen.at(0)).not_to_have_attribute("title", c)
    expect_order(screen, [screen.at(0).get_attribute("title"), a, b])
    expect(page.locator("#viewer")).to_be_hidden()
