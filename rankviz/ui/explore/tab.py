"""The Explore tab: one constant template that the modules in static/ bring to life."""

import re
from pathlib import Path

import gradio as gr

_STYLE_SHEETS = (
    "static/base",
    "static/tabs",
    *(
        f"explore/static/{name}"
        for name in ("albums", "axis", "sheet", "photos", "culling", "people", "picks", "viewer", "export")
    ),
)
HEAD = "".join(f'<link rel="stylesheet" href="rv/{name}.css">' for name in _STYLE_SHEETS)


def _read(name: str) -> str:
    """With each `<!-- part.html -->` replaced by that file."""
    html = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return re.sub(r"<!-- (\w+\.html) -->", lambda part: _read(part[1]), html)


def add_explore_tab() -> None:
    with gr.Tab("Explore"):
        gr.HTML(
            html_template=_read("explore.html"),
            # In full: Chromium may resolve a bare path against the port of an earlier visit.
            js_on_load="import(new URL('rv/explore/static/main.js', location)).then((tab) => tab.start());",
            apply_default_css=False,
        )
