"""An export as the page draws it."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from rankviz.errors import printable
from rankviz.ui.explore import responses
from rankviz.ui.session.exports import Export

if TYPE_CHECKING:
    from rankviz.export.sidecars import Change

_LISTED = 50


def describe_export(export: Export) -> responses.Export:
    running = export.job.running
    finished = export.finished and not running
    problems = export.outcome.problems if finished and export.outcome else {}
    return responses.Export(
        kind=export.kind,
        notes=export.notes,
        token=export.token,
        running=running,
        finished=finished,
        error=export.job.error,
        status=export.job.progress.status,
        download=printable(export.download_name) if finished and export.file else None,
        written=export.outcome.written if export.outcome else 0,
        problem_count=len(problems),
        problems=[(printable(name), printable(why)) for name, why in islice(problems.items(), _LISTED)],
        plan=_preview(export.plan) if finished and export.plan is not None else None,
    )


def _preview(plan: "list[Change]") -> responses.SidecarPlan:
    notable = (change for change in plan if change.action != "same")
    listed = sorted(notable, key=lambda change: change.action == "keep")[:_LISTED]
    return responses.SidecarPlan(
        counts=dict(Counter(change.action for change in plan)),
        changes=[
            responses.SidecarChange(
                name=printable(str(Path(change.path).with_name(Path(change.sidecar).name))),
                before=change.before,
                after=change.after,
                action=change.action,
                reason=printable(change.reason),
            )
            for change in listed
        ],
    )
