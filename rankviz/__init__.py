"""Put a photo collection in order by anything you can show or say."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from rankviz.version import __version__ as __version__

# The libraries read these when they are first imported.
os.environ.update(
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
)

if TYPE_CHECKING:
    from rankviz.album import Album as Album
    from rankviz.axes.axis import Axis as Axis
    from rankviz.errors import RankvizError as RankvizError
    from rankviz.evaluation.plan import Evaluation as Evaluation
    from rankviz.evaluation.plan import evaluate as evaluate
    from rankviz.export.strip import Sheet as Sheet
    from rankviz.jobs import Progress as Progress
    from rankviz.ranking.filters import Face as Face
    from rankviz.ranking.filters import Filter as Filter
    from rankviz.ranking.ranking import Ranking as Ranking
    from rankviz.store.workspace import Workspace as Workspace
    from rankviz.ui.server.app import create_app as create_app

_MODULE_OF = {
    "Album": "album",
    "Axis": "axes.axis",
    "create_app": "ui.server.app",
    "Evaluation": "evaluation.plan",
    "evaluate": "evaluation.plan",
    "Face": "ranking.filters",
    "Filter": "ranking.filters",
    "Progress": "jobs",
    "Ranking": "ranking.ranking",
    "RankvizError": "errors",
    "Sheet": "export.strip",
    "Workspace": "store.workspace",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rankviz --help` starts at once."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'rankviz' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rankviz.{_MODULE_OF[name]}"), name)
