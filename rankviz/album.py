"""A folder of photos, opened in place: the public face over indexing, fitting and ranking."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Literal

import numpy as np

from rankviz.axes.axis import Axis, blend_of
from rankviz.axes.evidence import Evidence, Example, FaceRule, View
from rankviz.axes.features import USUAL_BLOCKS, embedding_of
from rankviz.cluster import place_for
from rankviz.encoders import DEFAULT_ENCODER, EncoderLike, load_encoder
from rankviz.errors import RankvizError, again_after_repair, check_choice
from rankviz.fitting.fitter import Fitter
from rankviz.fitting.gathering import MOST_FOCUSED, Gatherer, PhotoName
from rankviz.fitting.known_axes import AxisName, KnownAxes
from rankviz.fitting.labelling import LabelSource, OwnLabels, labels_in_files, read_labels
from rankviz.fitting.refiner import Refiner
from rankviz.fitting.views import in_view
from rankviz.fitting.words import Words
from rankviz.jobs import Progress
from rankviz.people.people import People
from rankviz.photos.files import as_folder
from rankviz.ranking.blends import scorer_of
from rankviz.ranking.dating import PhotoDate
from rankviz.ranking.filters import Filter, Meanings
from rankviz.ranking.junk.clean_up import CleanUp
from rankviz.ranking.junk.kinds import find_junk, measure_blur
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import AxisScorer, FileOrder, FunctionScorer, ScoreFunction, Scorer
from rankviz.ranking.source import Source
from rankviz.store.catalog import Catalog
from rankviz.store.workspace import Workspace

Mark = Literal["kept", "rejected"]


class Album:
    """The photos in a folder and its subfolders. Make one with `Album.open`.

    >>> album = Album.open("photos")
    >>> album.rank(album.axis(low_text="dark", high_text="bright")).paths[-5:]
    """

    def __init__(
        self, source: Source, fitter: Fitter, workspace: Workspace, *, confined: bool = False
    ) -> None:
        """User data is that of `workspace`. If `confined`, a path can name only the album's photos."""
        self.source, self.fitter, self.workspace = source, fitter, workspace
        self.folder, self.encoder = source.folder, source.encoder
        self.gatherer = Gatherer(source, workspace.store, confined=confined)
        self.people = People(self.gatherer, workspace.people)
        self.known_axes = KnownAxes(workspace.axes, source, fitter.words)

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
    ) -> "Album":
        """Opens a folder and indexes what is new in it. Nothing is written inside the folder.

        Args:
            folder: Where the photos are.
            encoder: A model's name, an `Encoder`, or a function from PIL images to (n, d) vectors.
            exact: The model's own preprocessing on a full decode, in float32. It is slower.
            workspace: Where the index, axes and marks are kept; by default `Workspace.default()`.
            index: If False, photos are indexed only when they are first needed.
            ray: The address of a Ray cluster to index on.
            progress: Reports the indexing, and can cancel it.

        >>> len(Album.open("photos"))
        """
        path, workspace, model = as_folder(folder), workspace or Workspace.default(), load_encoder(encoder)
        model.keep_key_in(workspace.settings)
        source = Source(path, workspace, model, exact, place_for(ray))
        album = cls(source, Fitter(source, Words(model, workspace.store)), workspace)
        if index:
            source.index("photo", progress or Progress())
        return album

    def __repr__(self) -> str:
        return f"<Album of {len(self):,} photos in {self.folder}>"

    def __len__(self) -> int:
        """Photos found, less those known to be unreadable."""
        return self.catalog.readable

    @property
    def catalog(self) -> Catalog:
        """The files as last scanned. `catalog.paths` lists them."""
        return self.source.snapshot.catalog

    @property
    def skipped(self) -> dict[str, str]:
        """Pictures and videos that are not ranked, each with the reason."""
        return dict(self.catalog.skipped)

    def fetch(self, progress: Progress | None = None) -> None:
        """Downloads and indexes the photos that OneDrive, iCloud or Dropbox keeps only in the cloud.

        Args:
            progress: Reports the work, and can cancel it.

        >>> album.fetch()
        """
        self.source.fetch(progress := progress or Progress())
        self.index(progress, scan=False)

    def index(self, progress: Progress | None = None, view: View = "photo", scan: bool = True) -> None:
        """Embeds the photos that are new, and completes an older index. It can be stopped, and resumes.

        Args:
            progress: Reports the work, and can cancel it.
            view: "faces" finds and embeds the faces instead.
            scan: Whether to look for new, changed and removed files first.

        >>> album.index(view="faces")
        """
        check_choice("view", view, View)
        progress = progress or Progress()
        if scan:
            self.source.scan(progress)
        self.source.index(view, progress, USUAL_BLOCKS)

    @again_after_repair
    def axis(
        self,
        start: AxisName | None = None,
        *,
        low: PhotoName | Sequence[PhotoName] = (),
        high: PhotoName | Sequence[PhotoName] = (),
        low_text: str | Sequence[str] = (),
        high_text: str | Sequence[str] = (),
        labels: LabelSource | None = None,
        labels_from: OwnLabels | None = None,
        view: View | None = None,
        face: FaceRule | None = None,
        progress: Progress | None = None,
    ) -> Axis:
        """Finds the axis that any mix of evidence points to.

        Args:
            start: What to add the evidence to: an axis, or a saved axis's name, a preset's, or an axis file.
            low, high: Photos from each end, by their path in the album or outside it.
            low_text, high_text: Words for each end, in any language. Several are paired in order.
            labels: A label file, or numbers by path.
            labels_from: The capture dates or star ratings in the files, as labels.
            view: "photo" or "faces"; by default that of `start`, or else "photo".
            face: Which face of a group counts: "main", "lowest" or "highest". It implies faces.
            progress: Reports any indexing, and can cancel it.

        >>> album.axis(low="chelsea-01.jpg", low_text="dark", high_text="bright")
        >>> album.axis("age", face="highest")
        """
        check_choice("view", view, View)
        check_choice("face", face, FaceRule)
        check_choice("labels_from", labels_from, OwnLabels)
        if labels_from and labels is not None:
            raise RankvizError(f"Give either labels or the files' {labels_from}, not both.")
        progress = progress or Progress()
        if self.source.needs_scan:
            self.source.scan(progress)
        base = None if start is None else self.known_axes.find(start)
        before = base.evidence if base else Evidence()
        if face:  # each part of a blend has a rule of its own
            before = replace(before, parts=tuple(replace(part, face=face) for part in before.parts))
        view, face = view or ("faces" if face else before.view), face or before.face
        texts = [
            pair
            for pair in zip_longest(_several(low_text), _several(high_text), fillvalue="")
            if "".join(pair).strip()
        ]
        if base and not (low or high or texts or labels is not None or labels_from or view != base.view):
            return replace(base, evidence=replace(before, face=face))
        self.encoder.download(progress)
        for pair in texts:
            self.fitter.words.in_language_of(*pair).encoder.download(progress)
        if labels_from or (before.labels and before.labels.photos and view != before.labels.view):
            self.source.index(view, progress)
        before, left_out = in_view(self.gatherer, replace(before, view=view, face=face))
        if left_out:
            raise RankvizError(f"This axis cannot change its view whole. {left_out}")
        evidence = replace(
            before,
            low=(*before.low, *self._examples(low, view)),
            high=(*before.high, *self._examples(high, view)),
            prompts=(*before.prompts, *(self.fitter.words.prompt(*pair) for pair in texts)),
        )
        if labels is not None:
            evidence = replace(evidence, labels=read_labels(self.gatherer, labels, view, progress))
        elif labels_from:
            evidence = replace(evidence, labels=labels_in_files(self.source.snapshot, labels_from, view))
        evidence.check()
        self.source.index(view, progress, evidence.blocks)  # last, so that no typo is found after a long wait
        return self.fitter.fit(evidence, like=base)

    def blend(self, weights: Mapping[AxisName, float]) -> Axis:
        """One axis from several, of whole photos or of faces. It is saved and used like any other.

        Args:
            weights: By axis, or by a saved axis's name, a preset's, or an axis file. Below 0 reverses one.

        >>> album.rank(album.blend({"aesthetics": 2, "sharpness": 1}))
        """
        if not weights:
            raise RankvizError("A blend needs at least one axis.")
        return blend_of([(self.known_axes.find(axis), weight) for axis, weight in weights.items()])

    @again_after_repair
    def rank(
        self,
        axis: AxisName | Scorer | ScoreFunction,
        *,
        only: Filter | None = None,
        stack: bool = False,
        index: bool = True,
        progress: Progress | None = None,
    ) -> Ranking:
        """Puts the photos in order, lowest first.

        Args:
            axis: An axis, its name or file, a `Scorer`, or any function from (n, d) vectors to n scores.
            only: Narrows the album first, so that percentiles are places among the photos that pass.
            stack: Folds each burst or set of near-duplicates into its highest sharp photo.
            index: If False, only what is indexed so far is ranked.
            progress: Reports any indexing, and can cancel it.

        >>> album.rank("quality", only=Filter(text="a cat"), stack=True).paths
        """
        progress = progress or Progress()
        if index and self.source.needs_scan:
            self.source.scan(progress)
        scorer = self._scorer(axis)
        if only and only.typed:
            self.fitter.words.in_language_of(only.typed).encoder.download(progress)
        if index:
            self._index_for(scorer, only or Filter(), stack, progress)
        snapshot = self.source.snapshot
        ranking = Ranking.of(
            only.focused(snapshot, self.meanings) if only else snapshot, scorer, self.workspace.marks
        )
        if only:
            ranking = ranking.narrowed(only.mask(snapshot, self.meanings, scorer.views[0]))
        if stack:
            ranking = ranking.folded(stack_of := snapshot.stacks(progress), snapshot.soft_frames(stack_of))
        return ranking

    def unranked(self) -> Ranking:
        """The indexed photos by path, to select or export without an axis."""
        return self.rank(FileOrder(), index=self.source.needs_scan)

    def refine(self, axis: AxisName, seed: int = 0) -> Refiner:
        """Starts improving an axis by answers about pairs of photos.

        Args:
            axis: An axis, or a saved axis's name, a preset's, or an axis file.
            seed: Decides among pairs that are about as informative.

        >>> refiner = album.refine("quality")
        >>> refiner.answer(*refiner.next_pair())
        """
        axis = self.known_axes.find(axis)
        if not len(self.source.snapshot.features(axis.view).having(axis.blocks)):
            self.source.index(axis.view, Progress(), axis.blocks)
        return Refiner(self.gatherer, self.fitter, axis, seed)

    @again_after_repair
    def similar(self, photo: PhotoName, count: int = 48) -> list[RankedPhoto]:
        """The photos most like one, nearest first. A score is a cosine, and a percentile its place by that.

        Args:
            photo: Its path, in the album or outside it.
            count: How many at most.

        >>> [found.path for found in album.similar("chelsea-01.jpg", 3)]
        """
        if self.source.needs_scan:
            self.source.index("photo", Progress())
        example = self.gatherer.example(photo, with_focus=False)
        ranking = self.rank(AxisScorer(Axis(self.encoder.name, embedding_of(example.vector))), index=False)
        return list(islice((other for other in reversed(ranking) if other.id != example.id), max(count, 0)))

    @again_after_repair
    def mark(self, photo: PhotoName, mark: Mark | None) -> None:
        """Marks one file, as P and X do in the app. The file is not changed.

        Args:
            photo: Its path in the album.
            mark: None takes its mark away.

        >>> album.mark("chelsea-01.jpg", "kept")
        """
        check_choice("mark", mark, Mark)
        self.source.index("photo", Progress())
        catalog = self.catalog
        value = {"kept": 1, "rejected": -1, None: 0}[mark]
        self.workspace.marks.set(catalog, {self.gatherer.photo(photo): value})

    @again_after_repair
    def clean_up(self, progress: Progress | None = None, blurred: bool = True) -> CleanUp:
        """Finds what is probably junk: screenshots, documents, blurred and dark photos, and spare copies.

        Args:
            progress: Reports the work, and can cancel it.
            blurred: If False, no photo is read again to measure it, so blurred ones may be missed.

        >>> album.clean_up().offered("screenshots")
        """
        self.source.index("photo", progress := progress or Progress(), frozenset(["tone"]))
        if blurred:
            measure_blur(self.source, self.fitter.words.looks, progress)
        return CleanUp(find_junk(self.source.snapshot, self.fitter.words.looks, progress), self.workspace)

    @again_after_repair
    def date_of(self, photo: PhotoName) -> PhotoDate | None:
        """When a photo was taken and where that date came from, or None if it has no date.

        Args:
            photo: Its path in the album.

        >>> album.date_of("chelsea-01.jpg")
        """
        self.source.index("photo", Progress())
        return self.source.snapshot.facts.date_of(self.gatherer.photo(photo))

    def marks(self) -> np.ndarray:
        """For each of `catalog.paths`: 1 if kept, −1 if rejected, else 0."""
        return self.workspace.marks.of(self.catalog)

    @property
    def meanings(self) -> Meanings:
        """What the words, photos and axes that a filter names stand for here."""
        return Meanings(
            subject=self.fitter.words.subject,
            example=lambda photo: embedding_of(self.gatherer.example(photo, with_focus=False).vector),
            scorer=self._scorer,
            marks=self.workspace.marks.of,
            person=self.people.presence,
            fits=self.fitter.words.looks.fits,
        )

    def _index_for(self, scorer: Scorer, only: Filter, stack: bool, progress: Progress) -> None:
        for one in [scorer, *([] if only.axis is None else [self._scorer(only.axis)])]:
            for view in one.views:
                self.source.index(view, progress, one.blocks)
        if stack or only.typed or only.like:
            self.source.index("photo", progress)
        if any(map(self.people.needs_faces, only.persons)):
            self.source.index("faces", progress)
        if stack:
            self.source.measure_stacks(progress)

    def _examples(self, photos: PhotoName | Sequence[PhotoName], view: View) -> list[Example]:
        return [
            self.gatherer.example(photo, view, with_focus=number < MOST_FOCUSED)
            for number, photo in enumerate(_several(photos))
        ]

    def _scorer(self, given: AxisName | Scorer | ScoreFunction) -> Scorer:
        if isinstance(given, str | os.PathLike | Axis):
            return scorer_of(self.known_axes.find(given))
        return given if isinstance(given, Scorer) else FunctionScorer(given)


def _several(one_or_many: PhotoName | Sequence[PhotoName]) -> list[str]:
    many = [one_or_many] if isinstance(one_or_many, str | os.PathLike) else one_or_many
    return [os.fspath(item) for item in many]
