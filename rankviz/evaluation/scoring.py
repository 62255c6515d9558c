"""Fit one cell's method on each fold, and measure it on the test photos. It runs on any machine."""

import platform
import shutil
import time
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import msgspec
import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Start
from rankviz.axes.labels import summarise_labels
from rankviz.axes.order import STRIP_STOPS, evenly_spaced
from rankviz.encoders.devices import best_device
from rankviz.errors import printable
from rankviz.evaluation.methods import Method
from rankviz.evaluation.metrics import bootstrap_interval, measure, similarities
from rankviz.evaluation.results import Result
from rankviz.evaluation.task import Fitted, Labelled, Photos, Task
from rankviz.jobs import Progress
from rankviz.version import __version__

_LIBRARIES = ("torch", "open_clip_torch", "timm", "numpy", "scipy", "pillow")


@dataclass(frozen=True, eq=False)
class Prepared:
    result: Result  # with what is known before fitting
    method: Method
    folds: list[tuple[Task, Labelled]]  # each task, and its test photos
    test_ids: list[str]  # of the first fold


def score(prepared: Prepared, progress: Progress) -> tuple[Result, bytes | None]:
    """The result, and the first fold's trained image encoder if there is one."""
    result, started = (
        msgspec.structs.replace(prepared.result, notes=[*prepared.result.notes]),
        time.monotonic(),
    )
    method = prepared.method
    measured, resampled, weights = [], [], None
    selections: list[dict[str, Any]] = []
    for task, test in prepared.folds:
        runs = method.fit(task, method.read(result.cell.options), progress)
        predictions = [fitted.predict(Photos(test.files, test.vectors)) for fitted in runs]
        measured += [
            measure(fitted, found, test.labels) for fitted, found in zip(runs, predictions, strict=True)
        ]
        resampled.append(([found.scores for found in predictions], test.labels))
        if not selections:
            _describe(result, runs[0], task)
            order = np.argsort(predictions[0].scores, kind="stable")
            result.strip = [
                id
                for at in evenly_spaced(len(order), min(STRIP_STOPS, len(order)))[1]
                if (id := prepared.test_ids[order[at]])
            ]
            weights = runs[0].weights
        selections.append(runs[0].selection)
    result.selections, result.metrics = selections, {}
    for name in measured[0]:
        values = [run[name] for run in measured]
        result.metrics[name] = float(np.mean(values))
        if len(values) > 1:
            result.metrics[f"{name}_sd"] = float(np.std(values, ddof=1))
    result.metrics["srcc_low"], result.metrics["srcc_high"] = bootstrap_interval(resampled, result.cell.seed)
    if axis := result.axis:
        srcc = result.metrics["srcc"]
        start = Start(
            axis.name,
            axis.vector,
            min(max(srcc, 0.1), 0.9),
            f"It started at test SRCC {srcc:.2f} on {printable(result.dataset)}.",
        )
        result.axis = replace(axis, evidence=Evidence(start=start))
    result.seconds = time.monotonic() - started
    result.versions = {name: version(name) for name in _LIBRARIES} | {
        "rankviz": __version__,
        "python": platform.python_version(),
        "device": best_device(),
    }
    for task, _ in prepared.folds:
        shutil.rmtree(task.checkpoints, ignore_errors=True)
    return result, weights


def _describe(result: Result, fitted: Fitted, task: Task) -> None:
    result.notes += [fitted.note] * bool(fitted.note)
    if fitted.ranks and fitted.head:
        result.notes.append(f"{fitted.ranks.how}.")
        result.similarity = similarities(fitted.head.weight)
        result.rank_values, result.histogram = fitted.ranks.values.tolist(), fitted.histogram or []
    if result.cell.options.get("image") and not fitted.weights:
        return  # its head is of no use without the image encoder that it was trained with
    direction = fitted.direction
    if fitted.head:
        # The straight line nearest to the model: what refining in Explore starts from.
        vectors = fitted.head.weight if fitted.weights else task.train.vectors
        values = fitted.head.output if fitted.weights else task.train.labels
        direction = summarise_labels(
            vectors / np.linalg.norm(vectors, axis=1, keepdims=True), values
        ).direction
    if direction is not None:
        low, high = (f"{end} {task.attribute}".strip() for end in ("low", "high"))
        result.axis = Axis(
            task.encoder.name,
            direction,
            Evidence(),
            result.cell.method,
            low,
            high,
            fitted.head,
            signature=task.encoder.signature,
        )
