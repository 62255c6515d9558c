"""How good an order does each kind of evidence give, beside the paper's formulas?

    python benchmarks/evidence.py DATA_FOLDER [--draws 40] [--split test] [--narrow]

DATA_FOLDER is laid out as docs/architecture.md describes. The photos are embedded as an album's are, into
RANKVIZ_HOME; `--narrow` uses the embedding alone.
Evidence always comes from train photos. `--split train` scores on a held-back third of them, for tuning.
"""

import argparse
import csv
import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz import Progress, Workspace
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.evidence import Evidence
from rankviz.axes.features import COLUMNS, NO_BLOCKS, USUAL_BLOCKS, Blocks, embedding_of, with_blocks
from rankviz.axes.labels import srcc, summarise_labels
from rankviz.axes.paper import paper_extremes, paper_prompts
from rankviz.axes.population import Population
from rankviz.encoders import load_encoder
from rankviz.fitting.words import Words
from rankviz.indexing.recipe import Recipe

ANSWERS = 30
Pairs = Sequence[tuple[str, str]]

AGE = [
    ("a young person", "an old person"),
    ("young", "old"),
    ("a photo of a child", "a photo of an elderly person"),
    ("a youthful face", "an aged face"),
]
CROWD = [
    ("an empty place", "a crowded place"),
    ("few people", "many people"),
    ("a small crowd", "a huge crowd"),
    ("empty", "crowded"),
]
QUALITY = [
    ("a bad photo", "a good photo"),
    ("blurry", "sharp"),
    ("low quality", "high quality"),
    ("an ugly photo", "a beautiful photo"),
]
GENDER = [("a man", "a woman"), ("male", "female")]
RATED = {
    "Beauty": ("label", [("ugly", "beautiful"), ("a plain photo", "a beautiful photo")]),
    "Valence": ("valence", [("unpleasant", "pleasant"), ("sad", "happy")]),
    "Arousal": ("arousal", [("calm", "exciting"), ("boring", "thrilling")]),
}
PIXEL_PROMPTS = {
    "Brightness": [("dark", "bright"), ("a dark photo", "a bright photo")],
    "Colourfulness": [("grey", "colourful"), ("dull colours", "vivid colours")],
    "Warmth": [("cool colours", "warm colours"), ("bluish", "reddish")],
    "Contrast": [("low contrast", "high contrast"), ("a flat photo", "a contrasty photo")],
}


@dataclass(frozen=True)
class Concept:
    vectors: np.ndarray
    labels: np.ndarray
    split: np.ndarray
    paths: np.ndarray
    prompts: Pairs


def embedded(files: Sequence[Path], exact: bool = False, blocks: Blocks = USUAL_BLOCKS) -> np.ndarray:
    files = [str(file.resolve()) for file in files]
    recipe = Recipe(load_encoder(), "photo", exact)
    indexer, features = recipe.run_on_files(Workspace.default().store, files, Progress(), blocks=blocks)
    photos = [indexer.catalog.photo_at(file) for file in files]
    return features.rows(features.vectors.first_rows[photos], blocks)


def load(folder: Path, name: str, prompts: Pairs, blocks: Blocks = USUAL_BLOCKS) -> Concept:
    with np.load(folder / "reference" / f"{name}.npz") as data:
        vectors = embedded([folder / path for path in data["path"]], blocks=blocks)
        return Concept(vectors, data["label"], data["split"], data["path"], prompts)


def main_concepts(folder: Path) -> dict[str, Concept]:
    return {
        "UTKFace": load(folder, "utkface", AGE),
        "ST-A": load(folder, "shanghaitech-a", CROWD),
        "ST-B": load(folder, "shanghaitech-b", CROWD),
        "LIVE": load(folder, "live-challenge", QUALITY, frozenset(COLUMNS)),
    }


def other_concepts(folder: Path) -> dict[str, Concept]:
    faces, scenes = load(folder, "utkface", GENDER), load(folder, "live-challenge", [])
    gender = np.array([Path(path).name.split("_")[1] == "1" for path in faces.paths], float)
    concepts = {"Gender": replace(faces, labels=gender)}
    beauty = folder.resolve().parent / "albums" / "beauty"
    rows = list(csv.DictReader((beauty / "labels.csv").open()))
    paths, split = (np.array([row[column] for row in rows]) for column in ("path", "split"))
    vectors = embedded([beauty / path for path in paths])
    for name, (column, prompts) in RATED.items():
        concepts[name] = Concept(
            vectors, np.array([float(row[column]) for row in rows]), split, paths, prompts
        )
    statistics = np.array([pixel_statistics(folder / path) for path in scenes.paths])
    for (name, prompts), labels in zip(PIXEL_PROMPTS.items(), statistics.T, strict=True):
        concepts[name] = replace(scenes, labels=labels, prompts=prompts)
    return concepts


def pixel_statistics(path: Path) -> tuple[float, float, float, float]:
    """Mean luma, colourfulness from opponent colours, mean red minus blue, and the spread of luma."""
    with Image.open(path) as image:
        red, green, blue = np.asarray(image.convert("RGB").reduce(4), float).transpose(2, 0, 1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    first, second = red - green, (red + green) / 2 - blue
    colourfulness = np.hypot(first.std(), second.std()) + 0.3 * np.hypot(first.mean(), second.mean())
    return luma.mean(), colourfulness, (red - blue).mean(), luma.std()


def draw_extremes(labels: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows from the lowest and the highest 5% (at least 8 photos), breaking ties at random."""
    order = np.lexsort((rng.random(len(labels)), labels))
    width = max(8, len(labels) // 20)
    return rng.choice(order[:width], count, replace=False), rng.choice(order[-width:], count, replace=False)


def refine(
    evidence: Observations,
    population: Population,
    vectors: np.ndarray,
    labels: np.ndarray,
    wrong_every: int | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Answer the estimator's own questions from the labels. A wrong answer is reversed, and never "same"."""
    wrong = rng.choice(ANSWERS, ANSWERS // wrong_every, replace=False) if wrong_every else ()
    answers: list[tuple[int, int, bool]] = []
    posterior = fit(evidence, population)
    for turn in range(ANSWERS):
        low, high = sorted(posterior.choose_pair(vectors, rng), key=lambda row: labels[row])
        answers.append((high, low, False) if turn in wrong else (low, high, labels[low] == labels[high]))
        lower, higher, same = map(np.array, zip(*answers, strict=True))
        answered = replace(evidence, lower=vectors[lower], higher=vectors[higher], same=same)
        posterior = fit(answered, population)
    return posterior.direction


def measure(concept: Concept, words: Words, blocks: Blocks, draws: int, split: str) -> dict[str, float]:
    """Return the mean SRCC of each method over the draws."""
    known, scored = np.flatnonzero(concept.split == "train"), np.flatnonzero(concept.split == "test")
    if split == "train":
        known, scored = np.setdiff1d(known, known[::3]), known[::3]
    labels, plain = (
        concept.labels[known],
        [paper_prompts(*words.embed_text(pair)) for pair in concept.prompts],
    )
    said = [words.prompt(*pair) for pair in concept.prompts]
    said = [Evidence(prompts=(one if blocks else replace(one, measure=None),)) for one in said]

    @functools.cache
    def album(blocks: Blocks) -> tuple[np.ndarray, Population]:
        return (vectors := with_blocks(concept.vectors[known], blocks)), Population.of(vectors)

    vectors, population = album(blocks)
    nothing = Evidence().observations(words.vocabulary, "", blocks, population.mean)
    directions: dict[str, list[np.ndarray]] = defaultdict(list)
    for draw in range(draws):
        rng = np.random.default_rng(draw)
        ends = draw_extremes(labels, 1, rng)
        low, high = (vectors[rows] for rows in ends)
        lows, highs = (vectors[rows] for rows in draw_extremes(labels, 5, rng))
        photos, prompt = replace(nothing, low=low, high=high), said[draw % len(said)]
        worded, of_worded = album(blocks | prompt.blocks)  # words may ask for one more block
        both = prompt.observations(words.vocabulary, "", blocks | prompt.blocks, of_worded.mean)
        both = replace(both, low=worded[ends[0]], high=worded[ends[1]])
        found = {
            "Paper: one prompt pair": plain[draw % len(plain)],
            "One prompt pair": fit(replace(both, low=None, high=None), of_worded).direction,
            "Paper: two photos": paper_extremes(embedding_of(low), embedding_of(high)),
            "Two photos": fit(photos, population).direction,
            "Paper: ten photos": paper_extremes(embedding_of(lows), embedding_of(highs)),
            "Ten photos": fit(replace(photos, low=lows, high=highs), population).direction,
            "Two photos and one prompt pair": fit(both, of_worded).direction,
            f"Then {ANSWERS} answers": refine(both, of_worded, worded, labels, None, rng),
            "The same, one answer in ten wrong": refine(both, of_worded, worded, labels, 10, rng),
        }
        for method, direction in found.items():
            directions[method].append(direction)
    directions["All labels"] = [summarise_labels(vectors, labels).direction]
    unseen, truth = concept.vectors[scored], concept.labels[scored]
    return {
        method: float(np.mean([srcc(unseen[:, : len(direction)] @ direction, truth) for direction in fitted]))
        for method, fitted in directions.items()
    }


def print_table(columns: dict[str, dict[str, float]]) -> None:
    print("| Evidence | " + " | ".join(columns) + " | Mean |")
    print("|---" * (len(columns) + 2) + "|")
    for method in next(iter(columns.values())):
        row = [column[method] for column in columns.values()]
        print(f"| {method} | " + " | ".join(f"{value:.3f}" for value in [*row, np.mean(row)]) + " |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--split", choices=["test", "train"], default="test")
    parser.add_argument("--narrow", action="store_true")
    options = parser.parse_args()
    words = Words(load_encoder(), Workspace.default().store)
    blocks = NO_BLOCKS if options.narrow else USUAL_BLOCKS
    for concepts in (main_concepts(options.folder), other_concepts(options.folder)):
        print_table(
            {
                name: measure(concept, words, blocks, options.draws, options.split)
                for name, concept in concepts.items()
            }
        )


if __name__ == "__main__":
    main()
