"""Commands that run the app."""

from typing import Annotated

import typer

from rankviz.cli.terminal import EncoderName, Exact

app = typer.Typer()


@app.command()
def ui(
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="The album to open.")] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 7860.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
) -> None:
    """Open the app in a browser."""
    from rankviz.ui.app import launch

    launch(folder, port=port, open_browser=not no_browser, encoder=encoder, exact=exact)
