"""Where Explore's axis comes from and where it is kept: presets, saved axes and the sheet."""

from dataclasses import replace

from rankviz.axes.axis import Axis
from rankviz.errors import RankvizError
from rankviz.ui.actions import album_with_model, without_item
from rankviz.ui.draft import Draft
from rankviz.ui.endpoints import Index, Text, action, endpoint
from rankviz.ui.records import Pinned
from rankviz.ui.session import Session

MAX_PINNED = 12


@action
def use_usual_encoder(session: Session) -> None:
    session.use_encoder(session.usual_encoder.name)


@action
def use_preset(session: Session, name: Text) -> None:
    session.adopt(Draft(album_with_model(session).preset(name)))


@action
def use_saved(session: Session, name: Text) -> None:
    session.use_encoder_of(axis := session.workspace.axes.get(name))
    session.adopt(Draft(session.album.checked(axis)))


@action
def save(session: Session, name: Text, overwrite: bool = False) -> None:
    if name in session.workspace.axes and not overwrite:
        raise RankvizError(f"An axis named “{name}” exists. Choose another name.")
    session.history.current = replace(session.draft, axis=session.workspace.axes.save(session.axis, name))
    session.draft_changed()
    session.refit_when_indexed()


@action
def delete_saved(session: Session, name: Text) -> None:
    session.workspace.axes.delete(name)


@endpoint("upload", "axis")
def import_axis(session: Session, data: bytes, name: Text) -> None:
    session.use_encoder_of(axis := Axis.from_json(data))
    axis, saved = session.album.checked(axis), session.workspace.axes
    session.album.rank(axis, index=False)  # refuses a vector of the wrong length
    session.adopt(Draft(saved.add(axis, axis.name or name.removesuffix(".json"))))


@action
def pin(session: Session) -> None:
    if any(pinned.axis is session.axis for pinned in session.sheet):
        raise RankvizError("This axis is on the sheet already.")
    if len(session.sheet) >= MAX_PINNED:
        raise RankvizError(f"A sheet holds at most {MAX_PINNED} axes. Take one off first.")
    session.set_sheet([*session.sheet, Pinned(session.axis)])
    session.refit_when_indexed()


@action
def unpin(session: Session, index: Index) -> None:
    session.set_sheet(list(without_item(session.sheet, index)))


@action
def use_pinned(session: Session, index: Index) -> None:
    session.adopt(Draft(session.pinned_axis(index)))
