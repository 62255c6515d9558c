from PIL import Image
from playwright.sync_api import expect


def test_dates_say_where_they_came_from_and_a_filter_counts_the_undated(screen, sample, tmp_path):
    page, folder = screen.page, tmp_path / "chat"
    folder.mkdir()
    for number, name in enumerate(("IMG-20210315-WA0002", "scan_1042", "scan_1043"), 1):
        with Image.open(sample / f"coffee-0{number}.jpg") as photo:
            photo.save(folder / f"{name}.jpg")
    screen.open(folder)
    screen.at(0).click()
    expect(page.locator("#viewer-date")).to_have_text("15 March 2021, from the file’s name")
    page.screenshot(path=tmp_path / "date.png")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-date")).to_have_text("No date")
    page.keyboard.press("Escape")
    page.click("#narrow")
    screen.type("[name=since]", "2021")
    page.keyboard.press("Tab")
    expect(page.locator("#narrow-undated")).to_have_text("2 undated photos left out")
    page.screenshot(path=tmp_path / "undated.png")
    page.click("#filters .chip")
    expect(page.locator("#narrow-undated")).to_be_hidden()
