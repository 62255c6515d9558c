"""The set that the grid shows by itself: the best N, or photos in an order that the user made."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from rankviz.album import Album
from rankviz.errors import RankvizError
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import FileOrder
from rankviz.ranking.selection import Selection
from rankviz.ranking.variety import MOST_BEST, USUAL_VARIETY
from rankviz.store.catalog import Catalog, file_key, find_again
from rankviz.ui.session.remembered import Remembered

_ORDERS_KEPT = 20

Entry = tuple[str, str]  # a file's key and its photo's id, so that it is found again if renamed or edited


@dataclass
class HandOrder:
    entries: list[Entry]
    changed: float = 0
    swapped_out: list[Entry] = field(default_factory=list)


@dataclass
class HandOrders:
    newest_first: list[HandOrder] = field(default_factory=list)
    shown: bool = False  # the first of them


class Picks:
    """Of one album. The best N follow the axis until the user moves or swaps one. Then they are stored."""

    def __init__(self) -> None:
        self.best, self.variety = 0, float(USUAL_VARIETY)
        self.hand = HandOrders()
        self._stored: Remembered[HandOrders] | None = None

    @property
    def active(self) -> bool:
        return bool(self.best) or self.hand.shown

    def choose(self, album: Album, ranking: Ranking, marks: np.ndarray) -> Selection | None:
        """What `ranking` leaves out, and what `marks` reject, keeps its place for when it is back."""
        if self._stored is None:
            key = f"orders by hand {file_key(str(album.folder))}"
            self._stored = Remembered(album.workspace.settings, key, HandOrders)
            self.hand = self._stored.get() or self.hand
        if not self.hand.shown:
            has_best = self.best and not isinstance(ranking.scorer, FileOrder)
            return ranking.select(best=self.best, variety=self.variety) if has_best else None
        catalog = ranking.catalog
        photos = [_found(catalog, entry) for entry in self.hand.newest_first[0].entries]
        paths = [catalog.paths[photo] for photo in photos if photo is not None and marks[photo] >= 0]
        present = set((chosen := ranking.select(paths=paths)).paths)
        return chosen.arranged(path for path in paths if path in present)

    def set_best(self, count: int, variety: float, chosen: Selection | None) -> None:
        """An order by hand grows at its end, or loses its least, and is otherwise left as it is."""
        self.best, self.variety = count, variety
        if count and self.hand.shown and chosen is not None and isinstance(chosen.ranking, Ranking):
            resized = chosen.ranking.select().varied(count, variety, holding=chosen.frames.tolist())
            dropped = set(_entries(chosen)).difference(after := _entries(resized))
            entries = [one for one in self._open(chosen).entries if one not in dropped]
            self._change(chosen, list(dict.fromkeys(entries + after)))
        elif self.hand.shown:
            self._keep(replace(self.hand, shown=False))

    def begin(self, catalog: Catalog, photos: list[int]) -> None:
        if not 2 <= len(photos) <= MOST_BEST:
            raise RankvizError(f"From 2 to {MOST_BEST:,} photos can be put in order by hand.")
        self.best = 0
        self._put_first(HandOrder([_entry(catalog, photo) for photo in photos], time.time()))

    def reopen(self, changed: float) -> None:
        if not (order := next((one for one in self.hand.newest_first if one.changed == changed), None)):
            raise RankvizError("That order is no longer kept.")
        self.best = 0
        self._put_first(order)

    def move(self, chosen: Selection, start: int, end: int) -> None:
        shown, entries = _entries(chosen), self._open(chosen).entries
        if start != end:
            entries = [entry for entry in entries if entry != shown[start]]
            entries.insert(entries.index(shown[end]) + (end > start), shown[start])
            self._change(chosen, entries)

    def swap(self, chosen: Selection, place: int) -> None:
        order, ranking = self._open(chosen), chosen.ranking
        gone = [_found(ranking.catalog, entry) for entry in order.swapped_out]
        frames = np.flatnonzero(np.isin(ranking.unfolded.photos, [one for one in gone if one is not None]))
        held = replace(chosen.arranged(()), swapped_out=tuple(frames.tolist()), variety=self.variety)
        old, new = (_entries(one)[place] for one in (held, held.swapped(held.paths[place])))
        self._change(chosen, [new if one == old else one for one in order.entries if one != new], old)

    def _open(self, chosen: Selection) -> HandOrder:
        """The order on screen, with its entries as the files are now."""
        if not self.hand.shown:
            return HandOrder(_entries(chosen))
        order, catalog = self.hand.newest_first[0], chosen.ranking.catalog
        now = (one if (at := _found(catalog, one)) is None else _entry(catalog, at) for one in order.entries)
        return replace(order, entries=list(dict.fromkeys(now)))

    def _change(self, chosen: Selection, entries: list[Entry], *swapped_out: Entry) -> None:
        order = HandOrder(entries, time.time(), [*self._open(chosen).swapped_out, *swapped_out])
        self._keep(HandOrders([order, *self.hand.newest_first[self.hand.shown :]], shown=True))

    def _put_first(self, order: HandOrder) -> None:
        others = [one for one in self.hand.newest_first if one.entries != order.entries]
        self._keep(HandOrders([order, *others], shown=True))

    def _keep(self, hand: HandOrders) -> None:
        assert self._stored
        self.hand = replace(hand, newest_first=hand.newest_first[:_ORDERS_KEPT])
        self._stored.put(self.hand)


def _entry(catalog: Catalog, photo: int) -> Entry:
    return file_key(catalog.paths[photo]), catalog.id_of(photo)


def _entries(chosen: Selection) -> list[Entry]:
    return [_entry(chosen.ranking.catalog, photo) for photo in chosen.alone().photos.tolist()]


def _found(catalog: Catalog, entry: Entry) -> int | None:
    return find_again(catalog, entry[0], bytes.fromhex(entry[1]))
