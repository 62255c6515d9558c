"""The keyboard keeps its place when the control under it goes."""

from playwright.sync_api import expect

from .conftest import MOST_TAB_STOPS


def tab_to(page, selector, key="Tab"):
    for _ in range(MOST_TAB_STOPS):
        if page.locator(f"{selector}:focus").count():
            break
        page.keyboard.press(key)
    expect(page.locator(selector)).to_be_focused()


def test_the_focus_stays_by_a_button_that_is_disabled_or_removed(screen, cats):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("dark", "bright")
    tab_to(page, "#clear", "Shift+Tab")
    screen.do("clear", lambda: page.keyboard.press("Enter"))
    expect(page.locator("#clear")).to_be_disabled()
    expect(page.locator(":focus > #clear")).to_have_count(1)
    page.keyboard.press("Enter")  # presses no neighbour
    page.keyboard.press("Tab")
    expect(page.locator("#undo")).to_be_focused()
    expect(page.locator("#axis-title")).to_have_text("Sort by what?")

    screen.do("use_preset", page.locator("#presets").get_by_text("Brightness").click)
    tab_to(page, "#evidence .chip")
    screen.do("forget", lambda: page.keyboard.press("Enter"))
    expect(page.locator("#evidence .chip")).to_have_count(0)
    expect(page.locator("#axis:focus-within")).to_have_count(1)


def test_the_keys_of_a_dialog_outlast_a_button_that_is_disabled(screen, cats):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("a dark mood", "a cheerful mood")
    screen.do("next_pair", page.locator("#refine").click)
    question = "Which of these two belongs nearer “a cheerful mood”?"
    expect(page.locator("#refine-question")).to_have_text(question)
    screen.do("answer", lambda: page.keyboard.press("ArrowLeft"))
    screen.do("take_back_answer", page.locator("#refine-undo").click)
    expect(page.locator("#refine-undo")).to_be_disabled()
    expect(page.locator("#refine-dialog")).to_be_focused()
    screen.do("answer", lambda: page.keyboard.press("ArrowRight"))
    expect(page.locator("#refine-status")).to_contain_text("1 answer so far")
