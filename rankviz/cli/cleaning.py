"""The command that lists an album's junk, and rejects it."""

import csv
import sys
from enum import StrEnum
from typing import Annotated

import typer

from rankviz.cli.terminal import EncoderName, Exact, Folder, progress_on_stderr, say
from rankviz.errors import RankvizError, counted

app = typer.Typer()


class Kind(StrEnum):
    screenshots = "screenshots"
    documents = "documents"
    blurred = "blurred"
    dark = "dark"
    copies = "copies"


@app.command()
def clean(
    folder: Folder,
    kind: Annotated[list[Kind] | None, typer.Option(help="Only this kind. It can be repeated.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="Mark them as rejected.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last --reject.")] = False,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
) -> None:
    """Print what is probably junk as CSV, by kind and surest first. Nothing is ever deleted."""
    from rankviz.album import Album
    from rankviz.export.table import path_as_text
    from rankviz.ranking.junk.clean_up import undo_clean_up
    from rankviz.ranking.junk.kinds import KINDS

    if undo and (reject or kind):
        raise RankvizError("--undo takes back the whole of the last --reject, so give it alone.")
    with progress_on_stderr() as progress:
        album = Album.open(folder, encoder=encoder, exact=exact, progress=progress)
        found = None if undo else album.clean_up(progress, blurred=not kind or Kind.blurred in kind)
    if not found:
        say(f"Unmarked {counted(undo_clean_up(album.workspace, album.catalog), 'photo')}.")
        return
    offered = {one: found.offered(one) for one in KINDS if not kind or one in kind}
    say(", ".join(f"{one}: {len(paths):,}" for one, paths in offered.items()))
    if reject:
        say(
            f"Rejected {counted(found.reject(*offered), 'photo')}. No file was deleted; --undo takes it back."
        )
    table = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL)
    table.writerow(("kind", "path"))
    table.writerows((one, path_as_text(path)) for one, paths in offered.items() for path in paths)
