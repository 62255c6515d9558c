"""Build rankviz/axes/presets.json.

    python scripts/fit_presets.py DATA_FOLDER

DATA_FOLDER is laid out as docs/architecture.md describes. Test photos are only ever scored, never fitted.
"""

import csv
import io
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageEnhance
from sklearn.linear_model import Ridge, RidgeCV

import rankviz.axes
from rankviz import Album, Progress, Workspace
from rankviz.axes.axis import pack_array
from rankviz.axes.labels import ranks, srcc
from rankviz.axes.presets import PRESETS
from rankviz.encoders import DEFAULT_ENCODER, load_encoder
from rankviz.encoders.base import unit
from rankviz.indexing.recipe import Recipe
from rankviz.photos.decode import as_jpeg

QUALITY_IN_AESTHETICS = 0.5
workspace, encoder = Workspace.default(), load_encoder()


def embed(files, exact=True):
    recipe = Recipe(encoder, "photo", exact)
    indexer, vectors = recipe.run_on_files(workspace.store, map(str, files), Progress())
    catalog = indexer.catalog
    row_of = dict(zip((catalog.paths[photo] for photo in vectors.owners), vectors.matrix, strict=True))
    return np.stack([row_of[str(file)] for file in files])


def ridge(vectors, target, least_penalty=0.3):
    """A personal album is unlike the training set, so the penalty is kept on the strong side."""
    return unit(RidgeCV(least_penalty * np.logspace(0, 2, 9)).fit(vectors, target).coef_)


def reference(data, name):
    stored = np.load(data / "reference" / f"{name}.npz")
    vectors, labels = stored["embedding"].astype(np.float32), stored["label"]
    return [(vectors[stored["split"] == part], labels[stored["split"] == part]) for part in ("train", "test")]


def as_in_a_snapshot(file, random):
    """Faces in real photos are small, loosely framed and badly lit."""
    copy = workspace.cache / "small faces" / file.name
    side, size = random.uniform(165, 200), int(np.exp(random.uniform(np.log(24), np.log(140))))
    left, top = random.uniform(0, 200 - side, 2)
    light, quality = random.uniform(0.6, 1.2), int(random.integers(55, 95))
    if not copy.exists():
        face = Image.open(file).convert("RGB").resize((size, size), box=(left, top, left + side, top + side))
        face = Image.open(io.BytesIO(as_jpeg(ImageEnhance.Brightness(face).enhance(light), quality)))
        copy.parent.mkdir(exist_ok=True)
        face.resize((224, 224)).save(copy, quality=95)
    return copy


def fit_age(data):
    folder, random = data / "utkface", np.random.default_rng(0)
    train, test = (
        {row["file"] for row in csv.DictReader((folder / f"utk_{part}.csv").open())}
        for part in ("train", "test")
    )
    files = sorted((folder / "UTKFace").iterdir())
    young_or_old = [file.name for file in files if file.name not in train | test]
    held_back = set(random.choice(young_or_old, len(young_or_old) // 5, replace=False))
    testing = np.array([file.name in test | held_back for file in files])
    ages, vectors = np.array([int(file.name.split("_")[0]) for file in files]), embed(files)
    small = embed([as_in_a_snapshot(file, random) for file in np.array(files)[~testing]], exact=False)
    # A year matters more to a child than to an adult.
    vector = ridge(np.vstack([vectors[~testing], small]), np.tile(np.sqrt(ages[~testing]), 2), 0.1)
    score, children = srcc(vectors[testing] @ vector, ages[testing]), testing & (ages < 21)
    measured = (
        f"SRCC {score:.2f} on {testing.sum():,} held-out UTKFace faces, nearly all aged 21 to 60; "
        f"{srcc(vectors[children] @ vector, ages[children]):.2f} on the {children.sum()} under 21."
    )
    return {"vector": vector, "held_out_srcc": score, "measured_on": measured}


def fit_quality(data):
    (vectors, labels), (test_vectors, test_labels) = reference(data, "live-challenge")
    vector = ridge(vectors, ranks(labels))
    score = srcc(test_vectors @ vector, test_labels)
    measured = f"SRCC {score:.2f} on {len(test_labels)} held-out LIVE photos."
    return {"vector": vector, "held_out_srcc": score, "measured_on": measured}


def fit_crowd(data, everyday):
    """Every ShanghaiTech photo shows a crowd. Everyday photos, which seldom do, anchor the empty end."""
    (train_a, test_a), (train_b, test_b) = (reference(data, f"shanghaitech-{part}") for part in "ab")
    few = everyday @ PROMPTED["crowd"]
    few = np.interp(ranks(few) / len(few), [0, 0.6, 0.95, 1], [0, 0.3, 1.5, 3])  # model-labelled log counts
    vectors = np.vstack([train_a[0], train_b[0], everyday])
    is_everyday = np.arange(len(vectors)) >= len(vectors) - len(everyday)
    # An extra column takes up part of what tells the two kinds of photo apart, other than their people.
    model = Ridge(0.1).fit(
        np.column_stack([vectors, 0.3 * is_everyday]),
        np.r_[np.log1p(train_a[1]), np.log1p(train_b[1]), few],
        np.where(is_everyday, 0.2, 1),
    )
    vector = unit(model.coef_[:-1])
    a, b = (srcc(vectors @ vector, counts) for vectors, counts in (test_a, test_b))
    measured = f"SRCC {a:.2f} and {b:.2f} on the test photos of ShanghaiTech A and B."
    return {"vector": vector, "held_out_srcc": min(a, b), "measured_on": measured}


def fit_aesthetics(data, everyday, quality):
    """By eye, the plain sum of the prompts puts more photos worth framing on top than the estimator does."""
    words = sum(
        np.diff(album.fitter.words.prompt(*pair).ends, axis=0)[0] for pair in PRESETS["aesthetics"].prompts
    )
    prompted, fitted = (vector / np.std(everyday @ vector) for vector in (words, quality))
    vector = unit(prompted + QUALITY_IN_AESTHETICS * fitted)
    _, (test_vectors, test_labels) = reference(data, "live-challenge")
    proxy = srcc(test_vectors @ vector, test_labels)
    return {
        "vector": vector,
        "measured_on": f"Not measured. As a proxy only: SRCC {proxy:.2f} with LIVE's quality scores.",
    }


if __name__ == "__main__":
    data = Path(sys.argv[1]).resolve()
    album = Album.open(data, workspace=workspace, index=False)
    PROMPTED = {name: album.gatherer.start_from_prompts(preset).direction for name, preset in PRESETS.items()}
    everyday = reference(data, "live-challenge")[0][0]
    fitted = {"age": fit_age(data), "quality": fit_quality(data), "crowd": fit_crowd(data, everyday)}
    fitted["aesthetics"] = fit_aesthetics(data, everyday, fitted["quality"]["vector"])
    presets = [
        replace(preset, encoder=DEFAULT_ENCODER, **fitted.get(name, {"vector": PROMPTED[name]}))
        for name, preset in PRESETS.items()
    ]
    lines = b",\n".join(msgspec.json.encode(preset, enc_hook=pack_array) for preset in presets)
    (Path(rankviz.axes.__file__).parent / "presets.json").write_bytes(b"[\n" + lines + b"\n]\n")
    for preset in presets:
        print(f"{preset.name}: {preset.measured_on}")
