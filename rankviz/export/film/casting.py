"""The best photo of each step. Thumbnails make a shortlist, and only its originals are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz.errors import RankvizError
from rankviz.export.film.framing import EYE_SPAN, HEIGHT, WIDTH, outline_of, share_in_frame
from rankviz.export.film.pose import NoEyes, Pose, corners_of, find_pose
from rankviz.export.shot import Outcome
from rankviz.jobs import Progress, map_on_threads, usable_cores
from rankviz.photos.decode import THUMBNAIL_SIDE, decode
from rankviz.photos.sharpness import sharpness_of
from rankviz.store.pictures import Pictures

MOST_CANDIDATES = 24  # of one step
_SHORTLIST, _MOST_THREADS = 5, 4
_FACE_IN_SPANS = 3  # the longer side of a detector's box
_FAR_WORSE, _TINY_SPAN = 2, 16  # in merit, and in pixels
_SAME_FACE = 0.53  # between unit vectors of edges. Filtered and cropped copies are closer than this
_SAME_PHOTO = 3  # grey levels, so that a fixed camera's photos count as different


@dataclass(frozen=True)
class Candidate:
    id: str
    path: str
    face: int | None
    box: tuple[float, float, float, float] | None
    kept: bool
    caption: str

    def pixels(self, pictures: Pictures) -> Image.Image:
        """The original, no larger than the frame needs."""
        side = HEIGHT
        if box := self.box:
            side = round(_FACE_IN_SPANS * EYE_SPAN / max(min(box[2] - box[0], box[3] - box[1]), 1e-3))
        return decode(pictures.original(self.id)[1], side)


@dataclass(frozen=True, eq=False)
class Take:
    candidate: Candidate
    pose: Pose | None  # in the candidate's pixels
    outline: np.ndarray  # likewise
    merit: float
    looks: np.ndarray  # a copy of the picture has a first row within 1 of some row
    flaws: float = 0  # what a face's merit lost for being turned, hidden or cut off

    def repeats(self, other: "Take") -> bool:
        return bool(np.linalg.norm(self.looks - other.looks[0], axis=1).min() < 1)


def cast(
    steps: Sequence[Sequence[Candidate]],
    pictures: Pictures,
    cache: Path,
    outcome: Outcome,
    progress: Progress,
) -> list[Take]:
    """A step with no readable photo, or only ones that are shown already, is left out."""

    def promise(candidate: Candidate) -> tuple[bool, float]:
        return candidate.kept, sharpness_of(pictures.tile(candidate.id, candidate.face, THUMBNAIL_SIDE))

    def shortlist(step: int) -> tuple[int, list[Take]]:
        takes: list[Take] = []
        unfit = {}
        for candidate in sorted(steps[step], key=promise, reverse=True):
            progress.check()
            try:
                takes.append(_take(candidate, candidate.pixels(pictures), cache))
            except NoEyes as error:
                unfit[candidate.path] = str(error)
            except RankvizError as error:
                outcome.problems[candidate.path] = str(error)
            if len(takes) == _SHORTLIST:
                break
        if not takes:  # else they only lost to a better photo
            outcome.problems.update(unfit)
        return step, sorted(takes, key=lambda take: (take.candidate.kept, take.merit), reverse=True)

    progress.begin("Choosing the best photos", len(steps), "steps")
    shortlists = {}
    for step, takes in map_on_threads(shortlist, range(len(steps)), min(usable_cores(), _MOST_THREADS)):
        shortlists[step] = takes
        progress.advance()
    chosen: list[Take] = []
    for _, takes in sorted(shortlists.items()):
        if take := next((take for take in takes if not any(map(take.repeats, chosen))), None):
            chosen.append(take)
    return _without_poor_faces(chosen) if any(len(step) > 1 for step in steps) else chosen


def _without_poor_faces(takes: list[Take]) -> list[Take]:
    """Where there are photos to spare, a step is better skipped than shown by a profile or a speck."""
    if not (spans := [abs(take.pose.span) for take in takes if take.pose]):
        return takes
    most_flaws = np.median([take.flaws for take in takes]) + _FAR_WORSE
    least_span = min(np.median(spans) / 2, _TINY_SPAN)
    return [
        take
        for take, span in zip(takes, spans, strict=True)
        if take.candidate.kept or (take.flaws <= most_flaws and span >= least_span)
    ]


def _take(candidate: Candidate, photo: Image.Image, cache: Path) -> Take:
    """Merit is in standard deviations of sharpness. A photo loses by each halving of the size it needs."""
    if not candidate.box:
        size = min(max(photo.width / WIDTH, photo.height / HEIGHT), 1)
        merit = sharpness_of(photo) + 2 * np.log2(size)
        look = np.asarray(photo.resize((16, 16), Image.Resampling.BOX), np.float32).reshape(1, -1)
        return Take(candidate, None, corners_of(photo.size), merit, look / (_SAME_PHOTO * look.size**0.5))
    pose = find_pose(photo, candidate.box, cache)
    face = pose.view((192, 192), 96 + 64j, 80).of(photo).convert("L")
    size = min(abs(pose.span) / EYE_SPAN, 1)
    outline = outline_of(photo)
    flaws = 8 * pose.turn + 4 * (1 - share_in_frame(pose, outline)) + 6 * _shade_on_eyes(face)
    merit = sharpness_of(face) + np.log2(size) - flaws
    return Take(candidate, pose, outline, merit, _looks_of(face) / _SAME_FACE, flaws)


def _shade_on_eyes(face: Image.Image) -> float:
    """0 unless they are far darker than the cheeks. The edges of sunglasses would pass for a sharp face."""
    grey, columns = np.asarray(face), np.r_[36:76, 116:156]
    return max(0.6 - float(np.median(grey[54:82, columns]) / (np.median(grey[108:128, columns]) + 1)), 0)


def _looks_of(face: Image.Image) -> np.ndarray:
    """Its edges, as it is and shifted by as much as the eyes may be misplaced."""
    boxes = [(x, y, x + 168, y + 168) for x in (12, 6, 18) for y in (12, 6, 18)]
    small = np.array([face.resize((12, 12), Image.Resampling.BILINEAR, box) for box in boxes], np.float32)
    edges = np.hstack([np.diff(small, axis=axis).reshape(len(boxes), -1) for axis in (1, 2)])
    edges = np.sign(edges) * np.sqrt(np.abs(edges))
    return np.asarray(edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-9))
