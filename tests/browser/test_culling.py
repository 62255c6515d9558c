import re
import shutil
import zipfile

from PIL import Image
from playwright.sync_api import expect

from tests.support.photos import write_photo

from .culling import expect_marks, stacked


def test_filter_stack_mark_undo_and_zoom(screen, shoot):
    page = screen.page
    screen.open(shoot)
    expect(page.locator("#show-skipped")).to_have_text("1 file skipped")
    page.click("#narrow")
    screen.type("#narrow-panel [name=text]", "a cat")
    expect(page.locator("#narrow-count")).to_have_text("3 of 6 photos")
    screen.choose("[name=min_stars]", "★★ or more")
    expect(page.locator("#grid-empty")).to_contain_text("No photo passes")
    screen.visit()
    expect(page.locator("#filters .chip")).to_have_count(2)
    page.get_by_role("button", name="Remove all").click()
    expect(screen.tiles).to_have_count(6)

    page.click("#narrow")
    screen.do("narrow", lambda: screen.choose("[name=mark]", "Unmarked"))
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
    page.keyboard.press("z")
    for key in "xpxx":
        screen.do("mark", lambda key=key: page.keyboard.press(key))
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
    screen.choose("[name=part]", "The whole order")
    screen.choose("[name=format]", "XMP sidecars")
    page.click("#export-go")
    expect(page.locator("#export-status")).to_contain_text("3 new")
    assert not list(shoot.rglob("*.xmp"))
    page.click("#export-write")
    expect(page.locator("#export-status")).to_have_text("Wrote 3 sidecars.")
    expect(page.locator("#export-notes")).to_contain_text("For Lightroom, export copies")
    assert len(list(shoot.glob("burst/*.xmp"))) == 3
    page.keyboard.press("Escape")

    screen.show_opener()
    page.click("#show-storage")
    page.get_by_title(str(shoot), exact=True).get_by_role("button").click()
    page.click("#storage-yes")
    expect(page.locator("#welcome")).to_be_visible()


def tab_to_grid(screen):
    screen.page.click("#track", position={"x": 1, "y": 20})
    while not screen.page.locator(".tile:focus").count():
        screen.page.keyboard.press("Tab")
    screen.page.keyboard.press("Home")


def test_a_selection_holds_only_what_the_grid_shows(screen, shoot):
    page = screen.page
    screen.open(shoot)
    page.click("#narrow")
    screen.do("narrow", lambda: screen.choose("[name=mark]", "Unmarked"))
    tab_to_grid(screen)
    for key in ("Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#selection-count")).to_have_text("3 selected")
    page.keyboard.press("p")
    page.click("#apply-marks")
    expect(screen.tiles).to_have_count(3)
    expect(page.locator("#selection")).to_be_hidden()
    expect(screen.at(0)).to_have_attribute("title", "burst/2.jpg")
    tab_to_grid(screen)
    page.keyboard.press("x")
    expect_marks(screen.tiles, "rejected", "", "")
    screen.choose("[name=mark]", "Kept")
    expect_marks(screen.tiles, "kept", "kept", "kept")


def test_keys_mark_nothing_out_of_sight_and_once_when_held(screen, sample):
    page = screen.page
    page.set_viewport_size({"width": 700, "height": 600})
    screen.open(sample)
    tab_to_grid(screen)
    expect(screen.at(0).locator("img")).to_be_visible()
    for key in ("Space", "End", "x"):
        page.keyboard.press(key)
    expect(page.locator("#rv .toast")).to_contain_text("out of sight")
    for key in ("Escape", "Home"):
        page.keyboard.press(key)
    page.mouse.wheel(0, 2000)
    expect(screen.at(1)).to_have_count(0)
    page.keyboard.press("x")
    expect(screen.at(0)).to_be_in_viewport()
    expect(screen.at(0)).to_be_focused()
    expect(screen.at(0)).to_have_attribute("data-mark", "")
    for _ in range(4):
        page.keyboard.down("p")
    page.keyboard.up("p")
    expect(screen.at(1)).to_be_focused()
    expect(page.locator('.tile:not([data-mark=""])')).to_have_count(1)


def test_rejecting_a_stack_reaches_its_frames_and_tabs_agree(screen, shoot):
    page = screen.page
    stacked(screen, shoot)
    other = type(screen)(page.context.new_page(), screen.app)
    other.visit()
    other.at(1).locator(".stack").click()
    frames = other.page.locator("#stack .thumb")
    frames.nth(2).click()
    other.do("mark", lambda: other.page.keyboard.press("p"))
    other.page.keyboard.press("ArrowLeft")

    screen.at(1).click(modifiers=["Control"])
    page.click("#selection-reject")
    expect(page.locator("#rv .toast")).to_contain_text(re.compile("Rejected 2 photos.*1 kept frame stays"))
    expect_marks(frames, "rejected", "rejected", "kept")
    screen.visit()
    expect(screen.at(1)).to_have_attribute("data-mark", "rejected")
    page.keyboard.press("Control+z")
    expect(screen.at(1)).to_be_focused()
    expect_marks(frames, "", "", "kept")


def test_buttons_stay_put_and_a_double_click_marks_once(screen, shoot):
    page = screen.page
    stacked(screen, shoot)
    screen.at(1).locator(".stack").dblclick()
    frames = page.locator("#stack .thumb")
    expect(frames).to_have_count(3)
    expect(page.locator("#zoom")).to_be_hidden()
    buttons = page.locator("#viewer :is(.controls button, .step)")
    places = [button.bounding_box() for button in buttons.all()]
    page.dblclick("#viewer-reject")
    expect_marks(frames, "rejected", "", "")
    for clicks in (3, 4):  # a browser counts steady clicks on one spot as one long series
        page.wait_for_timeout(330)
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
    expect(page.locator("#viewer-name")).to_have_text("coffee.jpg")
    assert [button.bounding_box() for button in buttons.all()] == places
    page.click("#viewer-previous")
    expect_marks(frames, "rejected", "rejected", "rejected")


def test_undo_changes_nothing_behind_a_dialog(screen, shoot):
    page = screen.page
    screen.open(shoot)
    page.click("#label-dates")
    order = screen.strip(6)
    tab_to_grid(screen)
    for key in ("Enter", "x", "Control+z", "Control+z", "Control+Shift+z"):
        page.keyboard.press(key)
    expect(page.locator("#rv .toast")).to_have_text("There is no mark to undo.")
    screen.do("add_example", lambda: page.keyboard.press("h"))
    page.keyboard.press("Control+z")
    expect(page.locator("#rv .toast")).to_have_text("Undid the last change to the axis.")
    page.keyboard.press("Escape")
    expect(screen.at(0)).to_be_focused()
    expect(screen.at(0)).to_have_attribute("title", order[0])
    screen.do("mark", lambda: page.keyboard.press("p"))
    page.click("#show-saved")
    for key in ("Control+z", "Escape"):
        page.keyboard.press(key)
    screen.visit()
    assert screen.strip(6) == order
    expect(screen.at(0)).to_have_attribute("data-mark", "kept")


def test_a_chosen_face_shows_and_can_be_given_back(screen, sample, tmp_path):
    page = screen.page
    face = Image.open(sample / "astronaut-01.jpg")
    pair = Image.new("RGB", (2 * face.width, face.height))
    for side, image in enumerate((face, face.transpose(Image.Transpose.FLIP_LEFT_RIGHT))):
        pair.paste(image, (side * face.width, 0))
    for name, image in (("pair", pair), ("one", face)):
        write_photo(tmp_path / "faces" / f"{name}.jpg", image=image)
    screen.open(tmp_path / "faces")
    screen.do("", lambda: page.get_by_role("button", name="Age", exact=True).click())
    screen.wait_for_work()
    screen.strip(2)
    screen.tile("pair.jpg").click()
    faces = page.locator("#viewer-faces .face")
    expect(faces).to_have_count(2)
    by_rule = int(faces.nth(1).get_attribute("aria-pressed") == "true")
    other = faces.nth(1 - by_rule)
    other.click()
    expect(other).to_have_class("face chosen")
    expect(other).to_have_attribute("aria-pressed", "true")
    other.click()
    expect(faces.nth(by_rule)).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".face.chosen")).to_have_count(0)


def test_the_large_view_follows_a_renamed_photo_and_refuses_to_mark_a_deleted_one(screen, shoot, tmp_path):
    page = screen.page
    screen.open(folder := shutil.copytree(shoot, tmp_path / "changing"))
    screen.tile("coffee.jpg").click()
    (folder / "coffee.jpg").rename(folder / "cup.jpg")
    expect(page.locator("#viewer-name")).to_have_text("cup.jpg")
    (folder / "cup.jpg").unlink()
    expect(page.locator("#viewer-place")).to_contain_text("no longer in the album")
    page.keyboard.press("x")
    expect(page.locator("#rv .toast")).to_contain_text("no longer in the album")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-name")).to_have_text("rocket.jpg")
    expect(page.locator("#viewer-reject")).to_have_attribute("aria-pressed", "false")


def test_the_focus_goes_in_order_and_comes_back(screen, shoot):
    page = screen.page
    stacked(screen, shoot)
    tab_to_grid(screen)
    for key in ("ArrowRight", "s"):
        page.keyboard.press(key)
    expect(page.locator("#stack .thumb")).to_have_count(3)
    for stop in ("#viewer-previous", "#viewer-next", "#stack [aria-current=true]", "#viewer-keep"):
        page.keyboard.press("Tab")
        expect(page.locator(stop)).to_be_focused()
    screen.do("mark", lambda: [page.keyboard.down("Enter") for _ in range(3)])
    page.keyboard.up("Enter")
    expect_marks(page.locator("#stack .thumb"), "kept", "", "")
    for key in ("s", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#viewer-name")).to_have_text("coffee.jpg")
    page.keyboard.press("Escape")
    expect(screen.at(2)).to_be_focused()
    for key in ("Space", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#selection-keep")).to_be_focused()
    page.keyboard.press("Escape")
    expect(screen.at(2)).to_be_focused()
