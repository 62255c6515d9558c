"""The sample album: openly licensed photos that scikit-image ships, in graded edits with known labels."""

import csv
import io
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from rankviz.photos.destination import refuse_library
from rankviz.reading import ends_of, plain_file
from rankviz.writing import replacing, write_whole

# File → credit. Middlebury lets anyone use and publish its images. scikit-image states of each of the others
# that it is CC0, in the public domain, or free of known copyright. Its moon and page have no stated terms.
_LABELLED = {
    "astronaut.png": "NASA",
    "chelsea.png": "Stefan van der Walt",
    "coffee.png": "Rachel Michetti",
    "rocket.jpg": "SpaceX",
    "camera.png": "Lav Varshney",
    "hubble_deep_field.jpg": "NASA",
}
SOURCES = _LABELLED | {
    "brick.png": "CC0Textures",
    "cell.png": "Paul Müller and colleagues",
    "clock_motion.png": "Stefan van der Walt",
    "coins.png": "the Brooklyn Museum",
    "grass.png": "linolafett",
    "gravel.png": "CC0Textures",
    "ihc.png": "the Center for Microscopy and Molecular Imaging",
    "motorcycle_left.png": "Daniel Scharstein and colleagues at Middlebury College",
    "retina.jpg": "Mikael Häggström",
    "text.png": "Wikipedia",
}
_TERMS = "CC0, public domain or otherwise free to publish"
CREDIT = f"Photos by {', '.join(dict.fromkeys(SOURCES.values()))} ({_TERMS}), from scikit-image."
_MORE_KINDS = ("grass.png", "motorcycle_left.png", "page.png", "ihc.png", "brick.png", "coins.png")
_EDITS = {source: 20 if source in _LABELLED else 4 for source in SOURCES}
_LABELS = sum(_EDITS[source] for source in _LABELLED)
_SIZE = (480, 360)


def write_sample_album(folder: Path) -> Path:
    """Writes the photos, and sharpness.csv and brightness.csv to label 120. Whole files are left alone."""
    names = [_name(source, number) for source in SOURCES for number in range(1, _EDITS[source] + 1)]
    wanted = {name for name in (*names, "brightness.csv", "sharpness.csv") if not _is_whole(folder / name)}
    if not wanted:
        return folder
    refuse_library(folder)
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    labels: dict[str, list[tuple[str, str]]] = {"brightness": [], "sharpness": []}
    for source in SOURCES:
        original = _bundled(source)
        # A photo with few edits is to be recognised in each.
        grades = np.linspace(0 if source in _LABELLED else 0.4, 1, _EDITS[source])
        edits = zip(random.permutation(grades).tolist(), random.permutation(grades).tolist(), strict=True)
        for number, (sharpness, brightness) in enumerate(edits, 1):
            name = _name(source, number)
            photo = _reframed(original, random)
            if name in wanted:
                photo = photo.filter(ImageFilter.GaussianBlur(7 * (1 - sharpness) ** 1.5))
                photo = ImageEnhance.Brightness(photo).enhance(0.55 + 0.8 * brightness)
                with replacing(folder / name) as stream:
                    photo.save(stream, "JPEG", quality=90)
            if source in _LABELLED:
                labels["sharpness"].append((name, f"{sharpness:.3f}"))
                labels["brightness"].append((name, f"{brightness:.3f}"))
    credits = [f"{Path(source).stem}-*.jpg: {author}" for source, author in SOURCES.items()]
    (folder / "CREDITS.txt").write_text("\n".join([CREDIT, "", *credits, ""]), encoding="utf-8")
    for edit, rows in labels.items():
        csv.writer(text := io.StringIO()).writerows([("path", "label"), *rows])
        write_whole(folder / f"{edit}.csv", text.getvalue().encode())
    return folder


def is_sample_album(folder: Path) -> bool:
    """Wherever it was written, as for a Space."""
    return all(os.path.isfile(folder / name) for name in ("CREDITS.txt", "sharpness.csv", "astronaut-01.jpg"))


def _name(source: str, number: int) -> str:
    return f"{Path(source).stem}-{number:02}.jpg"


def _is_whole(file: Path) -> bool:
    with suppress(OSError):
        if file.suffix == ".csv":
            return plain_file(file).read_bytes().count(b"\n") > _LABELS
        return ends_of(file, 2, 2) == (b"\xff\xd8", b"\xff\xd9")
    return False


def varied_crops(count: int) -> list[Image.Image]:
    """Squares of scenes, faces, textures and print, near and far: what a model is calibrated on."""
    photos = [_bundled(name) for name in (*_LABELLED, *_MORE_KINDS)]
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
