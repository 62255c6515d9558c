"""Brightness, contrast, colourfulness and warmth, straight from the pixels."""

import numpy as np
from PIL import Image

_SIDE = 96  # the whole frame, at one size, so that it matters little how large it was decoded


def tone_of(photo: Image.Image) -> np.ndarray:
    """Mean luma, its spread, Hasler and Süsstrunk's colourfulness, and mean red minus blue; in 0 to 255."""
    pixels = np.asarray(photo.resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32).reshape(-1, 3)
    channels = (
        np.array([[0.299, 0.587, 0.114], [1, -1, 0], [0.5, 0.5, -1], [1, 0, -1]], np.float32) @ pixels.T
    )
    means, spreads = channels.mean(axis=1), channels.std(axis=1)
    colourfulness = np.hypot(*spreads[1:3]) + 0.3 * np.hypot(*means[1:3])
    return np.array([means[0], spreads[0], colourfulness, means[3]], np.float32)
