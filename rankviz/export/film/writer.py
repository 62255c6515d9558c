"""Choose a film's photos, encode them, and deliver the file."""

import shutil
from collections.abc import Sequence
from contextlib import closing

from PIL import Image

from rankviz.errors import RankvizError
from rankviz.export.film.casting import Candidate, Take, cast
from rankviz.export.film.encoding import encode
from rankviz.export.film.framing import frame_of, span_for
from rankviz.export.film.plan import check_format
from rankviz.export.film.pose import steadied
from rankviz.export.shot import Outcome
from rankviz.jobs import Progress
from rankviz.photos.destination import Destination, format_of, opened
from rankviz.photos.files import OUR_EXPORT
from rankviz.store.index import Store
from rankviz.store.pictures import Pictures
from rankviz.store.scratch import Scratch

# A box that players skip. It tells the film from the user's own videos, which no export replaces.
_OUR_MARK = (8 + len(OUR_EXPORT)).to_bytes(4) + b"free" + OUR_EXPORT.encode()


def write_film(
    steps: Sequence[Sequence[Candidate]],
    seconds: float,
    store: Store,
    destination: Destination,
    progress: Progress,
) -> Outcome:
    """`written` counts photos. One that cannot be read gives way to the next best, and is reported."""
    check_format(format_of(destination, None, "mp4"))
    outcome, pictures, cache = Outcome(), Pictures(store), store.prepared

    def still(take: Take, span: float) -> Image.Image:
        photo = take.candidate.pixels(pictures)
        return frame_of(photo, take.pose and steadied(take.pose, photo, cache), span, take.candidate.caption)

    with opened(destination) as stream, closing(Scratch(cache)) as scratch:
        if not (takes := cast(steps, pictures, cache, outcome, progress)):
            path, reason = min(outcome.problems.items())
            raise RankvizError(f"There are no readable photos to make a film from. {path}: {reason}")
        span = span_for((take.pose, take.outline) for take in takes if take.pose)
        stills = (still(take, span) for take in takes)
        # FFmpeg opens the file again by its name, to move the index to the front.
        encode(stills, len(takes), seconds, file := scratch.folder / "film.mp4", progress)
        with file.open("rb") as encoded:
            shutil.copyfileobj(encoded, stream)
        stream.write(_OUR_MARK)
    outcome.written = len(takes)
    return outcome
