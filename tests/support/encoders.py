"""Stand-ins whose right answers are known."""

import zlib

import numpy as np
from PIL import Image

from rankviz.encoders.base import Encoder, unit

CHANNELS = {"red": 0, "green": 1, "blue": 2}


class ColourEncoder(Encoder):
    """A stand-in whose right answers are known: the vector is the photo's 2×2 colours and a constant."""

    def __init__(self):
        super().__init__("colours")
        self.embedded = 0

    def tower(self, variant, cache):
        return self

    def prepare(self, image):
        return np.append(np.asarray(image.resize((2, 2), Image.Resampling.BOX)).ravel() / 255, 8)

    def embed(self, prepared):
        self.embedded += len(prepared)
        return unit(np.stack(prepared))


class WordyColours(ColourEncoder):
    """It knows red, green and blue. Any other words mean something arbitrary."""

    has_text = True

    def embed_text(self, texts):
        def meaning(text):
            vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=13)
            known = [channel for word, channel in CHANNELS.items() if word in text.replace(".", "").split()]
            return 0.01 * vector + np.append(np.tile(np.eye(3)[known[0]], 4), 0) if known else vector

        return unit(np.stack([meaning(text) for text in texts]))
