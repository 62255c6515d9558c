"""Can a signal that needs no labels tell a useless order (SRCC under 0.3) from a good one (over 0.5)?

    python benchmarks/meaning.py DATA_FOLDER [--split test]

Each axis is one model-written prompt pair on one album. The albums are a whole set, a random 60 of it, and
the fifth of it with the most alike labels, which leaves the words little to find. No measure is used.
A concept is flagged by the threshold that flags a tenth of the other concepts' good axes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from evidence import Concept, main_concepts, other_concepts
from sklearn.metrics import roc_auc_score

from rankviz import Workspace
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.features import USUAL_BLOCKS, embedding_of, with_blocks
from rankviz.axes.labels import srcc
from rankviz.axes.population import Population
from rankviz.axes.prompts import ENGLISH
from rankviz.encoders import load_encoder
from rankviz.fitting.words import Words

USELESS, GOOD, FALSE_ALARMS = 0.3, 0.5, 0.1
CROWD = "deserted/packed, quiet/busy, a handful/thousands, sparse/dense, alone/together, small/large"
MORE_WORDINGS = {
    "UTKFace": "a baby/a pensioner, smooth skin/wrinkles, junior/senior, new/ancient, early/late, fresh/worn",
    "ST-A": CROWD,
    "ST-B": CROWD,
    "LIVE": "amateur/professional, noisy/clean, a mistake/a keeper, worst/best, delete/keep, "
    "one star/five stars",
    "Gender": "he/she, a father/a mother, masculine/feminine, Mr/Mrs",
    "Beauty": "hideous/gorgeous, an eyesore/a postcard, dull/stunning, bad/good, meh/wow, common/special",
    "Valence": "horrible/lovely, upsetting/heartwarming, negative/positive, bad news/good news, down/up",
    "Arousal": "peaceful/intense, sleepy/alarming, mild/shocking, low energy/high energy, slow/fast",
    "Brightness": "dim/well lit, night/day, black/white, underexposed/overexposed",
    "Colourfulness": "drab/vibrant, black and white/colour, muted/saturated, pale/rich",
    "Warmth": "cool/warm, blue/orange, icy/golden, cold/hot",
    "Contrast": "hazy/punchy, soft/harsh, washed out/crisp, flat/dramatic",
}


def albums(concept: Concept, split: str) -> Iterator[np.ndarray]:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(concept.split == split))[:1000]
    yield from (rows, rows[:60])
    by_label, size = rows[np.argsort(concept.labels[rows], kind="stable")], max(len(rows) // 5, 40)
    if len(set(concept.labels[rows])) > 2:
        yield by_label[(len(rows) - size) // 2 :][:size]


def signals(words: Words, pair: tuple[str, str], album: Population) -> tuple[np.ndarray, dict[str, float]]:
    """The album's scores, and each signal. A higher one should mean a better order."""
    ends, photos = words.prompt(*pair).ends, embedding_of(album.sample - album.mean)
    said = Observations(prompts=[with_blocks(ends, USUAL_BLOCKS)])
    vocabulary = with_blocks(words.vocabulary, USUAL_BLOCKS)
    scores = album.sample @ fit(replace(said, vocabulary=vocabulary), album).direction
    plain = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    worded = words.embed_text([template.format(end) for template in ENGLISH.ends for end in pair])
    by_template = np.corrcoef((worded[1::2] - worded[::2]) @ photos.T)
    attributes = words.vocabulary[1::2] - words.vocabulary[::2]
    attributes /= np.linalg.norm(attributes, axis=1, keepdims=True)
    along, likeness = attributes @ photos.T, attributes @ plain
    nearest = np.argsort(-np.abs(likeness))[:5]
    agreement = np.mean([srcc(np.sign(likeness[row]) * along[row], scores) for row in nearest])
    spread = np.std(photos @ plain) / np.median(along.std(axis=1))
    return scores, {
        "Agreement between templates": by_template[np.triu_indices(len(by_template), 1)].mean(),
        "Agreement with the nearest wordings": agreement,
        "Agreement of the bare words with the fit": srcc(photos @ plain, scores),
        "Opposition of the two ends": -srcc(*(photos @ ends.T).T),
        "Spread along the words": np.std(photos @ plain),
        "The same, against other attributes' spread": spread,
        "Fit of the words to the photos": np.quantile(embedding_of(album.sample) @ ends.T, 0.9, 0).mean(),
        "That spread times the nearest wordings' agreement": spread * agreement,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--split", choices=["test", "train"], default="test")
    options = parser.parse_args()
    words, axes = Words(load_encoder(), Workspace.default().store), []
    for name, concept in (main_concepts(options.folder) | other_concepts(options.folder)).items():
        pairs = [*concept.prompts, *(tuple(pair.split("/")) for pair in MORE_WORDINGS[name].split(", "))]
        for rows in albums(concept, options.split):
            album = Population.of(with_blocks(concept.vectors[rows], USUAL_BLOCKS))
            for scores, found in (signals(words, pair, album) for pair in pairs):
                if not USELESS <= (quality := srcc(scores, concept.labels[rows])) <= GOOD:
                    axes.append((name.split("-")[0], quality > GOOD, list(found.values())))
    concepts, good, values = map(np.array, zip(*axes, strict=True))
    print(f"{np.sum(~good)} useless axes and {good.sum()} good ones.\n")
    print("| Signal | AUC | Useless axes flagged | Good axes flagged |\n|---|---|---|---|")
    for name, signal in zip(found, values.T, strict=True):
        limits = [np.quantile(signal[good & (concepts != concept)], FALSE_ALARMS) for concept in concepts]
        flagged = signal < limits
        shares = f"{flagged[~good].mean():.0%} | {flagged[good].mean():.0%}"
        print(f"| {name} | {roc_auc_score(good, signal):.2f} | {shares} |")


if __name__ == "__main__":
    main()
