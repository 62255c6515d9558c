"""The default runtime against exact embeddings, and the centre crop against the whole frame.

    python benchmarks/fidelity.py DATA_FOLDER SCRATCH_FOLDER [int7]

Each runtime fits an axis on its own train vectors and scores its own test vectors.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import ImageOps

from rankviz.axes.labels import srcc, summarise_labels
from rankviz.encoders import load_encoder
from rankviz.encoders.onnx.integer_model import IntegerModel
from rankviz.jobs import Progress, map_on_threads, usable_cores
from rankviz.photos.decode import decode

SETS = {
    "utkface": "utkface",
    "shanghaitech-a": "shanghaitech",
    "shanghaitech-b": "shanghaitech",
    "live-challenge": "live-challenge",
}
FRAMINGS = {
    "squashed": lambda photo: photo.resize((224, 224)),
    "padded": lambda photo: ImageOps.pad(photo, (224, 224), color="grey"),
}


def main(data, scratch, variant):
    encoder, cache = load_encoder(), scratch / f"fidelity-{variant}"
    verdict = IntegerModel(encoder.model_spec.checkpoint, cache).prepare(Progress(), variant)
    tower = encoder.tower(verdict.variant, cache)

    def embed(files, frame=lambda photo: photo):
        def batch(start):
            photos = [decode(file.read_bytes(), 224) for file in files[start : start + 16]]
            return start, tower.embed([tower.prepare(frame(photo)) for photo in photos])

        batches = dict(map_on_threads(batch, range(0, len(files), 16), usable_cores()))
        return np.concatenate([batches[start] for start in sorted(batches)])

    print(verdict)
    for name, folder in SETS.items():
        stored = np.load(data / "reference" / f"{name}.npz")
        labels, train, test = stored["label"], stored["split"] == "train", stored["split"] == "test"
        used = train | test
        labels, train, test, exact = (
            labels[used],
            train[used],
            test[used],
            stored["embedding"][used].astype(np.float32),
        )
        files = [
            data / path if (data / path).exists() else data / folder / path for path in stored["path"][used]
        ]
        fast = embed(files)

        def scores(vectors, train=train, test=test, labels=labels):
            return vectors[test] @ summarise_labels(vectors[train], labels[train]).direction

        axis = summarise_labels(exact[train], labels[train]).direction
        print(
            f"{name}: cosine {(exact * fast).sum(1).mean():.4f}",
            f"order agreement, one axis {srcc(exact[test] @ axis, fast[test] @ axis):.4f}",
            f"each its own {srcc(scores(exact), scores(fast)):.4f}",
            f"test SRCC exact {srcc(scores(exact), labels[test]):.3f}",
            f"default {srcc(scores(fast), labels[test]):.3f}",
            sep=" | ",
            flush=True,
        )
        if folder == "shanghaitech" and not variant:
            for framing, vectors in {
                "cropped": fast,
                **{k: embed(files, f) for k, f in FRAMINGS.items()},
            }.items():
                held_out = summarise_labels(vectors[train], labels[train]).held_out_srcc
                print(f"  {framing}: train {held_out:.3f}, test {srcc(scores(vectors), labels[test]):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), [*sys.argv, None][3])
