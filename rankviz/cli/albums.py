"""Commands that index and rank an album."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rankviz.cli.terminal import EncoderName, Exact, Folder, Overwrite, check_output, progress_on_stderr, say
from rankviz.errors import RankvizError

if TYPE_CHECKING:
    from rankviz.album.album import Album

app = typer.Typer()


@app.command()
def index(
    folder: Folder,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
    faces: Annotated[bool, typer.Option("--faces", help="Find and embed the faces too.")] = False,
) -> None:
    """Embed the photos that are new. Stop it at any time; it resumes."""
    from rankviz.album.album import Album

    with progress_on_stderr() as progress:
        album = Album.open(folder, encoder=encoder, exact=exact, progress=progress)
        if faces:
            album.index(progress, "faces", scan=False)
    _report_skipped(album)
    say(f"{len(album):,} photos are indexed.")


@app.command()
def prepare() -> None:
    """Download the default model and prepare its fast runtime now, rather than on first need."""
    from rankviz.album.workspace import Workspace
    from rankviz.encoders.clip import ClipEncoder
    from rankviz.encoders.fast import IntegerModel
    from rankviz.encoders.table import load_encoder

    encoder = load_encoder()
    assert isinstance(encoder, ClipEncoder)
    with progress_on_stderr() as progress:
        encoder.download(progress)
        verdict = IntegerModel(Workspace.default().cache).prepare(encoder.weights(), progress)
    outcome = "is used" if verdict.passed else "is not used"
    say(f"{verdict.variant} {outcome}: {verdict.speed_up:.1f}x float32's speed, cosine {verdict.cosine:.4f}.")


@app.command()
def rank(
    folder: Folder,
    axis: Annotated[
        str | None, typer.Option(metavar="NAME", help="A preset, saved axis or axis file.")
    ] = None,
    low: Annotated[list[str] | None, typer.Option(metavar="PHOTO", help="A photo of the low end.")] = None,
    high: Annotated[list[str] | None, typer.Option(metavar="PHOTO", help="A photo of the high end.")] = None,
    low_text: Annotated[list[str] | None, typer.Option(help="Words for the low end.")] = None,
    high_text: Annotated[list[str] | None, typer.Option(help="Words for the high end.")] = None,
    labels: Annotated[Path | None, typer.Option(metavar="CSV", help="A file of path,label rows.")] = None,
    view: Annotated[Literal["photo", "faces"] | None, typer.Option(help="What the axis looks at.")] = None,
    face: Annotated[
        Literal["main", "lowest", "highest"] | None, typer.Option(help="Which face counts.")
    ] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the axis under this name.")] = None,
    strip: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the strip as PNG or PDF.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the order here as well.")] = None,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
    overwrite: Overwrite = False,
) -> None:
    """Print the photos in order as CSV, lowest first. Evidence can be mixed and repeated."""
    from rankviz.album.album import Album

    if not (axis or low or high or labels or "".join([*(low_text or ()), *(high_text or ())]).strip()):
        raise RankvizError(
            "Say what to sort by: --axis, --low and --high, --low-text and --high-text, or --labels."
        )
    album = Album.open(folder, encoder=encoder, exact=exact, index=False)
    if strip:
        from rankviz.export.strip import picture_format

        picture_format(strip.suffix)
    for file in (strip, csv):
        check_output(file, overwrite)
    if save and save in album.workspace.axes and save != axis and not overwrite:
        raise RankvizError(f"An axis named “{save}” exists. Choose another name, or add --overwrite.")
    with progress_on_stderr() as progress:
        fitted = album.axis(
            axis,
            low=low or (),
            high=high or (),
            low_text=low_text or (),
            high_text=high_text or (),
            labels=labels,
            view=view,
            face=face,
            progress=progress,
        )
        if save is not None:
            fitted = album.workspace.axes.save(fitted, save)
        ranking = album.rank(fitted, progress=progress)
    _report_skipped(album)
    if labels and fitted.evidence.labels:
        for note in (
            *fitted.evidence.labels.notes,
            *([str(fitted.trust)] if fitted.trust.held_out_srcc else []),
        ):
            say(note)
    if ranking.faceless:
        say(f"{len(ranking.faceless):,} photos show no face, and are not ranked.")
    if strip:
        ranking.strip().save(strip)
    if csv:
        ranking.to_csv(csv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    ranking.write_csv(sys.stdout)


def _report_skipped(album: "Album") -> None:
    for path, reason in sorted(album.skipped.items()):
        say(f"Skipped {path}: {reason}")
    if videos := album.catalog.listing.videos:
        say(f"Skipped {videos:,} video{'s' * (videos > 1)}.")
    if not len(album):
        raise RankvizError(f"None of the files in {album.folder} could be read as a photo.")
