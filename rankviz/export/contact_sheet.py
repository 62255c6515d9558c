"""Numbered, named thumbnails in order: the pages of a PDF, or one picture."""

import io
import math
import posixpath
from collections.abc import Iterable, Sequence
from typing import IO

from PIL import Image, ImageDraw

from rankviz.errors import RankvizError, counted, printable
from rankviz.export.lettering import shortened, size_to_fit, width_of, write
from rankviz.export.scope import WHOLE_ALBUM, Scope
from rankviz.export.shot import Outcome, Shot
from rankviz.export.strip import FAINT, INK, TILE, WELL, ordinal, picture_format, save_marked
from rankviz.jobs import Progress
from rankviz.photos.destination import Destination, format_of, opened

MOST_IN_ONE_PICTURE = 500
_PAGE, _PAGE_POINTS, _PAGE_COLUMNS, _PAGE_ROWS = (1654, 2339), (595, 842), 6, 7  # A4 at 200 dots an inch
_CELL_WIDTH, _CELL_HEIGHT, _MARGIN, _HEADING = TILE + 24, TILE + 72, 95, 70


def write_contact_sheet(
    shots: Sequence[Shot],
    title: str,
    destination: Destination,
    format: str | None,
    progress: Progress,
    scope: Scope = WHOLE_ALBUM,
) -> Outcome:
    """A photo that cannot be read keeps its place as an empty tile, and is reported."""
    format = picture_format(format_of(destination, format, "pdf"))
    if not shots:
        raise RankvizError("There are no photos to put on a contact sheet.")
    if format != "PDF" and len(shots) > MOST_IN_ONE_PICTURE:
        raise RankvizError(
            f"One picture holds up to {MOST_IN_ONE_PICTURE} photos, and these are {len(shots):,}. "
            "Save it as a PDF, or choose fewer."
        )
    progress.begin("Drawing the contact sheet", len(shots), "photos")
    outcome, footer = Outcome(), "" if shots[0].percentile is None else scope.footer

    def draw(part: Sequence[Shot], size: tuple[int, int], columns: int, note: str) -> Image.Image:
        page = Image.new("RGB", size, "white")
        pen, right = ImageDraw.Draw(page), size[0] - _MARGIN
        heading = shortened(printable(title), 36, right - _MARGIN - 280)
        write(pen, (_MARGIN, _MARGIN + 30), heading, INK, 36)
        write(pen, (right, _MARGIN + 30), note, FAINT, 22, 1)
        write(pen, (right, size[1] - 66), footer, FAINT, size_to_fit(footer, 20, right - _MARGIN), 1)
        for index, shot in enumerate(part):
            row, column = divmod(index, columns)
            corner = _MARGIN + column * _CELL_WIDTH, _MARGIN + _HEADING + row * _CELL_HEIGHT
            _draw_cell(page, shot, *corner, outcome)
            progress.advance()
        return page

    with opened(destination) as stream:
        if format == "PDF":
            each = _PAGE_COLUMNS * _PAGE_ROWS
            count = math.ceil(len(shots) / each)
            parts = (shots[number * each : (number + 1) * each] for number in range(count))
            pages = (
                draw(part, _PAGE, _PAGE_COLUMNS, f"Page {n} of {count}") for n, part in enumerate(parts, 1)
            )
            _write_pdf(pages, count, stream)
        else:
            columns = max(math.ceil(math.sqrt(1.4 * len(shots))), 4)
            width = (columns - 1) * _CELL_WIDTH + TILE + 2 * _MARGIN
            height = math.ceil(len(shots) / columns) * _CELL_HEIGHT + _HEADING + 2 * _MARGIN
            note = counted(len(shots), "photo")
            save_marked(draw(shots, (width, height), columns, note), stream, format, quality=90)
    return outcome


def fitted_picture(shot: Shot, size: tuple[int, int], outcome: Outcome) -> Image.Image | None:
    """The whole picture inside `size`. Counts it in `outcome` as written, or as a problem."""
    try:
        picture = shot.picture(min(size))
    except (RankvizError, OSError) as error:
        outcome.problems[shot.path] = getattr(error, "strerror", None) or str(error)
        return None
    outcome.written += 1
    scale = min(size[0] / picture.width, size[1] / picture.height)
    width, height = (max(round(side * scale), 1) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)


def _draw_cell(page: Image.Image, shot: Shot, left: int, top: int, outcome: Outcome) -> None:
    pen = ImageDraw.Draw(page)
    pen.rectangle((left, top, left + TILE - 1, top + TILE - 1), WELL)
    if picture := fitted_picture(shot, (TILE, TILE), outcome):
        page.paste(picture, (left + (TILE - picture.width) // 2, top + (TILE - picture.height) // 2))
    else:
        write(pen, (left + TILE // 2, top + TILE // 2 + 6), "Cannot be read", FAINT, 18, 0.5)
    write(pen, (left, top + TILE + 26), str(shot.number), INK, 22)
    if shot.percentile is not None:
        place = f"{ordinal(round(shot.percentile))} percentile"
        write(pen, (left + TILE, top + TILE + 26), place, FAINT, 16, 1)
    write(pen, (left, top + TILE + 50), _fitting_name(shot.path), INK, 17)


def _fitting_name(path: str) -> str:
    """Shortened in the middle: the names of one shoot differ at their ends."""
    name = shown = printable(posixpath.basename(path))
    keep = min(len(name) // 2, 20)
    while keep > 1 and width_of(shown, 17) > TILE:
        shown, keep = f"{name[: keep - 1]}…{name[-keep:]}", keep - 1
    return shown


def _write_pdf(pages: Iterable[Image.Image], count: int, stream: IO[bytes]) -> None:
    """One JPEG a page. Pillow's PDF writer would hold every page in memory."""
    header = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"
    stream.write(header)
    places = [len(header)]

    def add(entries: str, content: bytes = b"") -> None:
        body = f"{len(places)} 0 obj\n<<{entries}".encode()
        body += b"/Length %d>>\nstream\n%s\nendstream" % (len(content), content) if content else b">>"
        stream.write(body + b"\nendobj\n")
        places.append(places[-1] + len(body) + 8)

    width, height = _PAGE_POINTS
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(count))
    add("/Type/Catalog/Pages 2 0 R")
    add(f"/Type/Pages/Count {count}/Kids[{kids}]/MediaBox[0 0 {width} {height}]")
    add("", f"{width} 0 0 {height} 0 0 cm /Sheet Do".encode())
    for page in pages:
        page.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        add(f"/Type/Page/Parent 2 0 R/Contents 3 0 R/Resources<</XObject<</Sheet {len(places) + 1} 0 R>>>>")
        picture = f"/Width {page.width}/Height {page.height}/ColorSpace/DeviceRGB/BitsPerComponent 8"
        add(f"/Type/XObject/Subtype/Image{picture}/Filter/DCTDecode", jpeg.getvalue())
    table = "".join(f"{place:010} 00000 n \n" for place in places[:-1])
    trailer = f"trailer\n<</Size {len(places)}/Root 1 0 R>>\nstartxref\n{places[-1]}\n%%EOF\n"
    stream.write(f"xref\n0 {len(places)}\n0000000000 65535 f \n{table}{trailer}".encode())
