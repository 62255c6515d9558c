"""Turn a cell into what its method needs: each fold's embedded photos."""

import functools
import os
from dataclasses import dataclass, replace

import numpy as np

from rankviz.cluster import Here
from rankviz.encoders import Encoder, load_encoder
from rankviz.encoders.custom import StoredEmbeddings, UntrainedEncoder
from rankviz.errors import RankvizError
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.datasets.splitting import FEWEST_IN_SPLIT
from rankviz.evaluation.features import Features, embed
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.results import Cell, Result
from rankviz.evaluation.scoring import Prepared
from rankviz.evaluation.task import Labelled, Task
from rankviz.jobs import Progress
from rankviz.store.workspace import Workspace

_FEWEST_IN_A_PART = 2
SEEN_BY_SOURCE = "test photos that the source's axis was fitted on"


@dataclass(frozen=True, eq=False)
class Transferred:
    """An axis, and the data set on whose first fold it was fitted."""

    vector: np.ndarray
    source: Dataset


class Preparer:
    def __init__(self, workspace: Workspace, place: Here) -> None:
        self._workspace, self._place = workspace, place
        # Cells come grouped by encoder and data set, so only the latest few of these are worth memory.
        self._features = functools.lru_cache(maxsize=2)(self._embed)
        self._untrained = functools.lru_cache(maxsize=1)(
            lambda base: UntrainedEncoder(f"{base.name}@untrained", base)
        )

    def _embed(self, dataset: Dataset, encoder: Encoder, view: str, progress: Progress) -> Features:
        store = self._workspace.store
        if view == "photo":
            return embed(store, encoder, dataset.files, view, progress, self._place)
        fitted = np.unique(np.concatenate([np.r_[fold.train, fold.val] for fold in dataset.folds]))
        some = embed(store, encoder, [dataset.files[row] for row in fitted], view, progress, self._place)
        vectors = np.zeros((len(dataset.files), some.vectors.shape[1]), np.float32)
        vectors[fitted] = some.vectors
        return replace(some, vectors=vectors)

    def _drop_seen(
        self,
        rows: list[list[np.ndarray]],
        dataset: Dataset,
        source: Dataset,
        encoder: Encoder,
        progress: Progress,
    ) -> int:
        """Takes the source's training and validation photos out of each test set, and counts them."""

        def photos(of: Dataset) -> np.ndarray:
            """By content, so that a copy counts too; by path where no image is read."""
            ids = self._features(of, encoder, "photo", progress).ids
            return np.array([id or os.path.realpath(file) for id, file in zip(ids, of.files, strict=True)])

        fitted = set(photos(source)[np.r_[source.folds[0].train, source.folds[0].val]])
        seen, dropped = np.array([photo in fitted for photo in photos(dataset)]), set()
        for fold in rows:
            test = fold[2]
            dropped.update(test[seen[test]])
            fold[2] = test[~seen[test]]
            if len(fold[2]) < min(FEWEST_IN_SPLIT, len(test)):
                raise RankvizError(
                    f"The axis of {source.name} was fitted on {seen[test].sum():,} of the {len(test):,} test "
                    f"photos of {dataset.name}, which leaves too few. Give both the same split column."
                )
        return len(dropped)

    def prepare(
        self,
        cell: Cell,
        key: str,
        dataset: Dataset,
        encoder: Encoder,
        given: Transferred | None,
        progress: Progress,
    ) -> Prepared:
        method = METHODS[cell.method]
        encoder = self._untrained(encoder) if cell.method == "no-train" else encoder
        if method.needs_text and not encoder.has_text:
            raise RankvizError(f"{cell.method} needs a text tower, which {encoder.name} lacks.")
        if image := cell.options.get("image"):
            load_encoder(image).download(progress)
        found = self._features(dataset, encoder, "photo", progress)
        rows = [
            [part[found.usable[part]] for part in (fold.train, fold.val, fold.test)] for fold in dataset.folds
        ]
        if min(len(part) for fold in rows for part in fold) < _FEWEST_IN_A_PART:
            raise RankvizError(f"Too few photos of {dataset.name} are usable: {found.why_not}.")
        shared = self._drop_seen(rows, dataset, given.source, encoder, progress) if given else 0
        result, flipped = _described(Result(cell, dataset.name, key), dataset, found, rows), None
        if shared:
            result.left_out[SEEN_BY_SOURCE] = shared
        if method.flips and cell.budget == "paper":
            if isinstance(encoder, StoredEmbeddings):
                result.differs.append("No flip augmentation, as the embeddings were precomputed.")
            else:
                flipped = self._features(dataset, encoder, "flipped", progress).vectors
        everything, folds = Labelled(dataset.files, found.vectors, dataset.labels, flipped), []
        for number, (fold, (train, val, test)) in enumerate(zip(dataset.folds, rows, strict=True)):
            task = Task(
                everything.subset(train),
                everything.subset(val),
                encoder,
                self._workspace.cache / "checkpoints" / f"{key}-{number}",
                budget=cell.budget,
                seed=cell.seed,
                dataset=dataset.name,
                attribute=dataset.attribute,
                flip_sign=dataset.flip_sign,
                given=given.vector if given else None,
                other_vals=tuple(np.isin(train, other) for other in fold.other_vals),
            )
            folds.append((task, everything.subset(test)))
        return Prepared(result, method, folds, [found.ids[row] for row in rows[0][2]])


def _described(result: Result, dataset: Dataset, found: Features, rows: list[list[np.ndarray]]) -> Result:
    train, val, test = rows[0]
    result.folder, result.left_out, result.differs = (
        os.fsencode(dataset.folder),
        dict(dataset.left_out),
        [*dataset.differs],
    )
    result.sizes = {"train": len(train), "val": len(val), "test": len(test), "folds": len(rows)}
    if unusable := int((~found.usable).sum()):
        result.left_out[found.why_not] = result.left_out.get(found.why_not, 0) + unusable
    if result.cell.budget == "quick":
        result.differs.append("The quick budget.")
    if epochs := result.cell.options.get("epochs"):
        result.differs.append(f"Epochs set to {epochs}.")
    if dataset.attribute_inferred and METHODS[result.cell.method].needs_text:
        result.notes.append(f"The attribute, “{dataset.attribute}”, is taken from the label file.")
    seen = {found.ids[row] for row in (*train, *val)} - {""}
    if twins := sum(found.ids[row] in seen for row in test):
        result.notes.append(f"Test photos that are identical to a training photo, and kept: {twins:,}.")
    return result
