"""One photo as a frame: an upright rectangle of it, over a soft wash of its own colours."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage
from scipy.spatial import ConvexHull

from rankviz.export.film.pose import Pose, corners_of
from rankviz.export.lettering import width_of, write
from rankviz.photos.decode import reduced

WIDTH, HEIGHT = SIZE = 1920, 1080
EYES, EYE_SPAN = complex(WIDTH / 2, 0.4 * HEIGHT), 150
_CLOSEST_SPAN = 210  # the hair still fits
Rectangle = tuple[int, int, int, int]
# Left, top, right and bottom, in spans from the middle of the eyes.
_HEAD, _HEAD_AND_SHOULDERS = np.array([-1.5, -2, 1.5, 2.2]), np.array([-2.7, -2.4, 2.7, 4.3])
_CLEAR_OF_THE_EDGE = 3
_BLACK, _MOST_RAGGED = 10, 0.04  # a grey level, and a share of the photo
_CAPTION_SIZE, _CAPTION_BASELINE = 54, HEIGHT - 78


def outline_of(photo: Image.Image) -> np.ndarray:
    """Its corners, inside any black wedges or borders that scanning or straightening left."""
    small = reduced(photo, 400)
    regions = ndimage.label(np.pad(np.asarray(small.convert("L")) <= _BLACK, 1, constant_values=True))[0]
    border = (regions == regions[0, 0])[1:-1, 1:-1]
    inside = ~ndimage.binary_dilation(border, iterations=2)
    if border.any() and inside.mean() > 0.5 and min(small.size) > 1:
        hull = ConvexHull(np.argwhere(inside & ~ndimage.binary_erosion(inside))[:, ::-1] + 0.5)
        if hull.volume - inside.sum() < _MOST_RAGGED * inside.size:  # else the black is part of the scene
            return hull.points[hull.vertices] @ np.array([1, 1j]) * photo.width / small.width
    return corners_of(photo.size)


def span_for(faces: Iterable[tuple[Pose, np.ndarray]]) -> float:
    """One for a whole film, from each pose and its photo's outline. Tight portraits are shown closer."""
    windows = [_window(pose, outline, EYE_SPAN) for pose, outline in faces]
    usual = np.median([bottom - top for _, top, _, bottom in windows] or HEIGHT)
    return float(min(EYE_SPAN * HEIGHT / usual, _CLOSEST_SPAN))


def frame_of(photo: Image.Image, pose: Pose | None, span: float, caption: str) -> Image.Image:
    """Head and shoulders with the eyes `span` pixels apart, or without a pose the whole photo."""
    if pose:
        window = _window(pose, outline_of(photo), span)
        picture, corner = pose.view(SIZE, EYES, span).of(photo).crop(window), window[:2]
    else:
        scale = min(WIDTH / photo.width, HEIGHT / photo.height)
        width, height = (max(round(side * scale), 1) for side in photo.size)
        picture = photo.resize((width, height), Image.Resampling.LANCZOS)
        corner = (WIDTH - width) // 2, (HEIGHT - height) // 2
    frame = _backdrop(picture)
    frame.paste(picture, corner)
    if caption:
        pen, half = ImageDraw.Draw(frame, "RGBA"), width_of(caption, _CAPTION_SIZE) / 2 + 36
        plate = WIDTH / 2 - half, _CAPTION_BASELINE - 64, WIDTH / 2 + half, _CAPTION_BASELINE + 26
        pen.rounded_rectangle(plate, 24, (0, 0, 0, 140))
        write(pen, (WIDTH / 2, _CAPTION_BASELINE), caption, "white", _CAPTION_SIZE, 0.5)
    return frame


def share_in_frame(pose: Pose, outline: np.ndarray) -> float:
    """How much of the head and shoulders the photo holds."""
    window = _window(pose, outline, EYE_SPAN)
    return float(np.mean([_share_of(part, *window) for part in _parts(EYE_SPAN)]))


def _parts(span: float) -> np.ndarray:
    return np.array([_HEAD, _HEAD_AND_SHOULDERS]) * span + (EYES.real, EYES.imag) * 2


def _window(pose: Pose, outline: np.ndarray, span: float) -> Rectangle:
    """The upright rectangle inside the turned photo that holds most of the head, and then of the frame."""
    view, (head, shoulders) = pose.view(SIZE, EYES, span), _parts(span)
    corners, rows = (outline - view.origin) / view.step, np.arange(0, HEIGHT + 1, 10)
    lefts, rights = np.zeros(len(rows)), np.full(len(rows), float(WIDTH))
    margin = _CLEAR_OF_THE_EDGE / min(abs(view.step), 1)
    for corner, side in zip(corners, np.roll(corners, -1) - corners, strict=True):
        inward = 1j * side / abs(side)
        crossings = corner.real + (margin - (rows - corner.imag) * inward.imag) / (inward.real or 1e-9)
        if inward.real >= 0:
            lefts = np.maximum(lefts, crossings)
        else:
            rights = np.minimum(rights, crossings)
    first, last = np.triu_indices(len(rows), 1)
    left = np.ceil(np.maximum(lefts[first], lefts[last])).clip(0, WIDTH - 1)
    right = np.floor(np.minimum(rights[first], rights[last])).clip(left + 1, WIDTH)
    sides = left, rows[first], right, rows[last]
    best = np.argmax(
        4 * _share_of(head, *sides) + _share_of(shoulders, *sides) + _share_of((0, 0, *SIZE), *sides)
    )
    return int(left[best]), int(rows[first[best]]), int(right[best]), int(rows[last[best]])


def _share_of(wanted: Rectangle | np.ndarray, *sides: np.ndarray | int) -> np.ndarray:
    left, top, right, bottom = wanted
    width = np.maximum(np.minimum(sides[2], right) - np.maximum(sides[0], left), 0)
    height = np.maximum(np.minimum(sides[3], bottom) - np.maximum(sides[1], top), 0)
    return np.asarray(width * height / ((right - left) * (bottom - top)))


def _backdrop(picture: Image.Image) -> Image.Image:
    """Blurred beyond any shape, and dimmed, but never black."""
    wash = ImageOps.fit(picture, (96, 54), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(9))
    return wash.point(lambda level: 28 + level // 2).resize(SIZE, Image.Resampling.BILINEAR)
