"""What is stored on this computer, and forgetting it."""

from pathlib import Path

import msgspec
from starlette.responses import Response

from rankviz.errors import RankvizError, printable
from rankviz.store import forgetting as storage
from rankviz.ui.endpoints import Text, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.state import next_state
from rankviz.ui.paths import from_text, name_and_path
from rankviz.ui.session.session import Session

# Browsers may still hold pictures that an earlier version let them keep for a year.
_CLEARING = {"Clear-Site-Data": '"cache"'}


@endpoint("query", "storage", locks=False)
def describe_storage(session: Session) -> responses.Stored:
    return responses.Stored(
        sizes=list(storage.bytes_used(session.workspace).items()),
        albums=[
            responses.StoredAlbum(
                *name_and_path(album.folder),
                photos=album.photos,
                dropped=album.dropped,
                examples=album.folder == session.workspace.dropped.examples,
                in_reach=album.in_reach,
            )
            for album in storage.stored_albums(session.workspace)
        ],
    )


@endpoint("action", locks=False)
def forget_album(session: Session, folder: Text) -> Response:
    workspace, path = session.workspace, Path(from_text(folder))
    if path not in storage.stored_folders(workspace):
        raise RankvizError("Nothing is stored about that album.")
    if (album := session.opened) is not None and storage.share_photos(workspace, album.folder, path):
        session.close_album()
    return _after_forgetting(session, str(storage.forget_album(workspace, path)))


@endpoint("action", locks=False)
def clear_cache(session: Session) -> Response:
    if session.bench.running:
        raise RankvizError("An evaluation is using the cache. Stop it first.")
    session.close_album()
    storage.clear_cache(session.workspace)
    return _after_forgetting(session, "The cache is cleared.")


def _after_forgetting(session: Session, outcome: str) -> Response:
    with session.lock:
        session.times_forgotten += 1
        session.notice = None
        answer = msgspec.structs.replace(next_state(session), outcome=printable(outcome))
    return Response(msgspec.json.encode(answer), 200, _CLEARING, "application/json")


@endpoint("query", locks=False, visitors=True)
def clear_browser_cache(session: Session) -> Response:
    """Each browser asks once, since forgetting on the command line cannot reach it."""
    return Response(b"{}", 200, _CLEARING, "application/json")
