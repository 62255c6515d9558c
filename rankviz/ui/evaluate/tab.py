"""The Evaluate tab: one constant template that the modules in static/ bring to life."""

from pathlib import Path

import gradio as gr

HEAD = "".join(
    f'<link rel="stylesheet" href="rv/{name}.css">' for name in ("report", "evaluate/static/evaluate")
)


def add_evaluate_tab() -> None:
    with gr.Tab("Evaluate"):
        gr.HTML(
            html_template=Path(__file__).with_name("evaluate.html").read_text(encoding="utf-8"),
            js_on_load="import(new URL('rv/evaluate/static/main.js', location)).then((tab) => tab.start());",
            apply_default_css=False,
        )
