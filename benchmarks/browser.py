"""The app in Chromium: python benchmarks/browser.py DATA_FOLDER SCRATCH_FOLDER"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from harness import RANKVIZ, camera_album, indexed_album, without_index
from playwright.sync_api import sync_playwright

BARE_GRADIO = "import gradio as gr; gr.Interface(str, 'text', 'text', analytics_enabled=False).launch()"
# From the last key or click to the frame after the page has drawn the answer and decoded the strip's photos.
STOPWATCH = """() => {
    let gesture;
    for (const type of ["keydown", "click"]) {
        addEventListener(type, (event) => (gesture = event.timeStamp), true);
    }
    const { json } = Response.prototype;
    Response.prototype.json = async function () {
        const body = await json.call(this);
        if (this.url.includes("/rv/api/do/")) setTimeout(() => stop(this));
        return body;
    };
    async function stop({ ok, url }) {
        await Promise.all([...document.querySelectorAll("#strip img")].map((image) => image.decode()));
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        window.lap = { ok, url, milliseconds: performance.now() - gesture };
    }
}"""


@contextmanager
def page_of(browser, command, home, usable):
    environment = os.environ | {"RANKVIZ_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in server.stdout))).group()
            with browser.new_page(viewport={"width": 1440, "height": 1000}) as page:
                page.route(re.compile("^https://"), lambda outside: outside.abort())
                page.goto(address, wait_until="commit")
                page.wait_for_selector(usable, timeout=120_000)
                page.unroute_all()
                yield page
        finally:
            server.kill()


def app(browser, home, *folder, usable=".tile img[src]"):
    return page_of(browser, [*RANKVIZ, "ui", *folder, "--no-browser"], home, usable)


def starting(browser, scratch):
    seconds = {"rankviz": [], "bare Gradio": []}
    for _ in range(3):
        for times, opening in zip(
            seconds.values(),
            (
                app(browser, scratch / "empty", usable="#folder"),
                page_of(browser, [sys.executable, "-c", BARE_GRADIO], "", "textarea"),
            ),
            strict=True,
        ):
            start = time.perf_counter()
            with opening:
                times.append(time.perf_counter() - start)
    ours, bare = map(statistics.median, seconds.values())
    print(f"To a usable page: {ours:.2f} s, bare Gradio {bare:.2f} s ({ours / bare:.2f}x)")


def timed(page, action, gesture):
    page.evaluate("window.lap = null")
    gesture()
    lap = page.wait_for_function(
        "(action) => window.lap?.url.endsWith(action) && lap", arg=action
    ).json_value()
    assert lap["ok"], f"{action} was refused"
    page.wait_for_timeout(400)
    return lap["milliseconds"]


def median(times):
    return f"{statistics.median(times):.0f} ms"


def changes(page, count):
    def words(subject):
        """New to the app, so that no embedding of them is cached."""
        page.click("#high-text")
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(f"{os.getpid()} {count} {subject}")
        return timed(page, "set_words", lambda: page.keyboard.press("Enter"))

    def example(turn):
        tile = page.locator('.tile[data-chosen=""]').nth(turn)
        tile.hover()
        return timed(page, "add_example", tile.locator((".low", ".high")[turn % 2]).click)

    page.evaluate(STOPWATCH)
    if page.locator("#clear").is_enabled():
        timed(page, "clear", lambda: page.click("#clear"))
    page.click("#low-text")
    page.keyboard.type("plain")
    timed(page, "set_words", lambda: page.keyboard.press("Enter"))
    prompts = median(map(words, ["cats", "dogs", "cars", "hats", "trees", "boats", "cups"]))
    examples = median(map(example, range(9)))
    timed(page, "next_pair", lambda: page.click("#refine"))
    answers = median(timed(page, "answer", lambda: page.keyboard.press("ArrowLeft")) for _ in range(9))
    print(f"{count:,} photos, to the strip painted: {prompts=!s}, {examples=!s}, {answers=!s}")


def while_indexing(page):
    page.evaluate(STOPWATCH)
    times = []
    while len(times) < 9 and page.locator("#job").is_visible():
        times.append(timed(page, "use_preset", page.locator("#presets").get_by_text("quality").click))
        timed(page, "clear", lambda: page.click("#clear"))
    print(f"While indexing, a preset to the strip painted: {median(times)}")


if __name__ == "__main__":
    data, scratch = (Path(argument).resolve() for argument in sys.argv[1:3])
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        starting(chromium, scratch)
        for size in (1000, 100_000):
            album, workspace = indexed_album(data, scratch, size)
            with app(chromium, workspace.data.parent, album) as opened:
                changes(opened, size)
        with app(chromium, without_index(scratch / "home"), camera_album(data, scratch / "camera")) as opened:
            while_indexing(opened)
