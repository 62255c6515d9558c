"""The filters and stacks in force. What they cost is paid once, and not at each change of the axis."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from rankviz.album import Album
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Need, View
from rankviz.axes.features import NO_BLOCKS
from rankviz.errors import EXPECTED, explain
from rankviz.jobs import Progress
from rankviz.ranking.filters import Face, Filter, marked_as
from rankviz.ranking.junk.kinds import JunkKind, SurestFirst
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import Scorer
from rankviz.ranking.selection import Selection
from rankviz.store.catalog import Catalog
from rankviz.ui.endpoints import Index, Percentile, PhotoId, Text
from rankviz.ui.session.cleaning import Cleaning
from rankviz.ui.session.picks import Picks

_NEAR_MISSES = 12

FaceKey = tuple[PhotoId, Index]


def face_key(album: Album, face: Face) -> FaceKey:
    return album.catalog.id_of(album.gatherer.photo(face.photo)), face.number


@dataclass(frozen=True)
class NearMiss:
    id: str
    path: str
    strictness: float  # at which it passes


class WantedFilter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A filter as the page words it: photos by id and axes by choice, so that it cannot name a file."""

    text: Annotated[str, msgspec.Meta(max_length=300)] = ""
    like: PhotoId | None = None
    strictness: Percentile = 50
    folder: Text = ""
    since: Text = ""
    until: Text = ""
    min_stars: Annotated[int, msgspec.Meta(ge=0, le=5)] = 0
    keyword: Text = ""
    person: Text = ""
    faces: Annotated[tuple[FaceKey, ...], msgspec.Meta(max_length=10)] = ()  # of a person with no name
    mark: Literal["kept", "rejected", "unmarked", "not-rejected"] | None = None
    axis: Text = ""
    between: tuple[Percentile, Percentile] = (0, 100)
    junk: JunkKind | None = None


class Narrowing:
    def __init__(self) -> None:
        self.wanted, self.filter, self.stack = WantedFilter(), Filter(), False
        self.picks = Picks()
        self.cleaning = Cleaning()
        self.version = 0  # changes whenever an order must be made again
        self.revision = 0  # of the album, when the filter was last applied to it
        self.problem: str | None = None
        self.undated = 0  # photos that a date filter leaves out for having no date
        self.wants_people = False  # to choose among, so the faces must be found
        self.portrait: FaceKey | None = None  # of the person whom the filter recognises
        self._recognises = False
        self._names: object = None  # how they stood when the filter was last applied
        self._view: View = "photo"
        self.marks_pending = False  # marks wait to be applied, so that marking never moves the view
        self._passing: tuple[Catalog, np.ndarray] | None = None  # the strictness up to which each does
        self._marked: tuple[Catalog, np.ndarray] | None = None
        self._stacks: tuple[Catalog, np.ndarray, np.ndarray] | None = None

    @property
    def filtering(self) -> bool:
        return replace(self.filter, strictness=50, between=(0, 100)) != Filter()

    @property
    def needs(self) -> list[Need]:
        needs = self.filter.axis.needs if isinstance(self.filter.axis, Axis) else []
        return [*needs, ("faces", NO_BLOCKS)] if self.seeks_faces else needs

    @property
    def seeks_faces(self) -> bool:
        return self.wants_people or self._recognises

    def set_filter(self, album: Album, wanted: WantedFilter, filter: Filter) -> None:
        """A filter that is refused leaves the last one in force."""
        self._pass(album, filter)
        self.wanted, self.filter = wanted, filter
        self.apply_marks()

    def set_stack(self, stack: bool) -> None:
        self.stack = stack
        self.apply_marks()

    def note_marks(self) -> None:
        self.marks_pending = bool(self.stack or self.filter.mark or self.wanted.junk) or self.picks.active

    def apply_marks(self) -> None:
        self._marked, self.marks_pending = None, False
        self.version += 1

    def find_stacks(self, album: Album, progress: Progress) -> None:
        """Slow, so it belongs in a job."""
        if self.stack:
            snapshot = album.source.snapshot
            progress.begin("Finding bursts")
            numbers = snapshot.stacks(progress)
            soft, last = snapshot.soft_frames(numbers), self._stacks
            if not (last and last[1] is numbers and np.array_equal(last[2], soft)):
                self._stacks = snapshot.catalog, numbers, soft
                self.version += 1

    def find_junk(self, album: Album, progress: Progress) -> None:
        if self.cleaning.search(album, progress) and self.wanted.junk:
            self.version += 1

    def rank_junk(self, album: Album, kind: JunkKind) -> Ranking:
        """The photos of that kind that pass the filters, surest first and never stacked."""
        passing = self.rank(album, SurestFirst()).unfolded
        sureness = self.cleaning.offered(kind, passing.catalog, self._applied_marks(passing))
        ranking = album.rank(SurestFirst(sureness=sureness), index=False)
        shown = np.zeros(len(ranking.catalog.paths), bool)
        if ranking.catalog.numbered_like(passing.catalog):
            shown[passing.photos] = sureness[passing.photos] > 0
        return ranking.narrowed(shown)

    def catch_up(self, album: Album) -> None:
        """Takes in the photos that were indexed since the filter was last applied."""
        catalog, revision = (snapshot := album.source.snapshot).catalog, snapshot.revision
        if self._passing and catalog.numbered_like(self._passing[0]) and self.revision == revision:
            return
        try:
            self._pass(album, self.filter)
        except EXPECTED as error:  # its folder, tag or person has left the album
            self._passing, self.revision = (catalog, np.full(len(catalog.paths), -np.inf)), revision
            self.problem, self.portrait, self.undated = explain(error), None, 0

    def follow_names(self, album: Album) -> None:
        """Takes in what was said about the person since, here or in another program."""
        if self.filter.persons and (names := album.workspace.people.changes) != self._names:
            self._names, self._passing = names, None
            self.version += 1

    def _pass(self, album: Album, filter: Filter) -> None:
        snapshot = album.source.snapshot
        self._passing = (
            snapshot.catalog,
            replace(filter, mark=None).strictest(snapshot, album.meanings, self._view),
        )
        self.undated = filter.undated(snapshot, album.meanings, self._view)
        self.revision, self.problem = snapshot.revision, None
        recognised = next((who for who in filter.persons if album.people.needs_faces(who)), None)
        portrait = album.people.portrait(recognised) if recognised else None
        # The chosen face stands in until the search for faces has reached one of theirs.
        portrait = portrait or next((face for face in filter.person_like if isinstance(face, Face)), None)
        self._recognises, self.portrait = bool(recognised), portrait and face_key(album, portrait)

    def rank(self, album: Album, scorer: Axis | Scorer) -> Ranking:
        """Of the photos that are indexed, those that the user has narrowed the album to."""
        only = None
        if self.filter.persons:
            self.catch_up(album)
            only = (
                None
                if self.problem
                else Filter(people=self.filter.people, person_like=self.filter.person_like)
            )
        ranking = album.rank(scorer, only=only, index=False)
        catalog = ranking.catalog
        view = ranking.scorer.views[0]
        if view != self._view:
            self._view, self._passing = view, None if self.filter.text else self._passing
        if self.filtering:
            if not self._passing or not catalog.numbered_like(self._passing[0]):
                self.catch_up(album)
            if (strictest := self._strictest(ranking)) is not None:
                ranking = ranking.narrowed(strictest >= self.filter.strictness)
        if self.stack and (stacks := self._stacks) and catalog.numbered_like(stacks[0]):
            return ranking.folded(stacks[1], stacks[2], self._applied_marks(ranking))
        return ranking

    def chosen(self, album: Album, ranking: Ranking) -> Selection | None:
        """Of a ranking that `rank` gave."""
        return self.picks.choose(album, ranking, self._applied_marks(ranking))

    def near_misses(self, ranking: Ranking) -> list[NearMiss]:
        """What a looser cut-off would take into a ranking that `rank` gave, the nearest first."""
        if not self.filtering or (strictest := self._strictest(ranking)) is None:
            return []
        cut, catalog = self.filter.strictness, ranking.catalog
        near = np.flatnonzero((strictest < cut) & (strictest >= 0))
        near = near[np.isin(near, ranking.vectors.owners)]  # on an axis of faces, only photos with one
        nearest = near[np.argsort(-strictest[near])[:_NEAR_MISSES]].tolist()
        return [NearMiss(catalog.id_of(at), catalog.paths[at], float(strictest[at])) for at in nearest]

    def _strictest(self, ranking: Ranking) -> np.ndarray | None:
        """None if a scan has just ended: a new order follows."""
        if not (self._passing and ranking.catalog.numbered_like(self._passing[0])):
            return None
        marked = marked_as(self.filter.mark, self._applied_marks(ranking)) if self.filter.mark else True
        return np.where(marked, self._passing[1], -np.inf)

    def _applied_marks(self, ranking: Ranking) -> np.ndarray:
        """While some wait to be applied, a file keeps the mark that it had before, also through a scan."""
        catalog = ranking.catalog
        if not (self._marked and self.marks_pending):
            self._marked = catalog, ranking.marks()
        elif not catalog.numbered_like(self._marked[0]):
            held = dict(zip(self._marked[0].paths, self._marked[1].tolist(), strict=True))
            marks = map(held.get, catalog.paths, ranking.marks().tolist())
            self._marked = catalog, np.fromiter(marks, np.int8, len(catalog.paths))
        return self._marked[1]
