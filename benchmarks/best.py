"""The best N, varied: python benchmarks/best.py RATED_FOLDER SCRATCH_FOLDER

RATED_FOLDER holds labels.csv, with each photo's path, mean rating (label) and split.
"""

import csv
import functools
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import rankdata

from rankviz import Album
from rankviz.axes.axis import Axis
from rankviz.encoders.base import unit
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.facts import Facts
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import AxisScorer
from rankviz.ranking.snapshot import Derived, Snapshot
from rankviz.store.catalog import Catalog, content_of


def cropped_thrice(rated, rows, folder):
    """Each crop keeps 70 to 90% of each side, anywhere in the picture."""
    random = np.random.default_rng(0)
    for row in rows:
        (folder / row["split"]).mkdir(parents=True, exist_ok=True)
        picture = Image.open(rated / row["path"]).convert("RGB")
        for crop in range(3):
            sides = random.uniform(0.7, 0.9, 2)
            corner = random.uniform(0, 1 - sides)
            box = np.r_[corner, corner + sides] * np.tile(picture.size, 2)
            if not (file := folder / row["split"] / f"{Path(row['path']).stem}-{crop}.jpg").exists():
                picture.crop(tuple(box.round())).save(file, quality=90)
    return folder


def picture_of(path):
    return Path(path).stem.split("-")[0]


def report(title, ranking, ratings):
    pictures = sorted(set(map(picture_of, ranking.paths)))
    places = rankdata([ratings[picture] for picture in pictures]) - 1
    percentiles = dict(zip(pictures, 100 * places / (len(pictures) - 1), strict=True))
    print(f"{title}: {len(pictures)} pictures, three crops of each")
    parts = {"top=20": {"top": 20}} | {f"variety={v}": {"best": 20, "variety": v} for v in (10, 50, 100)}
    for name, part in parts.items():
        chosen = list(map(picture_of, ranking.select(**part).paths))
        mean = np.mean([percentiles[picture] for picture in chosen])
        print(f"  {name:12} {len(set(chosen))} different, at a mean percentile of {mean:.1f} by the ratings")


def timing(album, count=100_000):
    """The album's vectors with noise, in memory, each with a date and a face."""
    random, real, photos = np.random.default_rng(0), album.source.snapshot.vectors().matrix, np.arange(count)
    matrix = unit(real[photos % len(real)] + 0.02 * random.standard_normal((count, 512), np.float32))
    vectors = Vectors(matrix, photos, 0 * photos, np.empty((count, 0)), np.ones(count, bool))
    contents = [content_of(b"%d" % photo) for photo in range(count)]
    listing = type(album.catalog.listing)(paths=[f"{photo:06}.jpg" for photo in range(count)])
    catalog = Catalog(album.catalog.store, listing, "", contents, {}, dict)
    snapshot = Snapshot(catalog, 1, lambda _: Features(vectors), Derived(album.encoder.cut_offs))
    snapshot.facts = Facts(random.uniform(0, 3e8, count), 0 * photos, 0 * photos, {}, {})
    ranking = Ranking.of(snapshot, AxisScorer(Axis(album.encoder.name, real[0] - real[3])))
    choose = functools.partial(ranking.select, best=100)
    for turn in ("first", "again"):
        start = time.perf_counter()
        chosen = choose().paths
        print(f"{len(chosen)} of {count:,}, {turn}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    rated, scratch = map(Path, sys.argv[1:])
    with open(rated / "labels.csv") as file:
        rows = list(csv.DictReader(file))
    ratings = {Path(row["path"]).stem: float(row["label"]) for row in rows}
    album = Album.open(cropped_thrice(rated, rows, scratch / "thrice"))
    report("The aesthetics preset, fitted on these photos", album.rank("aesthetics"), ratings)
    labels = {path: ratings[picture_of(path)] for path in album.catalog.paths if path.startswith("train/")}
    held_out = Album.open(album.folder / "test").rank(album.axis(labels=labels))
    report("Fitted on the train subjects, scored on the test ones", held_out, ratings)
    timing(album)
