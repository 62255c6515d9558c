"""The studies of "On the rankability of visual embeddings" (Sonthalia, Uselis and Oh 2025)."""

import math
from collections.abc import Iterator
from statistics import fmean

from rankviz.encoders import PAPER_ENCODERS
from rankviz.evaluation import published
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.methods.closed_form import extreme_pool
from rankviz.evaluation.preparing import SEEN_BY_SOURCE
from rankviz.evaluation.results import Result
from rankviz.evaluation.sections import Figure, Section, Strips, Table, chart, plain, titled
from rankviz.evaluation.studies.study import Scope, Study, Wanted, each

BOUNDS = ("no-train", "linear", "mlp", "finetune")
_CURVES = {
    "few-shot": "labelled photos",
    "extremes": "extremes, the paper's formula",
    "estimator": "extremes, our estimator",
}
_ZERO_SHOT = {"text-single": "single", "text-difference": "difference", "linear": "linear"}


def published_srcc(result: Result) -> float | None:
    return published.published_srcc(result.dataset, result.cell.encoder, result.cell.method)


def _srcc(result: Result | None, theirs: float | None, flagged: bool = False) -> Figure:
    return Figure(
        result.metrics["srcc"] if result else None, theirs, flagged or bool(result and result.differs)
    )


def _cell(scope: Scope, dataset: Dataset, encoder: int, method: str) -> Figure:
    theirs = published.published_srcc(dataset.name, scope.encoders[encoder].name, method)
    return _srcc(scope.find(dataset, scope.encoders[encoder], method), theirs)


def table_2(scope: Scope) -> Iterator[Section]:
    means = {row[0]: row[1:] for row in published.published_table("2").rows}
    other_encoders = {encoder.name for encoder in scope.encoders} != set(PAPER_ENCODERS)
    rows: list[list[str | Figure]] = []
    for dataset in scope.datasets:
        rows.append([dataset.title])
        for method, theirs in zip(BOUNDS, means.get(dataset.name, [None] * 4), strict=True):
            cells = [_cell(scope, dataset, encoder, method) for encoder in range(len(scope.encoders))]
            found = [cell.ours for cell in cells if cell.ours is not None]
            ours = fmean(found) if len(found) == len(cells) else None
            flagged = other_encoders or any(cell.flagged for cell in cells)
            rows[-1].append(Figure(ours, theirs if isinstance(theirs, float) else None, flagged))
    names = ", ".join(encoder.name for encoder in scope.encoders)
    yield Table(
        "Table 2: SRCC, mean over encoders",
        ["data set", *BOUNDS],
        rows,
        f"Ours: {names}. Published: the paper's seven.",
    )


def table_3(scope: Scope) -> Iterator[Section]:
    rows: list[list[str | Figure]] = [
        [dataset.title, *(_cell(scope, dataset, encoder, "linear") for encoder in range(len(scope.encoders)))]
        for dataset in scope.datasets
    ]
    yield Table(
        "Table 3: rankability (linear SRCC)",
        ["data set", *(encoder.name for encoder in scope.encoders)],
        rows,
    )


def tables_b(scope: Scope) -> Iterator[Section]:
    for dataset in scope.datasets:
        rows: list[list[str | Figure]] = [
            [encoder.name, *(_cell(scope, dataset, number, method) for method in BOUNDS)]
            for number, encoder in enumerate(scope.encoders)
        ]
        yield Table(f"Tables B8 to B18: SRCC on {dataset.title}", ["encoder", *BOUNDS], rows)


def figure_1(scope: Scope) -> Iterator[Section]:
    found = [(dataset, scope.find(dataset, encoder, "linear")) for dataset, encoder in scope.pairs()]
    rows = [
        (f"{dataset.title}, {result.cell.encoder}", result.strip)
        for dataset, result in found
        if result and result.strip
    ]
    if rows:
        yield Strips(
            "Figure 1: along the rank axis",
            rows,
            "Test photos at every tenth percentile of the linear probe.",
        )


def _sample_sizes(dataset: Dataset, method: str) -> list[int]:
    photos = len(dataset.folds[0].train)
    most = photos if method == "few-shot" else 2 * extreme_pool(photos)
    return [2**power for power in range(1, most.bit_length())]


def figure_2_cells(scope: Scope) -> Iterator[Wanted]:
    for dataset, encoder in scope.pairs():
        yield dataset, encoder, "linear", {}
        for method in _CURVES:
            yield from (
                (dataset, encoder, method, {"samples": size}) for size in _sample_sizes(dataset, method)
            )


def figure_2(scope: Scope) -> Iterator[Section]:
    for dataset, encoder in scope.pairs():
        traces = []
        for method, name in _CURVES.items():
            points = {
                n: r.metrics
                for n in _sample_sizes(dataset, method)
                if (r := scope.find(dataset, encoder, method, samples=n))
            }
            error = {"array": [metrics["srcc_sd"] for metrics in points.values()], "thickness": 1}
            traces.append(
                {
                    "x": list(points),
                    "y": [m["srcc"] for m in points.values()],
                    "error_y": error,
                    "name": plain(name),
                }
            )
        if full := scope.find(dataset, encoder, "linear"):
            star = {"mode": "markers", "marker": {"symbol": "star", "size": 14}, "name": "linear, all labels"}
            traces.append({"x": [full.sizes["train"]], "y": [full.metrics["srcc"]]} | star)
        title = f"Figure 2: few labels against extremes, {dataset.title}, {encoder.name}"
        note = "Mean and deviation over draws. Extremes come from the lowest and highest 5% of train."
        yield chart(
            title,
            traces,
            titled("photos", type="log", dtick=math.log10(2), tickformat=",.0f"),
            titled("test SRCC"),
            note,
        )


def transfer_cells(scope: Scope) -> Iterator[Wanted]:
    yield from each("linear")(scope)
    for target, encoder in scope.pairs():
        others = (source for source in scope.datasets if source is not target)
        yield from ((target, encoder, "transfer", {"source": source.spec}) for source in others)


def transfer(scope: Scope) -> Iterator[Section]:
    titles = [dataset.title for dataset in scope.datasets]
    note = f"The paper names no encoder for this table; its diagonal matches {published.TRANSFER_ENCODER}."
    for encoder in scope.encoders:
        transfers: list[list[str | Figure]] = [[title] for title in titles]
        cosines: list[list[str | Figure]] = [[title] for title in titles]
        notes = [note]
        for row, source in enumerate(scope.datasets):
            for target in scope.datasets:
                first, second = (scope.find(dataset, encoder, "linear") for dataset in (source, target))
                moved = (
                    first if source is target else scope.find(target, encoder, "transfer", source=source.spec)
                )
                if moved and (shared := moved.left_out.get(SEEN_BY_SOURCE)):
                    notes.append(
                        f"From {source.title} to {target.title}, {shared:,} test photos are left out, "
                        "since the axis was fitted on them."
                    )
                flagged = encoder.name != published.TRANSFER_ENCODER or any(
                    r and r.differs for r in (first, second)
                )
                transfers[row].append(
                    _srcc(moved, published.published_transfer(source.name, target.name), flagged)
                )
                a, b = (result and result.axis for result in (first, second))
                cosine = float(a.vector @ b.vector) if a and b else None
                cosines[row].append(
                    Figure(cosine, published.published_cosine(source.name, target.name), flagged)
                )
        yield Table(
            f"Table 4: transfer SRCC, {encoder.name}",
            ["trained on ↓, tested on →", *titles],
            transfers,
            " ".join(notes),
        )
        yield Table(f"Table 5: cosine of the axes, {encoder.name}", ["", *titles], cosines)


def table_6_cells(scope: Scope) -> Iterator[Wanted]:
    return (cell for cell in each(*_ZERO_SHOT, with_text=True)(scope) if cell[0].attribute)


def table_6(scope: Scope) -> Iterator[Section]:
    rows: list[list[str | Figure]] = []
    for dataset, encoder in scope.pairs(with_text=True):
        if dataset.attribute:
            results = {
                setting: scope.find(dataset, encoder, method) for method, setting in _ZERO_SHOT.items()
            }
            figures = [
                _srcc(r, published.published_zero_shot(dataset.name, setting), True)
                for setting, r in results.items()
            ]
            chosen = "; ".join(
                r.selections[0]["prompt"] for r in results.values() if r and "prompt" in r.selections[0]
            )
            rows.append([dataset.title, encoder.name, *figures, chosen])
    note = (
        "Prompts are chosen on validation from our own banks, or made from the attribute's name. "
        "The published figures appear to be means over three CLIP encoders."
    )
    yield Table(
        "Table 6: zero-shot SRCC",
        ["data set", "encoder", "one prompt", "difference", "linear", "chosen"],
        rows,
        note,
    )


def table_c19(scope: Scope) -> Iterator[Section]:
    rows: list[list[str | Figure]] = []
    for dataset in scope.datasets:
        for encoder in scope.encoders:
            for method in ("linear", "mlp"):
                result = scope.find(dataset, encoder, method)
                rows.append(
                    [
                        dataset.title,
                        f"{method}, {encoder.name}",
                        Figure(result.metrics["mae"] if result else None, digits=2),
                    ]
                )
        for method, mae in published.published_mae(dataset.name):
            name = f"{method}, {published.MAE_ENCODER}" if method in BOUNDS else method
            rows.append([dataset.title, name, Figure(None, mae, bool(dataset.differs))])
    yield Table("Table C19: MAE beside published methods", ["data set", "method", "MAE"], rows)


STUDIES = {
    "table-3": Study("Table 3: rankability by encoder", each("linear"), table_3),
    "table-2": Study("Table 2: lower and upper bounds", each(*BOUNDS), table_2),
    "tables-b": Study("Tables B8 to B18: each data set in full", each(*BOUNDS), tables_b),
    "figure-1": Study("Figure 1: percentile strips", each("linear"), figure_1),
    "figure-2": Study("Figure 2: few labels against extremes", figure_2_cells, figure_2),
    "transfer": Study("Tables 4 and 5: transfer and axis cosines", transfer_cells, transfer),
    "table-6": Study("Table 6: zero-shot prompt search", table_6_cells, table_6),
    "table-c19": Study("Table C19: MAE beside published methods", each("linear", "mlp"), table_c19),
}
