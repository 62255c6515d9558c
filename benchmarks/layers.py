"""The fast runtime against the exact one, with the middle layers and the measures.

    python benchmarks/layers.py DATA_FOLDER

An axis is fitted on the fast train vectors, and orders up to 200 test photos of each set in both runtimes.
"""

import sys
from pathlib import Path

import numpy as np
from evidence import embedded, main_concepts

from rankviz.axes.labels import srcc, summarise_labels

if __name__ == "__main__":
    data = Path(sys.argv[1])
    for name, concept in main_concepts(data).items():
        train, test = concept.split == "train", np.flatnonzero(concept.split == "test")[:200]
        axis = summarise_labels(concept.vectors[train], concept.labels[train]).direction
        exact = embedded([data / path for path in concept.paths[test]], exact=True)
        print(f"{name}: order agreement {srcc(exact @ axis, concept.vectors[test] @ axis):.4f}", flush=True)
