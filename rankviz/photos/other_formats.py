"""JPEG XL and Photoshop files as Pillow images: the size at once, and the pixels when they are loaded."""

import io
import logging
import struct
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from rankviz.photos.containers import JXL_CONTAINER, JXL_STREAM, PSD_START, boxes

_JXL_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
logging.getLogger("psd_tools").addHandler(logging.NullHandler())  # it remarks on each block that it skips


class _Whole(ImageFile.ImageFile):
    """Another library decodes it in one go."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        super().__init__(io.BytesIO(data))

    def _open(self) -> None:
        self._mode, self._size = "RGB", self._stated_size()

    def load(self) -> Any:
        if self._data:
            image, self._data = self._decoded(), b""
            self.im, self._mode, self._size, self.palette = image.im, image.mode, image.size, image.palette
        return Image.Image.load(self)

    def _stated_size(self) -> tuple[int, int]:
        raise NotImplementedError

    def _decoded(self) -> Image.Image:
        raise NotImplementedError


class _Photoshop(_Whole):
    format = "PSD"

    def _stated_size(self) -> tuple[int, int]:
        height, width = struct.unpack_from(">II", self._data, 14)
        return width, height

    def _decoded(self) -> Image.Image:
        from psd_tools import PSDImage

        return PSDImage.open(io.BytesIO(self._data)).composite()


class _JpegXl(_Whole):
    format = "JXL"

    def _stated_size(self) -> tuple[int, int]:
        """The codestream's SizeHeader, so that a huge picture is refused before it is decoded."""
        data, start = self._data, 0
        if data.startswith(JXL_CONTAINER):
            start = next(
                at + 4 * (kind == b"jxlp") for kind, at, _ in boxes(data) if kind in (b"jxlc", b"jxlp")
            )
        bits = int.from_bytes(data[start + 2 : start + 12], "little")

        def take(count: int) -> int:
            nonlocal bits
            bits, taken = divmod(bits, 1 << count)
            return taken

        def side() -> int:
            return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

        is_small = take(1)
        height = side()
        if ratio := take(3):
            return height * _JXL_RATIOS[ratio - 1][0] // _JXL_RATIOS[ratio - 1][1], height
        return side(), height

    def _decoded(self) -> Image.Image:
        import imagecodecs

        levels = imagecodecs.jpegxl_decode(self._data, index=0)  # upright
        if levels.dtype == np.uint16:
            levels = (levels >> 8).astype(np.uint8)
        elif levels.dtype != np.uint8:
            levels = (np.nan_to_num(levels).clip(0, 1) * 255 + 0.5).astype(np.uint8)
        return Image.fromarray(levels)


def jpeg_inside(data: bytes) -> bytes | None:
    """The JPEG that a JPEG XL file was packed from, with its colour profile."""
    if data.startswith(JXL_CONTAINER) and any(kind == b"jbrd" for kind, _, _ in boxes(data)):
        import imagecodecs

        with suppress(RuntimeError, ValueError):  # its metadata was edited since, but the pixels still decode
            return bytes(imagecodecs.jpegxl_decode_jpeg(data))
    return None


def open_other(data: bytes) -> ImageFile.ImageFile | None:
    if data.startswith(PSD_START):
        return _Photoshop(data)
    return _JpegXl(data) if data.startswith((JXL_STREAM, JXL_CONTAINER)) else None
