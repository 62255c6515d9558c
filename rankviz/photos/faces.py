"""Find a photo's faces, and crop them as face data sets do."""

import functools
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz.photos.mtcnn import Mtcnn

MAX_FACES = 30
SEARCH_SIDE = 480
_SMALLEST_FACE = 20  # pixels at the search size: a 24th of the photo's short side
_LEAST_CONFIDENCE = 0.95
_CROP_SIDE, _ENOUGH_PIXELS, _LARGEST_DECODE = 224, 128, 1500
# UTKFace's frame, in heights of the detector's box: its side, and how far its centre lies below the box's.
_FRAME_SIDE, _FRAME_DROP = 0.93, 0.055

_detector = functools.lru_cache(maxsize=1)(Mtcnn)
_loading = threading.Lock()


def find_faces(photo: Image.Image, cache: Path) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and landmarks as `Mtcnn.detect` gives them, in shares of the photo, the main face first."""
    with _loading:
        detector = _detector(cache)
    boxes, landmarks = detector.detect(photo, _SMALLEST_FACE, _LEAST_CONFIDENCE)
    boxes, landmarks = boxes / np.tile(photo.size, 2), landmarks / photo.size
    order = np.argsort(-_prominence(boxes), kind="stable")[:MAX_FACES]
    return boxes[order].astype(np.float32), landmarks[order].astype(np.float32)


def _prominence(boxes: np.ndarray) -> np.ndarray:
    """Size decides; of two faces of about one size, the more central leads."""
    off_centre = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, axis=1)
    return (boxes[:, 3] - boxes[:, 1]) * (1 - 0.4 * off_centre)


def side_for_crops(boxes: np.ndarray) -> int:
    """The short side at which the smallest face has enough pixels."""
    return min(int(_ENOUGH_PIXELS / max((boxes[:, 3] - boxes[:, 1]).min(), 1e-3)), _LARGEST_DECODE)


def crop_face(photo: Image.Image, box: np.ndarray) -> Image.Image:
    """A square on the face, moved inward where it would leave the photo."""
    left, top, right, bottom = (box * np.tile(photo.size, 2)).tolist()
    side = min(max(_FRAME_SIDE * (bottom - top), right - left, 1), *photo.size)
    x = min(max((left + right - side) / 2, 0), photo.width - side)
    y = min(max((top + bottom - side) / 2 + _FRAME_DROP * (bottom - top), 0), photo.height - side)
    return photo.resize((_CROP_SIDE, _CROP_SIDE), Image.Resampling.BICUBIC, box=(x, y, x + side, y + side))
