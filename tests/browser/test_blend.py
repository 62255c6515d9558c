from playwright.sync_api import expect

from tests.support.families import family_album


def test_smiling_sharp_and_beautiful(screen, data, tmp_path):
    page = screen.page
    screen.open(family_album(data, tmp_path / "family", slice(4)))
    screen.do("", lambda: page.click("[data-view=faces]"))
    screen.type_words("serious", "smiling")
    screen.wait_for_work()
    for preset in ("Sharpness", "Aesthetics"):
        screen.do("blend_with", lambda preset=preset: screen.choose("#blend", f"Preset: {preset}"))
        screen.wait_for_work()
    expect(page.locator("#axis-title")).to_have_text("serious → smiling + sharpness + aesthetics")
    even = screen.strip()
    page.get_by_label("Weight of sharpness").click()
    screen.do("weigh_part", lambda: page.keyboard.press("End"))
    expect(page.locator("#parts .part").nth(1)).to_contain_text("×5")
    expect(page.get_by_label("Weight of sharpness")).to_be_focused()
    assert (sharp := screen.strip()) != even
    screen.visit()
    assert screen.strip() == sharp
    screen.at(0).click()
    expect(page.locator("#viewer-why")).to_contain_text("sharpness ×5: ")
    page.keyboard.press("Escape")
    screen.do("weigh_part", lambda: page.get_by_label("Take aesthetics out of the blend").click())
    screen.type_words("plain", "festive")
    expect(page.locator("#axis-title")).to_have_text("serious → smiling + sharpness + plain → festive")
