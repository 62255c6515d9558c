"""Put the tabs, the routes and the guard together, and serve them."""

import os
import socket
import webbrowser
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from rankviz.album import Album
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.errors import RankvizError
from rankviz.jobs import Progress
from rankviz.store.scratch import remove_abandoned, tidy_on_termination
from rankviz.store.workspace import Workspace
from rankviz.ui.evaluate import tab as evaluate
from rankviz.ui.explore import tab as explore
from rankviz.ui.server.access import Access, Owner
from rankviz.ui.server.guard import Guard, Reach
from rankviz.ui.server.hosting import Visitors
from rankviz.ui.server.routes import routes
from rankviz.ui.session.session import Session

_LOOPBACK = ("127.0.0.1", "localhost")
_FRAME_CSS = """
/* The sticky scrubber needs the page itself to be what scrolls. */
.gradio-container, .gradio-container :has(#rv, #ev) { overflow: visible !important; }
.gradio-container .app { max-width: 1800px !important; padding: 0 clamp(10px, 2.2vw, 32px) !important; }
.tabitem:has(#rv, #ev), .html-container:has(#rv, #ev) { padding: 0 !important; }
"""


def launch(
    folder: str | None,
    *,
    host: str | None = None,
    port: int | None = None,
    hosted: bool = False,
    open_browser: bool = False,
    encoder: str = DEFAULT_ENCODER,
    exact: bool = False,
    progress: Progress | None = None,
) -> None:
    """Serves the app until the user interrupts it. `hosted` is for a proxy in front of loopback."""
    space = bool(os.environ.get("SPACE_ID"))
    host = host or (os.environ.get("GRADIO_SERVER_NAME", "0.0.0.0") if space else "127.0.0.1")
    names = (
        f"{os.environ.get('RANKVIZ_HOSTS', '')},{os.environ.get('SPACE_HOST', '')}".lower()
        .replace(",", " ")
        .split()
    )
    network = hosted or space or bool(names) or host not in _LOOPBACK
    reach = Reach(network, tuple(names), space, os.environ.get("RANKVIZ_PASSWORD", ""))
    if port is not None:
        _check_free(host, port)
    tidy_on_termination()
    workspace = Workspace.default()
    remove_abandoned(workspace.cache)
    if reach.hosted:
        shared = Album.open(
            folder or workspace.sample_album(), workspace=workspace, encoder=encoder, exact=exact, index=False
        )
        access: Access[Any] = Visitors(shared, progress or Progress())
    else:
        session = Session(workspace, encoder=encoder, exact=exact)
        if folder is None:
            session.reopen_last_album()
        else:
            session.open(folder)
        access = Owner(session)

    with (
        gr.Blocks(title="rankviz", analytics_enabled=False, fill_width=True) as blocks,
        gr.Tabs(elem_id="rv-tabs"),
    ):
        explore.add_explore_tab()
        evaluate.add_evaluate_tab()
    try:
        _, address, _ = blocks.launch(
            server_name=host,
            server_port=port,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            theme=_theme(),
            css=_FRAME_CSS,
            head=explore.HEAD + evaluate.HEAD,
            favicon_path=Path(__file__).parents[1] / "static" / "icon.svg",
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            mcp_server=False,
            pwa=True,  # Gradio's page always asks for the manifest
            max_file_size=1,  # uploads go through our own routes
            app_kwargs={"routes": routes(access), "middleware": [Middleware(Guard, reach)]},
        )
        print(f"rankviz is at {address} (Ctrl+C stops it)", flush=True)
        if reach.hosted:
            print("Hosted mode: visitors see this album, and cannot reach other files.", flush=True)
        if open_browser and not space:
            webbrowser.open(address)
        blocks.block_thread()
    finally:
        access.close()


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError):
        raise RankvizError(
            f"Port {port} is in use or not allowed. Choose another, or leave out --port."
        ) from None


def _theme() -> "gr.themes.Base":
    """System fonts, since Gradio's own come from Google, and the page colours of base.css."""
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    return theme.set(body_background_fill="#f7f6f3", body_background_fill_dark="#131417")
