"""What `rankviz rank` writes besides its output."""

from __future__ import annotations

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import typer

from rankviz.cli.terminal import check_output, progress_on_stderr, say
from rankviz.errors import RankvizError

if TYPE_CHECKING:
    from rankviz.export.film.plan import Film
    from rankviz.export.shot import Outcome
    from rankviz.ranking.selection import Selection

_WRITTEN = {
    "contact_sheet": "thumbnails",
    "sweep": "frames",
    "film": "photos into the film",
    "copies": "copies",
    "zip": "copies",
}
_ACTIONS = {
    "create": "new",
    "update": "changed",
    "keep": "left as rated",
    "same": "already right",
    "unreadable": "cannot be written",
}


@dataclass(frozen=True)
class StripPlan:
    tiles: int
    swaps: list[tuple[int, int]]  # a tile's number, and how many places it moves
    title: str | None
    ends: tuple[str, str] | None
    footer: bool

    def write(self, selection: Selection, file: Path) -> None:
        strip = selection.strip(self.tiles).named(self.title, *self.ends or ())
        for tile, step in self.swaps:
            strip = strip.swapped(tile, step)
        strip.save(file, footer=self.footer)


def read_swap(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,6})([-+]\d{1,6})", text.strip())):
        raise RankvizError("Give --strip-swap a tile's number and a step, such as 3+1 or 11-2.")
    return int(found[1]), int(found[2])


@dataclass(frozen=True)
class Exports:
    strip: Path | None
    csv: Path | None
    copies: Path | None
    zip: Path | None
    contact_sheet: Path | None
    sweep: Path | None
    stars: bool
    xmp: bool
    yes: bool
    star_cuts: tuple[float, ...] | None
    replace_ratings: bool
    film: Path | None
    film_plan: Film
    strip_plan: StripPlan

    @property
    def _files(self) -> list[Path]:
        return list(filter(None, (self.strip, self.csv, self.zip, self.contact_sheet, self.sweep, self.film)))

    @property
    def any(self) -> bool:
        return bool(self._files or self.copies or self.xmp)

    def check(self, overwrite: bool) -> None:
        """Before any long work."""
        for file in self._files:
            check_output(file, overwrite)
        if len(set(self._files)) < len(self._files):
            raise RankvizError("Two exports have the same file name.")
        for file in filter(None, (self.strip, self.contact_sheet)):
            from rankviz.export.strip import picture_format

            picture_format(file.suffix)
        if self.film:
            from rankviz.export.film.plan import check_format

            check_format(self.film.suffix)

    def notes(self, selection: Selection) -> list[str]:
        only_film = self.film and len(self._files) == 1 and not (self.copies or self.xmp)
        return selection.notes("film" if only_film else "")

    def write(self, selection: Selection) -> int:
        """Does all that it can, and returns how many files were left out."""
        from rankviz.ranking.selection import STAR_CUTS, ExportKind

        cuts = self.star_cuts or STAR_CUTS
        embedded, left_out = cuts if self.stars else None, 0
        if self.strip:
            self.strip_plan.write(selection, self.strip)
        with progress_on_stderr() as progress:
            for kind in get_args(ExportKind):
                if path := getattr(self, kind):
                    outcome = selection.export(
                        kind, path, embedded, self.replace_ratings, progress, film=self.film_plan
                    )
                    left_out += _report(outcome, _WRITTEN[kind]) if kind in _WRITTEN else 0
        return left_out + (self._sidecars(selection, cuts) if self.xmp else 0)

    def _sidecars(self, selection: Selection, cuts: tuple[float, ...]) -> int:
        from rankviz.export.sidecars import steps_left

        changes = selection.plan_sidecars(cuts, self.replace_ratings)
        for change in changes:
            if change.action != "same":
                ratings = f"{_stars(change.before)} → {_stars(change.after)}"
                say(f"{_ACTIONS[change.action]:>14}  {ratings}  {change.sidecar}  {change.reason}".rstrip())
        say(f"Stars go by place among the {len(selection.ranking):,} ranked photos.")
        counts = Counter(change.action for change in changes)
        say(f"Sidecars: {', '.join(f'{count:,} {_ACTIONS[action]}' for action, count in counts.items())}.")
        for note in steps_left(changes):
            say(note)
        if not counts["create"] + counts["update"]:
            return counts["unreadable"] if self.yes else 0
        if self.yes or (sys.stdin.isatty() and typer.confirm("Write them?", err=True)):
            with progress_on_stderr() as progress:
                return _report(selection.write_sidecars(changes, progress), "sidecars")
        say("Nothing was written. Add --yes to write them.")
        return 0


def _stars(rating: int | None) -> str:
    return "unrated" if not rating else "rejected" if rating < 0 else "★" * rating


def _report(outcome: Outcome, what: str) -> int:
    for path, reason in outcome.problems.items():
        say(f"Left out {path}: {reason}")
    say(f"Wrote {outcome.written:,} {what}.")
    return len(outcome.problems)
