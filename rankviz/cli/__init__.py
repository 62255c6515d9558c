"""The `rankviz` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Sequence

import typer

from rankviz.cli import albums, axes, cleaning, evaluation, people, rank, serving, storage
from rankviz.errors import EXPECTED, again_after_repair, explain

app = typer.Typer(
    help="Put a photo collection in order by anything you can show or say.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (serving, rank, cleaning, albums, people, axes, evaluation, storage):
    app.add_typer(commands.app)


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(20_000)  # the default sweeps what the imports make over and over
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's code page may lack an arrow, or a file's name
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        again_after_repair(app)(arguments, prog_name="rankviz")
    except BrokenPipeError:  # as in `rankviz rank … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED as error:
        sys.exit(f"rankviz: {explain(error)}")
