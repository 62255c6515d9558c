"""The real app, with the real model, in a real browser."""

import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from rankviz import Album, Workspace
from rankviz.store.forgetting import forget_album
from tests.support.photos import write_photo

LAUNCHER = Path(__file__).parents[2] / "launch.py"
BROWSER = os.environ.get("RANKVIZ_TEST_BROWSER", "chromium")
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Without a screen, Firefox tells the page that there is no pointer. 6 is one that is fine and can hover.
FIREFOX_MOUSE = {"ui.primaryPointerCapabilities": 6, "ui.allPointerCapabilities": 6}
# Long enough to download and load the model on a first run.
INDEXING_MS = 600_000
MOST_TAB_STOPS = 150
# Notes each answer as the page finishes reading it, which is when it draws it.
NOTE_ANSWERS = """
window.answersRead = new Set();
const { json } = Response.prototype;
Response.prototype.json = function () { return json.call(this).finally(() => answersRead.add(this.url)); };
"""
expect.set_options(timeout=20_000)


SHOOTS = itertools.count()  # marks follow identical files, so each test needs photos of its own


def free_port():
    """The system's choice: servers that start together would each take the first free port from 7860."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class App:
    def __init__(self, home):
        self.home = home

    def start(self):
        self.process = subprocess.Popen(
            [sys.executable, LAUNCHER, "--no-browser", "--port", str(free_port())],
            env=os.environ | {"RANKVIZ_HOME": str(self.home)},
            stdout=subprocess.PIPE,
            text=True,
        )
        addresses = (re.search(r"http://\S+", line) for line in self.process.stdout)
        self.address = next(filter(None, addresses)).group()

    def stop(self):
        """With no chance to tidy up: what a restart finds was stored as it happened."""
        self.process.kill()
        self.process.communicate()


class Screen:
    """What a user does on the Explore screen."""

    def __init__(self, page, app):
        self.page, self.app = page, app
        self.tiles = page.locator(".tile:has(img[src])")
        page.add_init_script(f"{{{NOTE_ANSWERS}}}")

    def visit(self):
        self.page.goto(self.app.address)
        self.page.wait_for_selector("#rv:not([data-screen=loading])")

    def show_opener(self):
        if self.page.locator("#album-button").is_visible():
            self.page.click("#album-button")

    def open(self, folder):
        self.show_opener()
        self.type("#folder", str(folder))
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#album-name")).to_have_text(folder.name)
        self.wait_for_work()
        if self.page.locator("#clear").is_enabled():
            self.do("clear", lambda: self.page.click("#clear"))

    def wait_for_work(self):
        expect(self.page.locator("#job")).to_be_hidden(timeout=INDEXING_MS)

    def do(self, action, gesture):
        """Makes the gesture, and waits until the page has drawn the action's result."""
        self.page.evaluate("answersRead.clear()")
        with self.page.expect_response(re.compile(f"/rv/api/(do|upload)/{action}")) as reply:
            gesture()
        self.page.wait_for_function("(address) => answersRead.has(address)", arg=reply.value.url)
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def type(self, box, text):
        """Replaces what the box holds, key by key."""
        self.page.click(box)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(text)
        expect(self.page.locator(box)).to_have_value(text)

    def choose(self, selector, label):
        """Opens the list, walks to the option with the arrow keys, and presses Enter."""
        box = self.page.locator(selector)
        expect(box.locator("option", has_text=re.compile(f"^{re.escape(label)}$"))).to_be_enabled()
        box.click()
        labels = box.evaluate(
            "(box) => [...box.options].filter((o) => !o.disabled && !o.hidden).map((o) => o.label)"
        )
        for key in ["Home", *["ArrowDown"] * labels.index(label), "Enter"]:
            self.page.keyboard.press(key)

    def type_words(self, low, high):
        self.type("#low-text", low)
        self.type("#high-text", high)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#axis-title")).to_contain_text(f"{low} → {high}")

    def drop(self, selector, *files):
        transfer = self.page.evaluate_handle(
            """(files) => {
                const transfer = new DataTransfer();
                for (const [name, data] of files) transfer.items.add(new File([new Uint8Array(data)], name));
                return transfer;
            }""",
            [(file.name, list(file.read_bytes())) for file in files],
        )
        self.page.dispatch_event(selector, "drop", {"dataTransfer": transfer})

    def tile(self, name):
        return self.page.locator("#grid").get_by_title(name, exact=True)

    def at(self, position):
        return self.page.locator(f'.tile[data-position="{position}"]')

    def walk_to(self, tile):
        """Tabs into the grid, and moves to the tile with the arrow keys."""
        position = int(tile.get_attribute("data-position"))
        for _ in range(MOST_TAB_STOPS):
            if self.page.locator(".tile:focus").count():
                break
            self.page.keyboard.press("Tab")
        for key in ["Home", *["ArrowRight"] * position]:
            self.page.keyboard.press(key)
        expect(tile).to_be_focused()

    def strip(self, count=11):
        expect(self.page.locator("#strip img")).to_have_count(count)
        return self.page.locator("#strip img").evaluate_all("(images) => images.map((image) => image.alt)")


@pytest.fixture(scope="session")
def cats(sample, tmp_path_factory):
    """Twenty edits of one photo, and their names from the blurriest to the sharpest."""
    folder = tmp_path_factory.mktemp("cats")
    rows = [row.split(",") for row in (sample / "sharpness.csv").read_text().split() if "chelsea" in row]
    for name, _ in rows:
        shutil.copy(sample / name, folder)
    return folder, [name for name, _ in sorted(rows, key=lambda row: float(row[1]))]


@pytest.fixture
def shoot(sample, tmp_path):
    """A burst of three and three other photos, which must come through each test unchanged."""
    folder, start = tmp_path / "shoot", datetime(2021, 6, 1, 12) + timedelta(minutes=next(SHOOTS))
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


@pytest.fixture(scope="session")
def warm_cache(sample, tmp_path_factory):
    """The vocabulary and the prepared models, which each home would otherwise make again, and no album."""
    folder = tmp_path_factory.mktemp("portraits")
    for file in sorted(sample.glob("astronaut-*.jpg"))[:3]:
        shutil.copy(file, folder)
    with closing(Workspace.at(tmp_path_factory.mktemp("warm-home"))) as workspace:
        album = Album.open(folder, workspace=workspace)
        album.rank(album.axis("age"))
        album.axis(low_text="dark", high_text="bright")
        forget_album(workspace, folder)
    return workspace.cache


@pytest.fixture(scope="module")
def app(warm_cache, tmp_path_factory):
    app = App(tmp_path_factory.mktemp("home"))
    shutil.copytree(warm_cache, app.home / "cache")
    app.start()
    yield app
    app.stop()


def launch_chromium(playwright):
    installed = shutil.which("chromium")
    if not installed and not Path(playwright.chromium.executable_path).exists():
        pytest.skip("The browser tests need Chromium: run `playwright install chromium`.")
    return playwright.chromium.launch(executable_path=installed, args=QUIET_CHROMIUM)


def launch_firefox(playwright):
    """The system's own, over WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=shutil.which("firefox"), firefox_user_prefs=FIREFOX_MOUSE
    )


@pytest.fixture(scope="module")
def browser():
    launchers = {"chromium": launch_chromium, "firefox": launch_firefox}
    with sync_playwright() as playwright:
        browser = launchers[BROWSER](playwright)
        yield browser
        browser.close()


@pytest.fixture
def screen(browser, app):
    """Every test also shows that the page logs no error, opens no alert and asks no other site."""
    context = browser.new_context(viewport={"width": 1440, "height": 1000})
    page = context.new_page()
    page.set_default_timeout(20_000)
    faults = []

    def check_request(request):
        if not request.url.startswith((app.address, "data:", "blob:")):
            faults.append(f"outside request: {request.url}")

    def check_message(message):
        refused_input = "status of 400" in message.text
        if message.type == "error" and not refused_input:
            faults.append(f"{message.text} {message.location}")

    def check_dialog(dialog):
        if dialog.type != "confirm":
            faults.append(dialog.message)
        dialog.dismiss()

    page.on("request", check_request)
    page.on("console", check_message)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", check_dialog)
    screen = Screen(page, app)
    screen.visit()
    yield screen
    context.close()
    assert not faults
