"""Turn what a person gives (paths, words, label files) into evidence."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from rankviz.axes.evidence import Ends, Evidence, Example, Labels, Prompt, Start, View
from rankviz.axes.labels import ranks, summarise_labels
from rankviz.axes.presets import Preset
from rankviz.axes.prompts import prompt_direction, vocabulary_directions
from rankviz.encoders import Encoder
from rankviz.errors import RankvizError, again_after_repair, printable, some_of
from rankviz.indexing.indexer import Catalog
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.photos.files import pasted_path
from rankviz.photos.finder import PathFinder
from rankviz.photos.label_tally import LeftOut
from rankviz.store.index import Store
from rankviz.store.pictures import Pictures, is_id

MAX_PROMPT = 300
_TEXTS_REMEMBERED = 64
_LONGEST_ATTRIBUTE = 40

PhotoName = str | os.PathLike[str]
# A label file, the name and bytes of one, or labels by path.
LabelSource = str | os.PathLike[str] | tuple[str, bytes] | Mapping[str, float]


def fitted_labels(
    name: str, ends: Ends, view: View, contents: Sequence[bytes], vectors: np.ndarray, values: np.ndarray
) -> Labels:
    summary = summarise_labels(vectors, values)
    return Labels(name, summary, (), ends, view, b"".join(contents), ranks(values).astype(np.float32))


def _tidied(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT:
        raise RankvizError(f"A prompt can have at most {MAX_PROMPT} characters.")
    return printable(" ".join(prompt.split()))


def _named_exactly(catalog: Catalog, typed: str) -> int | None:
    return catalog.photo_with(bytes.fromhex(typed)) if is_id(typed) else catalog.photo_at(typed)


class Gatherer:
    def __init__(
        self, folder: Path, catalog: Callable[[], Catalog], store: Store, encoder: Encoder, exact: bool
    ) -> None:
        """`store` takes what is not the album's: the vocabulary, and photos from outside it."""
        self._folder, self._catalog, self._store, self._encoder, self._exact = (
            folder,
            catalog,
            store,
            encoder,
            exact,
        )
        self._embedded_texts = functools.lru_cache(_TEXTS_REMEMBERED)(encoder.embed_text)
        self._refitted: tuple[Labels, Vectors, Labels] | None = None
        self.confined = False  # if so, a typed path can only mean one of the album's photos

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        """What people type is never stored."""
        return self._embedded_texts(tuple(texts))

    def _embed_fixed_phrases(self, texts: Sequence[str]) -> np.ndarray:
        known = self._store.texts(self._encoder.key, texts)
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            fresh = dict(zip(new, self._encoder.embed_text(new), strict=True))
            self._store.commit_texts(self._encoder.key, fresh)
            known |= fresh
        return np.stack([known[text] for text in texts])

    def prompt(self, low: str, high: str) -> Prompt:
        low, high = _tidied(low), _tidied(high)
        if not low and not high:
            raise RankvizError("The prompts are empty. Describe at least one end, such as “crowded”.")
        if low.casefold() == high.casefold():
            raise RankvizError(f"Both prompts say “{high}”. Describe the two ends differently.")
        return Prompt(low, high, prompt_direction(self.embed_text, low, high))

    def subject(self, text: str) -> np.ndarray:
        """Scores how much better the words fit a photo than words that fit any photo."""
        wanted, anything = self.embed_text([f"a photo of {_tidied(text)}", "a photo"])
        return wanted - anything

    @functools.cached_property
    def vocabulary(self) -> np.ndarray | None:
        return vocabulary_directions(self._embed_fixed_phrases) if self._encoder.has_text else None

    def start_from_prompts(self, preset: Preset) -> Start:
        return preset.from_prompts(
            [prompt_direction(self._embed_fixed_phrases, *pair) for pair in preset.prompts], self.vocabulary
        )

    def example(self, photo: PhotoName, view: View, face: int | None = None) -> Example:
        """`photo` is an id, a path in the album, or any other photo's path."""
        catalog, place = self._embedded(photo, view)
        name = printable(os.path.basename(catalog.paths[place]))
        vectors = catalog.vectors(self._encoder, view, self._exact)
        rows = np.flatnonzero(vectors.owners == place)
        if not len(rows):
            raise RankvizError(f"No face was found in {name}. Pick another photo, or rank whole photos.")
        if view == "faces" and not 0 <= (face := face or 0) < len(rows):
            raise RankvizError(f"{name} does not show that many faces.")
        face = face if view == "faces" else None
        return Example(
            (catalog.contents[place] or b"").hex(), name, vectors.matrix[rows[face or 0]].copy(), face
        )

    def photo(self, name: PhotoName) -> int:
        """The place in the catalog of the file that an id or a typed path names."""
        catalog, typed = self._catalog(), os.fspath(name)
        place = _named_exactly(catalog, typed)
        if place is None and (file := self._finder(self._folder, Path.cwd()).find(pasted_path(typed))):
            shown_as = {raw: jpeg for jpeg, raw in catalog.listing.companions.items()}
            for spelling in (file, os.path.realpath(file)):
                path = spelling.removeprefix(catalog.prefix).replace(os.sep, "/")
                place = catalog.photo_at(shown_as.get(path, path)) if place is None else place
        if place is None:
            raise RankvizError(f"There is no photo “{typed}” in this album.")
        return place

    def _embedded(self, photo: PhotoName, view: View) -> tuple[Catalog, int]:
        catalog, typed = self._catalog(), os.fspath(photo)
        place = _named_exactly(catalog, typed)
        if place is not None and catalog.vectors(self._encoder, view, self._exact).looked_at[place]:
            return catalog, place
        if place is not None:
            file: str | None = catalog.file(place)
        elif isinstance(photo, Path) and photo.is_absolute() and photo.is_file():  # from code, not typed
            file = typed
        elif is_id(typed):
            file, _ = Pictures(self._store).original(typed)
        else:
            file = self._finder(self._folder, Path.cwd()).find(pasted_path(typed))
        if file is None:
            raise RankvizError(
                f"There is no photo “{typed}”, in the album or outside it. Give its full path."
            )
        single = self._indexed(self._store, [file], view, Progress())
        if single.skipped:
            raise RankvizError(f"{os.path.basename(file)} cannot be used: {single.skipped[file]}.")
        return single, 0

    @again_after_repair
    def _indexed(self, store: Store, files: list[str], view: View, progress: Progress) -> Catalog:
        prefix = os.path.join(self._folder, "")
        catalog = Catalog.of_files(store, files)
        try:
            catalog.index(self._encoder, view, self._exact, progress)
        finally:
            if outside := [file for file in files if not file.startswith(prefix)]:
                store.note_outsiders(prefix, outside)
        return catalog

    def _finder(self, *folders: Path) -> PathFinder:
        catalog = self._catalog()
        return PathFinder(() if self.confined else folders, catalog.paths, catalog.prefix)

    def labels(self, source: LabelSource, view: View, progress: Progress) -> Labels:
        """Rows marked as test are left out, so that they can judge the axis."""
        from rankviz.photos.label_file import given_labels, parse_labels, read_label_file

        if isinstance(source, Mapping):
            finder = self._finder(self._folder, Path.cwd())
            table = given_labels(source, finder.find, finder.under_another_root)
        elif isinstance(source, tuple):
            # A browser does not say where the file lay. It is usually in the album, or just above it.
            finder = self._finder(self._folder, *self._folder.parents[:2])
            table = parse_labels(source[1], source[0], finder.find, finder.under_another_root)
        else:
            finder = self._finder(Path(source).resolve().parent, self._folder)
            table = read_label_file(source, finder.find, finder.under_another_root)
        rows = [row for row in table.rows if row.split != "test"]
        vector_of, unseen = self._vectors_of([row.path for row in rows], view, progress)
        usable = [(*vector_of[row.path], row.label) for row in rows if row.path in vector_of]
        notes = _notes(
            ("not found", table.missing),
            ("with no usable label", table.unusable),
            ("unreadable" if view == "photo" else "unreadable or with no face", unseen),
        )
        if len(usable) < 2:
            reasons = " ".join(notes) or "Rows marked as test are not used."
            raise RankvizError(f"{table.name} must label at least two photos. {reasons}")
        contents, vectors, values = zip(*usable, strict=True)
        what = printable(table.attribute)[:_LONGEST_ATTRIBUTE]
        ends = f"low {what}", f"high {what}"
        labels = fitted_labels(
            printable(table.name), ends, view, contents, np.stack(vectors), np.array(values)
        )
        return replace(labels, notes=(*notes, *filter(None, [table.repeats_note])))

    def _vectors_of(
        self, files: list[str], view: View, progress: Progress
    ) -> tuple[dict[str, tuple[bytes, np.ndarray]], LeftOut]:
        """Each file's content and vector, and the names of the files that have none."""
        catalog = self._indexed(self._catalog().store, files, view, progress)
        vectors = catalog.vectors(self._encoder, view, self._exact)
        found = {
            catalog.paths[photo]: (catalog.contents[photo] or b"", vectors.matrix[row])
            for row, photo in enumerate(vectors.owners.tolist())
            if vectors.faces[row] == 0
        }
        unseen = LeftOut()
        for file in files:
            if file not in found:
                unseen.add(os.path.basename(file))
        return found, unseen

    def in_view(self, given: Evidence) -> tuple[Evidence, str]:
        """The evidence with all its photos seen in its view, and a note of those that cannot be."""
        view, lost = given.view, dict[str, None]()

        @functools.cache
        def seen(photo: Example | None) -> Example | None:
            if photo is None or (photo.face is None) == (view == "photo"):
                return photo
            with suppress(RankvizError):  # it shows no face, or its file is gone
                return self.example(photo.id, view, given.chosen_faces.get(photo.id))
            return None

        def needed(photo: Example) -> Example | None:
            if not seen(photo):
                lost[photo.name] = None
            return seen(photo)

        def distinct(photos: tuple[Example, ...]) -> tuple[Example, ...]:
            return tuple({photo.key: photo for photo in map(needed, photos) if photo}.values())

        evidence = replace(
            given,
            low=distinct(given.low),
            high=distinct(given.high),
            answers=tuple(
                replace(answer, lower=lower, higher=higher)
                for answer in given.answers
                if (lower := needed(answer.lower)) and (higher := needed(answer.higher))
            ),
            placements=tuple(
                replace(placed, photo=photo, below=seen(placed.below), above=seen(placed.above))
                for placed in given.placements
                if (photo := needed(placed.photo))
            ),
            labels=given.labels and self._labels_in_view(given.labels, view),
        )
        why = "no face, or no file" if view == "faces" else "no file"
        return evidence, f"Not counted in this view ({why}): {some_of(list(lost))}." if lost else ""

    def _labels_in_view(self, labels: Labels, view: View) -> Labels:
        """Fitted again if they are this album's. Others keep their direction, as a preset does."""
        if labels.view == view:
            return labels
        catalog = self._catalog()
        vectors = catalog.vectors(self._encoder, view, self._exact)
        if self._refitted and self._refitted[0] is labels and self._refitted[1] is vectors:
            return self._refitted[2]
        main = np.flatnonzero(vectors.faces == 0)
        row_of = {catalog.contents[photo]: row for photo, row in zip(vectors.owners[main], main, strict=True)}
        contents = np.frombuffer(labels.photos, "V16").tolist()
        rows = np.array([row_of.get(content, -1) for content in contents], int)
        refitted = labels
        if 2 * sum(catalog.photo_with(content) is not None for content in contents) > len(contents):
            with suppress(RankvizError):  # too few of them show a face
                summary = summarise_labels(vectors.matrix[rows[rows >= 0]], labels.ranks[rows >= 0])
                refitted = replace(labels, summary=summary, view=view)
        self._refitted = labels, vectors, refitted
        return refitted


def _notes(*groups: tuple[str, LeftOut]) -> tuple[str, ...]:
    return tuple(printable(f"Left out {rows.count:,} {why}: {rows}.") for why, rows in groups if rows.count)
