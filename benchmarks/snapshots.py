"""The age preset on small faces in everyday scenes: python benchmarks/snapshots.py DATA_FOLDER"""

import csv
import sys
from pathlib import Path

from scipy.stats import spearmanr

from rankviz import Album

if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "snapshots"
    with open(folder / "labels.csv") as file:
        ages = {row["path"].removeprefix("images/"): row["label"] for row in csv.DictReader(file)}
    ranking = Album.open(folder / "images", index=False).rank("age")
    faces = [(photo.score, float(ages[photo.path])) for photo in ranking if ages[photo.path]]
    print(f"SRCC {spearmanr(*zip(*faces, strict=True)).statistic:.3f}", end=" | ")
    print(f"ranked: {len(faces)} faces and {len(ranking) - len(faces)} empty scenes, of {len(ages)} photos")
