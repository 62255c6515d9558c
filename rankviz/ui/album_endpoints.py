"""Opening an album, making one of dropped files, and stopping its indexing."""

from typing import Annotated

import msgspec

from rankviz.errors import RankvizError
from rankviz.store import dropped
from rankviz.ui.endpoints import Index, Text, endpoint
from rankviz.ui.folders import from_text
from rankviz.ui.session import Session
from rankviz.ui.state import Json

Line = Annotated[str, msgspec.Meta(max_length=300)]


@endpoint("action", "open")
def open_folder(session: Session, folder: Text) -> None:
    session.open(from_text(folder))


@endpoint("action", visitors=True)
def open_sample(session: Session) -> None:
    session.open_sample()


@endpoint("action", visitors=True)
def begin_drop(session: Session, files: Index) -> Json:
    """Every later request names its drop, so that two never mix."""
    drop = session.workspace.dropped.begin(files)
    return {"drop": drop.folder.name, "suffixes": sorted(dropped.SUFFIXES), "otherwise": dropped.NOT_A_PHOTO}


@endpoint("upload", "photo", visitors=True)
def upload_photo(session: Session, data: bytes, name: Text, drop: Text) -> None:
    session.workspace.dropped.named(drop).keep(name, data)


@endpoint("action", visitors=True)
def note_refused(session: Session, drop: Text, reasons: list[tuple[Line, Line]]) -> None:
    """Only the page knows them all: a file that is too large is never sent."""
    session.workspace.dropped.named(drop).refuse(reasons)


@endpoint("action", visitors=True)
def end_drop(session: Session, drop: Text) -> None:
    session.workspace.dropped.named(drop).end()


@endpoint("action", visitors=True)
def open_drop(session: Session, drop: Text) -> None:
    if not (found := session.workspace.dropped.named(drop)).receipt.has_photos:
        raise RankvizError("No photo has arrived in that album.")
    session.open(found.folder)


@endpoint("action", visitors=True)
def stop(session: Session) -> None:
    session.stop()


@endpoint("action", visitors=True)
def resume(session: Session) -> None:
    session.index(scan=True)
