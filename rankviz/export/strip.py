"""Percentile strips, and sheets of several, as PNG or PDF."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import IO, TYPE_CHECKING, Any

from PIL import ExifTags, Image, ImageDraw

from rankviz.errors import RankvizError, counted, printable
from rankviz.export.lettering import shortened, size_to_fit, width_of, write
from rankviz.export.notebook import paragraph, picture
from rankviz.export.row import Row, Tile
from rankviz.photos.destination import Destination, format_of, opened
from rankviz.photos.files import OUR_EXPORT
from rankviz.store.pictures import Pictures

if TYPE_CHECKING:
    from rankviz.export.pdf import PdfPage

TILE = 224
_GAP, _MARGIN, _HEADING, _FOOT, _NOTE = 8, 40, 56, 72, 30
_NARROWEST = 4 * (TILE + _GAP) - _GAP  # fewer tiles grow to fill it, so that the words have room
INK, FAINT, WELL, LOW, HIGH = "#1c1e24", "#6b7280", "#f3f4f6", "#2563eb", "#ea580c"
_FORMATS = {"png": "PNG", "pdf": "PDF", "jpg": "JPEG", "jpeg": "JPEG"}


@dataclass(frozen=True, repr=False)
class Strip:
    """Made by `Ranking.strip`."""

    row: Row
    pictures: Callable[[str], Pictures]  # that hold the photo with this id

    def __repr__(self) -> str:
        return f"<Strip of {counted(len(self.tiles), 'photo')}>"

    def _repr_html_(self) -> str:
        return Sheet([self])._repr_html_()

    @property
    def tiles(self) -> list[Tile]:
        return self.row.tiles

    def named(self, title: str | None = None, low: str | None = None, high: str | None = None) -> Strip:
        """The same photos under other words.

        Args:
            title, low, high: The title and the names of the two ends. An empty one is left out.

        >>> ranking.strip().named("Quality", low="worst", high="best").save("strip.pdf")
        """
        given = {"title": title, "low_name": low, "high_name": high}
        names: dict[str, Any] = {name: text for name, text in given.items() if text is not None}
        return replace(self, row=replace(self.row, **names))

    def swapped(self, tile: int, step: int = 1) -> Strip:
        """One tile shows a neighbour in the order instead, with that photo's percentile.

        Args:
            tile: Counted from 1, at the low end.
            step: How many places higher, or lower if negative. At most 5, and short of the next tile.

        >>> ranking.strip(2).swapped(1, +1).save("strip.png")
        """
        return replace(self, row=self.row.swapped(tile, step))

    def image(self) -> Image.Image:
        return Sheet([self]).image()

    def save(self, file: Destination, format: str | None = None, footer: bool = True) -> None:
        """Writes the picture. A PDF has text that can be selected, and photos at full resolution.

        Args:
            file: A path, or a stream that is open for writing bytes.
            format: "png", "jpg" or "pdf"; by default the file's suffix.
            footer: Says which photos the percentiles are places among.

        >>> ranking.strip().save("strip.pdf", footer=False)
        """
        Sheet([self], footer).save(file, format)


@dataclass(frozen=True)
class Sheet:
    """Strips, one under another. They may be of different albums.

    >>> from rankviz import Sheet
    >>> Sheet([ranking.strip(5), album.rank("warmth").strip(5)], footer=False).save("figure.pdf")
    """

    strips: Sequence[Strip]
    footer: bool = True
    pdf_side: int | None = None  # of each photo in a PDF, in pixels; by default all that it has

    def _repr_html_(self) -> str:
        if reason := self._why_empty():
            return paragraph(reason)
        rows = [strip.row for strip in self.strips]
        return picture(self.image(), ", ".join(f"{row.low_name} → {row.high_name}" for row in rows))

    def image(self) -> Image.Image:
        self._draw(page := _Bitmap(self._size()), lambda side: side)
        return page.image

    def save(self, file: Destination, format: str | None = None) -> None:
        format = picture_format(format_of(file, format, "png"))
        with opened(file) as stream:
            if format == "PDF":
                from rankviz.export.pdf import PdfPage

                self._draw(page := PdfPage(stream, self._size()), lambda _: self.pdf_side)
                page.finish(printable(", ".join(strip.row.title for strip in self.strips)))
            else:
                save_marked(self.image(), stream, format, dpi=(300, 300), quality=92)

    def _notes(self) -> list[str]:
        """What stands under each row. A footer that all share is written once."""
        notes = [strip.row.scope.footer if strip.tiles and self.footer else "" for strip in self.strips]
        different = set(notes) - {""}
        return [""] * (len(notes) - 1) + [*different] if len(different) == 1 else notes

    def _heights(self) -> list[int]:
        return [
            _HEADING + _measures(strip)[0] + _FOOT + _NOTE * bool(note)
            for strip, note in zip(self.strips, self._notes(), strict=True)
        ]

    def _why_empty(self) -> str:
        if any(strip.tiles for strip in self.strips):
            return ""
        return self.strips[0].row.scope.why_empty if self.strips else "The sheet has no row."

    def _size(self) -> tuple[int, int]:
        if reason := self._why_empty():
            raise RankvizError(f"There is no strip to save. {reason}")
        width = max(_measures(strip)[1] for strip in self.strips)
        return width + 2 * _MARGIN, sum(self._heights()) + _MARGIN

    def _draw(self, page: _Bitmap | PdfPage, pixels: Callable[[int], int | None]) -> None:
        edges = itertools.pairwise(itertools.accumulate(self._heights(), initial=_MARGIN // 2))
        for strip, note, (top, bottom) in zip(self.strips, self._notes(), edges, strict=True):
            side, width = _measures(strip)
            _draw_strip(page, strip, top, pixels(side))
            if note:
                page.write((_MARGIN + width, bottom - 14), note, FAINT, size_to_fit(note, 18, width), 1)


class _Bitmap:
    def __init__(self, size: tuple[int, int]) -> None:
        self.image = Image.new("RGB", size, "white")
        self._pen = ImageDraw.Draw(self.image)

    def shape(self, corners: Sequence[tuple[float, float]], colour: str) -> None:
        self._pen.polygon(corners, colour)

    def photo(self, square: Image.Image, left: int, top: int, side: int) -> None:
        self.image.paste(square.resize((side, side), Image.Resampling.LANCZOS), (left, top))

    def write(self, at: tuple[float, float], text: str, colour: str, size: int, align: float = 0) -> None:
        write(self._pen, at, text, colour, size, align)


def save_marked(image: Image.Image, stream: IO[bytes], format: str, **options: Any) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = OUR_EXPORT
    image.save(stream, format, exif=exif.tobytes(), comment=OUR_EXPORT.encode(), **options)


def picture_format(suffix: str) -> str:
    if (format := _FORMATS.get(suffix.lower().lstrip("."))) is None:
        raise RankvizError("Save the picture with a name that ends in .png, .pdf or .jpg.")
    return format


def _measures(strip: Strip) -> tuple[int, int]:
    """The side of a tile, and the width of the row."""
    if not (count := len(strip.tiles)):
        return TILE, _NARROWEST
    side = max(TILE, (_NARROWEST + _GAP) // count - _GAP)
    return side, count * (side + _GAP) - _GAP


def _draw_strip(page: _Bitmap | PdfPage, strip: Strip, top: int, pixels: int | None) -> None:
    def box(left: float, top: float, right: float, bottom: float, colour: str) -> None:
        page.shape([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    row, (side, width) = strip.row, _measures(strip)
    left, right, line = _MARGIN, _MARGIN + width, top + _HEADING + side + 20
    low, high = (shortened(printable(name), 26, width / 3 - 20) for name in (row.low_name, row.high_name))
    room = width - 2 * max(width_of(low, 26), width_of(high, 26)) - 60
    page.write((left, top + 40), low, LOW, 26)
    page.write((left + width / 2, top + 40), shortened(printable(row.title), 30, room), INK, 30, 0.5)
    page.write((right, top + 40), high, HIGH, 26, 1)
    if not row.tiles:
        box(left, top + _HEADING, right, top + _HEADING + side, WELL)
        reason, middle = row.scope.why_empty, (left + width / 2, top + _HEADING + side / 2 + 8)
        page.write(middle, reason, FAINT, size_to_fit(reason, 26, width - 40), 0.5)
    box(left, line - 1, right - 10, line + 1, INK)
    page.shape([(right, line), (right - 20, line - 9), (right - 20, line + 9)], INK)
    for index, tile in enumerate(row.tiles):
        x, photo = left + index * (side + _GAP), tile.photo
        page.photo(strip.pictures(photo.id).square(photo.id, photo.face, pixels), x, top + _HEADING, side)
        box(x + side // 2 - 1, line - 7, x + side // 2 + 1, line + 7, INK)
        label = " · ".join(filter(None, (ordinal(round(tile.percentile)), photo.caption)))
        page.write((x + side // 2, line + 31), label, FAINT, 22, 0.5)


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
