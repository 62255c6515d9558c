"""A folder of photos, opened in place."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Example, FaceRule, Labels, Prompt, Start, View
from rankviz.axes.presets import PRESETS, find_preset
from rankviz.cluster import HERE, place_for
from rankviz.encoders import DEFAULT_ENCODER, Encoder, EncoderLike, load_encoder
from rankviz.errors import RankvizError, again_after_repair, some_of
from rankviz.fitting.fitter import Fitter
from rankviz.fitting.gathering import Gatherer, LabelSource, PhotoName, fitted_labels
from rankviz.fitting.refiner import Refiner
from rankviz.indexing.indexer import Catalog
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.photos.files import Listing, as_folder, is_in_reach, list_folder
from rankviz.ranking.facts import Facts
from rankviz.ranking.filters import Filter
from rankviz.ranking.ranking import RankedPhoto, Ranking, Scorer, view_of
from rankviz.ranking.stacks import find_stacks
from rankviz.store.pictures import Pictures, is_id
from rankviz.store.workspace import Workspace

if TYPE_CHECKING:
    from PIL import Image


class Album:
    @again_after_repair
    def __init__(self, folder: Path, workspace: Workspace, encoder: Encoder, exact: bool) -> None:
        self.folder, self.workspace, self.encoder, self.exact = folder, workspace, encoder, exact
        self.catalog = Catalog(workspace.store, Listing())
        self.gatherer = Gatherer(folder, lambda: self.catalog, workspace.store, encoder, exact)
        self._scanned = False
        self._owner: Album | None = None
        self._facts: tuple[tuple[Catalog, int], Facts] | None = None
        self._stacks: tuple[Vectors, np.ndarray, np.ndarray] | None = None
        self.fitter = Fitter(folder, self.gatherer, self.vectors, self.missing)
        self.place = HERE

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        *,
        encoder: EncoderLike = DEFAULT_ENCODER,
        exact: bool = False,
        workspace: Workspace | None = None,
        index: bool = True,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> Album:
        """Indexes what is new, unless `index` is False. Nothing is ever written inside the folder."""
        album = cls(as_folder(folder), workspace or Workspace.default(), load_encoder(encoder), exact)
        album.place = place_for(ray)
        album.encoder.keep_key_in(album.workspace.settings)
        if index:
            album.index(progress)
        return album

    def for_guest(self, workspace: Workspace, folder: Path | None = None) -> Album:
        """This album, read-only, or the guest's own folder. What they add stays in their workspace."""
        album = Album(folder or self.folder, workspace, self.encoder, self.exact)
        album.gatherer.confined, album.gatherer.vocabulary = True, self.gatherer.vocabulary
        if folder is None:
            album.catalog, album._owner, album._scanned = self.catalog, self, True
            album.fitter.populations = self.fitter.populations
        return album

    def __repr__(self) -> str:
        return f"<Album of {len(self):,} photos in {self.folder}>"

    def __len__(self) -> int:
        """Photos found, less those known to be unreadable."""
        return self.catalog.readable

    @property
    def skipped(self) -> dict[str, str]:
        """Files that could not be read, each with the reason."""
        return self.catalog.skipped

    @property
    def revision(self) -> int:
        """Changes whenever the photos or their vectors do."""
        return self.catalog.revision

    @again_after_repair
    def scan(self, progress: Progress | None = None) -> None:
        """Look for new, changed and removed files."""
        if self._owner:
            return
        progress = progress or Progress()
        progress.begin("Looking for photos")
        listing = self.list_files(progress)
        if listing.paths and listing.unreadable and not is_in_reach(self.folder):
            listing.unreadable["."] = "its drive was unplugged"
        if reason := listing.unreadable.get("."):
            raise RankvizError(f"{self.folder} cannot be read: {reason}.")
        if not listing.paths:
            raise RankvizError(f"There are no photos in {self.folder}. Choose another folder.")
        if not self.catalog.take_over(listing):
            catalog = Catalog(self.workspace.store, listing, os.path.join(self.folder, ""))
            catalog.revision = self.revision + 1
            self.catalog, self._scanned = catalog, True
        self.workspace.remember_album(self.folder)

    def list_files(self, progress: Progress) -> Listing:
        """The folder as it is now."""
        listing = list_folder(as_folder(self.folder), progress.check)
        # Our own sample album and dropped photos are not part of a folder that happens to contain them.
        listing.leave_out(self.folder, self.workspace.data, self.workspace.cache)
        return listing

    @property
    def is_shared(self) -> bool:
        return self._owner is not None

    def is_complete(self, view: View) -> bool:
        return self._scanned and not self.missing(view)

    @again_after_repair
    def index(self, progress: Progress | None = None, view: View = "photo", scan: bool = True) -> None:
        """Embed the photos, or their faces. It commits as it goes, and other threads may rank meanwhile."""
        if scan or not self._scanned or self.catalog.is_outdated:
            self.scan(progress)
        catalog = self.catalog
        catalog.index(self.encoder, view, self.exact, progress or Progress(), self.place)
        if not catalog.is_pruned:
            self.workspace.marks.of(catalog)  # they follow each change as it is seen
            self.workspace.forget_moved(catalog.prune())
        catalog.remember_whole(self.encoder, view, self.exact)

    def missing(self, view: View = "photo") -> int:
        """How many photos `index` has still to do."""
        return self.catalog.count_missing(self.encoder, view, self.exact)

    def vectors(self, view: View = "photo") -> Vectors:
        return self.catalog.vectors(self.encoder, view, self.exact)

    def pictures(self, id: str) -> Pictures:
        """A guest gets nothing from the owner's store but this album's photos."""
        shared = self._owner and is_id(id) and self.catalog.photo_with(bytes.fromhex(id)) is not None
        return Pictures(self.catalog.store if shared else self.workspace.store)

    def thumbnail(self, id: str, face: int | None = None) -> bytes:
        return self.pictures(id).thumbnail(id, face)

    def pixels(self, id: str, short_side: int | None = None) -> Image.Image:
        return self.pictures(id).pixels(id, short_side)

    def example(self, photo: PhotoName, view: View = "photo", face: int | None = None) -> Example:
        return self.gatherer.example(photo, view, face)

    def prompt(self, low: str, high: str) -> Prompt:
        return self.gatherer.prompt(low, high)

    def labels(self, source: LabelSource, view: View = "photo", progress: Progress | None = None) -> Labels:
        return self.gatherer.labels(source, view, progress or Progress())

    def own_labels(self, kind: Literal["dates", "stars"], view: View = "photo") -> Labels:
        """The capture dates or star ratings in the files that are indexed."""
        facts, vectors = self.facts(), self.vectors(view)
        values = (facts.taken if kind == "dates" else np.where(facts.users_stars, facts.users_stars, np.nan))[
            vectors.owners
        ]
        rows = np.flatnonzero(np.isfinite(values) & (vectors.faces == 0))
        name = "capture dates" if kind == "dates" else "star ratings"
        if len(np.unique(values[rows])) < 2:
            raise RankvizError(f"This album's files do not hold two different {name}.")
        ends = ("earlier", "later") if kind == "dates" else ("fewer stars", "more stars")
        contents = [self.catalog.contents[photo] or b"" for photo in vectors.owners[rows].tolist()]
        return fitted_labels(name, ends, view, contents, vectors.matrix[rows], values[rows])

    def facts(self) -> Facts:
        """Dates, stars and tags of the photos that are indexed."""
        if self._owner:
            return self._owner.facts()
        catalog = self.catalog
        if not self._facts or self._facts[0] != (catalog, catalog.revision):
            self._facts = (catalog, catalog.revision), Facts.of(catalog)
        return self._facts[1]

    def stacks(self, progress: Progress | None = None) -> np.ndarray:
        """A number for each of the catalog's photos, shared by near-duplicates and bursts."""
        if self._owner:
            return self._owner.stacks(progress)
        vectors = self.vectors()
        taken, last = self.facts().taken, self._stacks
        if not (last and last[0] is vectors and np.array_equal(last[1], taken, equal_nan=True)):
            self._stacks = last = vectors, taken, find_stacks(vectors, taken, progress or Progress())
        return last[2]

    @again_after_repair
    def mark(self, photo: PhotoName, mark: Literal["kept", "rejected"] | None) -> None:
        self.index(scan=False)
        self.workspace.marks.set(
            self.catalog, {self.gatherer.photo(photo): {"kept": 1, "rejected": -1, None: 0}[mark]}
        )

    def marks(self) -> np.ndarray:
        return self.workspace.marks.of(self.catalog)

    @again_after_repair
    def axis(
        self,
        start: str | os.PathLike[str] | Axis | None = None,
        *,
        low: PhotoName | Sequence[PhotoName] = (),
        high: PhotoName | Sequence[PhotoName] = (),
        low_text: str | Sequence[str] = (),
        high_text: str | Sequence[str] = (),
        labels: LabelSource | None = None,
        labels_from: Literal["dates", "stars"] | None = None,
        view: View | None = None,
        face: FaceRule | None = None,
        progress: Progress | None = None,
    ) -> Axis:
        """An axis from any mix of evidence, added to `start`: a saved axis, a preset or an axis file."""
        base = None if start is None else self._known_axis(start)
        before = base.evidence if base else Evidence()
        view = view or ("faces" if face else before.view)
        texts = list(zip_longest(_several(low_text), _several(high_text), fillvalue=""))
        texts = [pair for pair in texts if "".join(pair).strip()]
        if base and not (low or high or texts or labels is not None or labels_from or view != base.view):
            return replace(base, evidence=replace(base.evidence, face=face or before.face))
        if not self._scanned or self.catalog.is_outdated:
            self.scan(progress)
        self.encoder.download(progress or Progress())
        if before.labels and before.labels.photos and view != before.labels.view:
            self.index(progress, view, scan=False)
        before, left_out = self.gatherer.in_view(replace(before, view=view))
        if left_out:
            raise RankvizError(f"This axis cannot change its view whole. {left_out}")
        evidence = replace(
            before,
            low=(*before.low, *(self.example(photo, view) for photo in _several(low))),
            high=(*before.high, *(self.example(photo, view) for photo in _several(high))),
            prompts=(*before.prompts, *(self.prompt(*pair) for pair in texts)),
            labels=before.labels if labels is None else self.labels(labels, view, progress),
            face=face or before.face,
        )
        if labels_from:
            if labels is not None:
                raise RankvizError(f"Give either labels or the files' {labels_from}, not both.")
            self.index(progress, view, scan=False)
            evidence = replace(evidence, labels=self.own_labels(labels_from, view))
        evidence.check()
        self.index(progress, view, scan=False)  # last, so that a typo is not found after a long wait
        return self.fit(evidence, like=base)

    def _known_axis(self, name: str | os.PathLike[str] | Axis) -> Axis:
        if isinstance(name, Axis):
            return self.checked(name)
        name = os.fspath(name)
        if name in self.workspace.axes:
            return self.checked(self.workspace.axes.get(name))
        if find_preset(name):
            return self.preset(name)
        if os.path.isfile(name):
            return self.checked(Axis.load(name))
        choices = some_of([*PRESETS, *self.workspace.axes.names()], 20)
        raise RankvizError(f"“{name}” is not a preset, a saved axis or an axis file. Choose from: {choices}.")

    def checked(self, axis: Axis) -> Axis:
        """Refuses an axis that lives in another space than this album's photos."""
        if axis.encoder != self.encoder.name:
            raise RankvizError(
                f"This axis was made with the encoder {axis.encoder}, and the album is open with "
                f"{self.encoder.name}. Open the album with --encoder {axis.encoder}, or make the axis again."
            )
        if not self.encoder.has_signature(axis.signature):
            raise RankvizError(
                f"The encoder {axis.encoder} has changed since this axis was made. "
                "Put it back as it was, or make the axis again."
            )
        return axis

    def preset(self, name: str) -> Axis:
        if not (preset := find_preset(name)):
            raise RankvizError(f"There is no preset “{name}”. Choose from: {', '.join(PRESETS)}.")
        if preset.vector is not None and preset.encoder == self.encoder.name:
            start = Start(preset.name, preset.vector, preset.trust)
        else:
            start = self.gatherer.start_from_prompts(preset)
        evidence = Evidence(start=start, view=preset.view)
        names = preset.name, preset.low_name, preset.high_name
        return Axis(self.encoder.name, start.direction, evidence, *names, signature=self.encoder.signature)

    def fit(self, evidence: Evidence, like: Axis | None = None) -> Axis:
        """The axis that the evidence points to. It has the name of `like` as far as that is still true."""
        axis = self.fitter.axis(self.encoder, evidence)
        return axis.succeeding(like) if like else axis

    def suggest_names(self, evidence: Evidence, count: int = 3) -> list[tuple[str, str]]:
        """Pairs of words that the two ends' photos differ by, the low end's first."""
        return self.fitter.suggest_names(evidence, count)

    @again_after_repair
    def rank(
        self,
        axis: str | Scorer,
        *,
        only: Filter | None = None,
        stack: bool = False,
        index: bool = True,
        progress: Progress | None = None,
    ) -> Ranking:
        """Order by an axis, its name, or any function from (n, d) vectors to n scores.

        `only` narrows the album first, and `stack` folds each burst into its highest photo.
        With `index` False, only what is indexed so far is ranked.
        """
        scorer = self._known_axis(axis) if isinstance(axis, str | Axis) else axis
        view = view_of(scorer)
        if index:
            views: list[View] = [view]
            if stack or (only and (only.text or only.like)):
                views.append("photo")
            if only and only.axis is not None:
                views.append(self._known_axis(only.axis).view)
            for needed in views:
                self.index(progress, needed, scan=False)
        catalog = self.catalog
        vectors = catalog.vectors(self.encoder, view, self.exact)
        if isinstance(scorer, Axis) and len(vectors):
            vectors.check_width(len(scorer.vector))
        ranking = Ranking.of(catalog, vectors, scorer, self.workspace.marks)
        ranking = ranking.narrowed(only.mask(self, view)) if only else ranking
        return ranking.folded(self.stacks(progress)) if stack else ranking

    def unranked(self, evidence: Evidence | None = None) -> Ranking:
        """The indexed photos by path, seen as `evidence` sees them: whole, or by a face."""
        return self.rank(_FileOrder(evidence or Evidence()), index=False)

    def refine(self, axis: str | Axis, seed: int = 0, among: Ranking | None = None) -> Refiner:
        axis = self._known_axis(axis)
        if not len(self.vectors(axis.view)):
            self.index(view=axis.view, scan=False)
        return Refiner(self, axis, seed, among)

    @again_after_repair
    def similar(self, photo: PhotoName, count: int = 48) -> list[RankedPhoto]:
        """The photos most like this one, nearest first. Their score is the cosine.

        Their percentile is their place in the whole album, ordered by that score.
        """
        example, catalog = self.example(photo), self.catalog
        vectors = catalog.vectors(self.encoder, "photo", self.exact)
        ranking = Ranking.of(catalog, vectors, lambda _: vectors.times(example.vector))
        others = (neighbour for neighbour in reversed(ranking) if neighbour.id != example.id)
        return list(islice(others, max(count, 0)))


@dataclass(frozen=True)
class _FileOrder:
    evidence: Evidence

    @property
    def view(self) -> View:
        return self.evidence.view

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.zeros(len(vectors))


def _several(one_or_many: PhotoName | Sequence[PhotoName]) -> list[str]:
    many = [one_or_many] if isinstance(one_or_many, str | os.PathLike) else one_or_many
    return [os.fspath(item) for item in many]
