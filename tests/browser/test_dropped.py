"""Dropping folders, a copy that breaks off, forgetting, and what the browser keeps."""

import re
import shutil
from collections import Counter

from playwright.sync_api import expect


def drop_from_disk(screen, *paths):
    """As the system's file manager does, which alone can hand over folders."""
    box = screen.page.locator("#choose-photos").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser = screen.page.context.new_cdp_session(screen.page)
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        )


def test_two_cards_keep_their_files_apart_and_refusals_stay_listed(screen, sample, tmp_path):
    page, cards = screen.page, [tmp_path / card / "DCIM" for card in "ab"]
    for number, card in enumerate(cards, 1):
        card.mkdir(parents=True)
        shutil.copy(sample / f"chelsea-0{number}.jpg", card / "IMG.jpg")
    (cards[1] / "IMG.xmp").touch()
    (cards[0] / "clip.mov").touch()
    screen.show_opener()
    screen.do("open_drop", lambda: drop_from_disk(screen, *cards))
    screen.wait_for_work()
    expect(screen.tiles).to_have_count(2)
    (sidecar,) = screen.app.home.rglob("IMG.xmp")
    assert sidecar.with_suffix(".jpg").read_bytes() == (cards[1] / "IMG.jpg").read_bytes()
    page.reload()
    page.click("#show-skipped")
    expect(page.locator("#skipped")).to_have_text("DCIM/clip.movnot a photo or a sidecar")


def test_a_reload_during_copying_says_how_many_arrived(screen, sample):
    page = screen.page
    page.route(re.compile("upload/photo.*chelsea-03"), lambda route: None)  # a slow file
    screen.show_opener()
    with page.expect_request(re.compile("chelsea-03")):
        drop_from_disk(screen, *(sample / f"chelsea-0{number}.jpg" for number in range(1, 6)))
    page.reload()
    expect(page.locator("#unfinished-drops")).to_contain_text("2 of 5 files arrived")
    screen.do("open_drop", page.get_by_role("button", name="Open it").click)
    screen.wait_for_work()
    expect(screen.tiles).to_have_count(2)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#unfinished-drops")).to_be_empty()
    screen.show_opener()
    expect(page.locator("#dropped")).to_contain_text("2 of 5 files arrived")


def test_a_picture_is_fetched_once_and_leaves_the_screen_when_forgotten(screen, cats):
    page, fetched = screen.page, Counter()
    screen.open(cats[0])
    page.reload()
    page.on("response", lambda reply: fetched.update([reply.url] * (reply.request.resource_type == "image")))
    for position, end in ((0, "l"), (1, "h")):
        screen.walk_to(screen.at(position))
        screen.do("add_example", lambda end=end: page.keyboard.press(end))
    screen.do("swap", lambda: page.click("#swap"))
    page.request_gc()
    screen.do("swap", lambda: page.click("#swap"))
    screen.at(0).click()
    for key in ("ArrowRight", "ArrowLeft", "Escape"):
        expect(page.locator("#viewer-image")).to_have_attribute("src", re.compile("/large/"))
        shown = page.locator("#viewer-name").inner_text()
        page.keyboard.press(key)
        if key != "Escape":
            expect(page.locator("#viewer-name")).not_to_have_text(shown)
    assert set(fetched.values()) == {1}, fetched

    screen.show_opener()
    page.click("#show-storage")
    page.get_by_role("button", name=f"Forget {cats[0].name}").click()
    expect(page.locator("#storage-question")).to_contain_text(str(cats[0]))
    page.click("#storage-yes")
    expect(page.locator("#storage-outcome")).to_contain_text("Forgot 20 photos.")
    expect(page.locator("#rv img[src]")).to_have_count(0)
    expect(page.locator(".example")).to_have_count(2)
    expect(page.locator("#folder")).to_have_value("")
