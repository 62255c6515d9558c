"""Commands for saved axes."""

from pathlib import Path
from typing import Annotated

import typer

from rankviz.cli.terminal import Overwrite, check_output, say
from rankviz.errors import RankvizError

app = typer.Typer()
axes = typer.Typer(help="List, export, import and delete saved axes.")
app.add_typer(axes, name="axes")


@axes.callback(invoke_without_command=True)
def list_axes(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    from rankviz.axes.presets import PRESETS
    from rankviz.store.workspace import Workspace

    print("Presets")
    for preset in PRESETS.values():
        print(f"  {preset.name}: {preset.low_name} → {preset.high_name}")
        print(f"      {preset.made_from} {preset.terms}\n      {preset.measured_on}")
    saved = Workspace.default().axes
    print("Saved" if saved.names() else "No axis is saved yet.")
    for axis in map(saved.get, saved.names()):
        print(f"  {axis.name}: {axis.low_name} → {axis.high_name} ({axis.encoder})")


@axes.command()
def export(name: str, file: Path, overwrite: Overwrite = False) -> None:
    """Write a saved axis to a JSON file."""
    from rankviz.store.workspace import Workspace

    check_output(file, overwrite)
    Workspace.default().axes.get(name).save(file)


@axes.command("import")
def import_(
    file: Path,
    name: Annotated[str | None, typer.Option(help="By default, the name in the file.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Add an axis file to the saved axes."""
    from rankviz.axes.axis import Axis
    from rankviz.store.workspace import Workspace

    axis, saved = Axis.load(file), Workspace.default().axes
    name = name or axis.name or file.stem
    if name in saved and not overwrite:
        raise RankvizError(f"An axis named “{name}” exists. Add --name or --overwrite.")
    say(f"Saved as “{saved.save(axis, name).name}”.")


@axes.command()
def delete(name: str) -> None:
    """Delete a saved axis."""
    from rankviz.store.workspace import Workspace

    Workspace.default().axes.delete(name)
