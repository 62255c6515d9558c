"""The studies of OrdinalCLIP's supplement (Li et al. 2022)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankviz.evaluation import published
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.methods.ranks import interpolation_weights, ranks_of
from rankviz.evaluation.methods.settings import RankSettings
from rankviz.evaluation.results import Result
from rankviz.evaluation.sections import Figure, Section, Table, chart, heatmap, metric_figure, plain, titled
from rankviz.evaluation.studies.study import Scope, Study, Wanted
from rankviz.evaluation.task import Ranks

SHOTS = (1, 2, 4, 8, 16, 32, 64)
SHIFTS = tuple(f"{ranks}-{percent}" for ranks in (10, 20, 30, 40) for percent in (80, 90))
_COMPARED = ("prototypes", "coop", "ordinalclip")
_METRICS = {
    "mae": "MAE, expectation",
    "mae_argmax": "MAE, argmax",
    "accuracy": "accuracy (%), expectation",
    "accuracy_argmax": "accuracy (%), argmax",
    "srcc": "SRCC",
    "ordinality": "ordinality (%)",
}
_ROWS: list[tuple[str, dict[str, Any]]] = [
    ("prompts", {"initial_context": False}),
    ("prompts", {}),
    *((method, {}) for method in ("classifier", *_COMPARED)),
]
_SWITCHES = [
    {"tune_ranks": ranks, "tune_context": context, "initial_context": initial}
    for (ranks, context), initial in itertools.product(
        ((True, False), (False, True), (True, True)), (False, True)
    )
]


def _figure(result: Result | None, metric: str) -> Figure:
    return metric_figure(result.metrics if result else {}, metric, deviation=True)


def _published(*names: str) -> Iterator[Table]:
    for table in map(published.published_table, names):
        rows: list[list[str | Figure]] = [
            ["–" if cell is None else str(cell) for cell in row] for row in table.rows
        ]
        note = f"{table.source}. From a VGG-16 trained end to end, so not comparable with a frozen encoder."
        yield Table(f"Published: {table.title}", table.columns, rows, note)


def _matrix(result: Result | None, name: str) -> Iterator[Section]:
    if result and result.similarity is not None:
        title = f"Prototype similarity: {name}, {result.dataset}"
        yield heatmap(
            title, result.similarity, "rank", "rank", f"Ordinality {result.metrics['ordinality']:.2%}."
        )


def _ranks(scope: Scope, dataset: Dataset) -> Ranks:
    fold, count = dataset.folds[0], METHODS["prototypes"].read({"ranks": scope.settings.get("ranks")})
    assert isinstance(count, RankSettings)
    return ranks_of(dataset.name, dataset.labels[np.r_[fold.train, fold.val]], count.ranks)


def _name(method: str, options: dict[str, Any]) -> str:
    return f"{method}, random context" if options else method


def method_cells(scope: Scope) -> Iterator[Wanted]:
    return ((*pair, method, options) for pair in scope.pairs(with_text=True) for method, options in _ROWS)


def methods(scope: Scope) -> Iterator[Section]:
    for dataset, encoder in scope.pairs(with_text=True):
        results = {
            _name(method, options): scope.find(dataset, encoder, method, **options)
            for method, options in _ROWS
        }
        rows: list[list[str | Figure]] = [
            [name, *(_figure(r, metric) for metric in _METRICS)] for name, r in results.items()
        ]
        yield Table(f"Ordinal methods: {dataset.title}, {encoder.name}", ["method", *_METRICS.values()], rows)
        for name, result in results.items():
            yield from _matrix(result, name)
    yield from _published("O1", "O6")


def ablation_cells(scope: Scope) -> Iterator[Wanted]:
    for pair, method, switches in itertools.product(scope.pairs(with_text=True), _COMPARED[1:], _SWITCHES):
        yield *pair, method, switches


def ablation(scope: Scope) -> Iterator[Section]:
    columns = ["method", "tune ranks", "tune context", "initial context", "ordinality (%)", "MAE"]
    for dataset, encoder in scope.pairs(with_text=True):
        rows: list[list[str | Figure]] = []
        for method, switches in itertools.product(_COMPARED[1:], _SWITCHES):
            result = scope.find(dataset, encoder, method, **switches)
            settings = ("yes" if on else "no" for on in switches.values())
            rows.append([method, *settings, _figure(result, "ordinality"), _figure(result, "mae")])
        yield Table(f"Ablation: {dataset.title}, {encoder.name}", columns, rows)
    yield from _published("O2", "O3")


@dataclass(frozen=True)
class Sweep:
    """The three compared methods along one option."""

    title: str
    option: str
    published: str

    def _values(self, scope: Scope, dataset: Dataset) -> list[Any]:
        if self.option == "shots":
            return list(SHOTS)
        ranks = len(_ranks(scope, dataset).values)
        fitting = [shift for shift in SHIFTS if int(shift.split("-")[0]) <= ranks]
        return fitting or [f"{ranks // 2}-80", f"{ranks // 2}-90"]

    def cells(self, scope: Scope) -> Iterator[Wanted]:
        for dataset, encoder in scope.pairs(with_text=True):
            for value, method in itertools.product(self._values(scope, dataset), _COMPARED):
                yield dataset, encoder, method, {self.option: value}

    def sections(self, scope: Scope) -> Iterator[Section]:
        for dataset, encoder in scope.pairs(with_text=True):
            values, where = self._values(scope, dataset), f"{dataset.title}, {encoder.name}"
            labels = list(map(str, values))
            results = {
                m: [scope.find(dataset, encoder, m, **{self.option: value}) for value in values]
                for m in _COMPARED
            }
            rows: list[list[str | Figure]] = [
                [_METRICS[metric], method, *(_figure(result, metric) for result in row)]
                for metric in ("ordinality", "mae")
                for method, row in results.items()
            ]
            yield Table(f"{self.title}: {where}", ["", "method", *labels], rows)
            traces = [
                {"x": labels, "y": [_figure(r, "mae").ours for r in row], "name": m}
                for m, row in results.items()
            ]
            yield chart(
                f"{self.title}, MAE: {where}",
                traces,
                titled(self.option, type="category"),
                titled("test MAE"),
            )
            if self.option == "shift":
                yield _histograms(scope, dataset, dict(zip(labels, results["prototypes"], strict=True)))
            for method, row in results.items():
                yield from _matrix(row[0], f"{method}, {self.option} {labels[0]}")
        yield from _published(self.published)


def _histograms(scope: Scope, dataset: Dataset, results: dict[str, Result | None]) -> Section:
    traces = [
        {"x": r.rank_values, "y": r.histogram, "name": plain(shift)} for shift, r in results.items() if r
    ]
    ranks = _ranks(scope, dataset)
    counts = np.bincount(ranks.of(dataset.labels[dataset.folds[0].train]), minlength=len(ranks.values))
    traces.insert(
        0,
        {
            "type": "bar",
            "x": ranks.values.tolist(),
            "y": counts.tolist(),
            "name": "original",
            "opacity": 0.35,
        },
    )
    return chart(
        f"Label histograms under shift: {dataset.title}", traces, titled("label"), titled("training photos")
    )


def interpolation(_: Scope) -> Iterator[Section]:
    for kind in ("linear", "inverse"):
        yield heatmap(
            f"Figure 13: {kind} interpolation weights",
            interpolation_weights(17, 10, kind),
            "base rank",
            "rank",
        )


_FEW_SHOT, _SHIFT = Sweep("Few-shot", "shots", "O4"), Sweep("Distribution shift", "shift", "O5")
STUDIES = {
    "ordinal-methods": Study("Tables 1 and 6: all ordinal methods", method_cells, methods),
    "ordinal-ablation": Study("Tables 2 and 3: ablation", ablation_cells, ablation),
    "ordinal-few-shot": Study("Table 4: few-shot", _FEW_SHOT.cells, _FEW_SHOT.sections),
    "ordinal-shift": Study("Table 5 and Figure 1: distribution shift", _SHIFT.cells, _SHIFT.sections),
    "interpolation": Study("Figure 13: interpolation weights", lambda _: (), interpolation),
}
