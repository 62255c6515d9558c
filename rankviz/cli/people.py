"""The command that lists and names an album's people."""

import csv
import sys
from typing import Annotated

import typer

from rankviz.cli.terminal import EncoderName, Exact, Folder, progress_on_stderr, say
from rankviz.errors import RankvizError

app = typer.Typer()
Photos = list[str] | None


@app.command()
def people(
    folder: Folder,
    name: Annotated[str, typer.Option(help="The person whom the next options are about.")] = "",
    like: Annotated[Photos, typer.Option(help="Its main face is theirs.", metavar="PHOTO")] = None,
    wrong: Annotated[Photos, typer.Option("--not", help="They are not in this one.", metavar="PHOTO")] = None,
    rename: Annotated[str, typer.Option(help="Another person's name merges the two.", metavar="NAME")] = "",
    forget: Annotated[bool, typer.Option("--forget", help="Delete their name and faces.")] = False,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
) -> None:
    """Print the named and the most frequent people as CSV, each with photos to show them by."""
    from rankviz.album import Album
    from rankviz.export.table import cell_as_text, path_as_text

    if bool(name.strip()) != bool(like or wrong or rename or forget):
        raise RankvizError("Give --name together with --like, --not, --rename or --forget.")
    album = Album.open(folder, encoder=encoder, exact=exact, index=False)
    if forget:
        album.people.forget(name)
        say(f"Forgot {name}. Names in the files stay.")
        return
    with progress_on_stderr() as progress:
        album.index(progress, "faces")
    if like:
        album.people.name(name, like)
    for photo in wrong or ():
        album.people.answer(name, album.people.face_in(name, photo) or photo, False)
    if rename:
        album.people.rename(name, rename)
    table = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(("name", "photos", "example", "face"))
    for person in (found := album.people.find()):
        # --person-like takes a photo's main face, so such a one is the better example.
        photo, number = min(person.faces, key=lambda face: face.number > 0, default=("", 0))
        table.writerow(
            (cell_as_text(person.name), person.photos, path_as_text(str(photo)), number + 1 if photo else "")
        )
    if not found:
        say("Nobody is named, and no face recurs three times.")
