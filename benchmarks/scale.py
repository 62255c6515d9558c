"""How the library's work grows with the album: python benchmarks/scale.py DATA_FOLDER SCRATCH_FOLDER"""

import io
import json
import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import faiss
import numpy as np
from harness import RANKVIZ, indexed_album, median_seconds, run, without_index
from PIL import Image

from rankviz import Album, Axis, Ranking, Workspace
from rankviz.encoders.specs import CLIP_CUT_OFFS
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.photos.files import Listing
from rankviz.ranking.scorers import AxisScorer
from rankviz.ranking.snapshot import Derived, Snapshot
from rankviz.store.catalog import Catalog


def reopening(data, scratch):
    folder, workspace = indexed_album(data, scratch, 40_000)
    Album.open(folder, workspace=workspace)
    walk = median_seconds(
        lambda: [os.stat(os.path.join(top, n)) for top, _, names in os.walk(folder) for n in names], 9
    )
    ours = median_seconds(lambda: Album.open(folder, workspace=workspace), 9)
    ranked = median_seconds(lambda: Album.open(folder, workspace=workspace).rank("quality"))
    command = run([*RANKVIZ, "rank", folder, "--axis", "quality"], RANKVIZ_HOME=workspace.data.parent)
    print(f"Reopen 40,000: {ours:.3f} s, a bare walk {walk:.3f} s ({ours / walk:.2f}x)")
    print(f"  with the first ranking {ranked:.3f} s; `rankviz rank` as a whole process {command:.2f} s")


def reopening_takeout(data, scratch):
    """In CPU time, with a sidecar beside every photo."""
    (scratch := scratch / "takeout").mkdir(parents=True, exist_ok=True)
    folder, workspace = indexed_album(data, scratch, 40_000)
    for number, photo in enumerate(sorted(folder.glob("*/*.jpg"))):
        said = {"title": photo.name, "photoTakenTime": {"timestamp": str(1_400_000_000 + 5000 * number)}}
        Path(f"{photo}.supplemental-metadata.json").write_text(json.dumps(said))

    def reopen():
        return Album.open(folder, workspace=workspace)

    def cpu_seconds(work, repeats=5):
        return median_seconds(work, repeats, time.process_time)

    reopen()
    walk = cpu_seconds(
        lambda: [os.stat(os.path.join(top, n)) for top, _, names in os.walk(folder) for n in names]
    )
    ours = cpu_seconds(reopen)
    first, later = (cpu_seconds(lambda: reopen().date_of("0000/IMG_0000000.jpg"), 1) for _ in range(2))
    print(
        f"Reopen 40,000 with Takeout's sidecars: {ours:.3f} s, a bare walk {walk:.3f} s ({ours / walk:.2f}x)"
    )
    print(f"  with every date {first:.2f} s the first time, then {later:.2f} s")


def full_order(scratch, count=1_000_000):
    random = np.random.default_rng(0)
    matrix = random.standard_normal((count, 512), np.float32)
    axis = Axis("clip-vit-b32", random.standard_normal(512, np.float32))
    listing = Listing([f"{n:07}" for n in range(count)], [0] * count)
    catalog = Catalog(Workspace.at(scratch / "home").store, listing, "", [None] * count, {}, dict)
    vectors = Vectors(
        matrix, np.arange(count), np.zeros(count, np.int16), np.empty((count, 0)), np.ones(count, bool)
    )
    snapshot = Snapshot(catalog, 1, lambda _: Features(vectors), Derived(CLIP_CUT_OFFS))
    ours = median_seconds(lambda: Ranking.of(snapshot, AxisScorer(axis)))
    tracemalloc.start()
    Ranking.of(snapshot, AxisScorer(axis))
    peak = 1 + tracemalloc.get_traced_memory()[1] / matrix.nbytes
    tracemalloc.stop()
    index = faiss.IndexFlatIP(512)
    index.add(matrix)
    theirs = median_seconds(lambda: index.search(axis.vector[None], count))
    print(f"Order 1M: {ours:.3f} s, FAISS {theirs:.3f} s ({theirs / ours:.2f}x), peak {peak:.2f}x")


def features(data, scratch, count):
    folder, workspace = indexed_album(data, scratch, count)
    album = Album.open(folder, workspace=workspace)
    paths = album.catalog.paths
    axis = album.axis(low=paths[0], high=paths[1], low_text="dark", high_text="bright")
    refiner, ranking, oldest = album.refine(axis), album.rank(axis), album.axis("age", face="highest")
    work = {
        "fit and rank": lambda: album.rank(album.axis(low=paths[2], high=paths[3])),
        "rank by oldest face": lambda: album.rank(oldest),
        "pair, answer and rank": lambda: album.rank(refiner.answer(*refiner.next_pair())),
        "strip as PNG": lambda: ranking.strip().save(io.BytesIO()),
        "more like this": lambda: album.similar(paths[5]),
        "two axes": lambda: ranking.against(album.rank(oldest)),
    }
    print(
        f"{count:,} photos:",
        ", ".join(f"{name} {1000 * median_seconds(job, 9):.0f} ms" for name, job in work.items()),
    )


def indexing_memory(scratch, count):
    folder, random = scratch / f"noise-{count}", np.random.default_rng(count)
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((320, 240)).save(
                folder / f"{number}.jpg"
            )
    report = "print([line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1])"
    code = f"import rankviz; rankviz.Album.open({str(folder)!r}); {report}"
    environment = os.environ | {"RANKVIZ_HOME": str(without_index(scratch / "home"))}
    peak = int(subprocess.check_output([sys.executable, "-c", code], env=environment))
    print(f"Peak memory while indexing {count:,} photos: {peak / 1024:.0f} MB")


if __name__ == "__main__":
    data, scratch = (Path(argument).resolve() for argument in sys.argv[1:3])
    reopening(data, scratch)
    reopening_takeout(data, scratch)
    full_order(scratch)
    for size in (1000, 100_000):
        features(data, scratch, size)
    run([*RANKVIZ, "prepare"], RANKVIZ_HOME=scratch / "home")
    for size in (500, 5000):
        indexing_memory(scratch, size)
