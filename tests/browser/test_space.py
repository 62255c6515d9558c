"""A built Space, started as Hugging Face starts it, with two visitors."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from rankviz import Progress
from rankviz.store.scratch import scratch_folders
from rankviz.ui.server.space import write_space

from .conftest import Screen, free_port


@pytest.fixture
def space(cats, tmp_path, clip_workspace):
    write_space(tmp_path / "space", str(cats[0]), Progress())
    variables = {"SPACE_ID": "someone/rankviz", "SYSTEM": "spaces", "GRADIO_SERVER_NAME": "127.0.0.1"}
    python = os.environ.get("RANKVIZ_SPACE_PYTHON", sys.executable)  # one made from its requirements.txt
    options = {
        "cwd": tmp_path / "space",
        "env": os.environ | variables | {"GRADIO_SERVER_PORT": str(free_port())},
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen([python, "app.py"], **options) as server:
        addresses = (re.search(r"http://\S+", line) for line in server.stdout)
        yield SimpleNamespace(address=next(filter(None, addresses)).group())
        server.terminate()
        server.communicate(timeout=60)
    assert not scratch_folders(clip_workspace.cache)  # its home, with all that its visitors added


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
