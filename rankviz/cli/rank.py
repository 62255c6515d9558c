"""The command that narrows, sorts and exports an album."""

import gc
import re
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rankviz.cli.albums import report_skipped
from rankviz.cli.choosing import Choosing
from rankviz.cli.exports import Exports, StripPlan, read_swap
from rankviz.cli.terminal import (
    EncoderName,
    Exact,
    Folder,
    Overwrite,
    Ray,
    progress_on_stderr,
    say,
)
from rankviz.errors import RankvizError, counted

app = typer.Typer()
Range = tuple[float, float]


def _option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


def _weights(parts: list[str]) -> dict[Any, float]:
    """A name may itself hold an equals sign, so only a number after the last one is a weight."""
    weights: dict[str, float] = {}
    for part in parts:
        found = re.fullmatch(r"(.*?)\s*=\s*([-+−]?(?:\d+[.,]?\d*|[.,]\d+))\s*", part)
        name, weight = (found[1], found[2].replace(",", ".").replace("−", "-")) if found else (part, "1")
        weights[name] = weights.get(name, 0) + float(weight)
    return weights


@app.command()
def rank(
    folder: Folder,
    # What to sort by
    axis: Annotated[str | None, _option("A preset, saved axis or axis file.", "NAME")] = None,
    low: Annotated[list[str] | None, _option("A photo of the low end.", "PHOTO")] = None,
    high: Annotated[list[str] | None, _option("A photo of the high end.", "PHOTO")] = None,
    low_text: Annotated[list[str] | None, _option("Words for the low end.", "WORDS")] = None,
    high_text: Annotated[list[str] | None, _option("Words for the high end.", "WORDS")] = None,
    labels: Annotated[Path | None, _option("A file of path,label rows.", "CSV")] = None,
    labels_from: Annotated[Literal["dates", "stars"] | None, _option("Learn from the files' own.")] = None,
    view: Annotated[Literal["photo", "faces"] | None, _option("What the axis looks at.")] = None,
    face: Annotated[
        Literal["main", "lowest", "highest"] | None, _option("Rank faces; this one counts.")
    ] = None,
    blend: Annotated[list[str] | None, _option("Blend this axis in.", "NAME[=WEIGHT]")] = None,
    save: Annotated[str | None, _option("Save the axis under this name.", "NAME")] = None,
    # Narrow
    only: Annotated[str, _option("Only photos of this.", "WORDS")] = "",
    without: Annotated[list[str] | None, _option("Leave out photos of this.", "WORDS")] = None,
    only_like: Annotated[str | None, _option("Only photos like this one.", "PHOTO")] = None,
    strictness: Annotated[float, _option("Of --only, --without and --only-like: 0 to 100.")] = 50,
    subfolder: Annotated[str, _option("Only this folder of the album.", "PATH")] = "",
    since: Annotated[str, _option("Taken in or after this year, month or day.", "DATE")] = "",
    until: Annotated[str, _option("Taken in or before it.", "DATE")] = "",
    min_stars: Annotated[int, _option("Rated at least this.", "N")] = 0,
    keyword: Annotated[list[str] | None, _option("Tagged with this keyword.", "WORD")] = None,
    person: Annotated[list[str] | None, _option("With this named person.", "NAME")] = None,
    person_like: Annotated[list[str] | None, _option("With the person of this main face.", "PHOTO")] = None,
    mark: Annotated[
        Literal["kept", "rejected", "unmarked", "not-rejected"] | None, _option("As marked in the app.")
    ] = None,
    within: Annotated[
        tuple[str, float, float] | None, _option("Percentiles of another axis.", "AXIS LOW HIGH")
    ] = None,
    stack: Annotated[bool, _option("Keep only the best of each burst.", None, "--stack")] = False,
    # Pick
    between: Annotated[Range, _option("Take only these percentiles.", "LOW HIGH")] = (0, 100),
    top: Annotated[int | None, _option("Take only the highest N that are not rejected.", "N")] = None,
    bottom: Annotated[int | None, _option("Take only the lowest N that are not kept.", "N")] = None,
    spread: Annotated[int | None, _option("Take N evenly spaced photos.", "N")] = None,
    best: Annotated[int | None, _option("Take N that are good and different, kept ones first.", "N")] = None,
    variety: Annotated[float, _option("Of --best, from 0 for quality alone to 100.")] = 50,
    swap: Annotated[list[str] | None, _option("Take this pick's runner-up in its stead.", "PHOTO")] = None,
    pick: Annotated[list[str] | None, _option("Take this photo.", "PHOTO")] = None,
    as_picked: Annotated[bool, _option("Keep the order of --pick.", None, "--as-picked")] = False,
    no_face: Annotated[bool, _option("Take the photos with no face instead.", None, "--no-face")] = False,
    best_first: Annotated[bool, _option("List and number from the highest.", None, "--best-first")] = False,
    # Take away
    strip: Annotated[Path | None, _option("Write the strip as PNG or PDF.", "FILE")] = None,
    strip_tiles: Annotated[int, typer.Option(help="Photos in the strip.", metavar="N", min=2, max=100)] = 11,
    strip_swap: Annotated[list[str] | None, _option("Show a tile's neighbour, as in 3+1.", "TILE±N")] = None,
    strip_title: Annotated[str | None, _option("The strip's title.", "TEXT")] = None,
    strip_ends: Annotated[tuple[str, str] | None, _option("The names of its ends.", "LOW HIGH")] = None,
    no_footer: Annotated[bool, _option("Leave out the strip's footer.", None, "--no-footer")] = False,
    csv: Annotated[Path | None, _option("Write the order here as well.", "FILE")] = None,
    copies: Annotated[Path | None, _option("Write numbered copies.", "FOLDER")] = None,
    zip: Annotated[Path | None, _option("Write numbered copies as a zip.", "FILE")] = None,
    contact_sheet: Annotated[Path | None, _option("Write a contact sheet as PDF or PNG.", "FILE")] = None,
    sweep: Annotated[Path | None, _option("Write an animated GIF or WebP.", "FILE")] = None,
    film: Annotated[Path | None, _option("Write an MP4 of the best photo of each step.", "FILE")] = None,
    film_seconds: Annotated[float, _option("The film's length.", "N")] = 30,
    film_caption: Annotated[Literal["age", "date"] | None, _option("Under each photo of the film.")] = None,
    stars: Annotated[bool, _option("Embed star ratings in the copies.", None, "--stars")] = False,
    xmp: Annotated[bool, _option("Preview star ratings as XMP sidecars.", None, "--xmp")] = False,
    yes: Annotated[bool, _option("Write the sidecars after the preview.", None, "--yes")] = False,
    star_cuts: Annotated[
        tuple[float, float, float, float] | None, _option("Where 2 to 5 stars begin.", "P P P P")
    ] = None,
    replace_ratings: Annotated[
        bool, _option("Replace ratings that you gave.", None, "--replace-ratings")
    ] = False,
    encoder: EncoderName = "clip-vit-b32",
    exact: Exact = False,
    ray: Ray = None,
    overwrite: Overwrite = False,
) -> None:
    """Print the photos in order as CSV, lowest first. Evidence can be mixed and repeated."""
    from rankviz.album import Album
    from rankviz.export.film.plan import Film
    from rankviz.fitting.applicability import lack_of
    from rankviz.ranking.filters import Filter

    gc.freeze()  # sweeping the modules at exit would take a twentieth of a short run
    words = "".join([*(low_text or ()), *(high_text or ())]).strip()
    has_evidence, weights = bool(axis or low or high or labels or labels_from or words), _weights(blend or [])
    if not (has_evidence or weights):
        raise RankvizError(
            "Say what to sort by: --axis, --low and --high, --low-text and --high-text, --labels or --blend."
        )
    choosing = Choosing(
        between, top, bottom, spread, best, variety, swap or [], pick or [], as_picked, no_face, best_first
    )
    choosing.check()
    album = Album.open(folder, encoder=encoder, exact=exact, ray=ray, index=False)
    exports = Exports(
        strip, csv, copies, zip, contact_sheet, sweep, stars, xmp, yes, star_cuts, replace_ratings,
        film, Film(film_seconds, film_caption),
        StripPlan(strip_tiles, [*map(read_swap, strip_swap or ())], strip_title, strip_ends, not no_footer),
    )  # fmt: skip
    exports.check(overwrite)
    if save and save in album.workspace.axes and save != axis and not overwrite:
        raise RankvizError(f"An axis named “{save}” exists. Choose another name, or add --overwrite.")
    narrowed = Filter(
        only, only_like, strictness, subfolder, since, until, min_stars,
        tuple(keyword or ()), tuple(person or ()), mark,
        axis=within[0] if within else None,
        between=within[1:] if within else (0, 100),
        person_like=tuple(person_like or ()),
        without=tuple(without or ()),
    )  # fmt: skip
    with progress_on_stderr() as progress:
        start = axis if has_evidence else album.blend(weights)
        fitted = own = album.axis(
            start, low=low or (), high=high or (), low_text=low_text or (), high_text=high_text or (),
            labels=labels, labels_from=labels_from, view=view, face=face, progress=progress,
        )  # fmt: skip
        if has_evidence and weights:
            fitted = album.blend({own: 1, **weights})
        if save is not None:
            fitted = album.workspace.axes.save(fitted, save)
        ranking = album.rank(fitted, only=narrowed, stack=stack, progress=progress)
    report_skipped(album)
    if undated := narrowed.undated(album.source.snapshot, album.meanings, ranking.scorer.views[0]):
        say(f"The date filter left out {counted(undated, 'undated photo')}.")
    if (labels or labels_from) and own.evidence.labels:
        for note in (*own.evidence.labels.notes, *[str(own.trust)] * bool(own.trust.held_out_srcc)):
            say(note)
    if own.remark:
        say(own.remark)
    if lack := lack_of(fitted, ranking, album.fitter.words):
        say(f"{lack} This order means little.")
    selection = choosing.select(album, ranking)
    for note in exports.notes(selection):
        say(note)
    if not len(ranking) and (only or only_like) and strictness > 0:
        say(f"Nothing was found. A --strictness under {strictness:g} takes in the closest photos.")
    left_out = exports.write(selection)
    if not (exports.any and sys.stdout.isatty()):  # thousands of rows would bury what was written
        # A reader that has had enough, such as `head`, does not make the export whole.
        with suppress(BrokenPipeError) if left_out else nullcontext():
            selection.write_csv(sys.stdout, plain=True)
    if left_out:
        raise RankvizError(
            f"The export is not complete: it left out {counted(left_out, 'file')}, named above."
        )
