"""Labels as evidence: from a file, from code, or from the photos' own dates and stars."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from rankviz.axes.evidence import Ends, Labels, View
from rankviz.axes.labels import ranks, summarise_labels
from rankviz.errors import RankvizError, printable
from rankviz.fitting.gathering import Gatherer
from rankviz.jobs import Progress
from rankviz.photos.label_tally import LeftOut
from rankviz.ranking.snapshot import Snapshot

_LONGEST_ATTRIBUTE = 40

# A label file, the name and bytes of one, or labels by path.
LabelSource = str | os.PathLike[str] | tuple[str, bytes] | Mapping[str, float]
OwnLabels = Literal["dates", "stars"]


def read_labels(gatherer: Gatherer, source: LabelSource, view: View, progress: Progress) -> Labels:
    """Rows marked as test are left out, so that they can judge the axis."""
    from rankviz.photos.label_file import given_labels, parse_labels, read_label_file

    folder = gatherer.source.folder
    if isinstance(source, Mapping):
        finder = gatherer.finder(folder, Path.cwd())
        table = given_labels(source, finder.find, finder.under_another_root)
    elif isinstance(source, tuple):
        # A browser does not say where the file lay. It is usually in the album, or just above it.
        finder = gatherer.finder(folder, *folder.parents[:2])
        table = parse_labels(source[1], source[0], finder.find, finder.under_another_root)
    else:
        finder = gatherer.finder(Path(source).resolve().parent, folder)
        table = read_label_file(source, finder.find, finder.under_another_root)
    rows = [row for row in table.rows if row.split != "test"]
    vector_of, unseen = _vectors_of(gatherer, [row.path for row in rows], view, progress)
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
    labels = fitted_labels(printable(table.name), ends, view, contents, np.stack(vectors), np.array(values))
    return replace(labels, notes=(*notes, *filter(None, [table.repeats_note])))


def _vectors_of(
    gatherer: Gatherer, files: list[str], view: View, progress: Progress
) -> tuple[dict[str, tuple[bytes, np.ndarray]], LeftOut]:
    """Each file's content and vector, and the names of the files that have none."""
    blocks = gatherer.source.snapshot.features(view).complete
    catalog, features = gatherer.indexed(files, view, progress, gatherer.source.workspace.store, blocks)
    vectors = features.vectors
    matrix = features.rows(np.arange(len(vectors)), blocks)
    found = {
        catalog.paths[photo]: (catalog.contents[photo] or b"", matrix[row])
        for row, photo in enumerate(vectors.owners.tolist())
        if vectors.faces[row] == 0
    }
    unseen = LeftOut()
    for file in files:
        if file not in found:
            unseen.add(os.path.basename(file))
    return found, unseen


def labels_in_files(snapshot: Snapshot, kind: OwnLabels, view: View) -> Labels:
    """The capture dates or star ratings of the photos that are indexed."""
    facts, features, vectors = snapshot.facts, snapshot.features(view), snapshot.vectors(view)
    of_photos = facts.taken if kind == "dates" else np.where(facts.users_stars, facts.users_stars, np.nan)
    values = of_photos[vectors.owners]
    rows = np.flatnonzero(np.isfinite(values) & (vectors.faces == 0))
    name = "capture dates" if kind == "dates" else "star ratings"
    if len(np.unique(values[rows])) < 2:
        raise RankvizError(f"This album's files do not hold two different {name}.")
    ends = ("earlier", "later") if kind == "dates" else ("fewer stars", "more stars")
    contents = [snapshot.catalog.contents[photo] or b"" for photo in vectors.owners[rows].tolist()]
    return fitted_labels(name, ends, view, contents, features.rows(rows, features.complete), values[rows])


def fitted_labels(
    name: str, ends: Ends, view: View, contents: Sequence[bytes], vectors: np.ndarray, values: np.ndarray
) -> Labels:
    summary = summarise_labels(vectors, values)
    return Labels(name, summary, (), ends, view, b"".join(contents), ranks(values).astype(np.float32))


def _notes(*groups: tuple[str, LeftOut]) -> tuple[str, ...]:
    return tuple(printable(f"Left out {rows.count:,} {why}: {rows}.") for why, rows in groups if rows.count)
