"""Finding and opening an album, making one of dropped files, and stopping its indexing."""

import os
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import msgspec

from rankviz.errors import RankvizError, printable
from rankviz.photos.files import as_folder
from rankviz.photos.libraries import is_housekeeping
from rankviz.store import dropped
from rankviz.ui.endpoints import Index, Text, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.state import describe_folder
from rankviz.ui.paths import from_text, to_text
from rankviz.ui.session.session import Session

Line = Annotated[str, msgspec.Meta(max_length=300)]

_FOLDERS_LISTED = 2000
_SKIPPED_LISTED = 500


@endpoint("query", "folders", locks=False)
def list_folders(session: Session, path: Text = "") -> responses.FolderListing:
    folder = as_folder(from_text(path)) if path.strip() else Path.home()
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not is_housekeeping(entry.name) and os.path.isdir(entry)]
    return responses.FolderListing(
        path=to_text(folder),
        parent=None if folder.parent == folder else to_text(folder.parent),
        folders=[
            describe_folder(folder / name) for name in sorted(names, key=str.casefold)[:_FOLDERS_LISTED]
        ],
    )


@endpoint("action", "open")
def open_folder(session: Session, folder: Text) -> None:
    session.open(from_text(folder))


@endpoint("action", visitors=True)
def open_sample(session: Session) -> None:
    session.open(session.sample_folder())


@endpoint("action", visitors=True, needs="album")
def begin_drop(session: Session, files: Index) -> responses.NewDrop:
    """Every later request names its drop, so that two never mix."""
    drop = session.workspace.dropped.begin(files)
    return responses.NewDrop(
        drop=drop.folder.name, suffixes=sorted(dropped.SUFFIXES), otherwise=dropped.NOT_A_PHOTO
    )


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
    (session.awaiting if session.awaiting.boxes else session.indexing).stop()


@endpoint("action", visitors=True)
def resume(session: Session) -> None:
    if session.awaiting.boxes:
        session.awaiting.resume()
    else:
        session.index(scan=True)


@endpoint("query", visitors=True)
def skipped(session: Session) -> responses.Skipped:
    album = session.album
    receipt, absent = session.workspace.dropped.receipt_of(album.folder), album.catalog.listing.absent
    groups = album.catalog.skipped_by_reason.items()
    listed = chain(
        islice(receipt.reasons, _SKIPPED_LISTED),
        ((path, reason) for reason, paths in groups for path in paths[:_SKIPPED_LISTED]),
    )
    files = [responses.SkippedFile(name=printable(path), reason=printable(reason)) for path, reason in listed]
    more = len(album.skipped) + receipt.refused - len(files)
    return responses.Skipped(files=files, more=more, absent_bytes=sum(absent.values()))


@endpoint("action")
def fetch_photos(session: Session) -> None:
    session.index(first=session.album.source.fetch)
