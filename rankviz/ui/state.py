"""The session as the page draws it. Its size does not depend on the album's."""

from dataclasses import asdict
from typing import Any

import msgspec

from rankviz.axes.axis import Axis
from rankviz.axes.head import Head
from rankviz.axes.presets import PRESETS
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.errors import printable
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.store.catalog import file_key
from rankviz.store.dropped import Drop
from rankviz.ui import folders
from rankviz.ui.draft_state import axis_names, describe_draft, provenance
from rankviz.ui.endpoints import MAX_UPLOAD_BYTES, endpoint
from rankviz.ui.records import Order, Pinned
from rankviz.ui.session import Session

Json = dict[str, Any]

_RECENT_ALBUMS = 6


@endpoint("query", visitors=True)
def state(session: Session, returning: bool = False) -> Json:
    """`returning` is for a user who was in another program, and may have changed the folder there."""
    if session.watch:
        session.watch.look(at_once=returning)
    # Read first: the page stops polling once the job is over, so all the rest must be at least as new.
    export = session.export and session.export.describe()
    job = _job(session)
    album = _album(session)
    refining, encoder, usual = session.refining, session.encoder, session.usual_encoder
    dropped = session.workspace.dropped
    recent = [folder for folder in session.workspace.recent_albums() if folder.parent != dropped.folder]
    return album | {
        "job": job,
        "export": export,
        "notice": session.notice,
        "marks": session.marking.describe(
            None if session.opened is None else session.order(), session.narrowing
        ),
        "encoder": {
            "name": printable(encoder.name),
            "usual": printable(usual.name),
            "shown": {encoder.name, usual.name} != {DEFAULT_ENCODER},
            "has_text": encoder.has_text,
        },
        "draft": describe_draft(session),
        "refining": refining
        and {"pair": [photo(one) for one in refining.pair], "can_undo": bool(refining.answered)},
        "recent": [folders.describe(folder) for folder in recent[:_RECENT_ALBUMS]],
        "dropped": [_drop(drop) for drop in dropped.albums()],
        "forgettings": session.forgettings,
        "saved": session.workspace.axes.names(),
        "presets": [
            {
                "name": name,
                "title": name.capitalize(),
                "provenance": provenance(preset, encoder.name),
            }
            for name, preset in PRESETS.items()
        ],
        "upload_limit": MAX_UPLOAD_BYTES,
    }


def photo(
    ranked: RankedPhoto, position: int | None = None, *, scored: bool = True, head: Head | None = None
) -> Json:
    return {
        "id": ranked.id,
        "file": file_key(ranked.path),
        "name": printable(ranked.path),
        "face": ranked.face,
        "position": position,
        "percentile": ranked.percentile if scored else None,
        "estimate": head.sign * ranked.score if head and scored else None,
    }


def _drop(drop: Drop) -> Json:
    receipt = drop.receipt
    return {
        "name": printable(drop.folder.name),
        "expected": receipt.expected,
        "arrived": receipt.arrived,
        "refused": receipt.refused,
        "missing": max(receipt.expected - receipt.arrived - receipt.refused, 0),
        "has_photos": receipt.has_photos,
        "ended": receipt.ended,
    }


def _job(session: Session) -> Json | None:
    if not (job := session.job):
        return None
    running = job.running
    if not (running or job.error or session.stopped):
        return None
    return {"running": running, "error": job.error, "status": asdict(job.progress.status)}


def _album(session: Session) -> Json:
    if (album := session.opened) is None:
        return {
            "album": None,
            "order": "",
            "revision": 0,
            "narrowing": None,
            "count": 0,
            "files": 0,
            "faceless": 0,
            "ranked": False,
            "strip": [],
            "sheet": [],
        }
    order = session.fresh_order()
    ranking = order.ranking
    ranked = session.draft.usable and len(ranking) > 0
    return {
        "album": folders.describe(album.folder)
        | {
            "photos": ranking.catalog.readable,
            "sorted": ranking.catalog.readable - ranking.scope.unindexed,
            "skipped": len(album.skipped) + session.workspace.dropped.receipt_of(album.folder).refused,
            "videos": album.catalog.listing.videos,
        },
        "narrowing": _narrowing(session, ranking),
        "order": order.version,
        "revision": order.revision,
        "count": len(ranking),
        "files": len(order.by_file or ()),
        "faceless": ranking.faceless_count,
        "ranked": ranked,
        "strip": [photo(ranking[at], at, head=order.axis.head) for _, at in ranking.stops()]
        if ranked
        else [],
        "sheet": [_pinned(session, pinned, order) for pinned in session.sheet],
    }


def _narrowing(session: Session, ranking: Ranking) -> Json:
    narrowing = session.narrowing
    axis = narrowing.filter.axis
    return {
        "wanted": msgspec.structs.asdict(narrowing.wanted),
        "filtering": narrowing.filtering,
        "axis_name": printable(axis.title) if isinstance(axis, Axis) else None,
        "passing": len(ranking.unfolded),
        "stack": narrowing.stack,
        "folded": ranking.stacks is not None,
        "marks_pending": narrowing.marks_pending,
        "problem": narrowing.problem,
    }


def _pinned(session: Session, pinned: Pinned, order: Order) -> Json:
    if pinned.revision != (revision := (order.revision, order.narrowing)):
        ranking = session.rank(pinned.axis)
        pinned.strip, pinned.revision = [ranking[at] for _, at in ranking.stops()], revision
    return axis_names(pinned.axis) | {"strip": [photo(one) for one in pinned.strip]}
