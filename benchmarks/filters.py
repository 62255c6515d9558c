"""How well word filters find a subject, by its share of the album.

python benchmarks/filters.py DATA_FOLDER BEAUTY_FOLDER [--split train]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from filter_albums import PORTRAITS, SHARES, albums, beauty_album, needles, subjects

from rankviz import Workspace
from rankviz.encoders import DEFAULT_ENCODER, load_encoder
from rankviz.fitting.words import Words
from rankviz.indexing.vectors import Vectors


def rules(words, text):
    """Each maps vectors to those that pass."""
    subject = words.subject(text)
    wanted, anything = words.embed_text([f"a photo of {text}", "a photo"])

    def by_album(matrix):
        rows = np.arange(len(matrix))
        vectors = Vectors(matrix, rows, 0 * rows, matrix[:, :0], rows >= 0)
        return subject.margins(vectors) >= 0

    return {
        "A fixed margin over “a photo”": lambda matrix: matrix @ (wanted - anything) >= 0.02,
        "The album's cut": by_album,
    }


def mostly_portraits(people, rule):
    """The share of albums in which at least 48 of 51 portraits are found, and at most 1 of 9 scenes."""
    random, right = np.random.default_rng(0), []
    for _ in range(200):
        found = rule(
            np.concatenate([random.choice(people.shown, 51, False), random.choice(people.others, 9, False)])
        )
        right.append(found[:51].sum() >= 48 and found[51:].sum() <= 1)
    return np.mean(right)


def score(found, shown):
    """F1, or for an absent subject whether nothing is found."""
    return 2 * (found & shown).sum() / (found.sum() + shown.sum()) if shown.any() else not found.any()


def print_table(results):
    columns = next(iter(results.values()))
    print("\n| Rule |", " | ".join(columns), "|")
    for name, scores in results.items():
        print(f"| {name} |", " | ".join(f"{np.mean(scores[column]):.2f}" for column in columns), "|")


def in_a_large_album(words, subjects):
    results = defaultdict(lambda: {"No photo": [], "One photo": [], "A few photos": []})
    for subject in subjects:
        added = [("No photo", subject.shown[:0]), *(("One photo", one[None]) for one in subject.shown)]
        added += [("A few photos", subject.shown)] if len(subject.shown) else []
        for name, rule in rules(words, subject.words).items():
            for column, shown in added:
                found = rule(np.concatenate([shown, subject.others]))
                results[name][column].append(score(found, np.arange(len(found)) < len(shown)))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("beauty", type=Path)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    given = parser.parse_args()
    encoder, random = load_encoder(DEFAULT_ENCODER), np.random.default_rng(0)
    words, beauty = Words(encoder, Workspace.default().store), beauty_album(given.beauty)
    results = defaultdict(lambda: {f"{share:.0%}": [] for share in SHARES.values()})
    for subject in subjects(given.data, beauty, given.split):
        tried = rules(words, subject.words)
        for share, matrix, shown in albums(subject, random):
            for name, rule in tried.items():
                results[name][f"{SHARES[share]:.0%}"].append(score(rule(matrix), shown))
        if subject.words == "people" and len(subject.shown) == PORTRAITS:
            for name, rule in tried.items():
                print(f"{name}: {mostly_portraits(subject, rule):.0%} right with 51 portraits and 9 scenes")
    print("Mean F1; for an absent subject, the share of albums in which nothing is found.")
    print_table(results)
    print_table(in_a_large_album(words, needles(given.data, beauty, given.split)))


if __name__ == "__main__":
    main()
