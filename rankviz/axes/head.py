"""A trained model of one hidden layer, which scores photos in the units of its labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

_ROWS_PER_PASS = 16384


@dataclass(frozen=True, eq=False)
class Head:
    """value = activation(weight · x + bias) · output + offset.

    With relu it is an MLP. With softmax, `weight` holds a prototype for each rank and `output` the ranks'
    labels, so that the value is the expected label.
    """

    weight: np.ndarray  # (k, d)
    bias: np.ndarray  # (k,)
    activation: Literal["relu", "softmax"]
    output: np.ndarray  # (k,)
    offset: float = 0.0
    unit: str = "label"  # what the value is, such as "age"
    sign: Literal[-1, 1] = 1  # score = sign · value

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        if vectors.ndim == 1:
            return self(vectors[None])[0]
        blocks = np.split(vectors, range(_ROWS_PER_PASS, len(vectors), _ROWS_PER_PASS))
        return self.sign * (
            np.concatenate([self.hidden(block) @ self.output for block in blocks]) + self.offset
        )

    def hidden(self, vectors: np.ndarray) -> np.ndarray:
        logits = vectors @ self.weight.T + self.bias
        if self.activation == "relu":
            return np.maximum(logits, 0)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def fits(self, dimension: int) -> bool:
        return self.bias.ndim == 1 and self.weight.shape == (*self.output.shape, dimension) == (
            *self.bias.shape,
            dimension,
        )
