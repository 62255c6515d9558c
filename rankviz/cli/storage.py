"""Commands for what rankviz stores."""

from typing import Annotated

import typer

from rankviz.cli.terminal import say
from rankviz.errors import RankvizError, printable

app = typer.Typer()


@app.command()
def storage() -> None:
    """Show what is stored, and where."""
    from rankviz.store.forgetting import bytes_used, stored_albums
    from rankviz.store.workspace import Workspace

    workspace = Workspace.default()
    print(f"Your data: {workspace.data}\nCache: {workspace.cache}")
    for what, size in bytes_used(workspace).items():
        print(f"{size / 1e6:10,.1f} MB  {what}")
    for album in stored_albums(workspace):
        reach = "" if album.in_reach else " (out of reach)"
        print(printable(f"{album.photos:10,} photos  {album.folder}{reach}"))


@app.command()
def forget(
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Clear the whole index instead.")] = False,
) -> None:
    """Remove an album's vectors, thumbnails and faces. Axes, marks, names, results and originals stay."""
    from rankviz.store.forgetting import clear_index, forget_album
    from rankviz.store.workspace import Workspace, default_folders, store_in

    if bool(folder) == everything:
        raise RankvizError("Give either a folder or --all.")
    if folder:
        say(str(forget_album(Workspace.default(), folder)))
    else:
        clear_index(store_in(default_folders()[1]))
        say("The index is cleared.")
        workspace = Workspace.default()  # last, since damaged user data ends the command
        workspace.forget_albums(workspace.recent_albums())
