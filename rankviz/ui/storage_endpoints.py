"""What is stored on this computer, and forgetting it. All of these name the server's own folders."""

from pathlib import Path

from rankviz.album import storage
from rankviz.errors import RankvizError
from rankviz.ui import folders
from rankviz.ui.endpoints import Text, endpoint
from rankviz.ui.session import Session
from rankviz.ui.state import Json, state


@endpoint("query", "storage", locks=False)
def describe_storage(session: Session) -> Json:
    return {
        "sizes": list(storage.bytes_used(session.workspace).items()),
        "albums": [
            folders.describe(album.folder) | {"photos": album.photos, "dropped": album.dropped}
            for album in storage.stored_albums(session.workspace)
        ],
    }


@endpoint("action", locks=False)
def forget_album(session: Session, folder: Text) -> Json:
    if (path := Path(folders.from_text(folder))) not in session.workspace.recent_albums():
        raise RankvizError("Nothing is stored about that album.")
    if (album := session.opened) is not None and (
        album.folder.is_relative_to(path) or path.is_relative_to(album.folder)
    ):
        session.close_album()
    storage.forget_album(session.workspace, path)
    with session.lock:
        return state(session)


@endpoint("action", locks=False)
def clear_cache(session: Session) -> Json:
    if session.bench.job and session.bench.job.running:
        raise RankvizError("An evaluation is using the cache. Stop it first.")
    session.close_album()
    storage.clear_cache(session.workspace)
    with session.lock:
        return state(session)
