"""The means of a tower's middle layers → their principal components, which scripts/fit_layers.py fixed."""

import functools
from importlib.resources import files

import numpy as np

from rankviz.encoders.specs import ClipCheckpoint


def project(checkpoint: ClipCheckpoint, means: np.ndarray) -> np.ndarray:
    centre, matrix = _projection(checkpoint.name)
    return np.asarray(
        np.einsum("nd,kd->nk", means - centre, matrix)
    )  # BLAS would take the other streams' cores


def width_of(checkpoint: ClipCheckpoint) -> int:
    return len(_projection(checkpoint.name)[1])


@functools.cache
def _projection(name: str) -> tuple[np.ndarray, np.ndarray]:
    with files("rankviz.encoders").joinpath(f"{name}-layers.npz").open("rb") as file, np.load(file) as arrays:
        return arrays["centre"], arrays["components"].astype(np.float32) * arrays["scale"]
