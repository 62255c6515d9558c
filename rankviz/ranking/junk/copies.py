"""Files of one picture: identical, or saved again smaller or rougher. A burst's frames are not."""

import functools
import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rankviz.jobs import Progress
from rankviz.ranking.snapshot import Snapshot
from rankviz.ranking.stacks import find_stacks, stacked
from rankviz.store.index import WHOLE_PHOTO

_SIDE = 64
_MEAN_DIFFERENCE, _GREATEST_DIFFERENCE = 2.5, 24  # in levels of 255
_SAME_SHAPE = 0.01
_SAME_PIXELS = 0.9995  # a cosine
_COMPARED = 3
_ROUGHER = 0.05  # what a small, rough copy loses in cosine, beside the near-duplicates of a stack


def find_copies(snapshot: Snapshot, progress: Progress) -> list[list[int]]:
    """The files of each picture that has several, the best first."""
    catalog, vectors, facts = snapshot.catalog, snapshot.vectors(), snapshot.facts
    files_of: dict[bytes | None, list[int]] = {}
    for photo in np.sort(vectors.owners).tolist():
        files_of.setdefault(catalog.contents[photo], []).append(photo)

    def merit(photo: int) -> tuple[int, bool, int, int, int]:
        """Of identical files, that with the shorter name: a copy's grows."""
        weight = 0
        with suppress(OSError):  # its drive may be unplugged
            weight = os.path.getsize(catalog.file(photo))
        name = catalog.paths[photo].rpartition("/")[2]
        return int(facts.sizes[photo].prod()), bool(facts.from_camera[photo]), weight, -len(name), -photo

    firsts = np.array([files[0] for files in files_of.values()], int)
    loose = replace(snapshot.cut_offs, duplicate=snapshot.cut_offs.duplicate - _ROUGHER)
    stack_of = find_stacks(vectors, np.full(len(catalog.paths), np.nan), loose, progress)[firsts]
    alike = stacked(stack_of)
    alike = alike[np.argsort(stack_of[alike], kind="stable")]
    progress.begin("Comparing copies", len(alike), "photos")
    for stack in np.split(firsts[alike], np.flatnonzero(np.diff(stack_of[alike])) + 1):
        for copy, original in _copies_in(snapshot, stack, merit):
            files_of[catalog.contents[original]] += files_of.pop(catalog.contents[copy])
        progress.advance(len(stack))
    return [sorted(files, key=merit, reverse=True) for files in files_of.values() if len(files) > 1]


def _copies_in(
    snapshot: Snapshot, stack: np.ndarray, merit: Callable[[int], tuple[int, ...]]
) -> Iterator[tuple[int, int]]:
    """Each with its original. Pixels are compared last, and only where the files leave it open."""
    from PIL import Image

    catalog, vectors, facts = snapshot.catalog, snapshot.vectors(), snapshot.facts

    @functools.lru_cache(maxsize=64)
    def pixels(photo: int) -> np.ndarray:
        jpeg = catalog.store.thumbnail(catalog.contents[photo] or b"", WHOLE_PHOTO)
        if not jpeg:
            return np.array(np.nan)
        small = Image.open(io.BytesIO(jpeg)).convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
        return np.asarray(small, np.int16)

    photos = np.array(sorted(stack[facts.sizes[stack, 0] > 0].tolist(), key=merit, reverse=True), int)
    matrix, sizes, taken = (
        vectors.matrix[vectors.first_rows[photos]],
        facts.sizes[photos],
        facts.moments[photos],
    )
    shapes, from_camera = np.log(sizes[:, 1] / sizes[:, 0]), facts.from_camera[photos]
    is_original = np.ones(len(photos), bool)
    for at in range(1, len(photos)):
        other_moment = from_camera[at] & (np.abs(taken[:at] - taken[at]) > 0)
        better = np.flatnonzero(
            is_original[:at] & ~other_moment & (np.abs(shapes[:at] - shapes[at]) < _SAME_SHAPE)
        )
        cosines = matrix[better] @ matrix[at]
        # Frames of one second, from a tripod, may differ only by a blink.
        may_be_frames = from_camera[at] & (sizes[better, 0] == sizes[at, 0]) & (cosines < _SAME_PIXELS)
        for other in better[~may_be_frames][np.argsort(-cosines[~may_be_frames])[:_COMPARED]]:
            differences = np.abs(pixels(photos[at]) - pixels(photos[other]))
            if differences.mean() <= _MEAN_DIFFERENCE and differences.max() <= _GREATEST_DIFFERENCE:
                is_original[at] = False
                yield int(photos[at]), int(photos[other])
                break
