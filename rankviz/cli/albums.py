"""Commands that index and rank an album."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rankviz.cli.terminal import EncoderName, Exact, Folder, Ray, progress_on_stderr, say
from rankviz.errors import RankvizError

if TYPE_CHECKING:
    from rankviz.album import Album

app = typer.Typer()
_NAMED_FOR_EACH_REASON = 20


@app.command()
def index(
    folder: Folder,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
    ray: Ray = None,
    faces: Annotated[bool, typer.Option("--faces", help="Find and embed the faces too.")] = False,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download the photos that are only in the cloud.")
    ] = False,
    list_skipped: Annotated[bool, typer.Option("--list-skipped", help="Name every skipped file.")] = False,
) -> None:
    """Embed the photos that are new. Stop it at any time; it resumes."""
    from rankviz.album import Album
    from rankviz.encoders.devices import device_in_use

    with progress_on_stderr() as progress:
        album = Album.open(folder, encoder=encoder, exact=exact, ray=ray, index=False)
        (album.source.fetch if fetch else album.source.scan)(progress)
        if not ray and (album.source.missing() or (faces and album.source.missing("faces"))):
            say(f"Models run on {device_in_use().name}.")
        album.index(progress, scan=False)
        if faces:
            album.index(progress, "faces", scan=False)
    report_skipped(album, None if list_skipped else _NAMED_FOR_EACH_REASON)
    say(f"{len(album):,} photos are indexed.")


@app.command()
def sample(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write the sample album, with label files, to try things on."""
    from rankviz.photos.sample import CREDIT, write_sample_album

    if folder.exists() and any(folder.iterdir()):
        raise RankvizError(f"{folder} is not empty. Choose a new folder.")
    write_sample_album(folder)
    say(CREDIT)


@app.command()
def prepare(
    languages: Annotated[
        bool, typer.Option("--languages", help="Also the model for words that are not English (539 MB).")
    ] = False,
) -> None:
    """Download the default model and prepare its fast runtime now, rather than on first need."""
    from rankviz.encoders import load_encoder
    from rankviz.encoders.onnx.integer_model import IntegerModel
    from rankviz.store.workspace import Workspace

    encoder = load_encoder()
    assert encoder.model_spec.checkpoint
    with progress_on_stderr() as progress:
        encoder.download(progress)
        if languages and encoder.multilingual:
            encoder.multilingual.download(progress)
        model = IntegerModel(encoder.model_spec.checkpoint, Workspace.default().cache)
        verdict = model.prepare(progress)
        if verdict.passed:
            model.tower()  # damage shows when it is loaded
    outcome = "is used" if verdict.passed else "is not used"
    say(f"{verdict.variant} {outcome}: {verdict.speed_up:.1f}x float32's speed, cosine {verdict.cosine:.4f}.")


def report_skipped(album: "Album", most: int | None = _NAMED_FOR_EACH_REASON) -> None:
    for reason, paths in album.catalog.skipped_by_reason.items():
        for path in (named := paths[:most]):
            say(f"Skipped {path}: {reason}")
        if more := len(paths) - len(named):
            say(f"Skipped {more:,} more like these. `rankviz index --list-skipped` names them all.")
    if absent := album.catalog.listing.absent:
        megabytes = math.ceil(sum(absent.values()) / 1e6)
        say(f"`rankviz index --fetch` downloads what is only in the cloud ({megabytes:,} MB).")
    if not len(album):
        raise RankvizError(f"None of the files in {album.folder} could be read as a photo.")
