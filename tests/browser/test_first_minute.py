import re
from collections import Counter
from functools import partial

from playwright.sync_api import expect


def open_sample(screen):
    screen.show_opener()
    screen.do("open_sample", screen.page.locator("#open-sample").click)
    screen.wait_for_work()


def test_the_sample_opens_mixed_and_sorted_and_gives_way(screen, cats):
    page = screen.page
    open_sample(screen)
    assert len({name.split("-")[0] for name in screen.strip()}) >= 5
    for at in range(16):
        expect(screen.at(at)).to_have_attribute("title", re.compile("-"))
    first_rows = Counter(screen.at(at).get_attribute("title").split("-")[0] for at in range(16))
    assert len(first_rows) >= 4 and max(first_rows.values()) <= 8
    assert "SRCC" not in page.inner_text("#explore")
    page.get_by_text("Figures and terms").click()
    expect(page.locator("#provenance")).to_be_visible()

    screen.do("set_words", page.locator("#invitation").get_by_text("indoors → outdoors").click)
    expect(page.locator("#axis-title")).to_have_text("indoors → outdoors")
    expect(page.locator("#evidence .chip, #invitation .chip")).to_have_count(0)

    screen.do("undo", page.locator("#undo").click)
    screen.show_opener()
    screen.type("#folder", str(cats[0]))
    page.keyboard.press("Enter")
    expect(page.locator("#axis-title")).to_have_text("Sort by what?")


def test_a_preset_with_nothing_to_work_on_says_so(screen):
    page = screen.page
    open_sample(screen)
    for preset, reason in (("Age", "copies of just two"), ("Crowd", "no groups")):
        screen.do("use_preset", page.locator("#presets").get_by_text(preset).click)
        screen.wait_for_work()
        expect(page.locator("#hint")).to_contain_text(reason)
        screen.strip(0)
    screen.do("sort_anyway", page.get_by_role("button", name="Sort anyway").click)
    screen.strip()


def test_examples_without_a_face_are_not_called_an_album_without_one(screen, sample):
    page = screen.page
    open_sample(screen)
    screen.do("clear", page.locator("#clear").click)
    for end, name in (("low", "coffee"), ("high", "rocket")):
        screen.do("example", partial(screen.drop, f".end.{end}", sample / f"{name}-01.jpg"))
    screen.do("set_view", page.locator("[data-view=faces]").click)
    screen.wait_for_work()
    expect(page.locator("#hint")).to_contain_text("No face was found in your examples")
    expect(page.locator(".middle .arrow small")).to_be_hidden()
    screen.do("clear", page.locator("#clear").click)


def test_photos_just_beyond_the_cut_can_be_taken_in(screen):
    page = screen.page
    open_sample(screen)
    page.click("#narrow")
    screen.type("[name=text]", "a rocket but no people")
    expect(page.locator("#filters")).to_have_text("Photos of a rocket without people")
    screen.type("[name=text]", "a woman")
    expect(page.locator("#filters")).to_have_text("Photos of a woman")
    expect(page.locator("#near-photos img").first).to_be_visible()
    passing = int(page.inner_text("#narrow-count").split()[0])
    screen.do("narrow", page.locator("#near-photos button").first.click)
    expect(page.locator("#narrow-count")).to_have_text(f"{passing + 1} of 160 photos")
    near = page.locator("#near-photos img").count()
    screen.do("narrow", page.locator("#take-in").click)
    expect(page.locator("#narrow-count")).to_have_text(f"{passing + 1 + near} of 160 photos")

    screen.do("use_preset", page.locator("#presets").get_by_text("Warmth").click)
    page.set_viewport_size({"width": 390, "height": 844})
    screen.visit()
    expect(page.locator("#near-photos img").last).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#presets [aria-pressed=true]")).to_be_in_viewport(ratio=0.95)
    page.click("#narrow")
    screen.type("[name=text]", "a cat")
    expect(page.locator("#narrow-count")).to_have_text("20 of 160 photos")
    expect(page.locator("[name=strictness]")).to_have_value("50")
