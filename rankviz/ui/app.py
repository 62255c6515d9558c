"""Put the tabs, the routes and the guard together, and serve them on loopback."""

import socket
import webbrowser
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from rankviz.album.workspace import Workspace
from rankviz.errors import RankvizError
from rankviz.ui import evaluate, explore
from rankviz.ui.guard import LocalOnly
from rankviz.ui.routes import routes
from rankviz.ui.session import Session

_HOST = "127.0.0.1"
_FRAME_CSS = """
/* The sticky scrubber needs the page itself to be what scrolls. */
.gradio-container, .gradio-container :has(#rv, #ev) { overflow: visible !important; }
.gradio-container .app { max-width: 1800px !important; padding: 0 clamp(10px, 2.2vw, 32px) !important; }
.tabitem:has(#rv, #ev), .html-container:has(#rv, #ev) { padding: 0 !important; }
"""


def launch(folder: str | None, *, port: int | None, open_browser: bool, encoder: str, exact: bool) -> None:
    """Serves the app until the user interrupts it."""
    if port is not None:
        _check_free(port)
    session = Session(Workspace.default(), encoder=encoder, exact=exact)
    if folder is None:
        session.reopen_last_album()
    else:
        session.open(folder)

    with (
        gr.Blocks(title="rankviz", analytics_enabled=False, fill_width=True) as blocks,
        gr.Tabs(elem_id="rv-tabs"),
    ):
        explore.add_explore_tab()
        evaluate.add_evaluate_tab()
    try:
        _, address, _ = blocks.launch(
            server_name=_HOST,
            server_port=port,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            theme=_theme(),
            css=_FRAME_CSS,
            head=explore.HEAD + evaluate.HEAD,
            favicon_path=Path(__file__).with_name("static") / "icon.svg",
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            mcp_server=False,
            pwa=True,  # Gradio's page always asks for the manifest
            max_file_size=1,  # uploads go through our own routes
            app_kwargs={"routes": routes(lambda request: session), "middleware": [Middleware(LocalOnly)]},
        )
        print(f"rankviz is at {address} (Ctrl+C stops it)", flush=True)
        if open_browser:
            webbrowser.open(address)
        blocks.block_thread()
    finally:
        session.close()


def _check_free(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except (OSError, OverflowError):
        raise RankvizError(
            f"Port {port} is in use or not allowed. Choose another, or leave out --port."
        ) from None


def _theme() -> "gr.themes.Base":
    """System fonts, since Gradio's own come from Google, and the page colours of base.css."""
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    return theme.set(body_background_fill="#f7f6f3", body_background_fill_dark="#131417")
