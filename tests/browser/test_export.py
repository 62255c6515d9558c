import csv
import zipfile

import av
from playwright.sync_api import expect


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value


def test_the_highest_come_first_without_the_rejected_and_a_reload_forgets_the_result(screen, cats, tmp_path):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    best, second = screen.strip()[-1], screen.at(18).get_attribute("title")
    screen.at(19).click()
    expect(page.locator("#viewer-name")).to_have_text(best)
    screen.do("mark", lambda: page.keyboard.press("x"))
    page.keyboard.press("Escape")

    page.click("#export")
    expect(page.locator("#export-scope")).to_have_text("Includes 1 rejected photo.")
    screen.choose("#export-form [name=part]", "The highest")
    screen.type("#export-form [name=count]", "3")
    expect(page.locator("#export-go")).to_have_text("Export 3 photos")
    expect(page.locator("#export-scope")).to_have_text("Leaves out 1 rejected photo.")
    names = zipfile.ZipFile(downloaded(page, "#export-go").path()).namelist()
    assert names[0] == f"001 {second}" and len(names) == 3

    page.click("#export-back")
    screen.choose("#export-form [name=format]", "CSV table")
    screen.choose("#export-form [name=first]", "The lowest")
    rows = list(csv.DictReader(downloaded(page, "#export-go").path().read_text().splitlines()))
    assert [row["path"] for row in rows] == [name[4:] for name in reversed(names)]

    screen.visit()
    page.click("#export")
    expect(page.locator("#export-go")).to_have_text("Export 20 photos")
    screen.choose("#export-form [name=format]", "Copies in a folder")
    screen.type("#export-form [name=folder]", f'"{tmp_path}/my best"')
    page.click("#export-go")
    expect(page.locator("#export-status")).to_have_text("Exported 20 photos.")
    assert len(list((tmp_path / "my best").glob("*.jpg"))) == 20


def test_a_film_can_be_stopped_and_made_again(screen, cats):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    page.click("#export")
    screen.choose("#export-form [name=format]", "Film (MP4)")
    screen.choose("#export-form [name=caption]", "Date")
    screen.type("#export-form [name=seconds]", "600")
    page.click("#export-go")
    expect(page.locator("#export-status")).to_contain_text("Making the film", timeout=30_000)
    page.click("#export-stop")
    expect(page.locator("#export-status")).to_have_text("Stopped.")
    page.click("#export-back")
    screen.type("#export-form [name=seconds]", "2")
    expect(page.locator("#export-scope")).to_contain_text("Shows up to 2 of")
    assert av.open(downloaded(page, "#export-go").path()).duration == 2_000_000
    expect(page.locator("#export-status")).to_contain_text("Made a film of")


def test_a_refused_download_shows_the_reason_and_saves_nothing(screen, cats):
    page, saved = screen.page, []
    page.on("download", lambda download: saved.append(download.suggested_filename))
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    screen.do("pin", lambda: page.click("#pin"))
    page.click("#show-sheet")
    downloaded(page, "#sheet-png")
    page.route("**/api/sheet?*", lambda route: route.fulfill(status=400, json={"error": "No room is left."}))
    page.click("#sheet-pdf")
    expect(page.locator(".toast.error")).to_contain_text("No room is left.")
    assert saved == ["sheet.png"]
