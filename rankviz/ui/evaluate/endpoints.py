"""What the Evaluate tab may ask for. The evaluation package is imported only once it does."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from starlette.responses import Response

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import View
from rankviz.encoders import LAYERED_ENCODER, PAPER_ENCODERS, load_encoder
from rankviz.errors import RankvizError, printable
from rankviz.photos.files import pasted_path
from rankviz.ui.endpoints import PhotoId, Text, download, endpoint
from rankviz.ui.evaluate import responses
from rankviz.ui.paths import from_text, to_text
from rankviz.ui.session.bench import SAMPLE, Plan
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.session import Session

if TYPE_CHECKING:
    from rankviz.evaluation.report import Report
    from rankviz.evaluation.results import Cell, Result


# What was learnt from cropped faces means little on a whole snapshot.
_FACE_CROPS = ("utkface", "adience", "morph-ii")
_SETTING_HINTS = {
    "samples": "Labelled photos to learn from",
    "validation_splits": "Validation sets of under 100 photos take turns; 1 is the paper's single split",
    "source": "The data set whose axis is carried over",
    "ranks": "How many ranks the labels are binned into",
    "epochs": "In place of the budget's",
    "shots": "Training photos a rank",
    "shift": "20-90 makes 20 ranks lose 90% of their photos",
    "image": "An encoder to train end to end, such as timm:vgg16",
    "context": "The phrase that the prompts start from",
    "keep_weights": "Keep a trained encoder for Explore. By default, methods do and studies do not",
}


# Choosing


@endpoint("query", locks=False, visitors=True)
def evaluation_choices(session: Session) -> responses.Choices:
    from rankviz.evaluation.datasets import DATASETS
    from rankviz.evaluation.methods import METHODS
    from rankviz.evaluation.methods.settings import RankSettings
    from rankviz.evaluation.studies import STUDIES, SUITES

    bench, usual = session.bench, session.usual_encoder.name
    present = {spec.partition("=")[0] for spec in bench.datasets}

    def offered(settings: Iterable[str]) -> list[str]:
        return [name for name in settings if name not in bench.withheld]

    return responses.Choices(
        datasets=list(map(_dataset, bench.datasets)),
        missing=[
            responses.MissingDataset(name=name, title=source.title, where=source.where, layout=source.layout)
            for name, source in DATASETS.items()
            if name not in present
        ],
        encoders={usual: ""}
        | ({} if bench.limits else PAPER_ENCODERS | {LAYERED_ENCODER: "with middle layers"}),
        limits=bench.limits,
        methods=[
            responses.Experiment(
                name=name,
                about=method.summary,
                suite="ordinalclip" if issubclass(method.settings, RankSettings) else "rankability",
                settings=offered(method.settings.__struct_fields__),
            )
            for name, method in METHODS.items()
            if name not in bench.withheld
        ],
        studies=[
            responses.Experiment(
                name=name,
                about=STUDIES[name].title,
                suite=suite,
                settings=offered(["ranks", "epochs", "image"]) if name.startswith("ordinal-") else [],
            )
            for suite in ("rankability", "ordinalclip")
            for name in SUITES[suite]
            if bench.offers_study(name)
        ],
        settings={
            field.name: _setting(field)
            for method in METHODS.values()
            if isinstance(settings := msgspec.inspect.type_info(method.settings), msgspec.inspect.StructType)
            for field in settings.fields
        },
        plan=bench.plan or Plan([SAMPLE], [usual], ["linear", "ridge"], ["figure-1"]),
    )


def _dataset(spec: str) -> responses.Dataset:
    from rankviz.evaluation.datasets import DATASETS

    name, _, folder = from_text(spec).partition("=")
    if name in DATASETS:
        title, place = DATASETS[name].title, folder or "Built in"
    else:
        place = folder if name == "list" else from_text(spec)
        title = "/".join(Path(place).parts[-2:])
    return responses.Dataset(spec=spec, title=printable(title), place=printable(place))


def _setting(field: msgspec.inspect.Field) -> responses.Setting:
    types = msgspec.inspect
    kind = field.type.types[0] if isinstance(field.type, types.UnionType) else field.type
    values = list(kind.values) if isinstance(kind, types.LiteralType) else None
    return responses.Setting(
        hint=_SETTING_HINTS.get(field.name, ""),
        values=["true", "false"] if isinstance(kind, types.BoolType) else values,
        numeric=isinstance(kind, types.IntType),
        default="" if field.required or field.default is None else str(field.default).lower(),
    )


@endpoint("action", locks=False)
def add_datasets(session: Session, path: Text, name: Text = "") -> responses.Added:
    """`path` is the folder of the known data set `name`, or a label file, or a folder to look through."""
    from rankviz.evaluation.datasets import find_datasets, load_dataset

    typed = f"{name}={from_text(path)}" if name else from_text(path)
    if os.path.isdir(pasted_path(typed)):
        if not (found := find_datasets(typed)):
            raise RankvizError(
                f"No known data set and no labels.csv is in {typed}. Give a label file's own path, "
                "or see what each data set's folder should hold."
            )
    else:
        found = [load_dataset(typed, session.workspace, require_files=False).spec]
    added = [to_text(Path(spec)) for spec in found]
    with (bench := session.bench).lock:
        bench.set_datasets([*bench.datasets, *added])
    return responses.Added(added=added)


@endpoint("action", locks=False)
def check_encoder(session: Session, name: Text) -> responses.Named:
    return responses.Named(name=load_encoder(name).name)


@endpoint("action", locks=False)
def forget_dataset(session: Session, spec: Text) -> responses.Removed:
    with (bench := session.bench).lock:
        bench.set_datasets([other for other in bench.datasets if other != spec])
    return responses.Removed()


# Running


@endpoint("action", locks=False, visitors=True)
def evaluate(session: Session, plan: Plan) -> responses.Run:
    session.bench.run(plan)
    return evaluation(session)


@endpoint("action", locks=False, visitors=True)
def stop_evaluation(session: Session) -> responses.Run:
    session.bench.stop()
    return evaluation(session)


@endpoint("query", locks=False, visitors=True)
def evaluation(session: Session) -> responses.Run:
    """How far the run is."""
    with (bench := session.bench).lock:
        bench.recall()
        # Read first: the page stops polling once the job is over, so all the rest must be at least as new.
        running, job, current = bench.running, bench.job, bench.evaluation
        results = current.results if current else []
        failed = sum(bool(result.error) for result in results)
        cell = current.running if current else None
        left = current.forecast.left(cell, bench.step.status.seconds_left) if current else None
        return responses.Run(
            running=running,
            stopping=running and bench.stopping,
            plan=bench.plan,
            error=job.error if job else None,
            left=responses.TimeLeft(left.seconds, left.at_least) if left else None,
            cell=_cell_name(cell, _dataset(to_text(Path(cell.dataset))).title, cell.settings)
            if cell
            else None,
            step=bench.step.status if cell else None,
            total=len(current.cells) if current and not bench.planning else None,
            finished=len(results) - failed,
            failed=failed,
            version=f"{bench.version}.{len(results)}.{failed}" if current else None,
            device=bench.device,
        )


def _cell_name(cell: "Cell", dataset: str, settings: str) -> str:
    return printable(f"{dataset} · {cell.encoder} · {cell.method} {settings}".strip())


# Results


def _report(session: Session) -> "Report":
    if (current := session.bench.evaluation) is None:
        raise RankvizError("There are no results yet. Choose Run first.")
    return current.report()


@endpoint("query", locks=False, visitors=True)
def evaluation_results(session: Session) -> responses.Results:
    if (current := session.bench.evaluation) is None:  # a new run began after the page last asked
        return responses.Results(html="", failed=[], axes=[])
    report = current.report()
    named = [(result, _cell_name(result.cell, result.dataset, result.settings)) for result in report.results]
    shown = not current.cells or any(not result.error for result in report.results)
    return responses.Results(
        html=report.body(lambda id: f"rv/api/evaluated_photo/{id}") if shown else "",
        failed=[responses.Failure(name=name, why=result.error) for result, name in named if result.error],
        axes=[
            responses.FittedAxis(key=result.key, name=name, srcc=result.metrics.get("srcc"))
            for result, name in named
            if result.axis
        ],
    )


@endpoint("query", locks=False, visitors=True)
def evaluated_photo(session: Session, id: PhotoId) -> Response:
    if not (jpeg := session.workspace.store.thumbnail(bytes.fromhex(id))):
        raise RankvizError("That photo is not indexed.")
    return Response(jpeg, media_type="image/jpeg")


@endpoint("query", locks=False, visitors=True)
def evaluation_file(session: Session, format: Literal["csv", "tex", "html"]) -> Response:
    return download(_report(session).render(format), f"rankviz-evaluation.{format}")


def _fitted(session: Session, key: str, *, to_open: bool = False) -> tuple[Axis, "Result"]:
    current = session.bench.evaluation
    for result in current.results if current else ():
        if result.key == key and result.axis:
            own_photos = session.opened is None or session.album.folder.is_relative_to(
                os.fsdecode(result.folder)
            )
            view: View = (
                "faces"
                if result.dataset.partition("#")[0] in _FACE_CROPS and not (own_photos and to_open)
                else "photo"
            )
            return replace(result.axis, evidence=replace(result.axis.evidence, view=view)), result
    raise RankvizError("That result is not in the last run. Reload the page.")


@endpoint("action", visitors=True)
def open_result(session: Session, key: Text) -> None:
    axis, result = _fitted(session, key, to_open=True)
    folder = os.fsdecode(result.folder)
    # Unlike an imported file's, this encoder's name comes from the user's own plan.
    session.use_encoder(axis.encoder)
    if session.opened is None:
        session.open(folder)
    session.adopt(Draft.starting_as(axis))


@endpoint("action", locks=False, visitors=True, needs="room")
def save_result(session: Session, key: Text) -> responses.Named:
    return responses.Named(name=session.workspace.axes.add(_fitted(session, key)[0]).name)
