"""Whether a preset has anything to work on. If not, its order follows blur, or gravel."""

import functools

import numpy as np
from PIL import Image

from rankviz.axes.axis import Axis
from rankviz.axes.presets import PRESETS
from rankviz.fitting.words import Words
from rankviz.ranking.ordering import Ordering
from rankviz.store.pictures import Pictures
from rankviz.store.sketch import SIDE, likeness, sketch_of

_COUNTS = {"crowd": "people"}
_PHOTOS_COMPARED = 12
_SAME_PICTURE = 0.7


def lack_of(axis: Axis, ranking: Ordering, words: Words) -> str:
    """What to say in place of the ranking, or "". Further evidence makes a preset the user's own."""
    start = axis.evidence.start
    if not (start and start.name in PRESETS and axis.evidence.is_only_a_start and len(ranking)):
        return ""
    name, ranking = start.name.capitalize(), ranking.unfolded
    if axis.view == "faces" and (faces := _copied_faces(ranking)):
        return f"{name} needs different faces to compare, and those here are copies of {faces}."
    if axis.view == "photo" and (counted := _COUNTS.get(start.name)):
        rows = ranking.rows if axis.low_name == PRESETS[start.name].high_name else ranking.rows[::-1]
        fullest = rows[: max(len(rows) // 10, 3)]
        if np.quantile(words.subject(counted).margins(ranking.vectors)[fullest], 0.75) < 0:
            return f"{name} counts {counted}, and found no groups of them in these photos."
    return ""


def _copied_faces(ranking: Ordering) -> str:
    photos, pictures = np.sort(ranking.photos), Pictures(ranking.catalog.store)
    originals: list[bytes] = []
    for photo in photos[:: -(-len(photos) // _PHOTOS_COMPARED)].tolist():
        sketch = sketch_of(pictures.thumbnail(ranking.catalog.id_of(photo)))
        if not any(_is_copy(sketch, other) for other in originals):
            originals.append(sketch)
        if len(originals) > min(2, len(photos) / 2):
            return ""
    return "one face" if len(originals) == 1 else "just two"


@functools.lru_cache(256)
def _is_copy(sketch: bytes, of: bytes) -> bool:
    """By its middle, since two crops of one photo need not hold each other."""
    whole, rim = Image.frombytes("L", (SIDE, SIDE), sketch), SIDE / 8
    middle = whole.resize(whole.size, box=(rim, rim, SIDE - rim, SIDE - rim))
    return likeness(of, middle.tobytes()) >= _SAME_PICTURE
