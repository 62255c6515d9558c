"""Precision and recall of telling which measure a prompt pair asks for.

    python benchmarks/measure_words.py

A pair is found when both its measure and its sign are right, and each is also tried reversed.
"""

from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

from harness import median_seconds

from rankviz.axes.measure_words import NO_MEASURE, MeasureWords, listed_pairs
from rankviz.axes.prompts import ENGLISH, OTHER_LANGUAGES, attribute_pairs, prompt_direction
from rankviz.encoders import load_encoder


def main():
    embedders = {"English": load_encoder().embed_text, "translated": load_encoder().multilingual.embed_text}
    words = MeasureWords(embedders["English"])
    routes = {"words and vectors": words.meant, "vectors alone": words.nearest}
    numbers, tallies = defaultdict(count), defaultdict(Counter)
    for heading, low, high in listed_pairs(Path(__file__).with_suffix(".txt").read_text("utf-8")):
        measure, language, *_ = (*heading.split(", "), "English")
        half = "held out" if next(numbers[heading]) % 2 else "tuning"
        templates = ENGLISH if language == "English" else OTHER_LANGUAGES
        ends = prompt_direction(embedders[language], low, high, templates)
        for name, route in routes.items():
            found, backwards = route(low, high, ends), route(high, low, ends[::-1])
            assert backwards == (found and (found[0], -found[1])), (low, high)
            wanted = None if measure == NO_MEASURE else (measure, 1)
            tallies[language, half, name].update(
                pairs=1, wanted=bool(wanted), found=bool(found), right=bool(found) and found == wanted
            )
            if found != wanted and route == words.meant:
                print(f"{half}: {low} → {high} gives {found}, not {measure}")
    for key, tally in sorted(tallies.items()):
        print(
            *key,
            "{pairs} pairs: precision {right}/{found}, recall {right}/{wanted}".format(**tally),
            sep=", ",
        )

    print("Of the vocabulary's", len(attribute_pairs()), "opposites, these are taken for a measure:")
    for low, high in attribute_pairs():
        ends = prompt_direction(embedders["English"], low, high)
        if found := words.meant(low, high, ends):
            print(f"  {low} → {high}: {found}")
    print(f"{1000 * median_seconds(lambda: words.meant('sad', 'happy', ends), 101):.2f} ms a pair")


if __name__ == "__main__":
    main()
