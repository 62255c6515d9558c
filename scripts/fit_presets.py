"""Build rankviz/axes/presets.json.

    python scripts/fit_presets.py DATA_FOLDER [PRESET ...]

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
from rankviz import Progress, Workspace
from rankviz.axes.axis import pack_array
from rankviz.axes.features import MEASURES, NO_BLOCKS, USUAL_BLOCKS, along, embedding_of, with_blocks
from rankviz.axes.labels import ranks, srcc
from rankviz.axes.presets import PRESETS
from rankviz.encoders import DEFAULT_ENCODER, load_encoder
from rankviz.encoders.base import unit
from rankviz.fitting.words import Words
from rankviz.indexing.recipe import Recipe
from rankviz.photos.decode import as_jpeg

WORDS_IN_AESTHETICS, QUALITY_IN_AESTHETICS = 0.3, 0.85  # of beauty's spread over everyday photos
workspace, encoder = Workspace.default(), load_encoder()


def embed(files, exact=True, blocks=NO_BLOCKS):
    recipe = Recipe(encoder, "photo", exact)
    indexer, features = recipe.run_on_files(workspace.store, map(str, files), Progress(), blocks=blocks)
    catalog, vectors = indexer.catalog, features.vectors
    matrix = features.rows(np.arange(len(vectors)), blocks)
    row_of = dict(zip((catalog.paths[photo] for photo in vectors.owners), matrix, strict=True))
    return np.stack([row_of[str(file)] for file in files])


def ridge(vectors, target, least_penalty=0.3):
    """A personal album is unlike the training set, so the penalty is kept on the strong side."""
    return unit(RidgeCV(least_penalty * np.logspace(0, 2, 9)).fit(vectors, target).coef_)


def reference(data, name, blocks):
    """Train, then test. With blocks, the photos are embedded as an album's are."""
    stored = np.load(data / "reference" / f"{name}.npz")
    vectors, labels = stored["embedding"].astype(np.float32), stored["label"]
    if blocks:
        vectors = embed([data / path for path in stored["path"]], False, blocks)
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


def faces_of_known_age(data, random):
    """Files, ages, and which are held out."""
    folder = data / "utkface"
    train, test = (
        {row["file"] for row in csv.DictReader((folder / f"utk_{part}.csv").open())}
        for part in ("train", "test")
    )
    files = sorted((folder / "UTKFace").iterdir())
    young_or_old = [file.name for file in files if file.name not in train | test]
    held_back = set(random.choice(young_or_old, len(young_or_old) // 5, replace=False))
    testing = np.array([file.name in test | held_back for file in files])
    return np.array(files), np.array([int(file.name.split("_")[0]) for file in files]), testing


def fit_age(data):
    """On the embedding alone: the middle layers add nothing to the order of faces by age."""
    files, ages, testing = faces_of_known_age(data, random := np.random.default_rng(0))
    vectors = embed(files)
    small = embed([as_in_a_snapshot(file, random) for file in files[~testing]], exact=False)
    # A year matters more to a child than to an adult.
    vector = ridge(np.vstack([vectors[~testing], small]), np.tile(np.sqrt(ages[~testing]), 2), 0.1)
    score, children = srcc(vectors[testing] @ vector, ages[testing]), testing & (ages < 21)
    measured = (
        f"SRCC {score:.2f} on {testing.sum():,} held-out UTKFace faces, nearly all aged 21 to 60; "
        f"{srcc(vectors[children] @ vector, ages[children]):.2f} on the {children.sum()} under 21."
    )
    return {"vector": vector, "held_out_srcc": score, "measured_on": measured}


def fit_quality(data, blocks):
    (vectors, labels), (test_vectors, test_labels) = reference(data, "live-challenge", blocks)
    vector = ridge(vectors, ranks(labels))
    score = srcc(test_vectors @ vector, test_labels)
    measured = f"SRCC {score:.2f} on {len(test_labels)} held-out LIVE photos."
    return {"vector": vector, "held_out_srcc": score, "measured_on": measured}


def fit_crowd(data, blocks):
    """Every ShanghaiTech photo shows a crowd. Everyday photos, which seldom do, anchor the empty end."""
    (train_a, test_a), (train_b, test_b) = (reference(data, f"shanghaitech-{part}", blocks) for part in "ab")
    everyday = reference(data, "live-challenge", blocks)[0][0]
    few = embedding_of(everyday) @ prompted("crowd")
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


def fit_aesthetics(data, blocks):
    """Measured as fitted on the train subjects, then fitted again on all, since there are few."""
    folder = data.parent / "albums" / "beauty"
    rows = list(csv.DictReader((folder / "labels.csv").open()))
    beauty = embed([folder / row["path"] for row in rows], False, blocks)
    ratings, train = (
        np.array([float(row["label"]) for row in rows]),
        np.array([row["split"] == "train" for row in rows]),
    )
    live, (test_vectors, test_labels) = reference(data, "live-challenge", blocks)
    words = Words(encoder, workspace.store)
    said = sum(np.diff(words.prompt(*pair).ends, axis=0)[0] for pair in PRESETS["aesthetics"].prompts)

    def mixed(rows):
        beautiful = ridge(embedding_of(beauty[rows]), ranks(ratings[rows]))
        # The beautiful photos are all well made, so quality is told to be the same for them.
        flawless = Ridge(1).fit(
            np.vstack([vectors - vectors.mean(axis=0) for vectors in (live[0], beauty[rows])]),
            np.r_[ranks(live[1]) / len(live[1]) - 0.5, np.zeros(rows.sum())],
            np.r_[np.ones(len(live[1])), np.full(rows.sum(), 2)],
        )
        parts = [with_blocks(part, blocks) for part in (beautiful, said, flawless.coef_)]
        weights = 1, WORDS_IN_AESTHETICS, QUALITY_IN_AESTHETICS
        return unit(sum(w * part / np.std(live[0] @ part) for w, part in zip(weights, parts, strict=True)))

    vector = mixed(np.ones(len(rows), bool))
    score, quality = (
        srcc(beauty[~train] @ mixed(train), ratings[~train]),
        srcc(test_vectors @ vector, test_labels),
    )
    measured = (
        f"SRCC {score:.2f} with people's beauty ratings of {np.sum(~train)} photos of unseen subjects, "
        f"and {quality:.2f} with the quality of {len(test_labels)} held-out LIVE photos."
    )
    return {"vector": vector, "held_out_srcc": score, "measured_on": measured}


def prompted(name):
    return Words(encoder, workspace.store).start_from_prompts(PRESETS[name]).direction


def fitted(name, data):
    if name in MEASURES:
        return {"vector": along(name)}
    if name == "age":
        return fit_age(data)
    if fit := {"quality": fit_quality, "crowd": fit_crowd, "aesthetics": fit_aesthetics}.get(name):
        narrow = fit(data, NO_BLOCKS)
        print(f"{name}, on the embedding alone: {narrow['measured_on']}")
        return fit(data, USUAL_BLOCKS) | {"narrow": narrow["vector"]}
    return {"vector": prompted(name)}


if __name__ == "__main__":
    data, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or PRESETS
    presets = [
        replace(preset, encoder=DEFAULT_ENCODER, **fitted(name, data)) if name in names else preset
        for name, preset in PRESETS.items()
    ]
    lines = b",\n".join(msgspec.json.encode(preset, enc_hook=pack_array) for preset in presets)
    (Path(rankviz.axes.__file__).parent / "presets.json").write_bytes(b"[\n" + lines + b"\n]\n")
    for preset in presets:
        print(f"{preset.name}: {preset.measured_on}")
