"""Plotly figures, whose size does not depend on the album's. The page adds its theme's colours."""

import html
from typing import Any

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.order import evenly_spaced
from rankviz.errors import printable
from rankviz.ranking.ranking import Comparison, Ranking
from rankviz.store.catalog import file_key
from rankviz.ui.explore.responses import Figure

MAX_POINTS = 2000
_MAX_BINS = 60
_TITLE_LENGTH = 40
_LOW_TO_HIGH = [[0, "#3b8bd0"], [1, "#e2702f"]]


def distribution(axis: Axis, ranking: Ranking) -> Figure:
    import plotly.graph_objects as go

    bins = int(np.clip(np.sqrt(len(ranking)) * 1.5, 5, _MAX_BINS))
    counts, edges = np.histogram(ranking.scores.astype(float), bins)
    centres = ((edges[:-1] + edges[1:]) / 2).tolist()
    bars = go.Bar(
        x=centres,
        y=counts.tolist(),
        customdata=(
            np.cumsum(counts) - (counts + 1) // 2
        ).tolist(),  # the position of each bar's middle photo
        marker={"color": centres, "colorscale": _LOW_TO_HIGH, "cornerradius": 3, "line": {"width": 0}},
        hovertemplate="%{y:,} photos. Click to see them.<extra></extra>",
    )
    return _figure(bars, {"title": f"Score: {_ends(axis)}", "showgrid": False}, {"title": "Photos"})


def comparison(first: Axis, second: Axis, compared: Comparison, ranking: Ranking) -> Figure:
    """`ranking` is by the first axis."""
    import plotly.graph_objects as go

    count = len(compared.positions)
    shown = evenly_spaced(count, min(count, MAX_POINTS))[1]
    across = compared.first[shown].round(1).tolist()
    photos = (ranking[position] for position in compared.positions[shown].tolist())
    points = go.Scatter(
        x=across,
        y=compared.second[shown].round(1).tolist(),
        customdata=[[one.id, file_key(one.path), printable(one.path), one.face] for one in photos],
        mode="markers",
        marker={"color": across, "colorscale": _LOW_TO_HIGH, "size": 5 if count > 300 else 8, "opacity": 0.7},
        hoverinfo="none",  # the page shows the photo instead
    )
    x, y = ({"title": f"Percentile: {_ends(axis)}", "range": [-3, 103]} for axis in (first, second))
    return _figure(points, x, y)


def _ends(axis: Axis) -> str:
    # Plotly reads tags and entities in titles.
    return " → ".join(
        html.escape(name[:_TITLE_LENGTH], quote=False) for name in (axis.low_name, axis.high_name)
    )


def _figure(trace: Any, x: dict[str, Any], y: dict[str, Any]) -> Figure:
    import plotly.graph_objects as go

    plain = {"zeroline": False, "fixedrange": True}
    layout = go.Layout(
        xaxis=x | plain,
        yaxis=y | plain,
        bargap=0.12,
        margin={"l": 56, "r": 8, "t": 8, "b": 48},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
    )
    return Figure(data=[trace.to_plotly_json()], layout=layout.to_plotly_json())
