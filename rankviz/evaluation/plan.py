"""From what a researcher asks for to the cells that answer it, and to their report."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from rankviz.cluster import place_for
from rankviz.encoders import DEFAULT_ENCODER, Encoder, EncoderLike, load_encoder
from rankviz.encoders.custom import StoredEmbeddings
from rankviz.errors import RankvizError
from rankviz.evaluation.datasets import Dataset, load_dataset
from rankviz.evaluation.forecast import Forecast
from rankviz.evaluation.methods import METHODS, find_method
from rankviz.evaluation.report import Report
from rankviz.evaluation.results import Cell, Result
from rankviz.evaluation.studies import STUDIES, SUITES, Scope
from rankviz.evaluation.studies.study import Wanted
from rankviz.evaluation.suite import Suite
from rankviz.evaluation.task import Budget
from rankviz.jobs import Progress
from rankviz.store.workspace import Workspace

MAX_CELLS = 20_000
STUDY_SETTINGS = ("ranks", "epochs", "image", "keep_weights", "validation_splits")  # a study fixes the rest
DatasetLike = str | os.PathLike[str] | Dataset


class Evaluation:
    """A planned run: every method and study on every data set and encoder.

    `evaluate` plans and runs in one call, and describes the parameters. Use this class to see the plan
    first, to receive results as they finish, or to report on a run that was stopped.

    Attributes:
        cells: One for each result to come, in the order in which they run.
        running: The cell that is being worked on, if any.

    Example:
        >>> evaluation = rankviz.Evaluation("sample", methods="few-shot", options={"samples": [4, 8]})
        >>> [cell.settings for cell in evaluation.cells]
        ['samples=4', 'samples=8']
        >>> report = evaluation.run(on_result=lambda result: print(result.cell.settings))
        samples=4
        samples=8
    """

    def __init__(
        self,
        datasets: DatasetLike | Sequence[DatasetLike] = "sample",
        encoders: EncoderLike | Sequence[EncoderLike] = DEFAULT_ENCODER,
        methods: str | Sequence[str] = (),
        studies: str | Sequence[str] = (),
        *,
        budget: Budget | None = None,
        seed: int = 0,
        attribute: str = "",
        options: Mapping[str, Any] | None = None,
        workspace: Workspace | None = None,
        ray: str | None = None,
    ) -> None:
        if not 0 <= seed < 2**31:
            raise RankvizError("The seed must be a whole number from 0 to 2,147,483,647.")
        if budget not in (None, "quick", "paper"):
            raise RankvizError("The budget is quick or paper.")
        self.workspace, self.budget, self.seed = workspace or Workspace.default(), budget, seed
        self.studies = _study_names(_listed(studies))
        methods = [name.strip().lower() for name in _listed(methods)] or ([] if self.studies else ["linear"])
        self._options = {name.replace("-", "_"): _listed(values) for name, values in (options or {}).items()}
        self._encoders = _distinct_encoders(_listed(encoders))
        self._datasets = self._load(_listed(datasets), attribute.strip())
        self._suite = Suite(self.workspace, self._datasets, self._encoders, place_for(ray), methods)
        self._results: dict[bytes, Result] = {}
        self._scope = Scope(
            list(self._datasets.values()), list(self._encoders.values()), self._find, self._study_settings
        )
        self.cells = self._cells(methods)
        self.running: Cell | None = None
        self.forecast = Forecast(())

    @property
    def _study_settings(self) -> dict[str, Any]:
        return {
            name: values[0]
            for name, values in self._options.items()
            if name in STUDY_SETTINGS and len(values) == 1
        }

    def _load(self, wanted: list[DatasetLike], attribute: str) -> dict[str, Dataset]:
        need_files = not all(isinstance(encoder, StoredEmbeddings) for encoder in self._encoders.values())
        datasets: dict[str, Dataset] = {}
        for spec in dict.fromkeys(wanted):
            dataset = (
                spec
                if isinstance(spec, Dataset)
                else load_dataset(os.fspath(spec), self.workspace, self.seed, require_files=need_files)
            )
            if dataset.spec in datasets:
                continue
            if attribute and (dataset.attribute_inferred or not dataset.attribute):
                dataset = dataset.measuring(attribute)
            if same := sum(other.name.partition("#")[0] == dataset.name for other in datasets.values()):
                dataset = replace(
                    dataset, name=f"{dataset.name}#{same + 1}", title=f"{dataset.title} #{same + 1}"
                )
            datasets[dataset.spec or dataset.name] = replace(dataset, spec=dataset.spec or dataset.name)
        if not datasets:
            raise RankvizError("Choose at least one data set.")
        return datasets

    def _cells(self, methods: list[str]) -> list[Cell]:
        wanted: list[Wanted] = [cell for name in self.studies for cell in STUDIES[name].cells(self._scope)]
        used = {*methods, *(cell[2] for cell in wanted)}
        for name, values in self._options.items():
            if not any(name in find_method(method).settings.__struct_fields__ for method in used):
                raise RankvizError(f"None of these methods has a setting “{name}”.")
            if not methods and (len(values) != 1 or name not in STUDY_SETTINGS):
                raise RankvizError(
                    f"A study takes one value each of {', '.join(STUDY_SETTINGS)}. Choose methods."
                )
        if "source" in self._options:
            self._options["source"] = list(map(self._source, self._options["source"]))
        for method in methods:
            swept = {
                name: values
                for name, values in self._options.items()
                if name in find_method(method).settings.__struct_fields__
            }
            for choice in itertools.islice(itertools.product(*swept.values()), MAX_CELLS + 1):
                wanted += [
                    (*pair, method, dict(zip(swept, choice, strict=True))) for pair in self._scope.pairs()
                ]
        if not wanted and self.studies != ["interpolation"]:
            raise RankvizError(
                "These studies need an encoder with a text tower, and Table 6 also a data set's attribute."
            )
        if len(wanted) > MAX_CELLS:
            raise RankvizError(f"That is more than the limit of {MAX_CELLS:,} cells in one run.")
        cells = {_identity(cell): cell for cell in itertools.starmap(self._cell, wanted)}.values()
        encoders, datasets = list(self._encoders), list(self._datasets)
        # Slow training goes last; within that, cells that share embeddings run together.
        return sorted(
            cells,
            key=lambda c: (
                METHODS[c.method].usual_budget == "quick",
                encoders.index(c.encoder),
                c.method == "no-train",
                datasets.index(c.dataset),
            ),
        )

    def _source(self, typed: str) -> str:
        for spec, dataset in self._datasets.items():
            if typed in (spec, dataset.name) or os.path.abspath(typed) == spec:
                return spec
        names = ", ".join(dataset.name for dataset in self._datasets.values())
        raise RankvizError(f"The source of a transfer must be one of the chosen data sets: {names}.")

    def _cell(self, dataset: Dataset, encoder: Encoder, name: str, options: Mapping[str, Any]) -> Cell:
        method = find_method(name)
        common = {
            key: value
            for key, value in self._study_settings.items()
            if key in method.settings.__struct_fields__
        }
        settings = method.read(common | dict(options))
        budget = method.usual_budget if not (self.budget and method.has_budget) else self.budget
        return Cell(dataset.spec, encoder.name, name, budget, self.seed, msgspec.to_builtins(settings))

    def _find(self, dataset: Dataset, encoder: Encoder, method: str, **options: Any) -> Result | None:
        result = self._results.get(_identity(self._cell(dataset, encoder, method, options)))
        return result if result and not result.error else None

    @property
    def results(self) -> list[Result]:
        """Those that have finished or failed so far."""
        return [result for cell in self.cells if (result := self._results.get(_identity(cell)))]

    def recall(self) -> None:
        """Take in what earlier runs finished."""
        for cell in self.cells:
            try:
                if (result := self._suite.finished(cell)) and not self._suite.lacks_thumbnails(result):
                    self._results[_identity(cell)] = result
            except Exception:  # running the cell reports it
                continue

    def run(
        self,
        progress: Progress | None = None,
        step: Progress | None = None,
        on_result: Callable[[Result], None] | None = None,
    ) -> Report:
        """Run the cells that have no result yet. A cell that fails is reported, and the rest go on.

        Args:
            progress: Counts the cells. Cancelling it, or `step`, stops the run and keeps what is finished.
            step: Follows the work within one cell.
            on_result: Called with each new result, failures included.
        """
        progress = progress or Progress()
        step = step or progress.quiet()
        self.recall()
        todo = [cell for cell in self.cells if not (done := self._results.get(_identity(cell))) or done.error]
        progress.begin("Evaluating", len(self.cells), "results", len(self.cells) - len(todo))
        self.forecast = Forecast(todo)
        try:
            for result in self._suite.run(self._announced(todo), step):
                self._results[_identity(result.cell)] = result
                self.forecast.finished(result.cell)
                if on_result:
                    on_result(result)
                progress.advance()
        finally:
            self.running = None
        return self.report()

    def _announced(self, cells: list[Cell]) -> Iterable[Cell]:
        for cell in cells:
            self.running = cell
            yield cell

    def report(self) -> Report:
        """Of the results so far. It runs nothing."""
        sections = [section for name in self.studies for section in STUDIES[name].sections(self._scope)]
        if settings := ", ".join(f"{name}={value}" for name, value in self._study_settings.items()):
            sections = [
                replace(section, note=f"{section.note} Our runs had {settings}.".strip())
                for section in sections
            ]
        return Report(self.results, sections, self.workspace.store)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def evaluate(
    datasets: DatasetLike | Sequence[DatasetLike] = "sample",
    encoders: EncoderLike | Sequence[EncoderLike] = DEFAULT_ENCODER,
    methods: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    *,
    budget: Budget | None = None,
    seed: int = 0,
    attribute: str = "",
    options: Mapping[str, Any] | None = None,
    workspace: Workspace | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Measure how well encoders and methods order labelled photos.

    Every method and study runs on every data set and encoder. Results that an earlier run finished are
    reused. Each of the first four parameters takes one value or a list; `rankviz eval --list` has the names.

    Args:
        datasets: A label file, `NAME=FOLDER`, `list=PATH`, `sample`, or a `Dataset` from `make_dataset`.
        encoders: A name, an `Encoder`, or a function from a list of PIL images to an (n, d) array.
        methods: Names in `METHODS`. With neither methods nor studies, `linear`.
        studies: The papers' tables and figures, such as `table-3`; or `rankability`, `ordinalclip` or `all`.
        budget: `quick` or `paper`. By default probes get the paper's search, and slow training a quick one.
        seed: For splits, draws and training; from 0 to 2³¹ - 1.
        attribute: What a label file measures, such as `age` or `yaw`. It selects prompts and the flip rule.
            By default, the title of its label column, or else the file's name.
        options: The methods' settings by name. A list of values is swept: `{"shots": [1, 4]}`.
        workspace: Where vectors and results are kept; by default the user's own.
        ray: The address of a Ray cluster to run on. It needs the `ray` extra.
        progress: Counts the results, and can cancel the run.

    Returns:
        A `Report` with one result for each combination. One that failed has its reason in `error`.

    Raises:
        RankvizError: If a name, a setting or a data set is wrong. Nothing has run by then.

    Example:
        >>> report = rankviz.evaluate("sample", methods=["ridge", "linear"], budget="quick")
        >>> [(result.cell.method, result.metrics["srcc"] > 0.5) for result in report.results]
        [('ridge', True), ('linear', True)]
    """
    return Evaluation(
        datasets,
        encoders,
        methods,
        studies,
        budget=budget,
        seed=seed,
        attribute=attribute,
        options=options,
        workspace=workspace,
        ray=ray,
    ).run(progress)


def _identity(cell: Cell) -> bytes:
    return msgspec.msgpack.encode(cell, order="sorted")


def _listed(one_or_many: Any) -> list[Any]:
    return list(one_or_many) if isinstance(one_or_many, list | tuple) else [one_or_many]


def _study_names(names: list[str]) -> list[str]:
    expanded = [study for name in names for study in SUITES.get(name.lower(), [name.lower()])]
    if unknown := [name for name in expanded if name not in STUDIES]:
        raise RankvizError(
            f"There is no study “{unknown[0]}”. Choose from: {', '.join([*STUDIES, *SUITES])}."
        )
    return list(dict.fromkeys(expanded))


def _distinct_encoders(wanted: list[EncoderLike]) -> dict[str, Encoder]:
    encoders: dict[str, Encoder] = {}
    for given in dict.fromkeys(wanted):
        encoder = load_encoder(given)
        if encoder.name in encoders and not isinstance(given, str):
            raise RankvizError(f"Two encoders are named {encoder.name}. Give the functions different names.")
        encoders[encoder.name] = encoder
    if not encoders:
        raise RankvizError("Choose at least one encoder.")
    return encoders
