"""The sheet: adding and editing its rows, and saving it as a file."""

import io
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
from starlette.responses import Response

from rankviz.errors import RankvizError, counted, printable
from rankviz.export.row import MOST_TILES, Pictured, Row
from rankviz.ui.endpoints import Index, download, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.figure import Kept
from rankviz.ui.session.session import Session

MAX_PINNED = 12
Name = Annotated[str, msgspec.Meta(max_length=200)]


@endpoint("action", visitors=True)
def pin(session: Session) -> None:
    axis, order, figure = session.axis, session.order, session.drafts.figure
    if not (order.is_sorted and len(order.ranking)):
        raise RankvizError(f"There is no strip to add. {order.lack or order.ranking.scope.why_empty}")
    row = order.ranking.row(figure.count)
    if any(kept.row == row for kept in figure.rows):
        raise RankvizError("This strip is on the sheet already.")
    if len(figure.rows) >= MAX_PINNED:
        raise RankvizError(f"A sheet holds at most {MAX_PINNED} rows. Take one off first.")
    session.drafts.pin(Kept(axis, row))


@endpoint("action", visitors=True)
def unpin(session: Session, index: Index) -> None:
    figure = session.drafts.figure
    gone = figure.at(index)
    session.drafts.set_figure(replace(figure, rows=[kept for kept in figure.rows if kept is not gone]))


@endpoint("action", visitors=True)
def use_pinned(session: Session, index: Index) -> None:
    if (axis := session.drafts.pinned(index)).to_json() == session.draft.axis.to_json():
        raise RankvizError("The album is sorted by this already.")
    session.adopt(Draft.starting_as(axis))


@endpoint("action", visitors=True)
def name_row(session: Session, index: Index, title: Name, low_name: Name, high_name: Name) -> None:
    figure = session.drafts.figure
    row = replace(figure.row_at(index), title=title, low_name=low_name, high_name=high_name)
    session.drafts.set_figure(figure.with_row(index, row))


@endpoint("action", visitors=True)
def swap_tile(session: Session, index: Index, tile: Index, step: Literal[-1, 1]) -> None:
    figure = session.drafts.figure
    session.drafts.set_figure(figure.with_row(index, figure.row_at(index).swapped(tile, step)))


@endpoint("action", visitors=True)
def lay_out_sheet(
    session: Session, count: Annotated[int, msgspec.Meta(ge=2, le=MOST_TILES)], footer: bool
) -> None:
    session.drafts.set_figure(replace(session.drafts.figure.with_count(count), footer=footer))


@endpoint("query", locks=False, visitors=True)
def sheet(session: Session, format: Literal["png", "pdf"]) -> Response:
    from rankviz.export.strip import Sheet, Strip

    figure, pictures = session.drafts.figure, session.album.gatherer.pictures
    rows = [figure.row_at(index) for index in range(len(figure.rows))]
    for number, row in enumerate(rows, 1):
        if problem := _problem(session, row):
            raise RankvizError(f"Row {number}: {problem}")
    strips = [Strip(row, pictures) for row in rows]
    Sheet(strips, figure.footer, session.pdf_side).save(buffer := io.BytesIO(), format)
    return download(buffer.getvalue(), f"sheet.{format}")


def describe_row(session: Session, kept: Kept) -> responses.Pinned:
    name = printable(kept.axis.title)
    if (row := kept.row) is None:
        return responses.Pinned(name, "", "", name, [], "", "This row waits for an album to be indexed.")
    tiles = [
        responses.SheetTile(
            id=tile.photo.id if _is_indexed(session, tile.photo) else None,
            face=tile.photo.face,
            percentile=tile.percentile,
            caption=tile.photo.caption,
            has_lower=-1 in steps,
            has_higher=1 in steps,
        )
        for tile, steps in zip(row.tiles, row.steps(), strict=True)
    ]
    title, low, high = map(printable, (row.title, row.low_name, row.high_name))
    return responses.Pinned(name, low, high, title, tiles, row.scope.footer, _problem(session, row))


def _is_indexed(session: Session, photo: Pictured) -> bool:
    return session.album.gatherer.pictures(photo.id).has(photo.id, photo.face)


def _problem(session: Session, row: Row) -> str:
    lost = sum(not _is_indexed(session, tile.photo) for tile in row.tiles)
    advice = "Open its album again, swap the tile, or take the row off."
    return f"It shows {counted(lost, 'photo')} no longer indexed. {advice}" if lost else ""
