"""The screen describes the axis in force, on real photos with the real model."""

import csv
import re
import shutil
from datetime import datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

import rankviz
from tests.support.photos import write_photo


@pytest.fixture(scope="module")
def people(data, tmp_path_factory):
    """Snapshots of one face each, a group, and a label file of their ages."""
    folder = tmp_path_factory.mktemp("people")
    with open(data / "snapshots" / "labels.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["label"]][:60]
    for row in rows:
        shutil.copy(data / "snapshots" / row["path"], folder)
    (folder / "ages.csv").write_text(
        "path,age\n" + "".join(f"{row['path'][7:]},{row['label']}\n" for row in rows)
    )
    group = Image.new("RGB", (900, 600), "#8a9a8a")
    for age, left, side in ((2, 60, 120), (85, 450, 220)):
        face = Image.open(sorted((data / "utkface" / "UTKFace").glob(f"{age}_*"))[0])
        group.paste(face.resize((side, side)), (left, 200))
    group.save(folder / "a group.jpg")
    return folder


def use_preset(screen, name):
    screen.do("use_preset", screen.page.locator("#presets").get_by_text(name, exact=True).click)
    screen.wait_for_work()


def look_at(screen, view):
    screen.do("set_view", screen.page.locator(f"[data-view={view}]").click)
    screen.wait_for_work()


def test_a_face_outlasts_the_other_view_and_outweighed_words_say_so(screen, people):
    page = screen.page
    screen.open(people)
    look_at(screen, "faces")
    expect(page.locator("[data-view=faces]")).to_have_attribute("aria-pressed", "true")
    use_preset(screen, "Age")
    screen.at(0).click()
    page.keyboard.press("Escape")
    page.keyboard.press("End")
    screen.tile("a group.jpg").click()
    page.wait_for_timeout(400)  # a click sooner than this is the second of a double click
    screen.do("choose_face", page.locator(".face[aria-pressed=false]").click)
    expect(page.locator(".face").nth(1)).to_have_attribute("aria-pressed", "true")
    screen.do("add_example", lambda: page.keyboard.press("l"))
    page.keyboard.press("Escape")
    before = screen.strip()
    look_at(screen, "photo")
    look_at(screen, "faces")
    assert screen.strip() == before
    expect(page.locator(".end.low img")).to_have_attribute("src", re.compile("face=1"))
    expect(page.locator("#evidence")).to_contain_text("1 chosen face")

    screen.type("#low-text", "sad")
    screen.type("#high-text", "happy")
    expect(page.locator("#balance")).to_contain_text("follows “age” more than “sad → happy”")
    page.get_by_role("button", name="Sort by “sad → happy” alone").click()
    expect(page.locator("#axis-title")).to_have_text("sad → happy")
    expect(page.locator("#balance")).to_be_hidden()


def test_labels_on_a_preset_give_the_order_its_name(screen, people):
    page = screen.page
    screen.open(people)
    use_preset(screen, "Quality")
    look_at(screen, "faces")
    with page.expect_file_chooser() as chooser:
        page.click("#choose-labels")
    chooser.value.set_files(people / "ages.csv")
    expect(page.locator("#high-name")).to_contain_text("high age")
    expect(page.locator("#balance")).to_contain_text("follows “ages.csv” more than “quality”")
    expect(page.locator("#provenance")).not_to_contain_text("SRCC")

    page.click("#narrow")
    screen.choose("[name=axis]", "Preset: Crowd")
    expect(page.locator("#narrow-count")).to_have_text("31 of 61 photos")
    screen.choose("[name=axis]", "This axis: " + page.inner_text("#axis-title"))
    expect(page.locator("#narrow-between")).to_be_visible()
    screen.choose("[name=axis]", "Any")
    expect(page.locator("#narrow-count")).to_be_hidden()
    page.click("#narrow")

    page.click("[data-panel=charts]")
    screen.choose("#compare-x", "Preset: Crowd")
    expect(page.locator("#comparison .xtitle")).to_contain_text("crowded")
    page.locator("#comparison").scroll_into_view_if_needed()
    box = page.locator("#comparison .point").nth(30).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    expect(page.locator("#point-preview img")).to_be_visible()
    name = page.locator("#point-preview figcaption").text_content().split("\n")[0]
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#viewer-name")).to_have_text(name)


def test_enter_never_replaces_a_saved_axis_and_ctrl_z_takes_back_an_answer(screen, cats):
    page = screen.page
    screen.open(cats[0])
    screen.type_words("blurry", "sharp")
    page.click("#save")
    screen.do("save", lambda: page.keyboard.press("Enter"))
    screen.type_words("dark", "bright")
    page.click("#save")
    expect(page.locator("#save-name")).to_have_value("dark → bright")
    page.keyboard.type("Blurry → sharp")
    page.keyboard.press("Enter")
    expect(page.locator("#save-taken")).to_be_visible()
    page.keyboard.press("Escape")
    page.click("#show-saved")
    screen.do("use_saved", page.get_by_role("button", name="blurry → sharp", exact=True).click)
    expect(page.locator("#high-text")).to_have_value("sharp")

    screen.do("next_pair", lambda: page.keyboard.press("r"))
    screen.do("answer", lambda: page.keyboard.press("ArrowLeft"))
    expect(page.locator("#refine-status")).to_contain_text("1 answer")
    page.keyboard.press("Control+z")
    expect(page.locator("#refine-status")).not_to_contain_text("1 answer")


def test_refused_text_stays_with_its_reason_and_the_album_follows_its_folder(screen, sample, tmp_path):
    page = screen.page
    for year in (2020, 2021):
        write_photo(
            tmp_path / f"{year}.jpg", taken=datetime(year, 5, 1), image=Image.open(sample / "coffee-01.jpg")
        )
    screen.open(tmp_path)
    screen.type("#low-text", "old")
    screen.type("#high-text", "Old")
    expect(page.locator("#words-problem")).to_contain_text("not in use")
    page.click("#narrow")
    screen.type("[name=since]", "3/4/2021")
    page.keyboard.press("Tab")
    expect(page.locator("#narrow-problem")).to_contain_text("day first or month first")
    expect(page.locator("[name=since]")).to_have_value("3/4/2021")
    screen.type("[name=since]", "2021")
    page.keyboard.press("Tab")
    expect(page.locator("#narrow-problem")).to_be_hidden()

    (tmp_path / "2021.jpg").rename(tmp_path / "renamed.jpg")
    expect(screen.at(0)).to_have_attribute("title", "renamed.jpg")


def test_an_imported_axis_names_the_photos_that_are_not_here(screen, cats, sample, tmp_path, clip_workspace):
    page = screen.page
    rankviz.Album.open(sample).axis(low="rocket-07.jpg", high="rocket-08.jpg").save(tmp_path / "theirs.json")
    screen.open(cats[0])
    page.click("#show-saved")
    with page.expect_file_chooser() as chooser:
        page.click("#import-axis")
    chooser.value.set_files(tmp_path / "theirs.json")
    expect(page.locator(".end.low .example")).to_have_text("rocket-07.jpg")
    expect(page.locator(".example img")).to_have_count(0)
