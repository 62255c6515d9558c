"""What one user evaluates: the data sets at hand, the last plan, and its run."""

import secrets
import threading
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from rankviz.encoders import Encoder
from rankviz.encoders.devices import device_in_use
from rankviz.errors import RankvizError
from rankviz.jobs import Job, Progress
from rankviz.store.workspace import Workspace
from rankviz.ui.endpoints import Text
from rankviz.ui.paths import from_text
from rankviz.ui.session.remembered import Remembered

if TYPE_CHECKING:
    from rankviz.evaluation.plan import Evaluation

SAMPLE = "sample"
Names = Annotated[list[Text], msgspec.Meta(max_length=100)]


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    datasets: Names
    encoders: Names
    methods: Names = []
    studies: Names = []
    options: dict[Text, Names] = {}
    budget: Literal["quick", "paper"] | None = None
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    attribute: Text = ""


def check_plan(plan: Plan, datasets: list[str]) -> None:
    """Every plan passes here before it runs. Names and settings are then checked by `Evaluation`."""
    if not plan.datasets:
        raise RankvizError("Choose at least one data set.")
    if not plan.encoders:
        raise RankvizError("Choose at least one encoder.")
    if not (plan.methods or plan.studies):
        raise RankvizError("Choose a method or a study.")
    if unknown := [spec for spec in plan.datasets if spec not in datasets]:
        raise RankvizError(f"“{unknown[0]}” is not among your data sets. Add it first.")
    sources = plan.options.get("source", [])
    if ("transfer" in plan.methods and not sources) or not set(sources) <= set(plan.datasets):
        raise RankvizError(
            "Under Settings, choose one of the ticked data sets as the source of the transfer."
        )


class Bench:
    limits = ""  # what a hosted app allows
    withheld: frozenset[str] = frozenset()  # the methods and settings that it refuses

    def __init__(self, workspace: Workspace, encoder: Encoder) -> None:
        self._workspace, self._encoder = workspace, encoder
        # Not the session's lock: neither tab waits for the other.
        self.lock = threading.RLock()
        self._stored_datasets = Remembered(workspace.settings, "ui.evaluate.datasets", list[str])
        self._stored_plan = Remembered(workspace.settings, "ui.evaluate.plan", Plan)
        self.datasets = self._stored_datasets.get() or [SAMPLE]
        self.plan = self._stored_plan.get()
        self.evaluation: Evaluation | None = None
        self.job: Job | None = None
        self.step = Progress()
        self.recalling = self.stopping = False
        self.planning = False  # `evaluation` is still that of an earlier plan
        self.version = self.device = ""

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.running)

    def offers_study(self, name: str) -> bool:
        return True

    def set_datasets(self, specs: list[str]) -> None:
        self.datasets = list(dict.fromkeys([SAMPLE, *specs]))
        self._stored_datasets.put(self.datasets)

    def run(self, plan: Plan) -> None:
        with self.lock:
            if self.running and not self.recalling:
                raise RankvizError("An evaluation is running. Stop it first.")
            check_plan(plan, self.datasets)
            self._start(plan, recall_only=False)

    def recall(self) -> None:
        """After a restart, finds what the last plan had finished."""
        with self.lock:
            if self.plan and not self.job:
                self._start(self.plan, recall_only=True)

    def stop(self) -> None:
        with self.lock:
            if self.job and self.job.running:
                self.job.progress.cancel()
                self.stopping = True

    def _start(self, plan: Plan, *, recall_only: bool) -> None:
        def work(progress: Progress) -> None:
            evaluation = self._evaluation(plan)
            evaluation.recall()
            with self.lock:
                progress.check()
                self.evaluation, self.step, self.version = evaluation, progress.quiet(), secrets.token_hex(6)
                self.planning = False
                self._stored_plan.put(plan)
            if not recall_only:
                self.device = str(device_in_use())
                evaluation.run(progress, self.step)

        self.stop()
        self.planning |= plan != self.plan
        self.plan, self.recalling, self.stopping = plan, recall_only, False
        self.job = Job(work)

    def _evaluation(self, plan: Plan) -> "Evaluation":
        from rankviz.evaluation.plan import Evaluation

        return Evaluation(
            [from_text(spec) for spec in plan.datasets],
            [self._encoder if name == self._encoder.name else name for name in plan.encoders],
            plan.methods,
            plan.studies,
            budget=plan.budget,
            seed=plan.seed,
            attribute=plan.attribute,
            options={name: list(map(from_text, values)) for name, values in plan.options.items()},
            workspace=self._workspace,
        )
