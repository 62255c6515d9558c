"""A line of text in any script that the machine has a font for. Pillow alone draws with one font."""

import functools
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from PIL import ImageDraw, ImageFont

_USUAL_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "segoeui.ttf", "arial.ttf")
_PLAIN_STYLES = ("Regular", "Book", "Normal", "Roman", "Medium")
_PROBE_SIZE = 27  # no font of fixed-size bitmaps has this one, and those could not be drawn at ours
_NO_CHARACTER = "\U0010ffff"
_LONGEST = 200

Font = ImageFont.FreeTypeFont


def write(
    pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, colour: str, size: int, align: float = 0
) -> None:
    """`at` is on the baseline: at the left for an `align` of 0, the middle for 0.5, the right for 1."""
    for x, run, font in placed_runs(at[0], text, size, align):
        pen.text((x, at[1]), run.rstrip(), colour, font, "ls")  # right to left, its space would come first


def placed_runs(x: float, text: str, size: int, align: float) -> Iterator[tuple[float, str, Font]]:
    """Each stretch of the text that has one font, with its left edge."""
    x -= align and align * width_of(text, size)
    for run, font in _runs(text, size):
        yield x, run, font
        x += font.getlength(run)


def width_of(text: str, size: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size))


def shortened(text: str, size: int, width: float) -> str:
    text = " ".join(text[:_LONGEST].split())
    while len(text) > 1 and width_of(text, size) > width:
        text = text[:-2] + "…"
    return text


def size_to_fit(text: str, size: int, width: float) -> int:
    """For a sentence that must be read whole."""
    return min(size, int(size * width / max(width_of(text, size), 1)))


def _runs(text: str, size: int) -> Iterator[tuple[str, Font]]:
    run, file = "", None
    for character in unicodedata.normalize("NFC", text):
        # Accents, joiners and spaces are shaped with the letters before them.
        follows = run and unicodedata.category(character)[0] in "MCZ"
        wanted = file if follows else _file_for(character)
        if run and wanted != file:
            yield run, _font(file, size)
            run = ""
        run, file = run + character, wanted
    if run:
        yield run, _font(file, size)


@functools.cache
def _font(file: str | None, size: int) -> Font:
    for name in (file,) if file else _USUAL_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return cast(Font, ImageFont.load_default(size))


@functools.cache
def _file_for(character: str) -> str | None:
    """None is the usual font, which also draws the box for a character that no font has."""
    if character.isascii() or _has(_font(None, _PROBE_SIZE), character):
        return None
    return next((str(font.path) for font in _installed() if _has(font, character)), None)


def _has(font: Font, character: str) -> bool:
    """A font draws all that it lacks alike. Reading every font's table of characters would take seconds."""
    with suppress(OSError):
        drawn = bytes(font.getmask(character))
        return any(drawn) and drawn != bytes(font.getmask(_NO_CHARACTER))
    return False


@functools.cache
def _installed() -> list[ImageFont.FreeTypeFont]:
    """Those that look most like the usual font come first."""
    from find_system_fonts_filename import FindSystemFontsFilenameException, get_system_fonts_filename

    def unlikeness(font: ImageFont.FreeTypeFont) -> tuple[bool, ...]:
        family, style = (name or "" for name in font.getname())
        placeholders = "LastResort" in family  # macOS: a box for every character
        return placeholders, style not in _PLAIN_STYLES, "Sans" not in family, "Mono" in family

    fonts = []
    with suppress(FindSystemFontsFilenameException):  # a machine without fontconfig
        for file in sorted(get_system_fonts_filename()):
            with suppress(OSError):
                fonts.append(ImageFont.truetype(file, _PROBE_SIZE, layout_engine=ImageFont.Layout.BASIC))
    return sorted(fonts, key=unlikeness)
