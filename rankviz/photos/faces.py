"""Find faces with MTCNN (Zhang et al. 2016), and crop them as face data sets do."""

import functools
import threading
from typing import Any

import numpy as np
from PIL import Image

from rankviz.photos.decode import scaled_size

DECODE_SIDE = 720
MAX_FACES = 30
_SEARCH_SIDE = 480
_SMALLEST_FACE = 20  # pixels at the search size: a 24th of the photo's short side
_LEAST_CONFIDENCE = 0.95
_CROP_SIDE = 224
_MARGIN = 1.05
_one_at_a_time = threading.Lock()


@functools.cache
def _detector() -> Any:
    from facenet_pytorch import MTCNN

    return MTCNN(min_face_size=_SMALLEST_FACE, keep_all=True)


def find_faces(photo: Image.Image) -> np.ndarray:
    """(faces, 4) left, top, right and bottom as shares of the photo, the main face first."""
    if min(photo.size) > _SEARCH_SIDE:
        photo = photo.resize(scaled_size(photo.size, _SEARCH_SIDE), Image.Resampling.BILINEAR, reducing_gap=2)
    if min(photo.size) < _SMALLEST_FACE:
        return np.empty((0, 4), np.float32)
    with _one_at_a_time:
        found, confidence = _detector().detect(photo)
    if found is None:
        return np.empty((0, 4), np.float32)
    boxes = found.astype(np.float32)[confidence.astype(np.float32) >= _LEAST_CONFIDENCE] / np.tile(
        photo.size, 2
    )
    return boxes[np.argsort(-_prominence(boxes), kind="stable")][:MAX_FACES].astype(np.float32)


def _prominence(boxes: np.ndarray) -> np.ndarray:
    """Size decides; of two faces of about one size, the more central leads."""
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    return np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1)) * (1 - 0.4 * off_centre)


def crop_face(photo: Image.Image, box: np.ndarray) -> Image.Image:
    """A square around the face, moved inward where it would leave the photo."""
    left, top, right, bottom = (box * np.tile(photo.size, 2)).tolist()
    side = min(_MARGIN * max(right - left, bottom - top), *photo.size)
    x = min(max((left + right - side) / 2, 0), photo.width - side)
    y = min(max((top + bottom - side) / 2, 0), photo.height - side)
    return photo.resize((_CROP_SIDE, _CROP_SIDE), Image.Resampling.BICUBIC, box=(x, y, x + side, y + side))
