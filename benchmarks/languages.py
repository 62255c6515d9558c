"""How good an order does one prompt pair give in each language, and which tower is chosen for it?

    python benchmarks/languages.py DATA_FOLDER BEAUTY_ALBUM [--tuning]

DATA_FOLDER is as for evidence.py. BEAUTY_ALBUM holds labels.csv (path, label, split) and its photos.
It scores test photos with the wordings that were kept aside, or with --tuning train photos with the others.
"""

import argparse
import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
from evidence import Concept, load
from open_clip.zero_shot_metadata import IMAGENET_CLASSNAMES

from rankviz import Album
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.labels import srcc
from rankviz.axes.population import Population
from rankviz.axes.prompts import OTHER_LANGUAGES, attribute_pairs, prompt_direction
from rankviz.encoders.language import is_english
from rankviz.fitting.words import Words

Typed = tuple[str, ...]
Pairs = dict[str, dict[str, list[Typed]]]  # by language, then concept


def lines_of(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def read_pairs(tuning: bool) -> Pairs:
    pairs: Pairs = {}
    for language, concept, *wordings in (line.split(" | ") for line in lines_of("languages.txt")):
        chosen = wordings[:2] if tuning else wordings[2:]
        pairs.setdefault(language, {})[concept] = [tuple(pair.split(" / ")) for pair in chosen]
    return pairs


def beauty(album: Album) -> Concept:
    with open(album.folder / "labels.csv", encoding="utf-8") as file:
        rows = {row["path"]: row for row in csv.DictReader(file)}
    vectors = album.source.snapshot.vectors("photo")
    paths = np.array(album.catalog.paths)[vectors.owners]
    labels, split = (np.array([rows[path][column] for path in paths]) for column in ("label", "split"))
    return Concept(vectors.matrix, labels.astype(float), split, paths, [])


def print_orders(words: Words, concepts: dict[str, Concept], pairs: Pairs, split: str) -> None:
    populations = {name: Population.of(one.vectors[one.split == "train"]) for name, one in concepts.items()}
    other, bare = words.encoder.multilingual.embed_text, replace(OTHER_LANGUAGES, ends=("{}",))
    methods = {
        "CLIP's tower": lambda *pair: prompt_direction(words.embed_text, *pair),
        "Multilingual, no templates": lambda *pair: prompt_direction(other, *pair, bare),
        "Multilingual, English's templates": lambda *pair: prompt_direction(other, *pair),
        "rankviz": lambda *pair: words.prompt(*pair).ends,
    }

    def score(name: str, ends: np.ndarray) -> float:
        concept, given = concepts[name], Observations(prompts=[ends], vocabulary=words.vocabulary)
        rows = concept.split == split
        return srcc(concept.vectors[rows] @ fit(given, populations[name]).direction, concept.labels[rows])

    print("| Text | " + " | ".join(pairs) + " | Mean without en |\n" + "|---" * (len(pairs) + 2) + "|")
    for method, embed in methods.items():
        scores = np.array(
            [
                [np.mean([score(name, embed(*pair)) for pair in wordings[name]]) for name in concepts]
                for wordings in pairs.values()
            ]
        )
        print_row(method, scores.mean(axis=1))
    for name, column in zip(concepts, scores.T, strict=True):
        print_row(f"rankviz, {name}", column)


def print_row(title: str, scores: np.ndarray) -> None:
    print(
        f"| {title} | " + " | ".join(f"{one:.2f}" for one in [*scores, scores[1:].mean()]) + " |", flush=True
    )


def with_typo(text: str, rng: random.Random) -> str:
    at = rng.randrange(len(text) - 1)
    letter, following = text[at : at + 2]
    slip = rng.choice(
        [following, following + letter, 2 * letter + following, rng.choice("aeinorstu") + following]
    )
    return text[:at] + slip + text[at + 2 :]


def print_choices(pairs: Pairs, tuning: bool) -> None:
    rng = random.Random(int(not tuning))
    foreign = [pair for language in list(pairs)[1:] for some in pairs[language].values() for pair in some]
    groups: dict[str, list[Typed]] = {
        "Other languages: the pairs above": foreign,
        "English: the vocabulary's pairs": list(attribute_pairs()),
        "English: the same with a typo": [(with_typo(low, rng), high) for low, high in attribute_pairs()],
        "English: one of its words with a typo": [(with_typo(high, rng),) for _, high in attribute_pairs()],
        "English: ImageNet's classes": [(name,) for name in IMAGENET_CLASSNAMES[int(not tuning) :: 4]],
    }
    for line in lines_of("language_guesses.txt"):
        if line.startswith("["):
            groups[line.strip("[]")] = group = []
        else:
            group += [tuple(typed.split(" / ")) for typed in line.split("; ")]
    print("\n| Typed | Right tower | Wrong for |\n|---|---|---|")
    for title, group in groups.items():
        wrong = [" / ".join(typed) for typed in group if is_english(*typed) != title.startswith("English")]
        print(f"| {title} | {len(group) - len(wrong)} of {len(group)} | {', '.join(wrong)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("beauty", type=Path, metavar="BEAUTY_ALBUM")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    album, pairs = Album.open(options.beauty), read_pairs(options.tuning)
    concepts = {
        "age": load(options.folder, "utkface", []),
        "sharpness": load(options.folder, "live-challenge", []),
        "beauty": beauty(album),
        "crowd": load(options.folder, "shanghaitech-b", []),
    }
    print_orders(album.fitter.words, concepts, pairs, "train" if options.tuning else "test")
    print_choices(pairs, options.tuning)


if __name__ == "__main__":
    main()
