"""Find a photo's faces, whichever way up they lie, and crop them upright as face data sets do."""

import functools
import math
import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from rankviz.photos.decode import About
from rankviz.photos.mtcnn import Effort, Mtcnn, suppress

MAX_FACES = 30
DECODE_SIDE = About(1000)  # the smallest face then has some 40 pixels
SEARCH_SIDE = 480
_SMALLEST_FACE, _SMALLEST_GLIMPSE = 20, 12  # pixels: at the search size, and in a thumbnail
_SMALLEST_TURNED = 1 / 8  # of the short side, until one such face has shown which way up the photo is
_SEARCH, _TURNED_SEARCH = Effort((0.405, 0.847, 2.944)), Effort((0, -1, 2.944), (30, 4))
_GLANCE, _TURNED_GLANCE = Effort((0.405, 0, 0), (48, 4)), Effort((0, -1, 2), (8, 1))
_LEAST_ODDS, _LEAST_TURNED_ODDS, _CERTAIN = 1, 3, 6  # log odds of a finished box
# What passes for a face without being one, such as a hand, nearly always lacks fine detail. So the
# further a face falls short of these, the surer the detector must be.
_SHARP_MAIN_FACE, _SHARP_BYSTANDER, _ODDS_FOR_BLUR = 0.85, 1, 8
_QUARTER_TURNS = (None, Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_180, Image.Transpose.ROTATE_270)
_CROP_SIDE = 224
_SLIGHT_TILT = 12  # degrees; the landmarks themselves are off by several
# UTKFace's frame, in heights of the detector's box: its side, and how far its centre lies below the box's.
_FRAME_SIDE, _FRAME_DROP = 0.93, 0.055

_detector = functools.lru_cache(maxsize=1)(Mtcnn)
_loading = threading.Lock()


class _Face(NamedTuple):
    box: np.ndarray
    landmarks: np.ndarray
    odds: float
    detail: float
    turns: int
    height: float  # from brow to chin, as a share of the photo that way

    def is_clear(self, sharp: float) -> bool:
        return self.odds >= _LEAST_ODDS + _ODDS_FOR_BLUR * max(sharp - self.detail, 0)


def _loaded(cache: Path) -> Mtcnn:
    with _loading:
        return _detector(cache)


def may_show_a_face(thumbnail: Image.Image, cache: Path) -> bool:
    """A lenient search of few pixels, which spares most photos without a face their decode."""
    detector, turned = _loaded(cache), _SMALLEST_TURNED * min(thumbnail.size)
    searches = [(0, _SMALLEST_GLIMPSE, _GLANCE), *((turns, turned, _TURNED_GLANCE) for turns in (1, 3, 2))]
    return any(
        len(detector.detect(_turned(thumbnail, turns), least, how)[0]) for turns, least, how in searches
    )


def find_faces(photo: Image.Image, cache: Path) -> tuple[np.ndarray, np.ndarray]:
    """(faces, 4) boxes and (faces, 5, 2) landmarks, in shares of the photo as given, the main face first.

    The landmarks are the eyes, nose and mouth corners, from left to right once the face is upright.
    """
    scale = min(SEARCH_SIDE / min(photo.size), 1)
    size = round(scale * photo.width), round(scale * photo.height)
    small = photo.resize(size, Image.Resampling.BICUBIC, reducing_gap=1)
    search = functools.partial(_search, _loaded(cache), photo, small)
    faces = search(0, _SMALLEST_FACE, _SEARCH)
    if all(face.odds < _CERTAIN for face in faces):
        large = max(_SMALLEST_TURNED * min(size), _SMALLEST_FACE)
        turned = [face for turns in range(4) for face in search(turns, large, _TURNED_SEARCH)]
        faces += [face for face in turned if face.odds >= _LEAST_TURNED_ODDS]
        if faces and (turns := max(faces, key=lambda face: face.odds).turns):
            faces += search(turns, _SMALLEST_FACE, _SEARCH)
    boxes, odds = np.array([face.box for face in faces]), np.array([face.odds for face in faces])
    faces = [faces[row] for row in suppress(boxes, odds, 0.5, of_smaller=True)]
    faces = sorted(faces, key=_prominence, reverse=True)
    faces = (faces[:1] + [face for face in faces[1:] if face.is_clear(_SHARP_BYSTANDER)])[:MAX_FACES]
    return (
        np.array([face.box for face in faces], np.float32).reshape(-1, 4),
        np.array([face.landmarks for face in faces], np.float32).reshape(-1, 5, 2),
    )


def _search(
    detector: Mtcnn, photo: Image.Image, small: Image.Image, turns: int, smallest: float, effort: Effort
) -> list[_Face]:
    """The faces that are upright after so many quarter turns to the left."""
    small, faces = _turned(small, turns), []
    boxes, landmarks, _ = detector.detect(small, smallest, effort)
    for corners, points in zip(boxes.reshape(-1, 2, 2) / small.size, landmarks / small.size, strict=True):
        box = np.sort(_turned_back(corners, turns), axis=0).ravel()
        centre, side = (box[:2] + box[2:]) / 2 * photo.size, ((box[2:] - box[:2]) * photo.size).max()
        square = np.asarray(_turned(_square(photo, centre, side, 48, Image.Resampling.BOX), turns))
        odds = float(detector.odds(np.stack([square, square[:, ::-1]])).mean())
        detail, height = detail_of(photo, centre, side), corners[1, 1] - corners[0, 1]
        faces.append(_Face(box, _turned_back(points, turns), odds, detail, turns, height))
    return [face for face in faces if face.is_clear(_SHARP_MAIN_FACE)]


def detail_of(photo: Image.Image, centre: np.ndarray, side: float) -> float:
    """Fine contrast against all contrast, about the eyes, nose and mouth: 1 or more if they are sharp."""
    grey = np.asarray(_square(photo, centre, 0.7 * side, 24, Image.Resampling.BICUBIC).convert("L"), float)
    inner = grey[1:-1, 1:-1]
    fine = 4 * inner - grey[2:, 1:-1] - grey[:-2, 1:-1] - grey[1:-1, 2:] - grey[1:-1, :-2]
    return float(fine.std() / (inner.std() + 1))


def _prominence(face: _Face) -> float:
    """Size decides; of two faces of about one size, the more central leads."""
    return float(face.height * (1 - 0.4 * np.linalg.norm((face.box[:2] + face.box[2:]) / 2 - 0.5)))


def _turned(photo: Image.Image, turns: int) -> Image.Image:
    return photo if (turn := _QUARTER_TURNS[turns % 4]) is None else photo.transpose(turn)


def _turned_back(points: np.ndarray, turns: int) -> np.ndarray:
    """Shares of a turned photo, as shares of the photo."""
    for _ in range(turns):
        points = np.stack([1 - points[:, 1], points[:, 0]], axis=1)
    return points


def roll_of(landmarks: np.ndarray, size: tuple[int, int]) -> float:
    """The degrees by which one face lies clockwise of upright, from -180 to 180."""
    left_eye, right_eye, _, left_mouth, right_mouth = (complex(*point) for point in landmarks * size)
    across = right_eye - left_eye + right_mouth - left_mouth
    down = left_mouth + right_mouth - left_eye - right_eye  # which a profile still shows
    return float(np.angle(across - 1j * down, deg=True))


def crop_face(
    photo: Image.Image, box: np.ndarray, landmarks: np.ndarray | None = None, pixels: int | None = _CROP_SIDE
) -> Image.Image:
    """A square on the face, moved inward where it would leave the photo. With landmarks it is upright.

    With no `pixels` for its side, it has as many as the photo has there.
    """
    roll = 0 if landmarks is None else roll_of(landmarks, photo.size)
    turns = round(roll / 90)
    corners, tilt = box.reshape(2, 2).astype(float) * photo.size, roll - 90 * turns
    width, height = (corners[1] - corners[0])[:: -1 if turns % 2 else 1]
    side, drop = max(_FRAME_SIDE * height, width, 1), _FRAME_DROP * height * 1j ** (turns + 1)
    pixels = pixels or round(min(side, *photo.size))
    centre = corners.mean(axis=0) + (drop.real, drop.imag)
    reach = side / 2 * (math.cos(math.radians(tilt)) + abs(math.sin(math.radians(tilt))))
    if abs(tilt) <= _SLIGHT_TILT or min(*centre, *(photo.size - centre)) < reach:
        return _turned(_square(photo, centre, side, pixels, Image.Resampling.BICUBIC), turns)
    margin = math.ceil(pixels * (reach / side - 0.5))
    wide = _square(photo, centre, 2 * reach, pixels + 2 * margin, Image.Resampling.BICUBIC)
    level = wide.rotate(roll, Image.Resampling.BICUBIC)
    return level.crop((margin, margin, margin + pixels, margin + pixels))


def _square(
    photo: Image.Image, centre: np.ndarray, side: float, pixels: int, resampling: Image.Resampling
) -> Image.Image:
    side = min(max(side, 1), *photo.size)
    x, y = np.clip(centre - side / 2, 0, np.subtract(photo.size, side)).tolist()
    box = x, y, min(x + side, photo.width), min(y + side, photo.height)
    return photo.resize((pixels, pixels), resampling, box)
