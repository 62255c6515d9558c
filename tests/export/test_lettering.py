import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageDraw

from rankviz.export import lettering


def drawn(text, align=0):
    picture = Image.new("L", (400, 50))
    lettering.write(ImageDraw.Draw(picture), (align * 400, 36), text, "white", 30, align)
    return np.asarray(picture)


@pytest.mark.parametrize("words", [("悲伤", "快乐"), ("かな", "しい"), ("ab 暗 é", "ab 明 é")])
def test_words_are_drawn_with_a_font_that_has_them(words):
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chinese font is installed")
    assert (drawn(words[0]) != drawn(words[1])).any()  # boxes would be alike
    assert 390 < np.flatnonzero(drawn(words[0], align=1).any(axis=0))[-1] < 400


def test_latin_keeps_its_font_beside_another_script():
    width = int(lettering.width_of("sad", 30))
    assert (drawn("sad 悲")[:, :width] == drawn("sad")[:, :width]).all()
    assert (drawn("悲 sad", align=1)[:, -width:] > 99).sum() == pytest.approx(
        (drawn("sad") > 99).sum(), rel=0.05
    )


def test_latin_text_does_not_search_the_machine(monkeypatch):
    monkeypatch.setattr(lettering, "_installed", None)
    lettering._file_for.cache_clear()
    assert drawn("terne → éclatant…").any()
