"""The sample album: openly licensed photos that scikit-image ships, in graded edits with known labels."""

import csv
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

# File → credit. All are in the public domain or CC0.
SOURCES = {
    "astronaut.png": "NASA",
    "chelsea.png": "Stefan van der Walt",
    "coffee.png": "Rachel Michetti",
    "rocket.jpg": "SpaceX",
    "camera.png": "Lav Varshney",
    "hubble_deep_field.jpg": "NASA",
}
CREDIT = f"Photos by {', '.join(dict.fromkeys(SOURCES.values()))} (public domain or CC0), from scikit-image."
_MORE_KINDS = ("grass.png", "motorcycle_left.png", "page.png", "ihc.png", "brick.png", "coins.png")
_EDITS_PER_PHOTO = 20
_SIZE = (480, 360)


def write_sample_album(folder: Path) -> Path:
    """Writes the photos, and a label file for each edit: sharpness.csv and brightness.csv."""
    if (folder / "sharpness.csv").exists():  # written last
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    grades = np.linspace(0, 1, _EDITS_PER_PHOTO)
    labels: dict[str, list[tuple[str, str]]] = {"brightness": [], "sharpness": []}
    for source in SOURCES:
        original = _bundled(source)
        edits = zip(random.permutation(grades).tolist(), random.permutation(grades).tolist(), strict=True)
        for number, (sharpness, brightness) in enumerate(edits, 1):
            name = f"{Path(source).stem}-{number:02}.jpg"
            photo = _reframed(original, random).filter(ImageFilter.GaussianBlur(7 * (1 - sharpness) ** 1.5))
            ImageEnhance.Brightness(photo).enhance(0.55 + 0.8 * brightness).save(folder / name, quality=90)
            labels["sharpness"].append((name, f"{sharpness:.3f}"))
            labels["brightness"].append((name, f"{brightness:.3f}"))
    (folder / "CREDITS.txt").write_text(CREDIT + "\n", encoding="utf-8")
    for edit, rows in labels.items():
        with open(folder / f"{edit}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label"), *rows])
    return folder


def varied_crops(count: int) -> list[Image.Image]:
    """Squares of scenes, faces, textures and print, near and far: what a model is calibrated on."""
    photos = [_bundled(name) for name in (*SOURCES, *_MORE_KINDS)]
    random = np.random.default_rng(0)
    crops = []
    for index in range(count):
        turn, photo = index // len(photos), photos[index % len(photos)]
        side = min(photo.size) * (1, 0.6, 0.3, 0.8, 0.45)[turn % 5]
        left, top = random.uniform(0, photo.width - side), random.uniform(0, photo.height - side)
        crops.append(photo.resize((224, 224), box=(left, top, left + side, top + side)))
    return crops


def _bundled(name: str) -> Image.Image:
    package = find_spec("skimage")  # importing it takes longer than reading its photos
    assert package and package.origin
    return Image.open(Path(package.origin).parent / "data" / name).convert("RGB")


def _reframed(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    width = min(photo.width, photo.height * 4 / 3) * random.uniform(0.8, 1)
    height = width * 3 / 4
    left, top = random.uniform(0, photo.width - width), random.uniform(0, (photo.height - height) / 2)
    return photo.resize(_SIZE, Image.Resampling.LANCZOS, box=(left, top, left + width, top + height))
