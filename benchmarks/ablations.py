"""What else was tried for the estimator, and whether its settings carry over to a set left out.

    python benchmarks/ablations.py DATA_FOLDER [--draws 8]

Only train photos are used: a third of them is held back and scored.
"""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest import mock

import numpy as np
from evidence import Concept, draw_extremes, main_concepts, refine

from rankviz import Workspace
from rankviz.axes import estimator, population, posterior, prior
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.features import COLUMNS, MEASURES, USUAL_BLOCKS, along, with_blocks
from rankviz.axes.labels import ranks, srcc
from rankviz.axes.population import Population
from rankviz.encoders import load_encoder
from rankviz.fitting.words import Words

KINDS = ("One prompt pair", "Two photos", "Both")
SETTINGS = {
    prior: "SYNONYMS SYNONYMS_OPPOSITES CORRELATED_PAIRS WIDE_COMPONENT_POWER PROMPT_TRUST_PER_SPREAD"
    " ANY_DIRECTION VARIED_ATTRIBUTES RELATED_ATTRIBUTES RELATED_WORDS",
    population: "LAYERS_PENALTY",
    estimator: "EXTREME_STANDING",
}


def as_shipped(evidence: Observations, album: Population) -> np.ndarray:
    return fit(evidence, album).direction


@dataclass(frozen=True)
class Variant:
    direction: Callable[[Observations, Population], np.ndarray] = as_shipped
    features: Callable[[np.ndarray], np.ndarray] = lambda vectors: vectors
    patches: dict[tuple[object, str], object] = field(default_factory=dict)


def regressed(scores: np.ndarray, album: Population) -> np.ndarray:
    """The direction that gives the album's sample about these scores."""
    moment = (scores - scores.mean()) @ album.coordinates(album.sample) / len(scores)
    return album.basis @ (moment / (album.variances + 1))


def self_trained(evidence: Observations, album: Population) -> np.ndarray:
    return regressed(ranks(album.sample @ as_shipped(evidence, album)), album)


def smoothed(evidence: Observations, album: Population) -> np.ndarray:
    photos = album.sample - album.mean
    neighbours = np.argpartition(-photos @ photos.T, 10)[:, :10]
    scores = photos @ as_shipped(evidence, album)
    return regressed(scores + scores[neighbours].mean(axis=1), album)


def damped(evidence: Observations, album: Population) -> np.ndarray:
    return album.basis @ (album.rotate(as_shipped(evidence, album)) / (1 + album.variances) ** 0.25)


def reweighted(evidence: Observations, album: Population) -> np.ndarray:
    """A first fit, hardly trusted, tells the prior which attributes are related."""
    return as_shipped(replace(evidence, start=as_shipped(evidence, album), start_trust=0.05), album)


def without_common_text(evidence: Observations, album: Population) -> np.ndarray:
    top = np.linalg.svd(evidence.vocabulary - evidence.vocabulary.mean(axis=0), full_matrices=False)[2][:3]
    return as_shipped(replace(evidence, prompts=[one - one @ top.T @ top for one in evidence.prompts]), album)


def whitened_layers(vectors: np.ndarray) -> np.ndarray:
    whitened, spreads = vectors.copy(), vectors[:, COLUMNS["layers"]].std(axis=0)
    whitened[:, COLUMNS["layers"]] *= np.sqrt(np.mean(spreads**2)) / spreads
    return whitened


def measures_in_the_prior(evidence: Observations, album: Population) -> np.ndarray:
    def build(*arguments: object) -> prior.Prior:
        built = prior.build_prior(*arguments)
        measures = album.standardise(album.rotate([along(name) for name in MEASURES if name != "sharpness"]))
        return replace(built, factors=np.vstack([built.factors, 0.2 * measures]))

    with mock.patch.object(estimator, "build_prior", build):
        return as_shipped(evidence, album)


VARIANTS = {
    "Whitening a prompt": Variant(patches={(prior, "WIDE_COMPONENT_POWER"): -0.25}),
    "Removing the text's top components": Variant(without_common_text),
    "Damping the album's widest components": Variant(damped),
    "Reweighting the vocabulary by a first fit": Variant(reweighted),
    "Smoothing over neighbours": Variant(smoothed),
    "Self-training on the album's ranks": Variant(self_trained),
    "Whitening the middle layers": Variant(features=whitened_layers),
    "Measures as a share of the prior": Variant(measures_in_the_prior),
}


def score(concept: Concept, words: Words, variant: Variant, draws: int, answers: bool = False) -> np.ndarray:
    """The mean SRCC for each of KINDS, or after answers. Words are not read as measures."""
    train = np.flatnonzero(concept.split == "train")[:1500]
    vectors, labels = (
        variant.features(with_blocks(concept.vectors[train], USUAL_BLOCKS)),
        concept.labels[train],
    )
    known, found = np.arange(len(train)) % 3 > 0, []
    with ExitStack() as patched:
        for (module, name), value in variant.patches.items():
            patched.enter_context(mock.patch.object(module, name, value))
        album, vocabulary = Population.of(vectors[known]), with_blocks(words.vocabulary, USUAL_BLOCKS)
        for draw, rng in enumerate(map(np.random.default_rng, range(draws))):
            low, high = (vectors[known][rows] for rows in draw_extremes(labels[known], 1, rng))
            ends = words.prompt(*concept.prompts[draw % len(concept.prompts)]).ends
            both = Observations(low, high, [with_blocks(ends, USUAL_BLOCKS)], vocabulary=vocabulary)
            kinds = replace(both, low=None, high=None), replace(both, prompts=[]), both
            if answers:
                directions = [refine(both, album, vectors[known], labels[known], None, rng)]
            else:
                directions = [variant.direction(kind, album) for kind in kinds]
            found.append([srcc(vectors[~known] @ direction, labels[~known]) for direction in directions])
    return np.mean(found, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--draws", type=int, default=8)
    options = parser.parse_args()
    words, concepts = Words(load_encoder(), Workspace.default().store), main_concepts(options.folder)

    def scores(variant: Variant, answers: bool = False) -> np.ndarray:
        return np.array([score(one, words, variant, options.draws, answers) for one in concepts.values()])

    def row(name: str, values: np.ndarray) -> None:
        print(f"| {name} | " + " | ".join(f"{value:+.3f}" for value in values) + " |", flush=True)

    shipped = scores(Variant())
    print("| Change in SRCC | " + " | ".join(KINDS) + " |\n" + "|---" * (len(KINDS) + 1) + "|")
    for name, variant in VARIANTS.items():
        row(name, (scores(variant) - shipped).mean(axis=0))

    # For each set, the other three choose every setting among half, once and twice its value.
    chosen: list[dict[tuple[object, str], object]] = [{} for _ in concepts]
    for key in [(module, name) for module, names in SETTINGS.items() for name in names.split()]:
        values = [getattr(*key) * factor for factor in (1, 0.5, 2)]
        tried = np.array([shipped, *(scores(Variant(patches={key: value})) for value in values[1:])])
        for left_out, patches in enumerate(chosen):
            patches[key] = values[np.delete(tried, left_out, axis=1).mean(axis=(1, 2)).argmax()]
    left_out = [
        score(concept, words, Variant(patches=patches), options.draws)
        for concept, patches in zip(concepts.values(), chosen, strict=True)
    ]
    row("Settings chosen by the other three sets", (left_out - shipped).mean(axis=0))
    more = scores(Variant(patches={(posterior, "CANDIDATES"): 640}), True) - scores(Variant(), True)
    print(f"\nTwice the candidates for each of 30 questions: {more.mean():+.3f}")


if __name__ == "__main__":
    main()
