"""Finds the photo that a person names, in the album or outside it, and its vector."""

import functools
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from rankviz.axes.evidence import Example, Labels, View
from rankviz.axes.features import COLUMNS, MEASURES, NO_BLOCKS, Blocks
from rankviz.axes.labels import summarise_labels
from rankviz.encoders.custom import StoredEmbeddings
from rankviz.errors import RankvizError, again_after_repair, printable
from rankviz.indexing.extractor import Task, run_extractors
from rankviz.indexing.extractors.measures import Sharpness
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.photos.files import pasted_path
from rankviz.photos.finder import PathFinder
from rankviz.ranking.snapshot import Snapshot
from rankviz.ranking.source import Source
from rankviz.store.catalog import Catalog
from rankviz.store.index import Indexed, Store
from rankviz.store.pictures import Pictures, is_id

PhotoName = str | os.PathLike[str]
MOST_FOCUSED = 16  # the photos at an end, and the answers, that are worth a decode each to find their focus


def _named_exactly(catalog: Catalog, typed: str) -> int | None:
    return catalog.photo_with(bytes.fromhex(typed)) if is_id(typed) else catalog.photo_at(typed)


class Gatherer:
    def __init__(self, source: Source, store: Store, *, confined: bool = False) -> None:
        """`store` takes the photos from outside the album. If `confined`, no typed path can name one."""
        self.source, self._store, self._confined = source, store, confined
        self._refitted: tuple[Labels, Vectors, Labels] | None = None
        self._focus_of = functools.lru_cache(4 * MOST_FOCUSED)(self._measure_focus)

    def example(
        self, photo: PhotoName, view: View = "photo", face: int | None = None, *, with_focus: bool = True
    ) -> Example:
        """`photo` is an id, a path in the album, or any other photo's path.

        `with_focus` measures its sharpness if the index lacks it, so that evidence can point to that.
        """
        catalog, features, place = self._embedded(photo, view)
        name = printable(os.path.basename(catalog.paths[place]))
        rows = np.flatnonzero(features.vectors.owners == place)
        if not len(rows):
            raise RankvizError(f"No face was found in {name}. Pick another photo, or rank whole photos.")
        if view == "faces" and not 0 <= (face := face or 0) < len(rows):
            raise RankvizError(f"{name} does not show that many faces.")
        face = face if view == "faces" else None
        vector = features.rows(rows, frozenset(COLUMNS))[face or 0].copy()
        if with_focus and view == "photo" and features.is_wide and not vector[MEASURES["sharpness"]]:
            with suppress(RankvizError):  # its drive is unplugged, and it serves as an example all the same
                vector[MEASURES["sharpness"]] = self._focus_of(catalog.id_of(place))
        return Example(catalog.id_of(place), name, vector, face)

    def boxes(self, photo: PhotoName) -> np.ndarray:
        """(n, 4) of its faces, which are found now if the album's search has not reached it."""
        _, features, place = self._embedded(photo, "faces")
        return features.vectors.boxes[features.vectors.owners == place]

    def _measure_focus(self, id: str) -> float:
        """Apart from the index, which a job may be writing to. 0 stands for unknown."""
        sharpness, (_, data) = Sharpness(), self.pictures(id).original(id)
        [result] = run_extractors([sharpness], [Task(Indexed(), data, frozenset([sharpness.key]))])
        return 0 if result.failure else np.frombuffer(result.outputs[sharpness.key].data, "<f4").item()

    def pictures(self, id: str) -> Pictures:
        """A visitor gets nothing from the owner's store but this album's photos."""
        catalog = self.source.snapshot.catalog
        shared = catalog.store is not self._store and is_id(id)
        in_album = shared and catalog.photo_with(bytes.fromhex(id)) is not None
        return Pictures(catalog.store if in_album else self._store)

    def photo(self, name: PhotoName) -> int:
        """The place in the catalog of the file that an id or a typed path names."""
        catalog, typed = self.source.snapshot.catalog, os.fspath(name)
        place = _named_exactly(catalog, typed)
        if place is None and (file := self.finder(self.source.folder, Path.cwd()).find(pasted_path(typed))):
            shown_as = {raw: jpeg for jpeg, raw in catalog.listing.companions.items()}
            for spelling in (file, os.path.realpath(file)):
                path = spelling.removeprefix(catalog.prefix).replace(os.sep, "/")
                place = catalog.photo_at(shown_as.get(path, path)) if place is None else place
        if place is None:
            raise RankvizError(f"There is no photo “{typed}” in this album.")
        return place

    def _embedded(self, photo: PhotoName, view: View) -> tuple[Catalog, Features, int]:
        snapshot, typed = self.source.snapshot, os.fspath(photo)
        place = _named_exactly(catalog := snapshot.catalog, typed)
        if place is not None and snapshot.vectors(view).looked_at[place]:
            return catalog, snapshot.features(view), place
        if place is not None:
            file: str | None = catalog.file(place)
        elif isinstance(photo, Path) and photo.is_absolute() and photo.is_file():  # from code, not typed
            file = typed
        elif is_id(typed):
            file, _ = Pictures(self._store).original(typed)
        else:
            file = self.finder(self.source.folder, Path.cwd()).find(pasted_path(typed))
        if file is None:
            raise RankvizError(
                f"There is no photo “{typed}”, in the album or outside it. Give its full path."
            )
        single, features = self.indexed([file], view, Progress(), self._store, NO_BLOCKS)
        if single.skipped:
            raise RankvizError(f"{os.path.basename(file)} cannot be used: {single.skipped[file]}.")
        return single, features, 0

    @again_after_repair
    def indexed(
        self, files: list[str], view: View, progress: Progress, store: Store, blocks: Blocks
    ) -> tuple[Catalog, Features]:
        """Any files, by absolute path. Those from outside the album are forgotten with it."""
        prefix = os.path.join(self.source.folder, "")
        outside = [file for file in files if not file.startswith(prefix)]
        if outside and isinstance(self.source.encoder, StoredEmbeddings):  # a name could match another's row
            name = os.path.basename(outside[0])
            raise RankvizError(f"{name} is outside the album, so the file of embeddings cannot speak for it.")
        try:
            indexer, features = self.source.recipe(view).run_on_files(store, files, progress, blocks=blocks)
        finally:
            if outside:
                store.note_outsiders(prefix, outside)
        return indexer.catalog, features

    def finder(self, *folders: Path) -> PathFinder:
        """A typed path may start from any of these folders."""
        catalog = self.source.snapshot.catalog
        return PathFinder(() if self._confined else folders, catalog.paths, catalog.prefix)

    def refitted(self, labels: Labels, view: View) -> Labels:
        """Fitted again if they are the album's. Others keep their direction, as a preset does."""
        if labels.view == view:
            return labels
        snapshot, last = self.source.snapshot, self._refitted
        if not (last and last[0] is labels and last[1] is snapshot.vectors(view)):
            self._refitted = last = labels, snapshot.vectors(view), _refitted(labels, view, snapshot)
        return last[2]


def _refitted(labels: Labels, view: View, snapshot: Snapshot) -> Labels:
    catalog, vectors = snapshot.catalog, snapshot.vectors(view)
    main = np.flatnonzero(vectors.faces == 0)
    row_of = {catalog.contents[photo]: row for photo, row in zip(vectors.owners[main], main, strict=True)}
    contents = np.frombuffer(labels.photos, "V16").tolist()
    rows = np.array([row_of.get(content, -1) for content in contents], int)
    if 2 * sum(catalog.photo_with(content) is not None for content in contents) > len(contents):
        with suppress(RankvizError):  # too few of them show a face
            features = snapshot.features(view)
            summary = summarise_labels(
                features.rows(rows[rows >= 0], features.complete), labels.ranks[rows >= 0]
            )
            return replace(labels, summary=summary, view=view)
    return labels
