"""The order on screen, made again only when it is due."""

import secrets
import time
from dataclasses import dataclass, field
from typing import cast

from rankviz.album import Album
from rankviz.axes.axis import Axis
from rankviz.fitting.applicability import lack_of
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import FileOrder
from rankviz.ranking.selection import Selection
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.indexing import Indexing
from rankviz.ui.session.narrowing import Narrowing, NearMiss

# While indexing runs, the order on screen holds still until the album has grown this much, or for this long.
_GROWTH_TO_SHOW = 1.25
_SECONDS_TO_HOLD = 15


@dataclass(frozen=True)
class Order:
    """The ranking on screen."""

    ranking: Ranking
    axis: Axis
    revision: int
    # While only one end has photos, the grid stays in file order: the other end's photo must not move away.
    by_file: Ranking | None
    narrowing: int  # its version
    near_misses: list[NearMiss]
    lack: str  # why the axis has nothing to work on, so that the ranking is by file
    anyway: bool  # the draft's
    chosen: Selection | None = None  # if so, `ranking` holds only its photos, in its order
    version: str = field(default_factory=lambda: secrets.token_hex(6))
    made: float = field(default_factory=time.monotonic)

    @property
    def whole(self) -> Ranking:
        """What the filters and stacks leave, before any set is chosen from it."""
        return self.ranking if self.chosen is None else cast(Ranking, self.chosen.ranking)

    @property
    def is_sorted(self) -> bool:
        return not isinstance(self.ranking.scorer, FileOrder)


class Orders:
    """Of one album. Only `refresh` changes them, so all of a page's windows on the album agree."""

    def __init__(self) -> None:
        self.current: Order | None = None

    def refresh(self, album: Album, draft: Draft, narrowing: Narrowing, indexing: Indexing) -> Order:
        narrowing.follow_names(album)
        order, version = self.current, narrowing.version
        due = order is None or _is_due(order, album, indexing)
        is_of_draft = order is not None and order.axis is draft.axis and order.anyway == draft.anyway
        if due or order is None or not is_of_draft or order.narrowing != version:
            if due:
                narrowing.catch_up(album)
            revision = narrowing.revision if narrowing.filtering else album.source.revision
            file_order = FileOrder(draft.axis.evidence)
            ranking = narrowing.rank(album, draft.axis if draft.usable else file_order)
            if lack := "" if draft.anyway else lack_of(draft.axis, ranking, album.fitter.words):
                ranking = narrowing.rank(album, file_order)
            by_file = narrowing.rank(album, file_order) if draft.open_end else None
            chosen = narrowing.chosen(album, ranking)
            if narrowing.wanted.junk:
                ranking = narrowing.rank_junk(album, narrowing.wanted.junk)
                by_file, chosen, lack = None, None, ""
            self.current = order = Order(
                ranking if chosen is None else cast(Ranking, chosen.alone()),
                draft.axis,
                revision,
                by_file,
                version,
                narrowing.near_misses(ranking),
                lack,
                draft.anyway,
                chosen,
            )
        return order


def _is_due(order: Order, album: Album, indexing: Indexing) -> bool:
    if order.revision == album.source.revision:
        return False
    # A blend ranks a photo only once every view of it is indexed.
    snapshot, scorer = album.source.snapshot, order.ranking.scorer
    indexed = min(snapshot.features(view).photos_having(scorer.blocks).sum() for view in scorer.views)
    held = time.monotonic() - max(order.made, indexing.began)
    return bool(
        indexed >= _GROWTH_TO_SHOW * order.ranking.vectors.looked_at.sum()
        or not indexing.busy
        or held > _SECONDS_TO_HOLD
    )
