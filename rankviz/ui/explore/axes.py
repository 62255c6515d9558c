"""Where Explore's axis comes from and where it is kept: presets and saved axes."""

from dataclasses import replace

from starlette.responses import Response

from rankviz.axes.axis import Axis
from rankviz.errors import RankvizError
from rankviz.ui.endpoints import Text, download, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.evidence import album_with_model
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.session import Session


@endpoint("action", visitors=True)
def use_usual_encoder(session: Session) -> None:
    session.use_encoder(session.usual_encoder.name)


@endpoint("action", visitors=True)
def use_preset(session: Session, name: Text) -> None:
    session.adopt(Draft.starting_as(album_with_model(session).known_axes.preset(name)))


@endpoint("action", visitors=True)
def sort_anyway(session: Session) -> None:
    session.adopt(replace(session.draft, anyway=True))


@endpoint("action", visitors=True)
def use_saved(session: Session, name: Text) -> None:
    session.use_encoder_of(axis := session.workspace.axes.get(name))
    session.adopt(Draft.starting_as(session.album.known_axes.find(axis)))


@endpoint("action", visitors=True, needs="room")
def save(session: Session, name: Text, overwrite: bool = False) -> None:
    if name in session.workspace.axes and not overwrite:
        raise RankvizError(f"An axis named “{name}” exists. Choose another name.")
    session.drafts.save(name)
    session.draft_changed()


@endpoint("action", visitors=True)
def delete_saved(session: Session, name: Text) -> None:
    session.workspace.axes.delete(name)


@endpoint("upload", "axis", visitors=True)
def import_axis(session: Session, data: bytes, name: Text) -> None:
    session.use_encoder_of(axis := Axis.from_json(data))
    axis, saved = session.album.known_axes.find(axis), session.workspace.axes
    session.album.rank(axis, index=False)  # refuses a vector of the wrong length
    session.adopt(Draft.starting_as(saved.add(axis, axis.name or name.removesuffix(".json"))))


@endpoint("query", "axis", visitors=True)
def export_axis(session: Session, name: Text) -> Response:
    axis = session.workspace.axes.get(name)
    return download(axis.to_json(), f"{axis.name}.json")


@endpoint("query", locks=False, visitors=True)
def suggestions(session: Session) -> list[responses.Words]:
    return [
        responses.Words(low, high)
        for low, high in session.album.fitter.suggest_names(session.draft.axis.evidence)
    ]


@endpoint("query", locks=False, visitors=True)
def warm_up(session: Session) -> None:
    """Loads the text model while the user is still typing."""
    if session.encoder.has_text and not session.indexing.busy and session.encoder.downloaded:
        if session.opened is None:
            session.encoder.embed_text(["a photo"])
        else:  # also the project's own phrases, the first time
            session.opened.fitter.words.prompt("young", "old")
