"""The parts of a report: tables, Plotly charts and strips. They hold plain text; renderers escape it."""

import html
from dataclasses import dataclass
from typing import Any

COLOURS = ("#3b82f6", "#ea580c", "#059669", "#a855f7", "#db2777", "#0891b2", "#a16207", "#64748b")


@dataclass(frozen=True)
class Figure:
    """A number of ours, beside the published one."""

    ours: float | None
    published: float | None = None
    flagged: bool = False  # our data, budget or encoders differ from the paper's
    spread: str = ""
    digits: int = 3

    @property
    def ours_text(self) -> str:
        return "–" if self.ours is None else f"{self.ours:.{self.digits}f} {self.spread}".strip()

    @property
    def published_text(self) -> str:
        return "" if self.published is None else f"published {self.published:g}{'†' * self.flagged}"

    def __str__(self) -> str:
        return f"{self.ours_text} ({self.published_text})" if self.published_text else self.ours_text


def metric_figure(metrics: dict[str, float], name: str, *, deviation: bool = False) -> Figure:
    """Ordinality and accuracy are shown in percent, as they are published."""
    share = name.startswith(("ordinality", "accuracy"))
    scale, digits = 100 if share else 1, 2 if share or name.startswith("mae") else 3
    value, sd = metrics.get(name), metrics.get(f"{name}_sd") if deviation else None
    spread = "" if sd is None else f"± {scale * sd:.{digits}f}"
    return Figure(None if value is None else scale * value, spread=spread, digits=digits)


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str | Figure]]
    note: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    figure: dict[str, Any]
    note: str = ""


@dataclass(frozen=True)
class Strips:
    title: str
    rows: list[tuple[str, list[str]]]  # a caption, and photo ids from lowest to highest
    note: str = ""


Section = Table | Chart | Strips


def plain(text: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(text, quote=False)


def chart(
    title: str,
    traces: list[dict[str, Any]],
    x: dict[str, Any],
    y: dict[str, Any],
    note: str = "",
    **layout: Any,
) -> Chart:
    axis = {"automargin": True, "gridcolor": "rgba(128,128,128,.2)", "zeroline": False}
    layout = {
        "xaxis": axis | x,
        "yaxis": axis | y,
        "height": 380,
        "colorway": COLOURS,
        "margin": {"t": 30, "r": 16, "b": 48, "l": 56},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    } | layout
    return Chart(title, {"data": traces, "layout": layout}, note)


def titled(text: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": plain(text)}, **more}


def heatmap(title: str, values: Any, x: str, y: str, note: str = "", **trace: Any) -> Chart:
    cells = {
        "type": "heatmap",
        "z": [[round(float(v), 4) for v in row] for row in values],
        "colorscale": "Viridis",
    }
    square = {"constrain": "domain", "showgrid": False}
    return chart(
        title,
        [cells | trace],
        titled(x, **square),
        titled(y, autorange="reversed", scaleanchor="x", **square),
        note,
    )
