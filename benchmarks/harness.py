"""Timing, and albums to time on."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz import Workspace
from rankviz.encoders import load_encoder
from rankviz.encoders.base import INT8, unit
from rankviz.indexing.extractor import Photo
from rankviz.indexing.extractors.embedding import Embedding, MiddleLayers
from rankviz.indexing.extractors.measures import Tone
from rankviz.indexing.extractors.metadata import MetadataReader
from rankviz.indexing.recipe import extractors_for
from rankviz.photos.decode import decode, thumbnail_of
from rankviz.photos.files import list_folder
from rankviz.store.catalog import content_of
from rankviz.store.index import WHOLE_PHOTO, Indexed, Output, as_float32

RANKVIZ = [sys.executable, "-m", "rankviz"]


def median_seconds(work, repeats=5, clock=time.perf_counter):
    seconds = []
    for _ in range(repeats):
        start = clock()
        work()
        seconds.append(clock() - start)
    return statistics.median(seconds)


def run(command, cwd=None, **environment):
    """Seconds for the whole process."""
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def without_index(home):
    """Forget the photos, and keep the prepared models."""
    for file in Path(home).glob("cache/index.db*"):
        file.unlink()
    return home


def camera_album(data, folder, count=400):
    """Distinct JPEGs at the cameras' own sizes and compression: each original, shifted by its own amount."""
    folder.mkdir(parents=True, exist_ok=True)
    originals = sorted((data / "camera").iterdir())
    for first, original in enumerate(originals):
        names = [n for n in range(first, count, len(originals)) if not (folder / f"{n:04}.jpg").exists()]
        if names:
            header, pixels = Image.open(original), np.asarray(decode(original.read_bytes()))
        for number in names:
            shifted = Image.fromarray(np.roll(pixels, 16 * number, axis=1))
            shifted.save(folder / f"{number:04}.jpg", qtables=header.quantization, subsampling="4:2:2")
    return folder


def small_album(data, folder, count=2000):
    folder.mkdir(parents=True, exist_ok=True)
    distinct = {
        content_of(file.read_bytes()): file for file in sorted((data / "utkface" / "UTKFace").iterdir())
    }
    for file in list(distinct.values())[:count]:
        shutil.copyfile(file, folder / file.name)
    return folder


def indexed_album(data, scratch, count):
    """An album that counts as indexed, photos and faces: LIVE's vectors with noise, behind empty files."""
    folder, workspace = scratch / f"album-{count}", Workspace.at(scratch / f"home-{count}")
    if (scratch / f"done-{count}").exists():
        return folder, workspace
    for number in range(count):
        (folder / f"{number // 500:04}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number // 500:04}" / f"IMG_{number:07}.jpg").touch()
    real = np.load(data / "reference" / "live-challenge.npz")["embedding"].astype(np.float32)
    photos = sorted((data / "live-challenge" / "images").iterdir())[:50]
    thumbnails = [thumbnail_of(decode(file.read_bytes(), 224)) for file in photos]
    listing, random = list_folder(folder), np.random.default_rng(0)
    box, metadata = as_float32(np.array([0.2, 0.2, 0.8, 0.8])), MetadataReader().extract(Photo(b"", 0, {}))
    for view, face, boxes in (("photo", WHOLE_PHOTO, b""), ("faces", 0, box)):
        embedding = Embedding(load_encoder(), INT8, view, workspace.cache)
        others, layers = extractors_for(embedding), MiddleLayers(embedding)
        for start in range(0, count, 1000):
            batch = []
            for number in range(start, min(start + 1000, count)):
                vectors = unit(real[[number % len(real)]] + random.normal(0, 0.02, (1, 512)))
                outputs = {other.key: Output() for other in others} | {
                    MetadataReader().key: metadata,
                    layers.key: Output(1, as_float32(random.normal(0, 0.07, 256))),
                    Tone().key: Output(1, as_float32(random.normal(0, 0.12, 4))),
                    embedding.key: Output(1, as_float32(vectors), boxes, {face: thumbnails[number % 50]}),
                }
                result = Indexed(content_of(b"%d" % number), outputs=outputs)
                batch.append((str(folder / listing.paths[number]), listing.stamps[number], result))
            workspace.store.commit(batch)
    (scratch / f"done-{count}").touch()
    return folder, workspace
