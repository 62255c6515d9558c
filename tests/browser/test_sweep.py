"""Every text box takes text, and every control can be reached by keyboard and does something."""

import re
from datetime import datetime, timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.photos import write_photo

from .conftest import INDEXING_MS
from .sweep import Sweep


@pytest.fixture
def album(sample, tmp_path):
    """Something for every control to work on: faces, a burst, folders, dates, stars, names and a bad file."""
    folder, start = tmp_path / "photos" / "album", datetime(2021, 6, 1, 12)
    sharpness = dict(row.split(",") for row in (sample / "sharpness.csv").read_text().split())
    portraits = sorted(sample.glob("astronaut-*"), key=lambda file: sharpness[file.name])[-4:]
    for frame in range(3):
        group = Image.new("RGB", (960, 360))
        for side in (0, 1):
            group.paste(Image.open(portraits[side]), (480 * side + frame, 0))
        taken = start + timedelta(seconds=frame)
        write_photo(folder / f"a burst/{frame}.jpg", taken=taken, image=group, people=["Mia"])
    others = [*portraits, *(sample / f"{name}-01.jpg" for name in ("chelsea", "coffee", "rocket"))]
    for at, file in enumerate(others):
        taken = start + timedelta(days=200 * (at + 1))
        write_photo(folder / file.name, taken=taken, image=Image.open(file), rating=1 + at % 5)
    (folder / "broken.jpg").write_text("not a photo")
    (folder / ".away.jpg.icloud").touch()
    return folder


class Scenes:
    """The ways in. They name a few controls; the sweep finds the others."""

    def __init__(self, screen, album):
        self.screen, self.page, self.album = screen, screen.page, album

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.page.wait_for_selector("#ev-run" if name == "Evaluate" else "#rv")

    def storage(self):
        self.tab("Explore")
        self.screen.show_opener()
        self.page.click("#show-storage")
        self.page.wait_for_selector("#storage-dialog")

    def welcome(self):
        self.tab("Explore")
        if not self.page.locator("#welcome").is_visible():
            self.storage()
            self.page.click("#clear-cache")
            self.screen.do("clear_cache", lambda: self.page.click("#storage-yes"))
            self.page.keyboard.press("Escape")
        self.screen.type("#folder", str(self.album))

    def whole_album(self):
        self.tab("Explore")
        if self.page.locator("#album-name:visible").all_inner_texts() != [self.album.name]:
            self.screen.open(self.album)
        while (filters := self.page.locator("#filters button:visible")).count():
            self.screen.do("", filters.last.click)
        if self.page.locator("#picked-chip").is_visible():
            self.screen.do("set_best", lambda: self.page.click("#picked-chip"))
        self.page.click("[data-panel=order]")

    def no_axis(self):
        self.whole_album()
        if self.page.locator("#clear").is_enabled():
            self.screen.do("clear", lambda: self.page.click("#clear"))

    def preset(self, name):
        self.no_axis()
        self.screen.do(
            "use_preset", self.page.locator("#presets button", has_text=re.compile(name, re.I)).click
        )

    def saved_axis_and_selection(self):
        self.preset("^quality")
        if not self.page.locator("#saved-count").inner_text():
            self.page.click("#save")
            self.screen.do("save", lambda: self.page.keyboard.press("Enter"))
        if not self.page.locator(".tile.selected").count():
            for position in (1, 2):
                self.screen.at(position).click(modifiers=["ControlOrMeta"])

    def sheet(self):
        self.preset("^quality")
        if not self.page.locator("#show-sheet").is_visible():
            self.screen.do("pin", lambda: self.page.click("#pin"))

    def copies_of_one_face(self):
        self.preset("^age")
        self.screen.wait_for_work()

    def stack_of_faces(self):
        self.copies_of_one_face()
        if self.page.locator("#sort-anyway").is_visible():
            self.screen.do("sort_anyway", lambda: self.page.click("#sort-anyway"))
        if self.page.get_attribute("#stack-bursts", "aria-pressed") != "true":
            self.page.click("#stack-bursts")
        self.page.locator(".tile .stack", has_text="3").click()
        self.page.wait_for_selector("#viewer")

    def one_person(self):
        self.no_axis()
        self.page.locator("#grid [title^=astronaut]").first.click()
        self.screen.do("only_person", lambda: self.page.click("#viewer-person"))

    def near_misses(self):
        self.no_axis()
        if not self.page.locator("#narrow-panel").is_visible():
            self.page.click("#narrow")
        self.screen.type("[name=text]", "a cat")

    def the_best(self):
        self.preset("^quality")
        if not self.page.locator("#narrow-panel").is_visible():
            self.page.click("#narrow")
        self.screen.type("#best", "4")
        self.screen.do("set_best", lambda: self.page.keyboard.press("Enter"))

    def junk(self):
        self.no_axis()
        if not self.page.locator("#narrow-panel").is_visible():
            self.page.click("#narrow")
        if self.page.locator("#find-junk").is_visible():
            self.page.click("#find-junk")
        blurred = self.page.locator("[name=junk] [value=blurred]")
        expect(blurred).not_to_have_text("Blurred (0)")
        self.screen.do("narrow", lambda: self.screen.choose("[name=junk]", blurred.text_content()))

    def results(self):
        self.tab("Evaluate")
        if self.page.locator("#ev-intro").is_visible():
            self.page.click("#ev-part-settings > summary")
            self.page.get_by_role("button", name="Quick").click()
            self.page.click("#ev-run")
        expect(self.page.locator("#ev-headline")).to_have_text("2 results", timeout=INDEXING_MS)


def test_every_box_and_control_works(screen, album, tmp_path):
    sweep, scenes = Sweep(screen, tmp_path / "typed"), Scenes(screen, album)
    opened = f"#rv:visible:has(#album-name:text-is('{album.name}'))"
    in_album = f"{opened}:has(#picked[hidden])"
    # First, since which photos are near misses depends on the view and the strictness.
    sweep.scene("Near misses", scenes.near_misses, f"{in_album} #near-misses:visible", within="#near-misses")
    junk = "#reject-junk, #undo-junk"  # before other scenes have marked the photos
    sweep.scene("Junk", scenes.junk, f"{in_album} :is({junk}):visible", within=junk)
    screen.visit()
    sweep.scene("Welcome", scenes.welcome, "#welcome:visible", brake="#job-stop")
    sweep.scene("An axis", scenes.saved_axis_and_selection, f"{in_album} #swap:enabled")
    sweep.scene("Sheet", scenes.sheet, f"{in_album} #show-sheet:visible", within="#show-sheet, #sheet")
    sweep.scene("No axis", scenes.no_axis, f"{in_album} #hint:visible", again=True)
    sweep.scene("Nothing to work on", scenes.copies_of_one_face, f"{in_album} #sort-anyway:visible")
    sweep.scene("Faces", scenes.stack_of_faces, f"{in_album} #strip img")
    person = "#check-person, #person-dialog"
    sweep.scene("One person", scenes.one_person, f"{in_album} #check-person:visible", within=person)
    picks = "#picked, #best-field, #variety-field, #orders-field"
    sweep.scene("The best", scenes.the_best, f"{opened} #variety:visible", within=picks)
    sweep.scene("Results", scenes.results, "#ev-report:visible", within="#ev-output")
    plan = "#ev-plan, #ev-resume, [role=tab]"  # how many results a stopped run leaves is a matter of timing
    sweep.scene("Evaluate", lambda: scenes.tab("Evaluate"), "#ev:visible", within=plan, brake="#ev-stop")
    assert not (findings := sweep.findings()), "\n".join(findings)
