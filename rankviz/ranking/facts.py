"""What an album's files say about themselves: dates, stars, keywords, people, origins and sizes."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from rankviz.photos.finder import loosely
from rankviz.ranking.dating import PhotoDate, choose_dates, photo_date
from rankviz.store.catalog import Catalog
from rankviz.store.takeout_records import takeout_records


@dataclass(frozen=True, eq=False)
class Facts:
    """A row for each of a catalog's photos."""

    taken: np.ndarray  # seconds since 1970 on the camera's clock; NaN if unknown
    stars: np.ndarray  # 0 if unrated, -1 if rejected
    users_stars: np.ndarray  # without those that rankviz wrote, from which it could learn nothing
    keywords: dict[str, list[int]]  # the photos that have each
    people: dict[str, list[int]]
    # For each name, its faces: the photo, and left, top, right and bottom as shares of it when upright.
    regions: dict[str, list[tuple[int, tuple[float, float, float, float]]]] = field(default_factory=dict)
    from_camera: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    from_screen: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    sizes: np.ndarray = field(
        default_factory=lambda: np.zeros((0, 2), np.int64)
    )  # short and long; 0 if unknown
    date_sources: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))
    # The times that tell one shot from the next: as the camera gave them, and NaN for a day with no time.
    moments: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of(cls, catalog: Catalog) -> "Facts":
        from rankviz.photos.metadata import Metadata, with_sidecars, with_takeout

        contents, count = catalog.contents, len(catalog.paths)
        facts = cls(
            np.full(count, np.nan), np.zeros(count, np.int8), np.zeros(count, np.int8), {}, {}, {},
            np.zeros(count, bool), np.zeros(count, bool), np.zeros((count, 2), np.int64),
        )  # fmt: skip
        stored = catalog.store.metadata(list(filter(None, contents)))
        takeout, in_file = takeout_records(catalog), np.full(count, np.nan)
        for photo, (path, content) in enumerate(zip(catalog.paths, contents, strict=True)):
            metadata = catalog.store.unpacked(stored[content], Metadata) if content in stored else Metadata()
            in_file[photo] = np.nan if metadata.taken is None else metadata.taken
            if photo in takeout:
                metadata = with_takeout(metadata, takeout[photo])
            if sidecars := catalog.listing.sidecars.get(path):
                metadata = with_sidecars(metadata, [catalog.prefix + sidecar for sidecar in sidecars])
            facts.taken[photo] = np.nan if metadata.taken is None else metadata.taken
            facts.stars[photo] = metadata.rating or 0
            facts.users_stars[photo] = 0 if metadata.rated_by_us else facts.stars[photo]
            facts.from_camera[photo], facts.from_screen[photo] = metadata.from_camera, metadata.from_screen
            facts.sizes[photo] = metadata.size
            for tags, photos_with in ((metadata.keywords, facts.keywords), (metadata.people, facts.people)):
                for tag in tags:
                    photos_with.setdefault(tag, []).append(photo)
            for name, box in metadata.regions:
                facts.regions.setdefault(name, []).append((photo, box))
        taken, sources, moments = choose_dates(catalog.paths, in_file, facts.taken, takeout)
        return replace(facts, taken=taken, date_sources=sources, moments=moments)

    def date_of(self, photo: int) -> PhotoDate | None:
        return photo_date(self.taken[photo], self.date_sources[photo])

    def tagged(self, tag: str, among: dict[str, list[int]]) -> np.ndarray:
        """Which photos have the tag, in any letter case."""
        mask, wanted = np.zeros(len(self.taken), bool), loosely(tag.strip())
        for name, photos in among.items():
            if loosely(name) == wanted:
                mask[photos] = True
        return mask


def commonest(tags: dict[str, list[int]], count: int) -> list[str]:
    return [tag for tag, _ in Counter({tag: len(photos) for tag, photos in tags.items()}).most_common(count)]
