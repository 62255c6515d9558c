"""Percentile strips, and sheets of several, as PNG or PDF."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps

from rankviz.errors import RankvizError
from rankviz.export.destination import Destination, format_of, opened
from rankviz.photos.files import OUR_EXPORT

TILE = 224
_GAP, _MARGIN, _HEADING, _FOOT = 8, 40, 52, 84
INK, FAINT, LOW, HIGH = "#1c1e24", "#6b7280", "#2563eb", "#ea580c"
_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "segoeui.ttf", "arial.ttf")
_FORMATS = {"png": "PNG", "pdf": "PDF", "jpg": "JPEG", "jpeg": "JPEG"}


@dataclass(frozen=True)
class Strip:
    title: str
    low_name: str
    high_name: str
    tiles: Sequence[tuple[float, Image.Image]]  # percentile, photo
    originals: Sequence[str] = ()  # files that saving must never replace

    def image(self) -> Image.Image:
        return Sheet([self]).image()

    def save(self, file: Destination, format: str | None = None) -> None:
        Sheet([self]).save(file, format)


@dataclass(frozen=True)
class Sheet:
    strips: Sequence[Strip]

    def image(self) -> Image.Image:
        columns = max(4, *(len(strip.tiles) for strip in self.strips))
        width, row = columns * (TILE + _GAP) - _GAP, _HEADING + TILE + _FOOT
        sheet = Image.new("RGB", (width + 2 * _MARGIN, len(self.strips) * row + 2 * _MARGIN), "white")
        for index, strip in enumerate(self.strips):
            _draw_strip(sheet, strip, _MARGIN + index * row, width)
        note = "Percentiles are places in this album."
        ImageDraw.Draw(sheet).text((_MARGIN + width, sheet.height - 24), note, FAINT, font(18), "rs")
        return sheet

    def save(self, file: Destination, format: str | None = None) -> None:
        format = picture_format(format_of(file, format, "png"))
        with opened(file, (original for strip in self.strips for original in strip.originals)) as stream:
            save_marked(self.image(), stream, format, resolution=300, quality=92)


def save_marked(image: Image.Image, stream: IO[bytes], format: str, **options: Any) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = OUR_EXPORT
    image.save(stream, format, exif=exif.tobytes(), comment=OUR_EXPORT.encode(), **options)


def picture_format(suffix: str) -> str:
    if (format := _FORMATS.get(suffix.lower().lstrip("."))) is None:
        raise RankvizError("Save the picture with a name that ends in .png, .pdf or .jpg.")
    return format


def _draw_strip(sheet: Image.Image, strip: Strip, top: int, width: int) -> None:
    draw = ImageDraw.Draw(sheet)
    left, right, line = _MARGIN, _MARGIN + width, top + _HEADING + TILE + 20
    for text, x, colour, size, anchor in (
        (strip.low_name, left, LOW, 26, "ls"),
        (strip.title, (left + right) // 2, INK, 30, "ms"),
        (strip.high_name, right, HIGH, 26, "rs"),
    ):
        draw.text((x, top + 36), shortened(text, size, width / 3 - 20), colour, font(size), anchor)
    draw.line((left, line, right - 10, line), INK, 3)
    draw.polygon([(right, line), (right - 20, line - 9), (right - 20, line + 9)], INK)
    step = (width - TILE) / max(len(strip.tiles) - 1, 1)
    for index, (percentile, photo) in enumerate(strip.tiles):
        x = left + round(index * step)
        sheet.paste(ImageOps.fit(photo, (TILE, TILE), Image.Resampling.LANCZOS), (x, top + _HEADING))
        draw.line((x + TILE // 2, line - 7, x + TILE // 2, line + 7), INK, 3)
        draw.text((x + TILE // 2, line + 14), ordinal(round(percentile)), FAINT, font(22), "mt")


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def shortened(text: str, size: int, width: float) -> str:
    text = " ".join(text[:200].split())
    while len(text) > 1 and font(size).getlength(text) > width:
        text = text[:-2] + "…"
    return text


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:  # Pillow's own font has no accented or non-Latin letters
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
