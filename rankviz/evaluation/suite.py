"""Run cells: skip those that are finished, keep each result, and go on when one fails."""

import functools
import logging
import os
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import xxhash

from rankviz.cluster import Here
from rankviz.encoders import Encoder, load_encoder
from rankviz.encoders.weights import is_whole_safetensors
from rankviz.errors import EXPECTED, explain, printable
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.preparing import Preparer, Transferred
from rankviz.evaluation.results import Cell, Result, store_result, stored_result
from rankviz.evaluation.scoring import Prepared, score
from rankviz.jobs import Cancelled, Progress, map_on_threads
from rankviz.store.workspace import Workspace
from rankviz.writing import write_whole


class Suite:
    def __init__(
        self,
        workspace: Workspace,
        datasets: Mapping[str, Dataset],
        encoders: Mapping[str, Encoder],
        place: Here,
        keeping: Collection[str] = (),
    ) -> None:
        """The methods in `keeping` keep a trained encoder unless told not to."""
        self._keeping = keeping
        self.workspace, self.datasets, self.encoders = workspace, datasets, encoders
        self._place, self._preparer, self._preparing = place, Preparer(workspace, place), threading.RLock()
        self._fingerprint = functools.cache(_fingerprint)
        for encoder in encoders.values():
            encoder.keep_key_in(workspace.settings)

    def key(self, cell: Cell) -> str:
        """Changes with the photos, the labels, the split, the weights, the settings and the method."""
        data = [
            self._fingerprint(self.datasets[spec])
            for spec in (cell.dataset, cell.options.get("source"))
            if spec
        ]
        options = {name: value for name, value in cell.options.items() if name != "source"}
        if image := options.get("image"):
            options["image"] += (trained := load_encoder(image)).key.removeprefix(trained.name)
        dataset = self.datasets[cell.dataset]
        if dataset.attribute_inferred and (image or METHODS[cell.method].needs_text):
            options["attribute"] = dataset.attribute  # it changes no other method's numbers
        methods = [cell.method, "linear"] if "source" in cell.options else [cell.method]
        what = [
            "+".join(dict.fromkeys(METHODS[method].version for method in methods)),
            data,
            self.encoders[cell.encoder].key,
            cell.method,
            cell.budget,
            cell.seed,
            options,
        ]
        return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(what, order="sorted"))

    def finished(self, cell: Cell) -> Result | None:
        result, folder = stored_result(self.workspace, self.key(cell)), self.datasets[cell.dataset].folder
        if result and (file := self._weights_of(result)).exists() and not is_whole_safetensors(file):
            return None
        return result and _named(msgspec.structs.replace(result, cell=cell, folder=os.fsencode(folder)))

    def _weights_of(self, result: Result) -> Path:
        return self.workspace.data / "models" / f"{result.key}.safetensors"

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
            map_on_threads(attempt, cells, self._place.slots, progress.cancel)
            if self._place.remote
            else map(attempt, cells)
        )

    def prepare(self, cell: Cell, progress: Progress) -> Prepared:
        given = None
        if source := cell.options.get("source"):
            axis = self._result(Cell(source, cell.encoder, "linear", cell.budget, cell.seed), progress).axis
            given = Transferred(axis.vector, self.datasets[source]) if axis else None
        dataset, encoder = self.datasets[cell.dataset], self.encoders[cell.encoder]
        with self._preparing:
            return self._preparer.prepare(cell, self.key(cell), dataset, encoder, given, progress)

    def lacks_thumbnails(self, result: Result) -> bool:
        """A result outlives a cleared cache; the photos of its strip do not."""
        shown = result.strip if result.cell.method == "linear" else []
        return not all(self.workspace.store.thumbnail(bytes.fromhex(id)) for id in shown)

    def _result(self, cell: Cell, progress: Progress) -> Result:
        if result := self.finished(cell):
            if self.lacks_thumbnails(result):
                self.prepare(cell, progress)
            return result
        gpu_share = 1 if METHODS[cell.method].usual_budget == "quick" else 0  # probes gain little from one
        prepared = self.prepare(cell, progress)
        result, weights = self._place.call(
            score, prepared, progress, gpu_share=gpu_share, check=progress.check
        )
        if weights and not cell.options.get("keep_weights", cell.method in self._keeping):
            result.axis = None  # a study trains dozens of encoders, of up to a gigabyte each
        if weights and result.axis:
            file = self._weights_of(result)
            file.parent.mkdir(exist_ok=True)
            write_whole(file, weights)
            tuned = load_encoder(f"tuned:{file}")
            result.axis = replace(result.axis, encoder=tuned.name, signature=tuned.signature)
        store_result(self.workspace, _named(result))
        return result


def _named(result: Result) -> Result:
    if axis := result.axis:
        name = printable(f"{result.dataset} {result.cell.method} {result.settings}".strip())
        start = axis.evidence.start and replace(axis.evidence.start, name=name)
        result.axis = replace(axis, name=name, evidence=replace(axis.evidence, start=start))
    return result


def _fingerprint(dataset: Dataset) -> bytes:
    """Without the folder's own path or ctime, so that a move or a chmod keeps days of work."""

    def identity(file: str) -> tuple[bytes, int, float]:
        status = os.stat(file) if os.path.exists(file) else None
        name = os.fsencode(file.removeprefix(str(dataset.folder)))
        return (name, status.st_size, status.st_mtime) if status else (name, 0, 0)

    arrays = [dataset.labels, *(part for fold in dataset.folds for part in (fold.train, fold.val, fold.test))]
    about = [
        os.fsencode(dataset.name),
        "" if dataset.attribute_inferred else dataset.attribute,
        dataset.flip_sign,
        dataset.left_out,
        dataset.differs,
    ]
    parts = [about, list(map(identity, dataset.files)), [array.tobytes() for array in arrays]]
    return xxhash.xxh3_128_digest(msgspec.msgpack.encode(parts))
