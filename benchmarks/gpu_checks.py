"""Everything that can run on a GPU, run there and on the CPU. benchmarks/gpu.py calls it."""

import os
from dataclasses import replace
from unittest import mock

import numpy as np
from PIL import ImageEnhance

from rankviz import Progress, Workspace
from rankviz.cluster import HERE
from rankviz.encoders import load_encoder
from rankviz.encoders.base import EXACT, HALF, REDUCED, unit
from rankviz.encoders.clip import ClipEncoder
from rankviz.evaluation.methods import METHODS
from rankviz.evaluation.task import Labelled, Task
from rankviz.indexing.extractors.embedding import Embedding, MiddleLayers
from rankviz.indexing.indexer import Indexer
from rankviz.indexing.recipe import extractors_for
from rankviz.indexing.vectors import Vectors
from rankviz.photos.files import list_files
from rankviz.photos.sample import varied_crops
from rankviz.ranking.search import nearest

# The most that a result may differ, as a share of how much it varies from photo to photo.
FLOAT32, FLOAT16, TRAINED = 0.001, 0.02, 0.1
_TRAINED = {
    "linear": {},
    "mlp": {},
    "prompts": {"ranks": 4},
    "classifier": {"ranks": 4, "epochs": 20},
    "prototypes": {"ranks": 4, "epochs": 20},
    "coop": {"ranks": 4, "epochs": 4},
    "ordinalclip": {"ranks": 4, "epochs": 4},
    "classifier, training a ResNet": {"ranks": 4, "epochs": 1, "image": "timm:resnet10t@untrained"},
    "finetune": {"epochs": 1},
}
_FINE_TUNED, _ITS_WIDTH = "timm:vit_tiny_patch16_224@untrained", 192  # small, for the CPU's sake


def difference(found, expected):
    """Random weights put all photos close together, so a cosine would pass nearly anything."""
    if found.shape != expected.shape:
        return np.inf
    return np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(0))


def labelled_photos(folder, count):
    """The label is the brightness. Every other photo has a face."""
    folder.mkdir()
    scenes, labels = varied_crops(count), np.random.default_rng(0).permutation(np.linspace(0.5, 1.5, count))
    files = [str(folder / f"{number:05}.jpg") for number in range(count)]
    for number, (file, label) in enumerate(zip(files, labels, strict=True)):
        ImageEnhance.Brightness(scenes[number % 2 * number].resize((480, 400))).enhance(label).save(file)
    return files, labels


def embeddings(files, home, kind):
    """Through the indexer, as an album's are."""
    default, store = load_encoder(), Workspace.at(home).store
    encoder = ClipEncoder(default.name, default.model_spec.source.partition(":")[2])  # not yet on a device
    fast = REDUCED if kind == "cpu" else HALF
    for name, variant, view, limit in (
        ("exact photos", EXACT, "photo", FLOAT32),
        ("photos in float32", REDUCED, "photo", FLOAT32),
        ("photos in float16", fast, "photo", FLOAT16),
        ("faces in float16", fast, "faces", FLOAT16),
    ):
        indexer, embedding = (
            Indexer(store, list_files(files)),
            Embedding(encoder, variant, view, store.prepared),
        )
        extractors = [*extractors_for(embedding), layers := MiddleLayers(embedding)]
        indexer.run(extractors, indexer.missing(*extractors), Progress(), HERE, name, 16)
        for part, extractor in (("embedding", embedding), ("middle layers", layers)):
            vectors = indexer.vectors(extractor, indexer.catalog, None, unit=False)
            yield f"{name}: {part}", limit, vectors.matrix[np.lexsort((vectors.faces, vectors.owners))]


def searches():
    matrix = unit(np.random.default_rng(0).standard_normal((100_000, 128), np.float32))
    rows = np.arange(len(matrix))
    vectors = Vectors(matrix, rows, 0 * rows, matrix[:, :0], rows >= 0)
    yield "scores of 100,000 vectors", FLOAT32, vectors.times(matrix[0])
    cosines, found = nearest(matrix[:50], matrix, 20)
    yield "nearest neighbours", FLOAT32, np.vstack([cosines, np.vecdot(matrix[found], matrix[:50, None])])


def predictions(photos, checkpoints):
    train, val = (photos.subset(rows) for rows in np.split(np.arange(len(photos)), [len(photos) * 2 // 3]))
    for name, options in _TRAINED.items():
        method, task = METHODS[name.partition(",")[0]], Task(train, val, load_encoder(), checkpoints / name)
        if name == "finetune":
            narrow = replace(train, vectors=train.vectors[:, :_ITS_WIDTH])
            task = replace(task, train=narrow, encoder=load_encoder(_FINE_TUNED))
        (fitted,) = method.fit(task, method.read(options), Progress())
        yield name, TRAINED, fitted.predict(photos).scores


def results(kind, files, labels, home, shared):
    """Both devices train on the same vectors, which the first leaves in `shared`."""
    for name, limit, values in embeddings(files, home, kind):
        shared.setdefault("vectors", values)
        yield name, limit, values
    yield from searches()
    yield from predictions(Labelled(files, shared["vectors"], labels), home)


def compare(kind, count, scratch):
    """Prints each difference, and returns the names of those that are too large."""
    files, labels, shared, failed = *labelled_photos(scratch / "checked", count), {}, []
    with mock.patch.dict(os.environ, RANKVIZ_DEVICE="cpu"):
        expected = {name: values for name, _, values in results("cpu", files, labels, scratch / "a", shared)}
    for name, limit, values in results(kind, files, labels, scratch / "b", shared):
        agrees = (found := difference(values, expected[name])) <= limit  # which NaN is not
        failed += [] if agrees else [name]
        print(f"{'ok' if agrees else 'FAILED':6} {name:36} differs by {found:.1e}, of {limit} allowed")
    return failed
