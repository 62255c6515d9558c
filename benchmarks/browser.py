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
# From the request to the frame after the strip's photos are decoded.
CHANGE_EVIDENCE = """async ([action, body]) => {
    const { act } = await import("/rv/static/server.js");
    const start = performance.now();
    if (!(await act(action, body))) throw new Error(action + " failed");
    await Promise.all([...document.querySelectorAll("#strip img")].map((image) => image.decode()));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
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


def changes(page, count):
    ids = page.evaluate(
        "[...document.querySelectorAll('.tile img[src]')].map((i) => i.src.match(/[0-9a-f]{32}/)[0])"
    )

    def median(action, bodies):
        times = []
        for body in bodies:
            times.append(page.evaluate(CHANGE_EVIDENCE, [action, body]))
            page.wait_for_timeout(400)
        return f"{statistics.median(times):.0f} ms"

    median("clear", [{}])
    words = [
        {"low": "plain", "high": f"{count} {word}"}
        for word in ["cats", "dogs", "cars", "hats", "trees", "boats", "cups"]
    ]
    prompts = median("set_words", [{**pair, "low": f"no {pair['high']} {os.getpid()}"} for pair in words])
    examples = median("add_example", [{"end": ("low", "high")[n % 2], "id": ids[n]} for n in range(9)])
    median("next_pair", [{}])
    answers = median("answer", [{"choice": "left"}] * 9)
    print(f"{count:,} photos, to the strip painted: {prompts=!s}, {examples=!s}, {answers=!s}")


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
            times = [opened.evaluate(CHANGE_EVIDENCE, ["use_preset", {"name": "quality"}]) for _ in range(9)]
            assert opened.locator("#job").is_visible()
            print(f"While indexing, a preset to the strip painted: {statistics.median(times):.0f} ms")
