"""What Evaluate's endpoints answer."""

from msgspec import Struct

from rankviz.jobs import Status
from rankviz.ui.session.bench import Plan


class Dataset(Struct):
    spec: str
    title: str
    place: str


class MissingDataset(Struct):
    name: str
    title: str
    where: str
    layout: str


class Experiment(Struct):
    """A method or a study."""

    name: str
    about: str
    suite: str
    settings: list[str]


class Setting(Struct):
    hint: str
    values: list[str | int | None] | None
    numeric: bool
    default: str


class Choices(Struct):
    datasets: list[Dataset]
    missing: list[MissingDataset]
    encoders: dict[str, str]
    limits: str
    methods: list[Experiment]
    studies: list[Experiment]
    settings: dict[str, Setting]
    plan: Plan


class Added(Struct):
    added: list[str]


class Removed(Struct):
    pass


class Named(Struct):
    name: str


class TimeLeft(Struct):
    seconds: float
    at_least: bool


class Run(Struct):
    """`version` changes whenever the results do."""

    running: bool
    stopping: bool
    plan: Plan | None
    error: str | None
    left: TimeLeft | None
    cell: str | None
    step: Status | None
    total: int | None
    finished: int
    failed: int
    version: str | None
    device: str


class Failure(Struct):
    name: str
    why: str


class FittedAxis(Struct):
    key: str
    name: str
    srcc: float | None


class Results(Struct):
    html: str
    failed: list[Failure]
    axes: list[FittedAxis]
