"""How many faces are found, and how fast: python benchmarks/faces.py DATA SCRATCH [speed turned recall]

The baseline is plain MTCNN, upright at 480 pixels, as in 0.1.0. Times are the processor's, over all cores.
"""

import csv
import io
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import camera_album, without_index
from PIL import Image

from rankviz import Album, Progress, Workspace
from rankviz.encoders import load_encoder
from rankviz.encoders.runtimes import VARIANTS, choose_variant
from rankviz.photos import faces
from rankviz.photos.decode import decode, thumbnail_of
from rankviz.photos.mtcnn import Effort, Mtcnn

BLURRED = 0.75  # of `faces.detail_of`


def images(folder):
    return sorted((folder / "images").iterdir())


def each(work, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def passes_glance(file, turns=0):
    photo = decode(file.read_bytes(), 224).rotate(90 * turns, expand=True)
    return faces.may_show_a_face(decode(thumbnail_of(photo)), cache)


def baseline(photo):
    return plain.detect(photo, 20, Effort((0.405, 0.847, 2.944)))[0] / np.tile(photo.size, 2)


def compare(file):
    """For each of the baseline's faces: whether it is sharp, is found, and its photo passes the glance."""
    if not len(before := baseline(decode(file.read_bytes(), 480))):
        return []
    photo = decode(file.read_bytes(), faces.DECODE_SIDE)
    now, passes = faces.find_faces(photo, cache)[0], passes_glance(file)
    centres, rows = (now[:, :2] + now[:, 2:]) / 2, []
    for corners in before.reshape(-1, 2, 2):
        pixels = corners * photo.size
        is_sharp = faces.detail_of(photo, pixels.mean(axis=0), np.ptp(pixels, axis=0).max()) >= BLURRED
        rows.append((is_sharp, ((corners[0] < centres) & (centres < corners[1])).all(axis=1).any(), passes))
    return rows


def recall():
    print("| The baseline's faces | Sharp | Kept | Also after a glance | Blurred | Kept |")
    for folder in (data / "snapshots", data / "live-challenge", albums / "beauty"):
        sharp, kept, passes = np.array([row for rows in each(compare, images(folder)) for row in rows]).T
        counts = sharp, sharp & kept, sharp & kept & passes, ~sharp, ~sharp & kept
        print(f"| {folder.name} |", " | ".join(str(one.sum()) for one in counts), "|", flush=True)
    with open(data / "snapshots" / "labels.csv") as file:
        empty = [data / "snapshots" / row["path"] for row in csv.DictReader(file) if not row["label"]]
    before = sum(each(lambda file: len(baseline(decode(file.read_bytes(), 480))), empty))
    now = sum(each(lambda file: len(faces.find_faces(decode(file.read_bytes()), cache)[0]), empty))
    print(f"False faces in {len(empty)} empty scenes: {now}, and {before} for the baseline")


def turned_portraits():
    def one(numbered):
        turns, file = numbered[0] % 4, numbered[1]
        photo = decode(file.read_bytes()).rotate(90 * turns, expand=True)
        rolls = [faces.roll_of(points, photo.size) for points in faces.find_faces(photo, cache)[1]]
        is_upright = bool(rolls) and (round(rolls[0] / 90) + turns) % 4 == 0
        return len(baseline(photo)) > 0, bool(rolls), is_upright, is_upright and passes_glance(file, turns)

    before, found, upright, glanced = np.sum(each(one, enumerate(images(albums / "families")[:480:4])), 0)
    print(f"Of 120 portraits, 30 each way up: {found} found and {upright} upright,", end=" ")
    print(f"{glanced} also after a glance; the baseline finds {before}", flush=True)


def timed_albums():
    few = camera_album(data, scratch / "jpeg-few", 70)
    group = decode((few / "0001.jpg").read_bytes()).resize((4032, 3024))
    for number, file in enumerate(images(albums / "families")[1:3]):
        group.paste(Image.open(file).resize((1200, 1200)), (600 + 1600 * number, 400))
    for name, count, how in (
        ("jpeg-many", 14, {"format": "JPEG", "quality": 95}),
        ("heic-many", 6, {"format": "HEIF", "thumbnails": [320], "enc_params": {"preset": "ultrafast"}}),
    ):
        if not (scratch / name).exists():
            group.save(buffer := io.BytesIO(), **how)
            write_copies(scratch / name, name[:4], buffer.getvalue(), count)
    write_copies(
        scratch / "heic-few", "heic", (albums / "libraries/formats/with-thumbnail.heic").read_bytes(), 13
    )
    shutil.copy(scratch / "heic-many" / "0.heic", scratch / "heic-few" / "group.heic")
    return [scratch / name for name in ("jpeg-few", "jpeg-many", "heic-few", "heic-many")]


def write_copies(folder, suffix, photo, count):
    """Each differs in bytes that no decoder reads."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        padding = b"\0\0\0\x0cfree" + bytes([0, number]) + b"\xff\xd9"
        (folder / f"{number}.{suffix}").write_bytes(photo + padding)


def milliseconds(folder, *, index_first):
    """For each photo: to index, and then to sort by age."""
    workspace.store.clear()
    start = time.process_time()
    album = Album.open(folder, workspace=workspace, index=index_first)
    indexed, ranking = time.process_time(), album.rank("age")
    each_photo = 1000 / len(album.catalog.paths)
    return (indexed - start) * each_photo, (time.process_time() - indexed) * each_photo, ranking


def speed():
    choose_variant(load_encoder(), dict.fromkeys(VARIANTS, 100_000), cache, Progress())  # as a large album
    folders = timed_albums()
    milliseconds(folders[1], index_first=True)  # loads the models
    print("| ms a photo | With a face | Index | Then age | Ratio | Age alone |", flush=True)
    for folder in folders:
        index, age, ranking = milliseconds(folder, index_first=True)
        alone, share = (
            milliseconds(folder, index_first=False)[1],
            f"{len(ranking)} of {len(ranking.catalog.paths)}",
        )
        print(f"| {folder.name} | {share} | {index:.0f} | {age:.0f} | {1 + age / index:.1f} | {alone:.0f} |")


if __name__ == "__main__":
    data, scratch = map(Path, sys.argv[1:3])
    albums, workspace = data.parent / "albums", Workspace.at(without_index(scratch / "home"))
    cache = workspace.cache
    plain = Mtcnn(cache)
    for part in sys.argv[3:] or ("speed", "turned", "recall"):
        {"speed": speed, "turned": turned_portraits, "recall": recall}[part]()
