"""Giving the axis its evidence: photos, words, labels and faces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

from rankviz.album import Album
from rankviz.axes.evidence import Evidence, Example, FaceRule, Labels, Source, View
from rankviz.errors import RankvizError
from rankviz.fitting.labelling import labels_in_files, read_labels
from rankviz.jobs import Progress
from rankviz.ui.endpoints import End, Index, PhotoId, Text, endpoint
from rankviz.ui.session.awaiting import Awaited, Box
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.session import Session

Item = TypeVar("Item")


def without_item(items: Sequence[Item], index: int) -> tuple[Item, ...]:
    return (*items[:index], *items[index + 1 :])


def album_with_model(session: Session) -> Album:
    """Waiting for a download inside a request would freeze its progress bar."""
    if not session.encoder.downloaded:
        if not session.indexing.busy:
            session.index(first=session.encoder.download)
        raise RankvizError("The model is still downloading. Try again when it has arrived.")
    return session.album


def readable_now(session: Session, box: Box, texts: tuple[str, ...], later: Callable[[], None]) -> bool:
    """If the texts need a model that is not here, it is downloaded, and then `later` is called."""
    if "".join(texts).strip():
        encoder = album_with_model(session).fitter.words.in_language_of(*texts).encoder
        if not encoder.downloaded:
            session.awaiting.hold(box, Awaited(texts, encoder, later))
            return False
    session.awaiting.release(box)
    return True


def _add(session: Session, end: End, example: Example) -> None:
    draft = session.draft
    if all(example.key != other.key for other in getattr(draft.axis.evidence, end)):
        session.edit(**{end: (*getattr(draft.evidence, end), example)})


@endpoint("action", visitors=True)
def add_example(session: Session, end: End, id: PhotoId, face: Index | None = None) -> None:
    _add(session, end, session.album.gatherer.example(id, session.draft.evidence.view, face))


@endpoint("upload", "example", visitors=True)
def upload_example(session: Session, data: bytes, name: Text, end: End) -> None:
    album = album_with_model(session)
    from rankviz.photos.decode import THUMBNAIL_SIDE, UnreadablePhoto, decode

    try:
        decode(data, THUMBNAIL_SIDE)  # so that a file that is no photo is not kept
    except UnreadablePhoto as error:
        raise RankvizError(f"{name} cannot be used: {error}.") from None
    file = session.workspace.dropped.keep_example(name, data)
    _add(session, end, album.gatherer.example(file, session.draft.evidence.view))


@endpoint("action", visitors=True)
def remove_example(session: Session, end: End, index: Index) -> None:
    session.edit(**{end: without_item(getattr(session.draft.evidence, end), index)})


@endpoint("action", visitors=True)
def set_words(session: Session, low: Text, high: Text) -> None:
    """The two boxes hold the first pair of prompts."""
    prompts, texts = session.draft.evidence.prompts, (" ".join(low.split()), " ".join(high.split()))
    others = prompts if "prompts" in session.awaiting.boxes else prompts[1:]

    def join_the_others() -> None:
        session.edit(prompts=(session.album.fitter.words.prompt(*texts), *session.draft.evidence.prompts))

    is_ready = readable_now(session, "prompts", texts, join_the_others) and any(texts)
    wanted = (session.album.fitter.words.prompt(*texts), *others) if is_ready else others
    if [(new.low, new.high) for new in wanted] != [(old.low, old.high) for old in prompts]:
        session.edit(prompts=wanted)


@endpoint("upload", "labels", visitors=True)
def upload_labels(session: Session, data: bytes, name: Text) -> None:
    album = session.album
    session.label(lambda view, progress: read_labels(album.gatherer, (name, data), view, progress))


@endpoint("action", visitors=True)
def use_own_labels(session: Session, kind: Literal["dates", "stars"]) -> None:
    album = session.album

    def fit(view: View, progress: Progress) -> Labels:
        album.index(progress, view, scan=False)
        return labels_in_files(album.source.snapshot, kind, view)

    session.label(fit)


@endpoint("action", visitors=True)
def forget(
    session: Session,
    kind: Literal["start", "labels", "prompt", "answers", "placements", "chosen_faces"],
    index: Index = 0,
) -> None:
    if kind == "prompt":
        session.edit(prompts=without_item(session.draft.evidence.prompts, index))
    else:
        session.edit(**{kind: getattr(Evidence(), kind)})


@endpoint("action", visitors=True)
def keep_only(session: Session, source: Source) -> None:
    given, part = session.draft.evidence, "prompts" if source == "words" else source
    nothing = Evidence(view=given.view, face=given.face, chosen_faces=given.chosen_faces)
    session.give(replace(nothing, **{part: getattr(given, part)}))


@endpoint("action", visitors=True)
def swap(session: Session) -> None:
    session.give(session.draft.evidence.swapped())


@endpoint("action", visitors=True)
def clear(session: Session) -> None:
    session.adopt(Draft.blank(session.encoder.name))


@endpoint("action", visitors=True)
def undo(session: Session) -> None:
    session.awaiting.release("prompts")
    session.drafts.history.undo()
    session.draft_changed()


@endpoint("action", visitors=True)
def redo(session: Session) -> None:
    session.awaiting.release("prompts")
    session.drafts.history.redo()
    session.draft_changed()


# Faces


@endpoint("action", visitors=True)
def set_view(session: Session, view: View) -> None:
    if view != session.draft.evidence.view:
        session.edit(view=view)


@endpoint("action", visitors=True)
def set_face_rule(session: Session, face: FaceRule) -> None:
    session.edit(face=face)


@endpoint("action", visitors=True)
def choose_face(session: Session, id: PhotoId, face: Index | None) -> None:
    """With no face, the photo goes by the rule again."""
    others = {photo: one for photo, one in session.draft.evidence.chosen_faces.items() if photo != id}
    session.edit(chosen_faces=others if face is None else others | {id: face})
