"""The parts of a transformer that the text towers share, in NumPy."""

from pathlib import Path

import numpy as np

from rankviz.encoders.weights import map_weights


class Layers:
    def __init__(self, file: Path, epsilon: float) -> None:
        self.weights, self._epsilon = map_weights(file), epsilon

    def count(self, prefix: str, suffix: str) -> int:
        return sum(name.startswith(prefix) and name.endswith(suffix) for name in self.weights)

    def linear(self, x: np.ndarray, name: str) -> np.ndarray:
        return x @ self.weights[name + "weight"].T + self.weights[name + "bias"]

    def norm(self, x: np.ndarray, name: str) -> np.ndarray:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self._epsilon)
        return x * self.weights[name + "weight"] + self.weights[name + "bias"]


def attention(qkv: np.ndarray, head_width: int, visible: np.ndarray) -> np.ndarray:
    """(phrases, length, 3 · width) → (phrases · length, width). `visible` says which keys a query sees."""
    phrases, length, _ = qkv.shape
    query, key, value = qkv.reshape(phrases, length, 3, -1, head_width).transpose(2, 0, 3, 1, 4)
    logits = np.where(visible, query @ key.swapaxes(-1, -2) / head_width**0.5, -np.inf)
    shares = np.exp(logits - logits.max(-1, keepdims=True))
    shares /= shares.sum(-1, keepdims=True)
    return (shares @ value).transpose(0, 2, 1, 3).reshape(phrases * length, -1)
