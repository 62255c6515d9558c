from playwright.sync_api import expect


def stacked(screen, shoot):
    """Four tiles, of which the second is the burst."""
    screen.open(shoot)
    screen.page.click("#stack-bursts")
    expect(screen.at(1).locator(".stack")).to_have_text("3")


def expect_marks(things, *marks):
    for at, mark in enumerate(marks):
        expect(things.nth(at)).to_have_attribute("data-mark", mark)
