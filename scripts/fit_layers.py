"""Fix the principal components of the default encoder's middle layers. No label is read.

    python scripts/fit_layers.py DATA_FOLDER

Stored vectors and axes are in these coordinates, so a released file must never be fitted again.
"""

import csv
import sys
from pathlib import Path

import numpy as np

import rankviz.encoders
from rankviz import Progress, Workspace
from rankviz.axes.features import COLUMNS
from rankviz.encoders.onnx.integer_model import IntegerModel
from rankviz.photos.decode import decode

TOTAL_VARIANCE = 1.2  # about 2.5 times that of the embedding over everyday photos
PHOTOS = {"utkface": 400, "shanghaitech-a": 200, "shanghaitech-b": 150, "live-challenge": 800}


def train_photos(data):
    for name, count in PHOTOS.items():
        stored = np.load(data / "reference" / f"{name}.npz")
        paths = np.random.default_rng(0).permutation(stored["path"][stored["split"] == "train"])
        yield from (data / path for path in paths[:count])
    beauty = data.parent / "albums" / "beauty"
    rows = csv.DictReader((beauty / "labels.csv").open())
    yield from (beauty / row["path"] for row in rows if row["split"] == "train")


if __name__ == "__main__":
    checkpoint = rankviz.encoders.load_encoder().model_spec.checkpoint
    model = IntegerModel(checkpoint, Workspace.default().cache)
    model.prepare(Progress())
    tower = model.tower()
    photos = [
        tower.prepare(decode(file.read_bytes(), 224)) for file in train_photos(Path(sys.argv[1]).resolve())
    ]
    means = tower.embed_with_layers(photos)[1]
    centre, spread = means.mean(axis=0), means.std(axis=0)
    _, lengths, components = np.linalg.svd((means - centre) / spread, full_matrices=False)
    kept = COLUMNS["layers"].stop - COLUMNS["layers"].start
    gain = np.sqrt(TOTAL_VARIANCE * len(means) / np.square(lengths[:kept]).sum())
    np.savez_compressed(
        Path(rankviz.encoders.__file__).parent / f"{checkpoint.name}-layers.npz",
        centre=centre,
        scale=(gain / spread).astype(np.float32),
        components=components[:kept].astype(np.float16),
    )
