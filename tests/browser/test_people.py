import re

from playwright.sync_api import expect

from tests.support.families import family_album


def shown(screen):
    return set(screen.tiles.evaluate_all("(tiles) => tiles.map((tile) => tile.title.split('-')[0])"))


def test_one_person_is_picked_named_checked_merged_and_forgotten(screen, data, tmp_path):
    page = screen.page
    screen.open(family_album(data, tmp_path / "family"))
    screen.tile("group.jpg").click()
    page.get_by_role("button", name="Only this person").click()
    expect(page.locator("#viewer-faces button")).to_have_count(2)
    screen.do("only_person", page.locator("#viewer-faces button").last.click)
    screen.wait_for_work()
    expect(page.locator("#filters")).to_have_text("This person")
    expect(screen.tile("b1-0.jpg")).to_have_count(0)
    assert shown(screen) == {"a18", "group.jpg"}

    page.click("#check-person")
    expect(page.locator("#person-name")).to_be_focused()
    page.keyboard.type("Sunny <b>")
    screen.do("name_person", lambda: page.keyboard.press("Enter"))
    expect(page.locator("#person-question")).to_have_text("Is this Sunny <b>?")
    expect(page.locator("#person-asking")).to_be_focused()
    first = page.get_attribute("#person-face", "src")
    screen.do("answer_person", lambda: page.keyboard.press("y"))
    expect(page.locator("#person-status")).to_contain_text("1 answer so far")
    screen.do("answer_person", lambda: page.keyboard.press("z"))
    expect(page.locator("#person-face")).to_have_attribute("src", first)
    page.keyboard.press("Escape")

    screen.do("use_preset", page.locator("#presets button", has_text="Age").click)
    expect(page.locator("#face-choice")).to_be_hidden()
    screen.tile("a18-0.jpg").click()
    screen.do("answer_person", page.locator("#viewer-faces [aria-pressed=true]").click)
    page.keyboard.press("Escape")
    screen.tile("group.jpg").click()
    expect(page.locator("#viewer-faces button").last).to_have_attribute("aria-pressed", "true")
    screen.do("answer_person", lambda: page.get_by_role("button", name="Not Sunny <b>").click())
    page.keyboard.press("Escape")
    expect(screen.tile("group.jpg")).to_have_count(0)
    page.click("#check-person")
    screen.do("answer_person", lambda: page.click("#person-undo"))
    page.keyboard.press("Escape")
    expect(screen.tile("group.jpg")).to_have_count(1)

    screen.visit()
    page.click("#narrow")
    expect(page.locator("#people button").first).to_have_attribute("aria-pressed", "true")
    screen.do("narrow", page.locator("#people button").nth(1).click)
    page.click("#check-person")
    clicked = page.locator("#people [aria-pressed=true] img").get_attribute("src")
    expect(page.locator("#person-portrait")).to_have_attribute("src", clicked)
    screen.type("#person-name", "sunny <B>")
    page.keyboard.press("Enter")
    expect(page.locator("#person-asking")).to_be_hidden()
    screen.do("name_person", lambda: page.click("#person-merge"))
    expect(page.locator("#person-name")).to_have_value("Sunny <b>")
    expect(page.locator("#person-status")).to_have_text(re.compile(r"^(1[3-9]|2\d) photos"))
    page.click("#person-forget")
    screen.do("forget_person", lambda: page.click("#person-forget-yes"))
    expect(page.locator("#person-dialog")).to_be_hidden()
    expect(page.locator("#people")).not_to_contain_text("Sunny")
    expect(page.locator("#filters button")).to_have_count(0)
