"""How good an order does one prompt pair give in each language, and which tower is chosen for it?

    python benchmarks/languages.py DATA_FOLDER BEAUTY_ALBUM [--tuning]

DATA_FOLDER is as for evidence.py. BEAUTY_ALBUM holds labels.csv (path, label, split) and its photos.
It scores test photos with the wordings that were kept aside, or with --tuning train photos with the others.
"""

import argparse
import csv
import functools
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
from evidence import Concept, embedded, load
from open_clip.zero_shot_metadata import IMAGENET_CLASSNAMES

from rankviz import Workspace
from rankviz.axes.estimator import fit
from rankviz.axes.evidence import Evidence, Prompt
from rankviz.axes.features import COLUMNS, USUAL_BLOCKS, Blocks, with_blocks
from rankviz.axes.labels import srcc
from rankviz.axes.population import Population
from rankviz.axes.prompts import ENGLISH, EmbedText, Templates, attribute_pairs, prompt_direction
from rankviz.encoders import load_encoder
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


def beauty(folder: Path) -> Concept:
    with open(folder / "labels.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    paths, labels, split = (np.array([row[column] for row in rows]) for column in ("path", "label", "split"))
    vectors = embedded([folder / path for path in paths])
    return Concept(vectors, labels.astype(float), split, paths, [])


def print_orders(words: Words, concepts: dict[str, Concept], pairs: Pairs, split: str) -> None:
    other = words.encoder.multilingual.embed_text

    def unmeasured(embed_text: EmbedText, templates: Templates) -> Callable[[str, str], Prompt]:
        return lambda *pair: Prompt(*pair, prompt_direction(embed_text, *pair, templates))

    methods = {
        "CLIP's tower": unmeasured(words.embed_text, ENGLISH),
        "Multilingual, English's templates": unmeasured(other, ENGLISH),
        "rankviz": words.prompt,
    }

    @functools.cache
    def population(name: str, blocks: Blocks) -> Population:
        return Population.of(with_blocks(concepts[name].vectors[concepts[name].split == "train"], blocks))

    def score(name: str, prompt: Prompt) -> float:
        concept, evidence = concepts[name], Evidence(prompts=(prompt,))
        blocks, rows = USUAL_BLOCKS | evidence.blocks, concept.split == split
        album = population(name, blocks)
        direction = fit(evidence.observations(words.vocabulary, "", blocks, album.mean), album).direction
        return srcc(concept.vectors[rows] @ direction, concept.labels[rows])

    print("| Text | " + " | ".join(pairs) + " | Mean without en |\n" + "|---" * (len(pairs) + 2) + "|")
    for method, read in methods.items():
        scores = np.array(
            [
                [np.mean([score(name, read(*pair)) for pair in wordings[name]]) for name in concepts]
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
    words, pairs = Words(load_encoder(), Workspace.default().store), read_pairs(options.tuning)
    concepts = {
        "age": load(options.folder, "utkface", []),
        "sharpness": load(options.folder, "live-challenge", [], frozenset(COLUMNS)),
        "beauty": beauty(options.beauty),
        "crowd": load(options.folder, "shanghaitech-b", []),
    }
    print_orders(words, concepts, pairs, "train" if options.tuning else "test")
    print_choices(pairs, options.tuning)


if __name__ == "__main__":
    main()
