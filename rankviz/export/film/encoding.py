"""Stills → H.264 in an MP4, each fading into the next."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from rankviz.export.film.framing import SIZE
from rankviz.jobs import Progress

RATE = 30
_LONGEST_FADE, _FADE_SHARE = 0.7 * RATE, 0.4  # in frames, and of a still's time
_X264 = {"preset": "veryfast", "crf": "20", "profile": "high", "level": "4.0", "g": str(4 * RATE)}
_SRGB = 1, 13  # H.273's primaries and transfer; the last PyAV for macOS 13 has no names for them
_BT709 = 0.1826, 0.6142, 0.0620, 16, -0.1006, -0.3386, 0.4392, 128, 0.4392, -0.3989, -0.0403, 128
_MOST_BITS = {"maxrate": "16M", "bufsize": "24M"}  # what that level allows, with room to spare


def encode(stills: Iterable[Image.Image], count: int, seconds: float, file: Path, progress: Progress) -> None:
    """Two of the `count` stills are held at a time."""
    total = round(seconds * RATE)
    progress.begin("Making the film", total, "frames")
    with av.open(file, "w", "mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", RATE, _X264 | _MOST_BITS)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *SIZE, "yuv420p"
        codec.thread_type = "FRAME"
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = _SRGB
        for number, planes in enumerate(_faded(map(_planes, stills), count, total)):
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            container.mux(stream.encode(frame))
            progress.advance()
        container.mux(stream.encode())


def _planes(still: Image.Image) -> np.ndarray:
    """Converted once for all its frames: mixing these mixes the colours."""
    luma, blue, red = still.convert("RGB", _BT709).split()
    planes = luma.tobytes() + blue.reduce(2).tobytes() + red.reduce(2).tobytes()
    return np.frombuffer(planes, np.uint8).reshape(-1, still.width).copy()


def _faded(stills: Iterator[np.ndarray], count: int, total: int) -> Iterator[np.ndarray]:
    """The last still is held for twice as long, so that the film comes to rest."""
    starts = [round(total * at / (count + 1)) for at in range(count)]
    fade = int(min(_FADE_SHARE * total / (count + 1), _LONGEST_FADE))
    shares = (1 - np.cos(np.linspace(0, np.pi, fade + 2)[1:-1])) / 2
    shown = next(stills)
    for frames, coming in zip(np.diff(starts), stills, strict=True):
        yield from [shown] * (frames - fade)
        pair = Image.fromarray(shown), Image.fromarray(coming)
        yield from (np.array(Image.blend(*pair, share)) for share in shares)
        shown = coming
    yield from [shown] * (total - starts[-1])
