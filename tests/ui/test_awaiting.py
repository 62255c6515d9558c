"""Words that need the language model, while it downloads."""

import threading

import pytest
from PIL import Image

from rankviz.errors import RankvizError
from tests.support.encoders import WordyColours
from tests.support.page import Page


class Russian(WordyColours):
    """Its download goes on until `here` is set."""

    def __init__(self):
        super().__init__()
        self.name, self.here, self.online = "russian", threading.Event(), True

    def download(self, progress):
        while not self.here.is_set():
            progress.begin("Downloading", 539, "MB")
            if not self.online:
                raise RankvizError("There is no connection.")
            self.here.wait(0.01)

    @property
    def downloaded(self):
        return self.here.is_set()

    def embed_text(self, texts):
        assert self.downloaded
        return super().embed_text(
            [text.replace("красный", "red").replace("синий", "blue").replace(",", "") for text in texts]
        )


@pytest.fixture
def russian():
    return Russian()


@pytest.fixture
def page(tmp_path, russian):
    class English(WordyColours):
        multilingual = russian

    (tmp_path / "hues").mkdir()
    for step in range(5):
        Image.new("RGB", (48, 32), (240 - 60 * step, 0, 60 * step)).save(tmp_path / "hues" / f"{step}.png")
    page = Page(English())
    page.do("open", folder=str(tmp_path / "hues"))
    page.settled()
    yield page
    page.session.close()


def after_download(page):
    page.session.awaiting.job.wait()
    return page.get("poll").json()


def test_words_wait_in_their_boxes_and_sort_when_the_model_arrives(page, russian):
    page.do("set_words", low="red", high="blue")
    state = page.do("set_words", low="синий", high="красный")
    assert state["job"]["running"] and not state["ranked"]
    assert state["draft"]["words"] == {"low": "синий", "high": "красный"}
    assert "синий → красный" in state["notice"]
    russian.here.set()
    state = after_download(page)
    assert (state["job"], state["notice"], state["awaiting"]) == (None, None, [])
    assert page.levels() == [4, 3, 2, 1, 0]


def test_a_filter_waits_too_and_outlasts_english_prompts(page, russian):
    assert not page.do("narrow", wanted={"text": "синий"})["narrowing"]["filtering"]
    assert page.do("set_words", low="red", high="blue")["job"]["running"]
    russian.here.set()
    assert after_download(page)["narrowing"]["filtering"]


@pytest.mark.parametrize(("action", "body"), [("set_words", {"low": "red", "high": "blue"}), ("clear", {})])
def test_the_download_ends_with_the_need_for_it(page, action, body):
    page.do("set_words", low="синий", high="красный")
    page.do(action, **body)
    state = after_download(page)
    assert state["job"] is None
    assert state["draft"]["words"]["low"] == body.get("low", "")


def test_it_can_be_stopped_fail_and_be_resumed(page, russian):
    page.do("set_words", low="синий", high="красный")
    assert not page.do("stop")["job"]["running"]
    russian.online = False
    page.do("resume")
    state = after_download(page)
    assert state["job"]["error"] == "There is no connection." and not state["ranked"]
    russian.online = True
    assert page.do("resume")["job"]["running"]
    russian.here.set()
    assert after_download(page)["ranked"]
