"""Commands that run the app."""

from pathlib import Path
from typing import Annotated

import typer

from rankviz.cli.terminal import EncoderName, Exact, progress_on_stderr, say

app = typer.Typer()


@app.command()
def ui(
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="The album to open.")] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 7860.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Such as 0.0.0.0. Beyond loopback, the app is in hosted mode."),
    ] = None,
    hosted: Annotated[
        bool, typer.Option("--hosted", help="Hosted mode on loopback, behind a proxy.")
    ] = False,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
) -> None:
    """Open the app in a browser."""
    from rankviz.ui.server.app import launch

    with progress_on_stderr() as progress:
        launch(
            folder,
            host=host,
            port=port,
            hosted=hosted,
            open_browser=not no_browser,
            encoder=encoder,
            exact=exact,
            progress=progress,
        )


@app.command()
def space(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")],
    album: Annotated[str | None, typer.Option(metavar="FOLDER", help="By default, the sample album.")] = None,
) -> None:
    """Write a folder to push as a Hugging Face Space."""
    from rankviz.store.scratch import tidy_on_termination
    from rankviz.ui.server.space import write_space

    tidy_on_termination()
    with progress_on_stderr() as progress:
        skipped = write_space(out, album, progress)
    for path, reason in skipped.items():
        say(f"Skipped {path}: {reason}")
    say(f"To push it, and show its photos to every visitor: hf upload USER/NAME {out} --repo-type space")
