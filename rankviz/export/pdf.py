"""A PDF page with text that can be selected, measured in dots from its top left corner."""

import functools
import io
import math
import re
import threading
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from PIL import Image, ImageDraw
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from rankviz.export.lettering import Font, placed_runs

DOTS_AN_INCH = 300
_FINER = 4  # letters that are drawn as a picture have this many times the dots
_NEEDS_NO_SHAPING = re.compile("[ -\u02ff\u0370-\u058f\u1e00-\u200a\u2010-\u2bff\u3000-\u9fff\uac00-\ud7a3]*")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff](?:[ \u0590-\u08ff]*[\u0590-\u08ff])?")
_FILLED, _INVISIBLE = 0, 3
_FONTS = threading.RLock()  # reportlab's fonts are shared by all documents

rl_config.useA85 = False  # which would make each photo a quarter larger


class PdfPage:
    def __init__(self, stream: IO[bytes], size: tuple[int, int]) -> None:
        scale, self._height = 72 / DOTS_AN_INCH, size[1]
        self._canvas = Canvas(
            stream, (size[0] * scale, size[1] * scale), initialFontName=_stand_in().fontName, invariant=True
        )
        self._canvas.setCreator("rankviz")
        self._canvas.setAuthor("")
        self._canvas.scale(scale, scale)

    def shape(self, corners: Sequence[tuple[float, float]], colour: str) -> None:
        path = self._canvas.beginPath()
        for index, (x, y) in enumerate(corners):
            (path.lineTo if index else path.moveTo)(x, self._height - y)
        self._canvas.setFillColor(colour)
        self._canvas.drawPath(path, stroke=0, fill=1)

    def photo(self, square: Image.Image, left: int, top: int, side: int) -> None:
        """With every pixel that it has."""
        square.save(jpeg := io.BytesIO(), "JPEG", quality=92)
        jpeg.seek(0)
        self._canvas.drawImage(ImageReader(jpeg), left, self._height - top - side, side, side)

    def write(self, at: tuple[float, float], text: str, colour: str, size: int, align: float = 0) -> None:
        """reportlab neither joins letters nor embeds PostScript outlines, which most Chinese fonts have.

        Pillow draws such a run, and its text lies invisibly on top.
        """
        for x, run, font in placed_runs(at[0], text, size, align):
            with _FONTS:
                embedded = _embedded(font.path) if isinstance(font.path, str) else None
                if embedded and _can_set(embedded, run):
                    self._set(run, embedded, (x, at[1]), font.getlength(run), colour, size, _FILLED)
                    continue
                self._draw(run, font, (x, at[1]), colour, size)
                seen = _RIGHT_TO_LEFT.sub(lambda words: words[0][::-1], run)
                # reportlab cannot name a letter past U+FFFF, so the span around it does.
                named = f"/ActualText <FEFF{run.encode('utf-16-be').hex()}>" if max(run) > "\uffff" else ""
                self._canvas.addLiteral(f"/Span <<{named} >> BDC")
                self._set(seen, _stand_in(run), (x, at[1]), font.getlength(run), colour, size, _INVISIBLE)
                self._canvas.addLiteral("EMC")

    def finish(self, title: str) -> None:
        self._canvas.setTitle(title)
        with _FONTS:
            self._canvas.save()

    def _set(
        self, run: str, font: TTFont, at: tuple[float, float], width: float, colour: str, size: int, mode: int
    ) -> None:
        text = self._canvas.beginText(at[0], self._height - at[1])
        text.setFont(font.fontName, size)
        text.setFillColor(colour)
        text.setTextRenderMode(mode)
        text.setHorizScale(100 * width / (font.stringWidth(run, size) or 1))  # Pillow's width is kerned
        text.textOut(run)
        self._canvas.saveState()
        self._canvas.drawText(text)
        self._canvas.restoreState()

    def _draw(self, run: str, font: Font, at: tuple[float, float], colour: str, size: int) -> None:
        fine, em = font.font_variant(size=size * _FINER), size * _FINER
        ink = Image.new("L", (math.ceil(fine.getlength(run)) + 2 * em, 2 * em))
        ImageDraw.Draw(ink).text((em, 1.5 * em), run.rstrip(), 255, fine, "ls")
        letters = Image.new("RGB", ink.size, colour)
        letters.putalpha(ink)
        left, bottom = at[0] - size, self._height - at[1] - size / 2
        self._canvas.drawImage(ImageReader(letters), left, bottom, ink.width / _FINER, 2 * size, mask="auto")


def _can_set(font: TTFont, run: str) -> bool:
    return bool(_NEEDS_NO_SHAPING.fullmatch(run)) and all(
        ord(letter) in font.face.charToGlyph and not unicodedata.combining(letter) for letter in run
    )


@functools.cache
def _embedded(file: str) -> TTFont | None:
    with suppress(TTFError):  # PostScript outlines, or a licence that forbids it
        pdfmetrics.registerFont(font := TTFont(file, file))
        return font
    return None


def _stand_in(run: str = "") -> TTFont:
    """reportlab's own font, with a placeholder for each of these letters that it lacks."""
    with _FONTS:
        font = _embedded("Vera.ttf")
        assert font
        for code in (ord(letter) for letter in run if letter <= "\uffff"):
            font.face.charToGlyph.setdefault(code, font.face.charToGlyph[ord("n")])
            font.face.charWidths.setdefault(code, font.face.charWidths[ord("n")])
        return font
