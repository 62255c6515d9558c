"""What moves the probes' SRCC on ShanghaiTech: python benchmarks/probes.py DATA_FOLDER"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

import rankviz
from rankviz.evaluation.datasets import load_dataset, make_dataset
from rankviz.evaluation.methods import METHODS, probes

GAPS = [
    ("clip-vit-b32", "ab"),
    ("clip-vit-b32@untrained", "ab"),
    ("clip-rn50", "b"),
    ("resnet50", "a"),
    ("dinov2-b14", "a"),
]
SEEDS = range(5)


class Unscaled(probes.Batches):
    """Vectors and labels as they came."""

    def __init__(self, task):
        super().__init__(task)
        self._vectors += torch.tensor(self.centre, device=self._vectors.device)
        self._labels = self._labels * float(self.spread) + float(self.mean)
        self.centre, self.mean, self.spread = 0 * self.centre, 0.0, 1.0


def unscaled(probe):
    return patch.object(probes, "Batches", Unscaled)(probe)


def on_ranks(probe):
    def fit(task, settings, progress):
        known = np.sort((task.train + task.val).labels)
        train, val = (
            replace(part, labels=np.searchsorted(known, part.labels).astype(float))
            for part in (task.train, task.val)
        )
        return probe(replace(task, train=train, val=val), settings, progress)

    return fit


def srccs(datasets, methods, encoder="clip-vit-b32", **keywords):
    return [one.metrics["srcc"] for one in rankviz.evaluate(datasets, encoder, methods, **keywords).results]


def main(data):
    specs = {part: f"shanghaitech-{part}={data / 'shanghaitech'}" for part in "ab"}
    methods = []
    for name, probe in (("linear", probes.linear), ("mlp", probes.mlp)):
        METHODS[f"{name}-unscaled"] = replace(METHODS[name], function=unscaled(probe))
        METHODS[f"{name}-on-ranks"] = replace(METHODS[name], function=on_ranks(probe))
        methods += [name, f"{name}-unscaled", f"{name}-on-ranks"]
    for encoder, parts in GAPS:
        for part in parts:
            found = zip(methods, srccs(specs[part], methods, encoder), strict=True)
            print(
                f"{encoder} on {part.upper()}:", *(f"{name} {value:.3f}" for name, value in found), flush=True
            )

    by_seed = [srccs(specs["b"], "linear", seed=seed)[0] for seed in SEEDS]
    single = {"validation_splits": 1}
    print(f"linear on B, {len(SEEDS)} seeds: {np.mean(by_seed):.3f} ± {np.std(by_seed):.3f}")
    print(f"linear on B, one validation split: {srccs(specs['b'], 'linear', options=single)[0]:.3f}")

    gains = []
    for spec in specs.values():
        whole = load_dataset(spec, rankviz.Workspace.default())
        rows = np.r_[whole.folds[0].train, whole.folds[0].val]
        for seed in SEEDS:
            train = make_dataset("train", [whole.files[row] for row in rows], whole.labels[rows], seed=seed)
            several, one = (srccs(train, ["linear", "mlp"], seed=seed, options=how) for how in ({}, single))
            gains += list(np.subtract(several, one))
    error = np.std(gains, ddof=1) / len(gains) ** 0.5
    print(f"Five validation splits, on held-back train photos: {np.mean(gains):+.3f} ± {error:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
