"""The axes that a person has saved."""

from rankviz.axes.axis import MAX_NAME, Axis
from rankviz.errors import RankvizError, printable, some_of
from rankviz.store.database import UserDatabase


class SavedAxes:
    """By name, in any letter case.

    >>> album.workspace.axes.save(album.axis("quality"), "Sharp")
    >>> album.workspace.axes.names()
    >>> album.rank(album.workspace.axes.get("sharp"))
    >>> album.workspace.axes.delete("Sharp")
    """

    def __init__(self, database: UserDatabase) -> None:
        self._database = database

    def names(self) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM axes ORDER BY key")]

    def __contains__(self, name: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM axes WHERE key = ?", _key(name)))

    def get(self, name: str) -> Axis:
        for (json,) in self._database.query("SELECT json FROM axes WHERE key = ?", _key(name)):
            return Axis.from_json(json)
        raise RankvizError(f"No saved axis is named “{name}”. Saved: {some_of(self.names()) or 'none yet'}.")

    def save(self, axis: Axis, name: str | None = None) -> Axis:
        """Takes the place of a saved axis of the same name."""
        axis = axis.named(axis.name if name is None else name)
        self._database.query(
            "REPLACE INTO axes VALUES (?, ?, ?)", _key(axis.name), axis.name, axis.to_json(with_labelled=True)
        )
        self._database.back_up()
        return axis

    def add(self, axis: Axis, name: str | None = None) -> Axis:
        """Under a free name, so that it replaces nothing."""
        return self.save(axis, self.free_name(name or axis.title))

    def free_name(self, wanted: str) -> str:
        """As near to `wanted` as a name can be that `save` takes and that no saved axis has."""
        wanted = free = printable(wanted)[: MAX_NAME - len(" (999)")].strip()
        copies = 1
        while free in self:
            copies += 1
            free = f"{wanted} ({copies})"
        return free

    def delete(self, name: str) -> None:
        if not self._database.query("DELETE FROM axes WHERE key = ? RETURNING 1", _key(name)):
            raise RankvizError(f"No saved axis is named “{name}”.")
        self._database.back_up()


def _key(name: str) -> str:
    return printable(" ".join(name.split())).casefold()
