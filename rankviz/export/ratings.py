"""Which rating a photo leaves with, in a copy or in a sidecar.

A mark wins. Otherwise the user's own rating stays, unless it is to be replaced. Ours says in the XMP that it
is ours and what it covers, so that it can be updated, and so that taking a mark away gives the user's back.
"""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rankviz.export.shot import KEPT_STARS, Shot
from rankviz.photos.containers import FileBytes, find_blocks
from rankviz.photos.metadata import read_metadata
from rankviz.photos.xmp import Flag, Properties, UnreadableXmp, read_packet, read_properties
from rankviz.reading import plain_file


@dataclass(frozen=True)
class Rating:
    stars: int
    users: int = 0  # what the user gave the photo: the same, one that a mark covers, or 0
    mark: int = 0  # 1 for kept and -1 for rejected, which become Lightroom's flag


@dataclass(frozen=True)
class Found:
    """What one file says. 0 is no rating: darktable writes it for photos that were rated elsewhere."""

    stars: int
    users: int
    is_ours: bool
    modified_ns: int
    flag: Flag = Flag()
    by_darktable: bool = False
    darktables_rating: int | None = None
    may_be_import_star: bool = False  # darktable's one star, in a file that rankviz has never rated

    @property
    def is_back_at_one_star(self) -> bool:
        """By the user's hand, or because darktable wrote its library over ours: the file is the same."""
        return self.stars == self.darktables_rating == 1 and not (self.is_ours or self.may_be_import_star)

    def holds(self, rating: Rating) -> bool:
        has_flag = self.flag.shown == rating.mark if rating.mark else not self.flag.is_ours
        return self.stars == rating.stars and has_flag


def in_sidecar(file: str) -> Found:
    with suppress(OSError, UnreadableXmp):
        xmp = read_properties(read_packet(file))
        return _found(xmp.rating, xmp, file)
    return Found(0, 0, False, 0)


def in_photo(file: str) -> Found:
    xmp = Properties()
    with plain_file(file).open("rb") as stream:
        data = FileBytes(stream)
        with suppress(UnreadableXmp):
            xmp = read_properties(find_blocks(data).xmp)
        return _found(read_metadata(data).rating, xmp, file)


def _found(stars: int | None, xmp: Properties, file: str) -> Found:
    is_ours = bool(stars) and stars == xmp.our_rating
    return Found(
        stars or 0,
        (xmp.users_rating if is_ours else stars) or 0,
        is_ours,
        os.stat(file).st_mtime_ns,
        xmp.flag,
        xmp.by_darktable,
        xmp.darktables_rating,
        may_be_import_star=xmp.by_darktable and stars == 1 and xmp.our_rating is None,
    )


def imports_got_a_star(sidecars: Iterable[Found]) -> bool:
    """Whether darktable gave these photos its star. It records no difference from a person's one star, but
    where it is set to give none, or the camera wrote a 0, the photos that nobody rated have none.
    """
    counts = Counter(found.darktables_rating for found in sidecars)
    return counts[1] > counts[0]


def in_force(sidecars: Sequence[Found], others: Sequence[Found]) -> int:
    return next((found.stars for found in (*_newest_first(sidecars), *others) if found.stars), 0)


def decide(
    shot: Shot, stars: int, sidecars: Sequence[Found], others: Sequence[Found], replace: bool
) -> Rating:
    """`sidecars` are the photo's own. `others` are files that are never written, such as the photo itself."""
    given = [] if replace else _given_by_user(sidecars, others)
    users = given[0] if given else 0
    if stars < 0:
        return Rating(stars, users, -1)
    if shot.kept:
        best = max(given, default=0)
        return Rating(best, best, 1) if best >= KEPT_STARS else Rating(stars, users, 1)
    if not replace and any(found.flag.users > 0 for found in (*sidecars, *others)):
        stars = max(stars, KEPT_STARS)  # a pick in Lightroom is a keeper
    return Rating(users or stars, users)


def _given_by_user(sidecars: Sequence[Found], others: Sequence[Found]) -> list[int]:
    """The one that counts first."""
    ours = [found for found in _newest_first(sidecars) if found.is_ours]
    theirs = [found for found in _newest_first(sidecars) if found.stars and not found.is_ours]
    if ours:  # it has taken account of all that the other files said before it
        others = [found for found in others if found.modified_ns > ours[0].modified_ns]
    counting = theirs or [found for found in others if found.users] or ours
    return [found.users for found in counting if found.users]


def _newest_first(sidecars: Sequence[Found]) -> list[Found]:
    return sorted(sidecars, key=lambda found: -found.modified_ns)
