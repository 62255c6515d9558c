"""What `rankviz rank` writes besides its output."""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from rankviz.cli.terminal import check_output, progress_on_stderr, say
from rankviz.errors import RankvizError
from rankviz.writing import replacing

if TYPE_CHECKING:
    from rankviz.album.selection import Selection
    from rankviz.export.shot import Outcome

_ACTIONS = {
    "create": "new",
    "update": "changed",
    "keep": "left as rated",
    "same": "already right",
    "unreadable": "unreadable",
}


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

    @property
    def _files(self) -> list[Path]:
        return list(filter(None, (self.strip, self.csv, self.zip, self.contact_sheet, self.sweep)))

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

    def write(self, selection: Selection) -> None:
        from rankviz.album.selection import STAR_CUTS

        for file in self._files:
            selection.check_destination(file)
        cuts = self.star_cuts or STAR_CUTS
        embedded = cuts if self.stars else None
        with progress_on_stderr() as progress:
            if self.strip:
                selection.ranking.strip().save(self.strip)
            if self.csv:
                selection.to_csv(self.csv)
            if self.contact_sheet:
                _report(selection.to_contact_sheet(self.contact_sheet, progress=progress), "thumbnails")
            if self.sweep:
                _report(selection.to_sweep(self.sweep, progress=progress), "frames")
            if self.copies:
                _report(selection.to_folder(self.copies, embedded, self.replace_ratings, progress), "copies")
            if self.zip:
                with replacing(self.zip) as stream:
                    _report(selection.to_zip(stream, embedded, self.replace_ratings, progress), "copies")
        if self.xmp:
            self._sidecars(selection, cuts)

    def _sidecars(self, selection: Selection, cuts: tuple[float, ...]) -> None:
        changes = selection.plan_sidecars(cuts, self.replace_ratings)
        for change in changes:
            if change.action != "same":
                ratings = f"{_stars(change.before)} → {_stars(change.after)}"
                say(f"{_ACTIONS[change.action]:>14}  {ratings}  {change.sidecar}  {change.reason}".rstrip())
        say(f"Stars go by place among the {len(selection.ranking):,} ranked photos.")
        counts = Counter(change.action for change in changes)
        say(f"Sidecars: {', '.join(f'{count:,} {_ACTIONS[action]}' for action, count in counts.items())}.")
        if not counts["create"] + counts["update"]:
            return
        if self.yes or (sys.stdin.isatty() and typer.confirm("Write them?", err=True)):
            with progress_on_stderr() as progress:
                _report(selection.write_sidecars(changes, progress), "sidecars")
        else:
            say("Nothing was written. Add --yes to write them.")


def _stars(rating: int | None) -> str:
    return "unrated" if not rating else "rejected" if rating < 0 else "★" * rating


def _report(outcome: Outcome, what: str) -> None:
    for path, reason in outcome.problems.items():
        say(f"Left out {path}: {reason}")
    say(f"Wrote {outcome.written:,} {what}.")
