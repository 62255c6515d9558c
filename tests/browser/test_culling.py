import zipfile
from datetime import datetime, timedelta

import pytest
from photo_factory import write_photo
from PIL import Image
from playwright.sync_api import expect


@pytest.fixture
def shoot(sample, tmp_path):
    """A burst of three and three other photos, which must come through each test unchanged."""
    folder, start = tmp_path / "shoot", datetime(2021, 6, 1, 12)
    cat = Image.open(sample / "chelsea-01.jpg").resize((2400, 1600))
    for frame in range(3):
        taken = start + timedelta(seconds=frame)
        write_photo(folder / f"burst/{frame}.jpg", taken=taken, image=cat.rotate(frame / 4), people=["Mia"])
    for year, name in enumerate(("astronaut", "coffee", "rocket"), 2022):
        image = Image.open(sample / f"{name}-01.jpg")
        write_photo(folder / f"{name}.jpg", taken=start.replace(year=year), image=image, rating=year - 2020)
    (folder / "clip.mp4").write_bytes(b"video")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    yield folder
    assert {file: file.read_bytes() for file in before} == before


def test_filter_stack_mark_undo_and_zoom(screen, shoot):
    page = screen.page
    screen.open(shoot)
    expect(page.locator("#show-skipped")).to_have_text("1 file skipped")
    page.click("#narrow")
    page.fill("#narrow-panel [name=text]", "a cat")
    expect(page.locator("#narrow-count")).to_have_text("3 of 6 photos")
    page.select_option("[name=min_stars]", "2")
    expect(page.locator("#grid-empty")).to_contain_text("No photo passes")
    screen.visit()
    expect(page.locator("#filters .chip")).to_have_count(2)
    page.get_by_role("button", name="Remove all").click()
    expect(screen.tiles).to_have_count(6)

    page.click("#narrow")
    screen.do("narrow", lambda: page.select_option("[name=mark]", "unmarked"))
    page.click("#stack-bursts")
    expect(screen.tiles).to_have_count(4)
    expect(screen.at(1).locator(".stack")).to_have_text("3")
    screen.at(1).locator(".stack").click()
    expect(page.locator("#stack .thumb")).to_have_count(3)
    page.keyboard.press("z")
    expect(page.locator("#zoom img")).to_have_js_property("offsetWidth", 2400)
    left = page.locator("#zoom img").evaluate("(image) => image.offsetLeft")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#zoom img")).to_have_js_property("offsetLeft", left - 160)
    for key in "zxpxx":
        page.keyboard.press(key)
    expect(page.locator("#viewer-name")).to_have_text("rocket.jpg")
    page.keyboard.press("Control+z")
    expect(page.locator("#viewer-name")).to_have_text("coffee.jpg")
    expect(page.locator("#viewer-reject")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Escape")
    expect(screen.at(2)).to_be_focused()
    page.keyboard.press("p")
    expect(screen.at(2)).to_have_attribute("data-mark", "kept")
    expect(screen.at(3)).to_be_focused()
    page.click("#apply-marks")
    expect(screen.tiles).to_have_count(2)


def test_export_a_selection_then_sidecars_then_forget_the_album(screen, shoot):
    page = screen.page
    screen.open(shoot)
    page.click("#label-dates")
    screen.strip(6)
    screen.at(3).click(modifiers=["Control"])
    screen.at(5).click(modifiers=["Shift"])
    page.click("#selection-export")
    expect(page.locator("#export-go")).to_have_text("Export 3 photos")
    with page.expect_download() as download:
        page.click("#export-go")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert {name[4:] for name in archive.namelist()} == {"astronaut.jpg", "coffee.jpg", "rocket.jpg"}

    page.click("#export-back")
    page.select_option("[name=part]", "all")
    page.select_option("[name=format]", "sidecars")
    page.click("#export-go")
    expect(page.locator("#export-status")).to_contain_text("3 new")
    assert not list(shoot.rglob("*.xmp"))
    page.click("#export-write")
    expect(page.locator("#export-status")).to_have_text("Wrote 3 sidecars.")
    assert len(list(shoot.glob("burst/*.xmp"))) == 3
    page.keyboard.press("Escape")

    screen.show_opener()
    page.click("#show-storage")
    page.get_by_title(str(shoot), exact=True).get_by_role("button").click()
    page.click("#storage-yes")
    expect(page.locator("#welcome")).to_be_visible()
