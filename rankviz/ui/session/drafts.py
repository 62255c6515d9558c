"""One encoder's draft, its history and its sheet. The draft and sheet outlast a restart."""

from dataclasses import replace

from rankviz.album import Album
from rankviz.axes.axis import Axis
from rankviz.encoders import DEFAULT_ENCODER, Encoder
from rankviz.errors import RankvizError
from rankviz.photos.sample import is_sample_album
from rankviz.store.workspace import Workspace
from rankviz.ui.session.draft import Draft, History, still_valid
from rankviz.ui.session.figure import Figure, Kept
from rankviz.ui.session.remembered import Remembered

_SHOWCASE = "sharpness"  # every subject of the sample is there from blurry to sharp, so this order mixes them


class Drafts:
    def __init__(self, workspace: Workspace, encoder: Encoder, first_step: int = 0) -> None:
        self._saved = workspace.axes
        self._stored_draft = Remembered(workspace.settings, f"ui.draft.{encoder.name}", Draft)
        self._stored_sheet = Remembered(workspace.settings, f"ui.sheet.{encoder.name}", Figure)
        figure = self._stored_sheet.get() or Figure()
        draft, axes = still_valid(self._stored_draft.get(), [kept.axis for kept in figure.rows], encoder)
        rows = [kept for kept in figure.rows if any(kept.axis is axis for axis in axes)]
        self.figure = replace(figure, rows=rows)
        if draft.axis.name and not draft.origin:
            draft = replace(draft, origin=draft.axis)
        self.history = History(draft, first_step)
        self._unsettled: list[Axis] = []  # saved or pinned while fitted to a part of the album

    @property
    def current(self) -> Draft:
        return self.history.current

    @property
    def axis(self) -> Axis:
        if not self.current.usable:
            raise RankvizError(
                self.current.problem or "There is no axis yet. Give an end a photo or some words."
            )
        return self.current.axis

    def remember(self) -> None:
        self._stored_draft.put(self.current)

    def save(self, name: str) -> None:
        saved = self._saved.save(self.axis, name)
        self.history.current = replace(self.current, axis=saved, origin=saved, is_showcase=False)
        self._settle_later()

    def pin(self, kept: Kept) -> None:
        self.set_figure(replace(self.figure, rows=[*self.figure.rows, kept]))
        self._settle_later()

    def set_figure(self, figure: Figure) -> None:
        self._stored_sheet.put(figure)
        self.figure = figure

    def pinned(self, index: int) -> Axis:
        return self.figure.at(index).axis

    def fill_rows(self, album: Album) -> None:
        """Once, for those that were stored without their photos."""
        for index, kept in enumerate(self.figure.rows):
            due = kept.row is None and all(album.source.is_complete(*need) for need in kept.axis.needs)
            if due and len(ranking := album.rank(kept.axis, index=False)):
                self.set_figure(self.figure.with_row(index, ranking.row(self.figure.count)))

    def album_opened(self, album: Album, *, is_another: bool) -> None:
        if is_another and (self.current.is_showcase or not self.current.evidence.claims):
            if is_sample_album(album.folder) and album.encoder.name == DEFAULT_ENCODER:
                showcase = Draft.starting_as(album.known_axes.preset(_SHOWCASE))
                self.history.current = replace(showcase, is_showcase=True)
            elif self.current.is_showcase:
                self.history.current = Draft.blank(album.encoder.name)
        if is_another and self.current.usable:  # no fit to this album would give its axis back
            self.history.current = replace(self.current, origin=self.current.axis)
        self._unsettled = []

    def refit_if_indexed(self, album: Album) -> None:
        """A draft that was fitted to a part of the album is fitted to the whole."""
        if self.current.provisional and album.source.is_complete(*self.current.need):
            self.history.current = self.current.fitted_again(album)
            self.remember()

    def settle(self, album: Album) -> None:
        """The same for the axes that were saved or pinned meanwhile."""
        for early in [axis for axis in self._unsettled if album.source.is_complete(*axis.need)]:
            self._unsettled.remove(early)
            final = album.fitter.fit(early.evidence, like=early)
            if early.name in self._saved and self._saved.get(early.name).to_json() == early.to_json():
                self._saved.save(final)
            rows = [replace(kept, axis=final) if kept.axis is early else kept for kept in self.figure.rows]
            self.set_figure(replace(self.figure, rows=rows))
            if self.current.origin is early:
                self.history.current = replace(self.current, origin=final).edited(
                    self.current.evidence, album
                )

    def _settle_later(self) -> None:
        if self.current.provisional:
            self._unsettled.append(self.current.axis)
