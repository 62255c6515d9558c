"""The session as the page draws it. Its size does not depend on the album's."""

from pathlib import Path

from msgspec import UNSET
from msgspec.structs import astuple, replace

from rankviz.axes.axis import Axis
from rankviz.axes.head import Head
from rankviz.axes.presets import PRESETS
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.errors import printable
from rankviz.ranking.filter_words import FilterWords
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.variety import MOST_BEST
from rankviz.store.catalog import file_key
from rankviz.store.dropped import Drop
from rankviz.ui.endpoints import MAX_UPLOAD_BYTES, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.draft_state import describe_draft
from rankviz.ui.explore.export_state import describe_export
from rankviz.ui.explore.sheet import describe_row
from rankviz.ui.paths import name_and_path
from rankviz.ui.session.marking import Marking
from rankviz.ui.session.narrowing import Narrowing
from rankviz.ui.session.orders import Order
from rankviz.ui.session.session import Session

_RECENT_ALBUMS = 6


@endpoint("query", visitors=True)
def poll(session: Session, returning: bool = False) -> responses.State:
    """A page is open, so the session catches up with its jobs, its folder and other programs.

    `returning` is for a user who was in another program, and may have changed the folder there.
    """
    if session.watch:
        session.watch.look(at_once=returning)
    return next_state(session)


def next_state(session: Session) -> responses.State:
    session.refresh()
    return state(session)


@endpoint("query", visitors=True)
def state(session: Session) -> responses.State:
    """As of the last action or poll. It only reads: nothing is ranked, fitted or written."""
    refining, encoder, usual = session.refining, session.encoder, session.usual_encoder
    dropped, export, order = session.workspace.dropped, session.exports.current, session.orders.current
    recent = [folder for folder in session.workspace.recent_albums() if folder.parent != dropped.folder]
    without_album = responses.State(
        job=session.job_report,
        export=describe_export(export) if export else None,
        notice=session.notice or session.awaiting.notice,
        awaiting=list(session.awaiting.boxes),
        marks=_marks(session.marking),
        encoder=responses.Encoder(
            name=printable(encoder.title),
            usual=printable(usual.title),
            shown={encoder.name, usual.name} != {DEFAULT_ENCODER},
            has_text=encoder.has_text,
        ),
        draft=describe_draft(session),
        refining=responses.Refining(list(map(photo, refining.pair)), can_undo=bool(refining.answered))
        if refining
        else None,
        recent=list(map(describe_folder, recent[:_RECENT_ALBUMS])),
        dropped=list(map(_drop, dropped.albums())),
        forgettings=session.times_forgotten,
        saved=session.workspace.axes.names(),
        presets=[
            responses.Preset(name, name.capitalize(), f"From {preset.low_name} to {preset.high_name}")
            for name, preset in PRESETS.items()
        ],
        upload_limit=MAX_UPLOAD_BYTES,
    )
    return _with_album(without_album, session, order) if order else without_album


def _with_album(state: responses.State, session: Session, order: Order) -> responses.State:
    album, ranking = session.album, order.ranking
    ranked = order.is_sorted and len(ranking) > 0
    return replace(
        state,
        album=responses.Album(
            *name_and_path(album.folder),
            photos=ranking.catalog.readable,
            sorted=ranking.catalog.readable - ranking.scope.unindexed,
            skipped=len(album.skipped) + session.workspace.dropped.receipt_of(album.folder).refused,
            absent=len(album.catalog.listing.absent),
        ),
        narrowing=_narrowing(session.narrowing, order, session.marking.version),
        order=order.version,
        revision=order.revision,
        count=len(ranking),
        files=len(order.by_file or ()),
        faceless=ranking.faceless_count,
        ranked=ranked,
        lack=order.lack,
        strip=[placed(ranking[at], at, head=order.axis.head) for _, at in ranking.stops()] if ranked else [],
        sheet=[describe_row(session, kept) for kept in session.drafts.figure.rows],
        sheet_tiles=session.drafts.figure.count,
        sheet_footer=session.drafts.figure.footer,
    )


def photo(ranked: RankedPhoto, *, scored: bool = True, head: Head | None = None) -> responses.Photo:
    return responses.Photo(
        id=ranked.id,
        file=file_key(ranked.path),
        name=printable(ranked.path),
        face=ranked.face,
        position=None,
        percentile=ranked.percentile if scored else None,
        estimate=head.sign * ranked.score if head and scored else None,
        age=responses.AgeWords(age.caption, age.label, str(age)) if (age := ranked.age) else UNSET,
    )


def placed(
    ranked: RankedPhoto, position: int, *, scored: bool = True, head: Head | None = None
) -> responses.PlacedPhoto:
    return replace(
        responses.PlacedPhoto(*astuple(photo(ranked, scored=scored, head=head))), position=position
    )


def describe_folder(folder: Path) -> responses.Folder:
    return responses.Folder(*name_and_path(folder))


def _drop(drop: Drop) -> responses.Drop:
    receipt = drop.receipt
    return responses.Drop(
        name=printable(drop.folder.name),
        expected=receipt.expected,
        arrived=receipt.arrived,
        refused=receipt.refused,
        missing=max(receipt.expected - receipt.arrived - receipt.refused, 0),
        has_photos=receipt.has_photos,
        ended=receipt.ended,
    )


def _narrowing(narrowing: Narrowing, order: Order, marks_version: str) -> responses.Narrowing:
    axis, ranking, picks = narrowing.filter.axis, order.whole, narrowing.picks
    orders = [(one.changed, len(one.entries)) for one in picks.hand.newest_first]
    shown = order.chosen is not None
    junk, to_reject = narrowing.cleaning.counts(narrowing.wanted.junk, ranking, marks_version)
    return responses.Narrowing(
        seeks_junk=narrowing.cleaning.is_wanted,
        junk=junk,
        to_reject=to_reject,
        picks=responses.Picks(picks.best, picks.variety, MOST_BEST, shown, picks.hand.shown, orders),
        wanted=narrowing.wanted,
        person=responses.Person(
            printable(narrowing.wanted.person), [*narrowing.wanted.faces, portrait][:1], len(ranking.unfolded)
        )
        if (portrait := narrowing.portrait)
        else None,
        seeks_faces=narrowing.seeks_faces,
        caption=printable(FilterWords.of(narrowing.filter.text).caption),
        near_misses=[
            responses.NearMiss(miss.id, printable(miss.path), miss.strictness) for miss in order.near_misses
        ],
        filtering=narrowing.filtering or bool(narrowing.wanted.junk),
        axis_name=printable(axis.title) if isinstance(axis, Axis) else None,
        passing=len(ranking.unfolded),
        undated=narrowing.undated,
        stack=narrowing.stack,
        folded=ranking.stacks is not None,
        marks_pending=narrowing.marks_pending,
        problem=narrowing.problem,
    )


def _marks(marking: Marking) -> responses.MarksState:
    undo = None
    if step := marking.last_step:
        path, content, _ = step.before[0]
        first = responses.MarkedFile(file_key(path), content.hex() if content else None)
        undo = responses.MarkStep(first, len(step.before), step.spared, step.axis_step)
    return responses.MarksState(marking.version, marking.change, undo)
