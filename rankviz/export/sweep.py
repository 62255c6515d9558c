"""An animation that walks along the axis, from its low end to its high end."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from rankviz.errors import RankvizError, printable
from rankviz.export.contact_sheet import fitted_picture
from rankviz.export.lettering import shortened, write
from rankviz.export.scope import WHOLE_ALBUM, Scope
from rankviz.export.shot import Outcome, Shot
from rankviz.export.strip import FAINT, HIGH, INK, LOW, ordinal, save_marked
from rankviz.jobs import Progress
from rankviz.photos.destination import Destination, format_of, opened

MOST_FRAMES = 120
_WIDTH, _HEIGHT, _FOOT, _MARGIN = 512, 384, 72, 20
_WHOLE_MS, _SHORTEST_MS, _LONGEST_MS, _PAUSE_MS = 12_000, 160, 600, 1200


def write_sweep(
    shots: Sequence[Shot],
    low_name: str,
    high_name: str,
    destination: Destination,
    format: str | None,
    progress: Progress,
    scope: Scope = WHOLE_ALBUM,
) -> Outcome:
    """`written` counts frames. A photo that cannot be read is left out, and reported."""
    format = format_of(destination, format, "gif")
    if format not in ("gif", "webp"):
        raise RankvizError("Save the sweep with a name that ends in .gif or .webp.")
    rising = sorted(shots, key=lambda shot: shot.percentile or 0)
    count = min(len(rising), MOST_FRAMES)
    progress.begin("Drawing the sweep", count, "frames")
    outcome, frames = Outcome(), []
    with opened(destination) as stream:
        for step in range(count):
            shot = rising[round(step * (len(rising) - 1) / max(count - 1, 1))]
            if picture := fitted_picture(shot, (_WIDTH, _HEIGHT), outcome):
                frame = _frame(picture, shot.percentile or 0, low_name, high_name, scope)
                frames.append(_with_palette(frame) if format == "gif" else frame)
            progress.advance()
        if not frames:
            raise RankvizError("There are no readable photos to make a sweep from.")
        durations = [min(max(_WHOLE_MS // len(frames), _SHORTEST_MS), _LONGEST_MS)] * len(frames)
        durations[0] = durations[-1] = _PAUSE_MS
        progress.begin("Saving the sweep")
        save_marked(
            frames[0], stream, format, save_all=True, append_images=frames[1:], duration=durations, loop=0
        )
        progress.check()
    return outcome


def _frame(
    picture: Image.Image, percentile: float, low_name: str, high_name: str, scope: Scope
) -> Image.Image:
    frame = Image.new("RGB", (_WIDTH, _HEIGHT + _FOOT + 16 * scope.partial), "white")
    frame.paste(INK, (0, 0, _WIDTH, _HEIGHT))
    frame.paste(picture, ((_WIDTH - picture.width) // 2, (_HEIGHT - picture.height) // 2))
    pen, left, right, line = ImageDraw.Draw(frame), _MARGIN, _WIDTH - _MARGIN, _HEIGHT + 22
    marker = left + (right - left) * percentile / 100
    pen.line((left, line, right, line), FAINT, 2)
    pen.circle((marker, line), 8, INK)
    for text, x, colour, align in (
        (low_name, left, LOW, 0),
        (f"{ordinal(round(percentile))} percentile", _WIDTH // 2, FAINT, 0.5),
        (high_name, right, HIGH, 1),
    ):
        write(pen, (x, line + 34), shortened(printable(text), 17, _WIDTH / 3 - 10), colour, 17, align)
    if scope.partial:
        write(pen, (_WIDTH // 2, line + 54), f"among {scope.share}", FAINT, 14, 0.5)
    return frame


def _with_palette(frame: Image.Image) -> Image.Image:
    """The caption gets colours of its own, or it would flicker with each photo's palette."""
    photo = frame.crop((0, 0, _WIDTH, _HEIGHT))
    photo = photo.quantize(palette=photo.reduce(3).quantize(224))
    caption = frame.crop((0, _HEIGHT, *frame.size)).quantize(32, Image.Quantize.MAXCOVERAGE)
    both = Image.new("P", frame.size)
    both.paste(photo.point(lambda index: min(index, 223)))
    both.paste(caption.point(lambda index: min(index + 224, 255)), (0, _HEIGHT))
    colours = bytes(photo.getpalette() or ())[: 3 * 224].ljust(3 * 224, b"\0")
    both.putpalette(colours + bytes(caption.getpalette() or ())[: 3 * 32])
    return both
