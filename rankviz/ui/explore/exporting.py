"""Taking photos away. Only `export_copies` and the sidecar endpoints reach outside the workspace."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from rankviz.errors import RankvizError, counted, printable
from rankviz.export.film.plan import USUAL_FILM, Film
from rankviz.export.shot import Outcome
from rankviz.jobs import Progress
from rankviz.photos.files import pasted_path
from rankviz.ranking.ordering import Ordering
from rankviz.ranking.selection import STAR_CUTS, Selection
from rankviz.ui.endpoints import FileKey, Percentile, Text, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.session.exports import Export
from rankviz.ui.session.session import Session

Cuts = tuple[Percentile, Percentile, Percentile, Percentile]
Download = Literal["csv", "zip", "contact_sheet", "film"]
_MARKS = {"kept": 1, "rejected": -1}
_WHY_NONE = {mark: f"None of the photos shown is marked as {mark}." for mark in _MARKS}
_SUFFIXES = {"csv": "csv", "zip": "zip", "contact_sheet": "pdf", "film": "mp4"}


class Part(msgspec.Struct, forbid_unknown_fields=True):
    """Which of the photos on screen."""

    kind: Literal["all", "range", "top", "bottom", "spread", "selection", "kept", "rejected"] = "all"
    between: tuple[Percentile, Percentile] = (0, 100)
    count: Annotated[int, msgspec.Meta(ge=1, lt=2**31)] = 50
    files: tuple[FileKey, ...] = ()
    best_first: bool = False
    faceless: bool = False


def _picked(ranking: Ordering, part: Part) -> np.ndarray | None:
    """Places in the catalog, if the part names its photos one by one."""
    if part.kind == "selection":
        keyed = ranking.catalog.keyed()
        return np.array([keyed[key] for key in part.files if key in keyed], int)
    return np.flatnonzero(ranking.marks() == _MARKS[part.kind]) if part.kind in _MARKS else None


def _select(session: Session, part: Part) -> Selection:
    ranking = session.order.ranking
    if part.kind in ("range", "top", "bottom"):
        _need_axis(session)
    picked = _picked(ranking, part)
    selection = ranking.select(
        between=part.between if part.kind == "range" else (0, 100),
        top=part.count if part.kind == "top" else None,
        bottom=part.count if part.kind == "bottom" else None,
        spread=part.count if part.kind == "spread" else None,
        paths=None if picked is None else [ranking.catalog.paths[photo] for photo in picked.tolist()],
        best_first=part.best_first,
        faceless=part.faceless,
    )
    if (chosen := session.order.chosen) is not None:  # with their ranks and percentiles in the whole order
        part_of = chosen.ranking.unfolded.photos[chosen.frames]
        frames = chosen.frames[np.isin(part_of, ranking.photos[selection.frames])]
        return replace(chosen, frames=frames, best_first=part.best_first)
    # A selected tile stands for its stack, but no kept photo comes along with those to be thrown out.
    return selection if part.kind in ("bottom", "rejected") else selection.with_frames_marked(1)


def _need_axis(session: Session) -> None:
    if not session.order.is_sorted:
        raise RankvizError("This goes by a photo's place in the order, so make an axis first.")


def _to_export(session: Session, part: Part, stars: Cuts | None) -> Selection:
    if not len(selection := _select(session, part)):
        raise RankvizError("No photo is chosen, so there is nothing to export.")
    if stars:
        _need_axis(session)
        selection.stars(stars)  # bad cut points are refused at once
    return selection


@endpoint("action", visitors=True)
def count_export(
    session: Session,
    part: Part,
    format: Download | Literal["copies", "sidecars"] = "zip",
    film: Film = USUAL_FILM,
) -> responses.ExportCount:
    """What that export would hold."""
    selection = _select(session, part)
    selection = selection.for_sidecars() if format == "sidecars" else selection
    faceless = session.order.ranking.faceless_photos[: 0 if part.faceless or format == "film" else None]
    if (picked := _picked(selection.ranking, part)) is not None:
        faceless = np.intersect1d(faceless, picked)
    notes = selection.notes(format)
    if format == "film":
        selection = selection.thinned(None, None)
        if len(selection) > film.most_photos:
            notes = [f"Shows up to {film.most_photos} of {counted(len(selection), 'photo')}.", *notes]
    return responses.ExportCount(
        count=len(selection),
        notes=notes if len(selection) else [_WHY_NONE.get(part.kind, "No photo is in this part.")],
        faceless=len(faceless),
        star_cuts=STAR_CUTS,
        has_ages=bool(selection.ranking.ages),
    )


@endpoint("action", visitors=True)
def export_download(
    session: Session,
    part: Part,
    format: Download,
    stars: Cuts | None = None,
    replace_ratings: bool = False,
    film: Film = USUAL_FILM,
) -> None:
    selection = _to_export(session, part, stars)
    session.check_download(format, len(selection), film.seconds)
    title = session.axis.title if session.order.is_sorted else session.album.folder.name
    title = selection.ranking.scorer.title if part.faceless else title
    title = f"{person}, {title}" if (person := session.narrowing.wanted.person) else title
    stem = re.sub(r"\W+", " ", printable(title).replace("→", "to")).strip()[:80] or "photos"
    if (share := selection.scope.share) and format != "film":
        stem += f" (among {share})"

    def work(export: Export, progress: Progress) -> Outcome:
        file = export.new_file(session.workspace.cache, f"{stem}.{_SUFFIXES[format]}")
        return selection.export(format, file, stars, replace_ratings, progress, title, film)

    session.exports.start(format, selection.notes(format), work)


@endpoint("query", visitors=True)
def exported(session: Session, token: Text) -> Response:
    export = session.exports.finished(token)
    if not (export and export.file):
        raise RankvizError("That download is no longer here. Export it again.")
    return FileResponse(
        export.file,
        media_type="application/octet-stream",
        filename=export.download_name,
        background=BackgroundTask(export.delete_file),
    )


@endpoint("action", visitors=True)
def stop_export(session: Session) -> None:
    session.exports.stop()


@endpoint("action", visitors=True)
def dismiss_export(session: Session) -> None:
    session.exports.dismiss()


@endpoint("action")
def export_copies(
    session: Session, part: Part, folder: Text, stars: Cuts | None = None, replace_ratings: bool = False
) -> None:
    selection, target = _to_export(session, part, stars), Path(pasted_path(folder))
    if not target.is_absolute():
        raise RankvizError("Give the folder's whole path, such as ~/Pictures/Best.")
    session.exports.start(
        "copies",
        selection.notes(),
        lambda _, progress: selection.to_folder(target, stars, replace_ratings, progress),
    )


@endpoint("action")
def plan_sidecars(session: Session, part: Part, stars: Cuts, replace_ratings: bool = False) -> None:
    selection = _to_export(session, part, stars)

    def work(export: Export, progress: Progress) -> None:
        from rankviz.export.sidecars import steps_left

        export.plan = selection.plan_sidecars(stars, replace_ratings, progress)
        export.notes = [*export.notes, *steps_left(export.plan)]

    session.exports.start("plan", selection.for_sidecars().notes(), work)


@endpoint("action")
def write_sidecars(session: Session, token: Text) -> None:
    """`token` names the plan that the user saw."""
    planned, album = session.exports.finished(token), session.album
    if not (planned and planned.plan):
        raise RankvizError("That preview is out of date. Preview the sidecars again.")
    changes = planned.plan

    def work(_: Export, progress: Progress) -> Outcome:
        try:
            return Selection.write_sidecars(changes, progress)
        finally:
            with session.lock:
                if session.opened is album:
                    session.index(scan=True)

    planned.job.wait()
    session.exports.start("sidecars", planned.notes, work)
