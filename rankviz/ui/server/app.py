"""Put the tabs, the routes and the guard together, and serve them."""

import atexit
import os
import socket
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from rankviz.album import Album
from rankviz.encoders import DEFAULT_ENCODER
from rankviz.errors import RankvizError
from rankviz.jobs import Progress
from rankviz.store.scratch import remove_abandoned, tidy_on_termination
from rankviz.store.workspace import Workspace
from rankviz.ui.evaluate import tab as evaluate
from rankviz.ui.explore import tab as explore
from rankviz.ui.server.access import Access, Owner
from rankviz.ui.server.api import MAX_WAITING_CALLS, Api, SmallCalls
from rankviz.ui.server.guard import Guard, Reach
from rankviz.ui.server.hosting import Visitors
from rankviz.ui.server.routes import routes
from rankviz.ui.session.session import Session

_LOOPBACK = ("127.0.0.1", "localhost")
_ANSWERS_HELD = 8  # Gradio keeps the last answer of this many clients, each as long as the album
_FRAME_CSS = """
/* The sticky scrubber needs the page itself to be what scrolls. */
.gradio-container, .gradio-container :has(#rv, #ev) { overflow: visible !important; }
.gradio-container .app { max-width: 1800px !important; padding: 0 clamp(10px, 2.2vw, 32px) !important; }
.tabitem:has(#rv, #ev), .html-container:has(#rv, #ev) { padding: 0 !important; }
"""


def create_app(
    folder: str | os.PathLike[str] | None = None,
    *,
    hosts: Sequence[str] = (),
    password: str | None = None,
    encoder: str = DEFAULT_ENCODER,
    exact: bool = False,
    progress: Progress | None = None,
) -> ASGIApp:
    """The app, to mount at any path of your own server. Without a password, it is in hosted mode.

    Args:
        folder: The album. By default the sample album, or with a password the last one opened.
        hosts: Public host names that lead to the server, besides those in `RANKVIZ_HOSTS`.
        password: Its holder gets the full app, and the server's photos. By default `RANKVIZ_PASSWORD`.
        encoder: The model's name.
        exact: Embeds in full precision, which is slower.
        progress: Reports the indexing that hosted mode does first, and can cancel it.

    >>> from fastapi import FastAPI
    >>> FastAPI().mount("/photos", rankviz.create_app("photos"))
    """
    # Nothing tells an app who can reach the server that mounts it.
    reach = _reach(network=True, hosts=[hosts] if isinstance(hosts, str) else hosts, password=password)
    access = _access(folder, reach, encoder, exact, progress)
    atexit.register(access.close)
    blocks, options = _assemble(access, reach)
    blocks.state_session_capacity = _ANSWERS_HELD
    app = gr.mount_gradio_app(FastAPI(openapi_url=None), blocks, "/", **options)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not blocks.is_running:  # a mounted app is not told of the start
            blocks.run_startup_events()
        await app(scope, receive, send)

    return serve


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
    reach = _reach(network=hosted or host not in _LOOPBACK)
    if port is not None:
        _check_free(host, port)
    tidy_on_termination()
    access = _access(folder, reach, encoder, exact, progress)
    blocks, options = _assemble(access, reach)
    try:
        _, address, _ = blocks.launch(
            server_name=host,
            server_port=port,
            share=False,
            quiet=True,
            state_session_capacity=_ANSWERS_HELD,
            prevent_thread_lock=True,
            **options,
        )
        print(f"rankviz is at {address} (Ctrl+C stops it)", flush=True)
        if reach.hosted:
            print("Hosted mode: visitors see this album, and cannot reach other files.", flush=True)
        if open_browser and not space:
            webbrowser.open(address)
        blocks.block_thread()
    finally:
        access.close()


def _reach(*, network: bool, hosts: Sequence[str] = (), password: str | None = None) -> Reach:
    space = bool(os.environ.get("SPACE_ID"))
    listed = " ".join([*hosts, os.environ.get("RANKVIZ_HOSTS", ""), os.environ.get("SPACE_HOST", "")])
    names = tuple(listed.lower().replace(",", " ").split())
    password = os.environ.get("RANKVIZ_PASSWORD", "") if password is None else password
    return Reach(network or space or bool(names), names, space, password)


def _access(
    folder: str | os.PathLike[str] | None, reach: Reach, encoder: str, exact: bool, progress: Progress | None
) -> Access[Any]:
    workspace = Workspace.default()
    remove_abandoned(workspace.cache)
    if reach.hosted:
        shared = Album.open(
            folder or workspace.sample_album(), workspace=workspace, encoder=encoder, exact=exact, index=False
        )
        return Visitors(shared, progress or Progress())
    session = Session(workspace, encoder=encoder, exact=exact)
    if folder is None:
        session.reopen_last_album()
    else:
        session.open(os.fspath(folder))
    return Owner(session)


def _assemble(access: Access[Any], reach: Reach) -> tuple[gr.Blocks, dict[str, Any]]:
    """The page and its endpoints, and the options that Gradio takes both to launch and to mount them."""
    api = Api(access)
    with gr.Blocks(title="rankviz", analytics_enabled=False, fill_width=True) as blocks:
        with gr.Tabs(elem_id="rv-tabs"):
            explore.add_explore_tab()
            evaluate.add_evaluate_tab()
        api.add_endpoints()
    return blocks.queue(max_size=MAX_WAITING_CALLS), {
        "theme": _theme(),
        "css": _FRAME_CSS,
        "head": explore.HEAD + evaluate.HEAD,
        "favicon_path": Path(__file__).parents[1] / "static" / "icon.svg",
        "footer_links": [],
        "run_history": False,
        "enable_monitoring": False,
        "show_error": False,
        "ssr_mode": False,
        "mcp_server": False,
        "pwa": True,  # Gradio's page always asks for the manifest
        "max_file_size": 1,  # uploads go through our own routes
        "app_kwargs": {
            "routes": [*routes(access), *api.routes()],
            "middleware": [Middleware(Guard, reach), Middleware(SmallCalls)],
        },
    }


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
