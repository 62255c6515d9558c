"""Build rankviz/axes/age_scale.json, and print the tables on ages in docs/methods.md.

    python scripts/fit_ages.py DATA_FOLDER

Run it again whenever the age preset or the face crops change. Held-out faces are only ever scored.
"""

import itertools
import sys
from pathlib import Path

import msgspec
import numpy as np
from fit_presets import as_in_a_snapshot, encoder, faces_of_known_age, workspace
from scipy.stats import t

import rankviz.axes
from rankviz import Progress
from rankviz.axes.age_scale import AgeScale
from rankviz.axes.labels import srcc
from rankviz.axes.lifetime import lifetime
from rankviz.axes.presets import PRESETS
from rankviz.indexing.recipe import Recipe

ADULTS = 400  # of each split, aged 21 to 60: more would outweigh the children and the old
BANDS = (1, 3, 6, 13, 21, 31, 46, 61, 76, 117)
LIVES, PHOTOS, NOW = 200, 30, 2026


def scored(files, ages):
    """Found, cropped and embedded as an album's faces are. Scores and ages of those that are found."""
    indexer, features = Recipe(encoder, "faces", False).run_on_files(
        workspace.store, map(str, files), Progress()
    )
    vectors, age_of = features.vectors, dict(zip(map(str, files), ages, strict=True))
    found = [age_of[indexer.catalog.paths[photo]] for photo in vectors.owners[vectors.firsts]]
    return vectors.matrix[vectors.firsts] @ PRESETS["age"].vector, np.array(found)


def samples(data):
    """Train faces, every other one small; then the held-out ones, as they are and small."""
    files, ages, testing = faces_of_known_age(data, random := np.random.default_rng(0))
    is_adult = (ages >= 21) & (ages <= 60)
    train, test = (
        np.r_[np.flatnonzero(part & ~is_adult), random.choice(np.flatnonzero(part & is_adult), ADULTS, False)]
        for part in (~testing, testing)
    )
    mixed = [as_in_a_snapshot(file, random) if at % 2 else file for at, file in enumerate(files[train])]
    small = [as_in_a_snapshot(file, random) for file in files[test]]
    return scored(mixed, ages[train]), scored(files[test], ages[test]), scored(small, ages[test])


def in_years(labels):
    """A label is whole years, and UTKFace's 1 stands for anything under 2."""
    return np.where(labels == 1, 1, labels + 0.5)


def fitted(scores, labels):
    roots, knots = np.sqrt(in_years(labels)), np.linspace(0, 11, 45)
    curve = np.polynomial.Polynomial.fit(roots, scores, 3)
    assert (np.diff(curve(knots)) > 0).all()
    spread = np.quantile(abs(scores - curve(roots)), 0.8) / t.ppf(0.9, 5)
    return AgeScale((knots**2).tolist(), curve(knots).round(5).tolist(), round(float(spread), 5))


def errors(estimates, labels):
    """In the whole years that are shown: how far off, how wide the range is, and whether it holds."""
    low, years, high = np.maximum(estimates.astype(int), 1)
    return np.array([abs(years - labels), high - low, (low <= labels) & (labels <= high)])


def cells(found):
    off, width, held = found.mean(axis=1)
    return f"{off:.1f} | {width:.0f} | {held:.0%}"


def print_by_age(scale, clean, small):
    print("| Age | Faces | Error | Range | In range | Small: error | Range | In range |")
    print("|---" * 8 + "|")
    for low, end in [*itertools.pairwise(BANDS), (BANDS[0], BANDS[-1])]:
        parts = [errors(scale.years(s), ages)[:, (low <= ages) & (ages < end)] for s, ages in (clean, small)]
        band = f"{low} to {end - 1}" if end < BANDS[-1] else f"{low} and over"
        print(f"| {band} | {parts[0].shape[1]} | {cells(parts[0])} | {cells(parts[1])} |")


def print_lives(scale, scores, labels):
    """Lives of up to 40 years. Each photo is another held-out person's face, so they share no look."""
    print("\n| Of 30 photos | Error | Range | In range | Year in range | Order, SRCC |")
    print("|---" * 6 + "|")
    chances = (labels <= 40) / np.bincount(labels)[labels] / np.sqrt(labels)
    for name, dated, scanned in (
        ("None dated", slice(0), slice(0)),
        ("The last 3 dated", slice(-3, None), slice(0)),
        ("Every sixth dated", slice(2, None, 6), slice(0)),
        ("The last 3 dated, the first 15 scanned on one day", slice(-3, None), slice(15)),
    ):
        random, found, years_held, orders = np.random.default_rng(0), [], [], []
        for _ in range(LIVES):
            faces = random.choice(len(labels), PHOTOS, False, chances / chances.sum())
            faces = faces[np.argsort(labels[faces])]
            true = np.sort(1980 + labels[faces] + random.random(PHOTOS))
            dates = np.full(PHOTOS, np.nan)
            dates[dated], dates[scanned] = true[dated], NOW - 1
            life = lifetime(scale, scores[faces], dates, NOW)
            ages = life.ages if life else scale.years(scores[faces])
            found.append(errors(ages, labels[faces]))
            orders.append(srcc(ages[1], true))
            if life:
                low, _, high = life.times.astype(int)
                years_held += list(((low <= true) & (true < high + 1))[dates != true])
        held = f"{np.mean(years_held):.0%}" if years_held else ""
        print(f"| {name} | {cells(np.hstack(found))} | {held} | {np.mean(orders):.2f} |")


if __name__ == "__main__":
    train, clean, small = samples(Path(sys.argv[1]).resolve())
    scale = fitted(*train)
    (Path(rankviz.axes.__file__).parent / "age_scale.json").write_bytes(msgspec.json.encode(scale) + b"\n")
    print(f"Fitted on {len(train[0]):,} faces.\n")
    print_by_age(scale, clean, small)
    print_lives(scale, *clean)
