"""Percentile strips, and sheets of several, as PNG or PDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Any

from PIL import ExifTags, Image, ImageDraw, ImageOps

from rankviz.errors import RankvizError, printable
from rankviz.export.lettering import shortened, size_to_fit, width_of, write
from rankviz.export.scope import WHOLE_ALBUM, Scope
from rankviz.photos.destination import Destination, format_of, opened
from rankviz.photos.files import OUR_EXPORT

TILE = 224
_GAP, _MARGIN, _HEADING, _FOOT = 8, 40, 52, 84
_NOTE = 30
INK, FAINT, WELL, LOW, HIGH = "#1c1e24", "#6b7280", "#f3f4f6", "#2563eb", "#ea580c"
_FORMATS = {"png": "PNG", "pdf": "PDF", "jpg": "JPEG", "jpeg": "JPEG"}


@dataclass(frozen=True)
class Strip:
    title: str
    low_name: str
    high_name: str
    tiles: Sequence[tuple[float, Image.Image]]  # percentile, photo
    scope: Scope = WHOLE_ALBUM
    captions: Sequence[str] = ()  # none, or one a tile

    def image(self) -> Image.Image:
        return Sheet([self]).image()

    def save(self, file: Destination, format: str | None = None) -> None:
        """Writes the picture.

        Args:
            file: A path, or a stream that is open for writing bytes.
            format: "png", "jpg" or "pdf"; by default the file's suffix.

        >>> ranking.strip().save("strip.pdf")
        """
        Sheet([self]).save(file, format)


@dataclass(frozen=True)
class Sheet:
    strips: Sequence[Strip]

    def image(self) -> Image.Image:
        footers = {strip.scope.footer for strip in self.strips if strip.tiles}
        if not footers:
            reason = self.strips[0].scope.why_empty if self.strips else "The sheet has no axis."
            raise RankvizError(f"There is no strip to save. {reason}")
        columns = max(4, *(len(strip.tiles) for strip in self.strips))
        width = columns * (TILE + _GAP) - _GAP
        row = _HEADING + TILE + _FOOT + (_NOTE if len(footers) > 1 else 0)
        sheet = Image.new("RGB", (width + 2 * _MARGIN, len(self.strips) * row + 2 * _MARGIN), "white")

        def note(text: str, baseline: int) -> None:
            write(
                ImageDraw.Draw(sheet),
                (_MARGIN + width, baseline),
                text,
                FAINT,
                size_to_fit(text, 18, width),
                1,
            )

        for index, strip in enumerate(self.strips):
            _draw_strip(sheet, strip, _MARGIN + index * row, width)
            if len(footers) > 1 and strip.tiles:
                note(strip.scope.footer, _MARGIN + (index + 1) * row - _NOTE)
        if len(footers) == 1:
            note(footers.pop(), sheet.height - 24)
        return sheet

    def save(self, file: Destination, format: str | None = None) -> None:
        format = picture_format(format_of(file, format, "png"))
        with opened(file) as stream:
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
    low, high = (shortened(printable(name), 26, width / 3 - 20) for name in (strip.low_name, strip.high_name))
    room = width - 2 * max(width_of(low, 26), width_of(high, 26)) - 60
    write(draw, (left, top + 36), low, LOW, 26)
    write(draw, (left + width / 2, top + 36), shortened(printable(strip.title), 30, room), INK, 30, 0.5)
    write(draw, (right, top + 36), high, HIGH, 26, 1)
    if not strip.tiles:
        draw.rectangle((left, top + _HEADING, right, top + _HEADING + TILE), WELL)
        reason, middle = strip.scope.why_empty, (left + width / 2, top + _HEADING + TILE / 2 + 8)
        write(draw, middle, reason, FAINT, size_to_fit(reason, 26, width - 40), 0.5)
    draw.line((left, line, right - 10, line), INK, 3)
    draw.polygon([(right, line), (right - 20, line - 9), (right - 20, line + 9)], INK)
    step = (width - TILE) / max(len(strip.tiles) - 1, 1)
    for index, (percentile, photo) in enumerate(strip.tiles):
        x = left + round(index * step)
        sheet.paste(ImageOps.fit(photo, (TILE, TILE), Image.Resampling.LANCZOS), (x, top + _HEADING))
        draw.line((x + TILE // 2, line - 7, x + TILE // 2, line + 7), INK, 3)
        label = " · ".join([ordinal(round(percentile)), *strip.captions[index : index + 1]])
        write(draw, (x + TILE // 2, line + 31), label, FAINT, 22, 0.5)


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
