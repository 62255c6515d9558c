"""The command that runs the papers' benchmarks."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rankviz.cli.terminal import Overwrite, Ray, check_output, duration, progress_on_stderr, say
from rankviz.errors import RankvizError

if TYPE_CHECKING:
    from rankviz.evaluation.report import Report

app = typer.Typer()


@app.command("eval")
def evaluate(
    dataset: Annotated[
        list[str] | None, typer.Option(metavar="NAME=PATH", help="Or a label file, or sample.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Add every data set found here.")
    ] = None,
    encoder: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="By default, clip-vit-b32.")
    ] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help="By default, linear.")] = None,
    study: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A table or figure, or all.")
    ] = None,
    budget: Annotated[
        Literal["quick", "paper"] | None, typer.Option(help="By default, each method's own.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A method's setting.")
    ] = None,
    seed: int = 0,
    attribute: Annotated[
        str, typer.Option(help="What a label file measures, if its column does not say.")
    ] = "",
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results here as well.")] = None,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables as LaTeX.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained report.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Save each fitted model as an axis.")] = False,
    choices: Annotated[bool, typer.Option("--list", help="List the choices, and stop.")] = False,
    ray: Ray = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure encoders and methods on labelled photos. Into a pipe or a file, it prints CSV.

    Options can be repeated. Finished results are kept, so a stopped run resumes.
    """
    from rankviz.evaluation.datasets import find_datasets
    from rankviz.evaluation.plan import Evaluation

    if choices:
        return _list_choices()
    for file in (csv, latex, html):
        check_output(file, overwrite)
    found = find_datasets(data) if data else []
    if data and not found:
        raise RankvizError(f"No known data set is in {data}. `rankviz eval --list` shows their layouts.")
    options: dict[str, list[str]] = {}
    for name, equals, value in (setting.partition("=") for setting in settings or ()):
        if not equals:
            raise RankvizError(f"Write --set {name}=VALUE.")
        options.setdefault(name.strip(), []).append(value.strip())
    datasets = [*(dataset or ()), *found] or ["sample"]
    evaluation = Evaluation(
        datasets,
        encoder or "clip-vit-b32",
        method or (),
        study or (),
        budget=budget,
        seed=seed,
        attribute=attribute,
        options=options,
        ray=ray,
    )
    total = len(evaluation.cells)

    def announce(result: object) -> None:
        left = evaluation.forecast.left()
        wait = f" ({'at least' if left.at_least else 'about'} {duration(left.seconds)} left)"
        say(f"{len(evaluation.results)} of {total}: {repr(result)[1:-1]}{wait if left.seconds >= 1 else ''}")

    with progress_on_stderr() as step:
        report = evaluation.run(step=step, on_result=announce)
    for file, format in ((csv, "csv"), (latex, "tex"), (html, "html")):
        if file:
            report.save(file, format)
    _show_tables(report)
    if not sys.stdout.isatty():  # a terminal has the tables
        sys.stdout.write(report.csv())
    for result in report.results if save else ():
        if result.axis:
            say(f"Saved the axis “{evaluation.workspace.axes.add(result.axis).name}”.")
    if failed := [result for result in report.results if result.error]:
        raise RankvizError(f"{len(failed)} of {total} results failed. The first: {failed[0].error}")
    return None


def _show_tables(report: "Report") -> None:
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    from rankviz.errors import printable
    from rankviz.evaluation.rendering import note_of
    from rankviz.evaluation.sections import Table

    console = Console(stderr=True, width=None if sys.stderr.isatty() else 160)
    for table in report.study_sections or [report.summary()] * any(
        result.metrics for result in report.results
    ):
        if isinstance(table, Table):
            grid = Grid(title=Text(printable(table.title)), caption=Text(printable(note_of(table))))
            for column in table.columns:
                grid.add_column(Text(printable(column)))
            for row in table.rows:
                grid.add_row(*(Text(printable(str(cell))) for cell in row))
            console.print(grid)


def _list_choices() -> None:
    from rankviz.encoders import LAYERED_ENCODER, PAPER_ENCODERS
    from rankviz.evaluation.datasets import DATASETS
    from rankviz.evaluation.methods import METHODS
    from rankviz.evaluation.studies import STUDIES, SUITES

    for heading, entries in {
        "Data sets": {name: source.layout for name, source in DATASETS.items()},
        "Encoders": PAPER_ENCODERS | {LAYERED_ENCODER: "clip-vit-b32 with its middle layers"},
        "Methods": {
            name: "; --set ".join(filter(None, [m.summary, ", ".join(m.settings.__struct_fields__)]))
            for name, m in METHODS.items()
        },
        "Studies": {name: study.title for name, study in STUDIES.items()}
        | {name: ", ".join(s) for name, s in SUITES.items()},
    }.items():
        print(heading, *(f"  {name:18}{about}" for name, about in entries.items()), sep="\n")
