"""Run cells: load their data, skip those that are finished, and keep going when one fails."""

import functools
import logging
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import msgspec
import numpy as np
import xxhash

from rankviz import __version__
from rankviz.album.workspace import Workspace
from rankviz.cluster import Here
from rankviz.encoders import Encoder, load_encoder
from rankviz.encoders.custom import StoredEmbeddings, UntrainedEncoder
from rankviz.errors import EXPECTED, RankvizError, explain
from rankviz.evaluation import features
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.results import Cell, Result, store_result, stored_result
from rankviz.evaluation.scoring import Prepared, score
from rankviz.evaluation.task import Labelled, Task
from rankviz.jobs import Cancelled, Progress, map_on_threads
from rankviz.photos.files import list_files
from rankviz.writing import write_whole

_FEWEST_IN_A_PART = 2


class Suite:
    def __init__(
        self,
        workspace: Workspace,
        datasets: Mapping[str, Dataset],
        encoders: Mapping[str, Encoder],
        place: Here,
    ) -> None:
        self.workspace, self.datasets, self.encoders = workspace, datasets, encoders
        self._place, self._preparing = place, threading.RLock()
        # Cells come grouped by encoder and data set, so only the latest few of these are worth memory.
        self._features = functools.lru_cache(maxsize=2)(self._embed)
        self._untrained = functools.lru_cache(maxsize=1)(
            lambda name: UntrainedEncoder(f"{name}@untrained", encoders[name])
        )
        self._fingerprint = functools.cache(self._fingerprint_of)

    def _fingerprint_of(self, spec: str) -> bytes:
        dataset = self.datasets[spec]
        arrays = [
            dataset.labels,
            *(part for fold in dataset.folds for part in (fold.train, fold.val, fold.test)),
        ]
        parts = [
            os.fsencode("\0".join(dataset.files)),
            list_files(dataset.files).digest(),
            *(a.tobytes() for a in arrays),
        ]
        return xxhash.xxh3_128_digest(msgspec.msgpack.encode(parts))

    def key(self, cell: Cell) -> str:
        """Changes with the photos, the labels, the split, the weights and the settings."""
        data = [self._fingerprint(spec) for spec in (cell.dataset, cell.options.get("source")) if spec]
        what = [
            __version__,
            data,
            self.encoders[cell.encoder].key,
            cell.method,
            cell.budget,
            cell.seed,
            cell.options,
        ]
        return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(what, order="sorted"))

    def finished(self, cell: Cell) -> Result | None:
        result = stored_result(self.workspace, self.key(cell))
        return result and msgspec.structs.replace(result, cell=cell, dataset=self.datasets[cell.dataset].name)

    def run(self, cells: Iterable[Cell], progress: Progress) -> Iterator[Result]:
        """A result for each cell. Here, each uses every core in turn; on a cluster, they run side by side."""

        def attempt(cell: Cell) -> Result:
            progress.check()
            try:
                return self._result(cell, progress)
            except Cancelled:
                raise
            except Exception as error:
                if not isinstance(error, EXPECTED):
                    logging.getLogger(__name__).debug("A cell failed", exc_info=error)
                return Result(cell, self.datasets[cell.dataset].name, error=explain(error))

        return (
            map_on_threads(attempt, cells, self._place.slots) if self._place.remote else map(attempt, cells)
        )

    def _result(self, cell: Cell, progress: Progress) -> Result:
        if result := self.finished(cell):
            return result
        with self._preparing:
            prepared = self.prepare(cell, progress)
        gpu_share = 1 if METHODS[cell.method].usual_budget == "quick" else 0  # probes gain little from one
        return self.keep(*self._place.call(score, prepared, progress, gpu_share=gpu_share))

    def keep(self, result: Result, weights: bytes | None) -> Result:
        if weights and result.axis:
            file = self.workspace.data / "models" / f"{result.key}.safetensors"
            file.parent.mkdir(exist_ok=True)
            write_whole(file, weights)
            result.axis = replace(result.axis, encoder=f"tuned:{file}")
        store_result(self.workspace, result)
        return result

    def _embed(self, spec: str, encoder: Encoder, view: str, progress: Progress) -> features.Features:
        dataset = self.datasets[spec]
        if view == "photo":
            return features.embed(self.workspace.store, encoder, dataset.files, view, progress, self._place)
        trained_on = np.unique(np.concatenate([fold.train for fold in dataset.folds]))
        some = features.embed(
            self.workspace.store,
            encoder,
            [dataset.files[row] for row in trained_on],
            view,
            progress,
            self._place,
        )
        vectors = np.zeros((len(dataset.files), some.vectors.shape[1]), np.float32)
        vectors[trained_on] = some.vectors
        return replace(some, vectors=vectors)

    def prepare(self, cell: Cell, progress: Progress) -> Prepared:
        dataset, method, key = self.datasets[cell.dataset], METHODS[cell.method], self.key(cell)
        encoder = self._untrained(cell.encoder) if cell.method == "no-train" else self.encoders[cell.encoder]
        if method.needs_text and not encoder.has_text:
            raise RankvizError(f"{cell.method} needs a text tower, which {encoder.name} lacks.")
        if image := cell.options.get("image"):
            load_encoder(image).download(progress)
        given = None
        if source := cell.options.get("source"):
            axis = self._result(Cell(source, cell.encoder, "linear", cell.budget, cell.seed), progress).axis
            given = axis.vector if axis else None
        found = self._features(cell.dataset, encoder, "photo", progress)
        result = Result(
            cell, dataset.name, key, left_out=dict(dataset.left_out), differs=list(dataset.differs)
        )
        result.folder = os.fsencode(dataset.folder)
        if unusable := int((~found.usable).sum()):
            result.left_out[found.why_not] = result.left_out.get(found.why_not, 0) + unusable
        flipped = None
        if method.flips and cell.budget == "paper":
            if isinstance(encoder, StoredEmbeddings):
                result.differs.append("No flip augmentation, as the embeddings were precomputed.")
            else:
                flipped = self._features(cell.dataset, encoder, "flipped", progress).vectors
        if cell.budget == "quick":
            result.differs.append("The quick budget.")
        everything = Labelled(dataset.files, found.vectors, dataset.labels, flipped)
        rows = [
            [part[found.usable[part]] for part in (fold.train, fold.val, fold.test)] for fold in dataset.folds
        ]
        if min(len(part) for fold in rows for part in fold) < _FEWEST_IN_A_PART:
            raise RankvizError(
                f"Too few photos of {dataset.name} are usable: {unusable:,} have {found.why_not}."
            )
        folds = [
            (
                Task(
                    everything.subset(train),
                    everything.subset(val),
                    encoder,
                    self.workspace.cache / "checkpoints" / f"{key}-{number}",
                    budget=cell.budget,
                    seed=cell.seed,
                    dataset=dataset.name,
                    attribute=dataset.attribute,
                    flip_sign=dataset.flip_sign,
                    given=given,
                ),
                everything.subset(test),
            )
            for number, (train, val, test) in enumerate(rows)
        ]
        train, val, test = rows[0]
        result.sizes = {"train": len(train), "val": len(val), "test": len(test), "folds": len(folds)}
        seen = {found.ids[row] for row in (*train, *val)} - {""}
        if twins := sum(found.ids[row] in seen for row in test):
            result.notes.append(f"{twins:,} test photos are identical to a training photo; they are kept.")
        return Prepared(result, method, folds, [found.ids[row] for row in test])
