"""What a strip shows, apart from its pixels. It names photos by content, and holds no path."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from rankviz.axes.order import STRIP_STOPS, evenly_spaced
from rankviz.errors import RankvizError, counted
from rankviz.export.scope import Scope

MOST_TILES = 15  # that a row can be changed to
REACH = 5  # how many neighbours on each side can take a tile's place


@dataclass(frozen=True)
class Pictured:
    id: str
    face: int | None
    caption: str = ""


@dataclass(frozen=True)
class Tile:
    photo: Pictured
    percentile: float
    position: int  # in the order
    stop: int  # the position that it had before any swap


@dataclass(frozen=True)
class Row:
    """An order at one moment. Of its photos it keeps those that a change of count or a swap can show."""

    title: str
    low_name: str
    high_name: str
    scope: Scope
    photos: dict[int, Pictured]  # by position
    count: int = STRIP_STOPS
    swaps: dict[int, int] = field(default_factory=dict)  # stop → position

    @classmethod
    def of(cls, names: Iterable[str], scope: Scope, count: int, photo_at: Callable[[int], Pictured]) -> Self:
        if count < 1:
            raise RankvizError("A strip needs at least one tile.")
        total = scope.ranked
        counts = {min(one, total) for one in (count, *range(1, MOST_TILES + 1))}
        stops = {stop for one in counts for stop in evenly_spaced(total, one)[1].tolist()}
        near = {at for stop in stops for at in range(max(stop - REACH, 0), min(stop + REACH + 1, total))}
        title, low_name, high_name = names
        return cls(title, low_name, high_name, scope, {at: photo_at(at) for at in sorted(near)}, count)

    @property
    def tiles(self) -> list[Tile]:
        """No photo is shown twice. A swapped tile tells its own percentile."""
        total, tiles = self.scope.ranked, []
        percentiles, stops = evenly_spaced(total, min(self.count, total))
        for percentile, stop in zip(percentiles.tolist(), stops.tolist(), strict=True):
            at = self.swaps.get(stop, stop)
            place = 50 if total == 1 else percentile if at == stop else 100 * at / (total - 1)
            tiles.append(Tile(self.photos[at], place, at, stop))
        return tiles

    def with_count(self, count: int) -> Self:
        """Swaps are dropped, since a new tile could fall between one and its stop."""
        return self if count == self.count else replace(self, count=count, swaps={})

    def steps(self) -> list[range]:
        """How far each tile can move. It never reaches the next, so that the strip stays in order."""
        tiles = self.tiles
        bounds = [-1, *(tile.position for tile in tiles), self.scope.ranked]
        return [
            range(
                max(before + 1, tile.stop - REACH) - tile.position,
                min(after, tile.stop + REACH + 1) - tile.position,
            )
            for before, tile, after in zip(bounds, tiles, bounds[2:], strict=False)
        ]

    def swapped(self, number: int, step: int) -> Self:
        """Tile `number`, from 1, gives way to the photo that is `step` places higher."""
        tiles = self.tiles
        if not 1 <= number <= len(tiles):
            raise RankvizError(f"There is no tile {number}: the strip has {counted(len(tiles), 'tile')}.")
        if step not in (steps := self.steps()[number - 1]):
            raise RankvizError(f"Tile {number} can move from {steps[0]:+} to {steps[-1]:+} places.")
        tile = tiles[number - 1]
        return replace(self, swaps=self.swaps | {tile.stop: tile.position + step})
