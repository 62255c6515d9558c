"""The session as the page draws it. Its size does not depend on the album's."""

from dataclasses import asdict
from typing import Any

import msgspec

from rankviz.album.catalog import file_key
from rankviz.album.ranking import RankedPhoto, Ranking
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Example, View
from rankviz.axes.head import Head
from rankviz.axes.presets import PRESETS, Preset
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.errors import printable
from rankviz.ui import folders
from rankviz.ui.endpoints import MAX_UPLOAD_BYTES, endpoint
from rankviz.ui.records import Order, Pinned
from rankviz.ui.session import Session

Json = dict[str, Any]

_STRIP_PERCENTILES = range(0, 101, 10)
_RECENT_ALBUMS = 6


@endpoint("query", visitors=True)
def state(session: Session) -> Json:
    # Read first: the page stops polling once the job is over, so all the rest must be at least as new.
    export = session.export and session.export.describe()
    job = _job(session)
    album = _album(session)
    notice, session.notice = session.notice, None
    refining, encoder, usual = session.refining, session.encoder, session.usual_encoder
    return album | {
        "job": job,
        "export": export,
        "notice": notice,
        "marks": session.marking.describe(
            None if session.opened is None else session.order(), session.narrowing
        ),
        "encoder": {
            "name": printable(encoder.name),
            "usual": printable(usual.name),
            "shown": {encoder.name, usual.name} != {DEFAULT_ENCODER},
            "has_text": encoder.has_text,
        },
        "draft": _draft(session),
        "refining": refining
        and {"pair": [photo(one) for one in refining.pair], "can_undo": bool(refining.answered)},
        "recent": [folders.describe(folder) for folder in session.workspace.recent_albums()[:_RECENT_ALBUMS]],
        "saved": session.workspace.axes.names(),
        "presets": [
            {
                "name": name,
                "title": name.capitalize(),
                "view": preset.view,
                "provenance": _provenance(preset, encoder.name, preset.view),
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
        | {"photos": len(album), "skipped": len(album.skipped), "videos": album.catalog.listing.videos},
        "narrowing": _narrowing(session, ranking),
        "order": order.version,
        "count": len(ranking),
        "files": len(order.by_file or ()),
        "faceless": ranking.faceless_count if session.draft.evidence.view == "faces" else 0,
        "ranked": ranked,
        "strip": [photo(ranking[at], at, head=order.axis.head) for at in _strip_positions(ranking)]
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


def _strip_positions(ranking: Ranking) -> list[int]:
    return [ranking.position_at(percentile) for percentile in _STRIP_PERCENTILES] if len(ranking) else []


def _pinned(session: Session, pinned: Pinned, order: Order) -> Json:
    if pinned.revision != (revision := (order.revision, order.narrowing)):
        ranking = session.rank(pinned.axis)
        pinned.strip, pinned.revision = [ranking[at] for at in _strip_positions(ranking)], revision
    return _names(pinned.axis) | {"strip": [photo(one) for one in pinned.strip]}


def _names(axis: Axis) -> Json:
    names = {"name": axis.title, "low_name": axis.low_name, "high_name": axis.high_name}
    return {key: printable(name) for key, name in names.items()}


def _draft(session: Session) -> Json:
    draft = session.draft
    axis, evidence = draft.axis, draft.evidence
    empty = not (draft.usable or evidence)
    preset = PRESETS.get(evidence.start.name) if evidence.start else None
    words = evidence.prompts[0] if evidence.prompts else None
    trust = axis.trust
    checked = trust.asked or trust.held_out_srcc is not None
    notes = evidence.labels.notes if evidence.labels else ()
    return _names(axis) | {
        "empty": empty,
        "open_end": draft.open_end,
        "problem": draft.problem,
        "low": [_example(example) for example in evidence.low],
        "high": [_example(example) for example in evidence.high],
        "words": {"low": words.low if words else "", "high": words.high if words else ""},
        "extras": _extras(evidence),
        "answers": len(evidence.answers),
        "preset": preset and preset.name,
        "provenance": preset and _provenance(preset, axis.encoder, evidence.view),
        "unit": axis.head and printable(axis.head.unit),
        "trust": " ".join([str(trust), *notes]) if draft.usable and (checked or not preset) else "",
        "view": evidence.view,
        "face": evidence.face,
        "face_names": {"lowest": _face_name(axis.low_name), "highest": _face_name(axis.high_name)},
        "can_undo": bool(session.history.past),
        "can_redo": bool(session.history.future),
    }


def _example(example: Example) -> Json:
    return {"id": example.id, "name": example.name, "face": example.face}


def _face_name(end_name: str) -> str:
    superlatives = {"young": "Youngest", "old": "Oldest", "low": "Lowest", "high": "Highest"}
    return f"{superlatives.get(end_name.lower(), f'Most “{end_name}”')} face"


def _extras(evidence: Evidence) -> list[Json]:
    """The evidence that the two ends do not show."""
    extras = []
    if start := evidence.start:
        extras.append(("start", 0, f"Starts from: {start.name}"))
    if labels := evidence.labels:
        extras.append(("labels", 0, f"Labels: {labels.name}"))
    extras += [("prompt", at, f"{pair.low} → {pair.high}") for at, pair in enumerate(evidence.prompts) if at]
    for kind, count, noun in (
        ("answers", len(evidence.answers), "answer"),
        ("placements", len(evidence.placements), "placed photo"),
    ):
        if count:
            extras.append((kind, 0, f"{count:,} {noun}{'' if count == 1 else 's'}"))
    return [{"kind": kind, "index": index, "text": text} for kind, index, text in extras]


def _provenance(preset: Preset, encoder: str, view: View) -> str:
    if preset.vector is not None and preset.encoder != encoder:
        return "Rebuilt from its prompts for this encoder, and not measured."
    measured = preset.measured_on if view == preset.view else "Not measured in this view."
    return f"{preset.made_from} Terms: {preset.terms} {measured}"
