"""Whether sharpness finds the frame in focus, follows people's ratings, and ignores all else.

    python benchmarks/sharpness.py DATA_FOLDER SCRATCH_FOLDER [BURSTS_PER_PHOTO]

Frames are grey, which takes a third of the time; sharpness reads only the grey levels.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import median_seconds
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from rankviz.axes.labels import srcc
from rankviz.photos.decode import as_jpeg, decode, reduced
from rankviz.photos.sample import write_sample_album
from rankviz.photos.sharpness import SIDE, sharpness_of

PIXELS = 12e6
SHIFT = 40
BLANK_WALL = "User Comment Encoding.jpg"  # it has no edge to focus on, so it is counted apart


def defocused(photo, amount, random):
    return photo.filter(ImageFilter.GaussianBlur(amount))


def shaken(photo, amount, random):
    """A streak of 6 to 12 px, which spreads as far as the defocus does, in one direction."""
    pixels, steps = np.asarray(photo), round(3 * amount)
    down, across = ((0, 1), (1, 0), (0.7, 0.7), (0.7, -0.7))[random.integers(4)]
    total = np.zeros(pixels.shape, np.uint16)
    for step in range(steps):
        total += np.roll(pixels, (round(step * down), round(step * across)), (0, 1))
    return Image.fromarray(((total + steps // 2) // steps).astype(np.uint8))


def middle(photo, share):
    mask, radius = Image.new("L", photo.size), (share * photo.width * photo.height / np.pi) ** 0.5
    ImageDraw.Draw(mask).circle((photo.width / 2, photo.height / 2), radius, 255)
    return mask.reduce(16).filter(ImageFilter.GaussianBlur(3)).resize(photo.size, Image.Resampling.BILINEAR)


def only_subject_defocused(photo, amount, random):
    """The frame's corners and ends stay sharp."""
    return Image.composite(defocused(photo, amount, random), photo, middle(photo, 0.9))


def with_soft_background(photo, share=0.15):
    soft = photo.reduce(4).filter(ImageFilter.GaussianBlur(min(photo.size) / 600))
    return Image.composite(photo, soft.resize(photo.size, Image.Resampling.BILINEAR), middle(photo, share))


# Name → the scene, what spoils a frame, and the range of the noise in grey levels.
KINDS = {
    "defocus": (lambda photo: photo, defocused, (2, 4)),
    "defocus, no added noise": (lambda photo: photo, defocused, (0, 0)),
    "motion": (lambda photo: photo, shaken, (2, 4)),
    "dark and noisy": (lambda photo: photo.point(lambda level: level // 5), defocused, (4, 8)),
    "soft background": (with_soft_background, defocused, (2, 4)),
    "sharp rim": (lambda photo: photo, only_subject_defocused, (2, 4)),
}


def camera_photos(data):
    for file in sorted((data / "camera").iterdir()):
        photo = decode(file.read_bytes()).convert("L")
        scale = (PIXELS / photo.width / photo.height) ** 0.5
        yield file.name, photo.resize((round(photo.width * scale), round(photo.height * scale)))


def bursts(data, per_photo, seed):
    """Each burst's kind and three JPEGs, the one in focus first. Shift, exposure and noise vary by frame."""
    random = np.random.default_rng(seed)
    grain = random.standard_normal(int(PIXELS * 1.1), np.float32)

    def shot(photo, noise):
        left, top = random.integers(SHIFT, size=2)
        pixels = np.asarray(photo)[top : top - SHIFT, left : left - SHIFT] * np.float32(
            random.uniform(0.9, 1.1)
        )
        pixels += random.uniform(*noise) * grain[random.integers(10**6) :][: pixels.size].reshape(
            pixels.shape
        )
        return as_jpeg(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), 90)

    for name, photo in camera_photos(data):
        for kind, (scene_of, spoil, noise) in KINDS.items():
            scene = scene_of(photo)
            frames = [scene, spoil(scene, 2, random), spoil(scene, random.uniform(2, 4), random)]
            for _ in range(per_photo):
                yield (
                    kind + (" (the blank wall)" if name == BLANK_WALL else ""),
                    [shot(frame, noise) for frame in frames],
                )


def labelled(file, split=None):
    rows = [row for row in csv.DictReader(file.read_text().splitlines()) if row.get("split") == split]
    photos = (decode((file.parent / row["path"]).read_bytes(), SIDE) for row in rows)
    return photos, np.array([float(row["label"]) for row in rows])


def noisy(photo):
    grain = np.random.default_rng(0).normal(0, 5, (photo.height, photo.width))
    return Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8))


EDITS = {
    "half the exposure": lambda photo: ImageEnhance.Brightness(photo).enhance(0.5),
    "half the contrast": lambda photo: ImageEnhance.Contrast(photo).enhance(0.5),
    "noise of 5 levels": noisy,
    "1 MP": lambda photo: reduced(photo, 864),
    "0.3 MP": lambda photo: reduced(photo, 480),
    "soft background": with_soft_background,
    "blur of 4 px but for the rim": lambda photo: only_subject_defocused(photo, 4, None),
    "blur of 4 px": lambda photo: defocused(photo, 4, None),
}


def main(data, scratch, per_photo):
    leads = defaultdict(list)
    for kind, frames in bursts(data, per_photo, seed=1):
        sharp, *others = (sharpness_of(decode(frame, SIDE)) for frame in frames)
        leads[kind].append(sharp - max(others))
    for kind, lead in leads.items():
        print(
            f"{kind}: {np.sum(np.array(lead) > 0)} of {len(lead)} bursts, median lead {np.median(lead):.2f}"
        )

    for name, file, split in (
        ("LIVE's test photos", data / "live-challenge" / "labels.csv", "test"),
        ("sample album", write_sample_album(scratch / "sample") / "sharpness.csv", None),
    ):
        photos, labels = labelled(file, split)
        scores = np.array([sharpness_of(photo) for photo in photos])
        print(f"{name}: SRCC {srcc(scores, labels):.2f}, mean {scores.mean():.2f}, SD {scores.std():.2f}")

    photos = [photo for name, photo in camera_photos(data) if name != BLANK_WALL]
    before = np.array([sharpness_of(photo) for photo in photos])
    print("camera photos:", before.round(2))
    for name, edit in EDITS.items():
        changes = [sharpness_of(edit(photo)) for photo in photos] - before
        print(f"{name}: median change {np.median(changes):+.2f}, largest {np.abs(changes).max():.2f}")
    photo = reduced(photos[0], SIDE).convert("RGB")
    print(f"{1000 * median_seconds(lambda: sharpness_of(photo), 21):.0f} ms a photo")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 4)
