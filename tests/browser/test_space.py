"""A built Space, started as Hugging Face starts it, at its own address and inside the Space's page."""

import os
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from rankviz import Progress
from rankviz.store.scratch import scratch_folders
from rankviz.ui.server.space import write_space

from .conftest import Screen, free_port


@pytest.fixture(scope="module")
def space(cats, tmp_path_factory, clip_home):
    folder = tmp_path_factory.mktemp("space")
    variables = {"SPACE_ID": "someone/rankviz", "SYSTEM": "spaces", "GRADIO_SERVER_NAME": "127.0.0.1"}
    variables["RANKVIZ_HOME"] = str(clip_home)
    with patch.dict(os.environ, RANKVIZ_HOME=str(clip_home)):
        write_space(folder, str(cats[0]), Progress())
    python = os.environ.get("RANKVIZ_SPACE_PYTHON", sys.executable)  # one made from its requirements.txt
    options = {
        "cwd": folder,
        "env": os.environ | variables | {"GRADIO_SERVER_PORT": str(free_port())},
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen([python, "app.py"], **options) as server:
        addresses = (re.search(r"http://\S+", line) for line in server.stdout)
        yield SimpleNamespace(address=next(filter(None, addresses)).group())
        server.terminate()
        server.communicate(timeout=60)
    assert not scratch_folders(clip_home / "cache")  # its home, with all that its visitors added


@pytest.fixture
def open_framed(browser, space):
    """Opens the stand-in for the Space's page. At localhost it is another site than the app."""

    def allow_stand_in(route):
        reply = route.fetch()
        policy = reply.headers["content-security-policy"].replace("https://huggingface.co", "http:")
        route.fulfill(response=reply, headers=reply.headers | {"content-security-policy": policy})

    def open_at(host):
        page.route(space.address, allow_stand_in)
        page.goto(f"http://{host}:{server.server_port}/space_page.html?app={space.address}")
        return page, page.frame_locator("iframe")

    files = partial(SimpleHTTPRequestHandler, directory=Path(__file__).parent)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), files) as server,
        browser.new_context(viewport={"width": 800, "height": 500}) as context,
    ):
        threading.Thread(target=server.serve_forever).start()
        page = context.new_page()
        yield open_at
        server.shutdown()


def test_the_app_scrolls_inside_the_spaces_page(open_framed):
    page, app = open_framed("127.0.0.1")
    first, last = (app.locator(f'.tile[data-position="{position}"]') for position in (0, 19))
    expect(app.locator("#knob")).to_have_text("1 of 20")
    expect(page.locator("iframe")).to_have_css("height", "410px")
    page.mouse.move(400, 300)
    page.mouse.wheel(0, 5000)
    expect(last).to_be_in_viewport()
    app.locator("#tile-size").click()
    page.keyboard.press("End")
    app.locator(".dock.high").click()
    expect(last).to_be_in_viewport()
    expect(first).not_to_be_attached()
    app.locator("#track").click(position={"x": 1, "y": 5})
    expect(first).to_be_in_viewport()
    first.click()
    expect(app.locator("#viewer")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    app.locator("#to-top").click()
    expect(app.locator("#hosted-note")).to_be_in_viewport()
    page.set_viewport_size({"width": 800, "height": 700})
    expect(page.locator("iframe")).to_have_css("height", "610px")


def test_a_frame_without_its_cookie_offers_the_direct_address(open_framed):
    page, app = open_framed("localhost")
    with page.context.expect_page() as opened:
        app.get_by_role("link", name="Open rankviz in its own tab").click()
    expect(opened.value.locator("#knob")).to_have_text("1 of 20")


def test_two_visitors_cannot_see_each_others_photos(browser, space, sample):
    with browser.new_context() as one, browser.new_context() as other:
        first, second = (Screen(context.new_page(), space) for context in (one, other))
        for screen in (first, second):
            screen.visit()
            screen.wait_for_work()
        first.do("example", lambda: first.drop(".end.high", sample / "coffee-01.jpg"))
        first.type_words("dark", "bright")
        assert len(first.strip()) == 11
        private = first.page.locator(".end.high .example img").evaluate("(image) => image.src")
        assert [context.request.get(private).status for context in (one, other)] == [200, 400]

        second.page.reload()
        expect(second.at(0)).to_be_visible()
        expect(second.page.locator(".example img")).to_have_count(0)
        expect(second.page.locator("#high-text")).to_have_value("")
        assert other.request.get(f"{space.address}rv/api/folders").status == 403
        second.page.get_by_role("tab", name="Evaluate").click()
        expect(second.page.locator("#ev-suite-note")).to_contain_text("on your own machine")

        first.page.reload()
        expect(first.page.locator("#high-text")).to_have_value("bright")
