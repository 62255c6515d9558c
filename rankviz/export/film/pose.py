"""Where a face's eyes are, and how to turn and scale its photo so that they fall in one place."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz.errors import RankvizError
from rankviz.photos.faces import find_faces

_CLOSE_UP = 192  # pixels on the side of a square that the detector is shown
_WHOLE = 1000  # and on the short side of the whole photo, if it finds no face there
_LONGEST_FACE = 1.25  # from eyes to mouth, in distances between the eyes, when it is seen from the front
_MIRRORED = [1, 0, 2, 4, 3]


class NoEyes(RankvizError):
    """The message is worded to follow the file's name."""


@dataclass(frozen=True)
class View:
    """A picture cut from a photo. Points are complex numbers, so that a product turns and scales."""

    size: tuple[int, int]
    origin: complex  # its top left corner, in the photo
    step: complex  # one pixel to its right, in the photo

    def of(self, photo: Image.Image) -> Image.Image:
        """Black outside the photo."""
        corners = self.origin + self.step * corners_of(self.size)
        low = np.floor([corners.real.min(), corners.imag.min()]).clip(0, np.array(photo.size) - 1)
        high = np.ceil([corners.real.max(), corners.imag.max()]).clip(low + 1, photo.size)
        # Turning samples points, so any shrinking is done first, with a filter.
        size = np.ceil((high - low) / max(abs(self.step), 1)).astype(int)
        part = photo.resize(tuple(size), Image.Resampling.LANCZOS, (*low, *high), reducing_gap=3)
        (across, down), start, step = size / (high - low), self.origin - complex(*low), self.step
        rows = across * np.array([step.real, -step.imag, start.real])
        columns = down * np.array([step.imag, step.real, start.imag])
        return part.transform(self.size, Image.Transform.AFFINE, (*rows, *columns), Image.Resampling.BICUBIC)


def corners_of(size: tuple[int, int]) -> np.ndarray:
    return np.array([0, size[0], complex(*size), size[1] * 1j])


@dataclass(frozen=True, eq=False)
class Pose:
    points: np.ndarray  # the eyes, the nose and the corners of the mouth, in pixels

    @property
    def centre(self) -> complex:
        return complex(self.points[:2].mean())

    @property
    def span(self) -> complex:
        """From eye to eye. A turned head's are close together, so its length sets the scale instead."""
        eyes, length = self.points[1] - self.points[0], abs(self.points[3:].mean() - self.centre)
        return complex(eyes * max(1, length / _LONGEST_FACE / abs(eyes)))

    @property
    def turn(self) -> float:
        """How far the nose is from where a frontal face has it, in spans."""
        nose, mouth = (np.array([self.points[2], self.points[3:].mean()]) - self.centre) / self.span
        off = nose - 0.55 * mouth
        return float(abs(complex(off.real, off.imag / 2)))

    def view(self, size: tuple[int, int], centre: complex, span: float) -> View:
        """With level eyes, `span` pixels apart around `centre`."""
        return View(size, self.centre - centre * self.span / span, self.span / span)


def find_pose(photo: Image.Image, box: tuple[float, ...], cache: Path) -> Pose:
    """Of the face in `box`, which is in shares of the photo."""
    left, top, right, bottom = np.array(box) * np.tile(photo.size, 2)
    middle, side = complex(left + right, top + bottom) / 2, max(right - left, bottom - top)
    scale = min(photo.size) / _WHOLE
    close_up = View((_CLOSE_UP, _CLOSE_UP), middle - side * (1 + 1j), 2 * side / _CLOSE_UP)
    whole = View((round(photo.width / scale), round(photo.height / scale)), 0, scale)
    for view in (close_up, whole):
        if (points := _points_near(middle, side / 3, photo, view, cache)) is not None:
            return Pose(points)
    raise NoEyes("its eyes could not be found")


def steadied(pose: Pose, photo: Image.Image, cache: Path) -> Pose:
    """The mean of several looks at the levelled face. One look is off by enough for the eyes to jump."""
    found = [pose.points]
    for span in (36, 46):
        view = pose.view((_CLOSE_UP, _CLOSE_UP), _CLOSE_UP * (0.5 + 0.42j), span)
        for mirrored in (False, True):
            points = _points_near(pose.points.mean(), abs(pose.span) / 2, photo, view, cache, mirrored)
            found += [] if points is None else [points]
    return Pose(np.mean(found[1:] or found, axis=0))


def _points_near(
    place: complex, reach: float, photo: Image.Image, view: View, cache: Path, mirrored: bool = False
) -> np.ndarray | None:
    picture = view.of(photo)
    shares = find_faces(picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else picture, cache)[1]
    if mirrored:
        shares = (shares * (-1, 1) + (1, 0))[:, _MIRRORED]
    faces = view.origin + view.step * (shares @ np.array([view.size[0], view.size[1] * 1j]))
    near = (points for points in faces if abs(points.mean() - place) < reach and points[0] != points[1])
    return min(near, key=lambda points: abs(points.mean() - place), default=None)
