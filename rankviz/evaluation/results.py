"""A cell of the suite, its result, and where finished results are kept."""

import os
import time
from typing import Any

import msgspec
import numpy as np

from rankviz.axes.axis import Axis, pack_array, unpack_array
from rankviz.evaluation.task import Budget
from rankviz.store.workspace import Workspace


class Cell(msgspec.Struct, frozen=True):
    dataset: str  # as typed: NAME=PATH, or a label file
    encoder: str
    method: str
    budget: Budget
    seed: int = 0
    options: dict[str, Any] = {}  # those that differ from the method's defaults

    @property
    def settings(self) -> str:
        # A source is named without its folder, which a shared report should not show.
        shown = {
            name: os.path.basename(value.partition("=")[0]) if name == "source" else value
            for name, value in self.options.items()
        }
        return " ".join(
            f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in shown.items()
        )


class Result(msgspec.Struct, eq=False):
    """One method's outcome on one data set and encoder.

    `metrics` has `srcc` on the test photos, its 95% interval as `srcc_low` and `srcc_high`, `kendall`, and
    `mae` among others where they apply. It is empty if `error` is set. `Album.rank` takes `axis`.
    """

    cell: Cell
    dataset: str  # its name
    key: str = ""  # stands for the cell together with the data and the weights that it ran on
    error: str | None = None
    metrics: dict[str, float] = {}  # means over folds and draws; NAME_sd is their deviation
    selections: list[dict[str, Any]] = []  # what validation chose in each fold
    sizes: dict[str, int] = {}  # of the first fold's train, val and test, and the number of folds
    left_out: dict[str, int] = {}
    differs: list[str] = []  # from the paper's set-up
    notes: list[str] = []
    seconds: float = 0
    versions: dict[str, str] = {}
    folder: bytes = b""  # the photos, to open in Explore
    axis: Axis | None = None  # of the first fold
    strip: list[str] = []  # ids of the test photos at every tenth percentile
    similarity: np.ndarray | None = None  # of the prototypes
    rank_values: list[float] = []
    histogram: list[int] = []

    @property
    def settings(self) -> str:
        """The cell's, with the number of samples that the data allowed."""
        asked = self.cell.options.get("samples", 0)
        used = sorted({selection.get("photos", asked) for selection in self.selections})
        if not asked or used in ([], [asked]):
            return self.cell.settings
        counts = " to ".join(map(str, dict.fromkeys((used[0], used[-1]))))
        options = self.cell.options | {"samples": f"{counts} ({asked} asked)"}
        return msgspec.structs.replace(self.cell, options=options).settings

    def __repr__(self) -> str:
        outcome = self.error or ", ".join(
            f"{name} {self.metrics[name]:.3f}" for name in ("srcc", "mae") if name in self.metrics
        )
        return f"<{self.dataset} {self.cell.encoder} {self.cell.method}: {outcome}>"


def stored_result(workspace: Workspace, key: str) -> Result | None:
    found = workspace.database.query("SELECT json FROM results WHERE key = ?", key)
    try:
        return msgspec.json.decode(found[0][0], type=Result, dec_hook=unpack_array) if found else None
    except msgspec.ValidationError:  # a run that diverged stored numbers that are none
        return None


def store_result(workspace: Workspace, result: Result) -> None:
    json = msgspec.json.encode(result, enc_hook=pack_array)
    workspace.database.query("REPLACE INTO results VALUES (?, ?, ?)", result.key, time.time(), json)
    workspace.database.back_up()
