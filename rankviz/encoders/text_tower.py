"""CLIP's text tower in NumPy. It answers a prompt in less time than importing torch takes."""

import threading

import numpy as np
from tokenizers import Tokenizer

from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.weights import map_weights
from rankviz.errors import RankvizError

_PHRASES_PER_PASS = 128


class TextTower:
    def __init__(self, checkpoint: ClipCheckpoint) -> None:
        self._weights = map_weights(checkpoint_file(checkpoint, checkpoint.weights))
        self._tokenizer = Tokenizer.from_file(str(checkpoint_file(checkpoint, checkpoint.tokenizer)))
        self._head_width = checkpoint.head_width
        self._one_at_a_time = threading.Lock()  # BLAS uses every core, and crawls when callers compete
        self._blocks = sum(n.startswith("transformer.") and n.endswith("ln_1.bias") for n in self._weights)

    def embed(self, texts: list[str]) -> np.ndarray:
        phrases = [self._tokens(text) for text in texts]
        starts = range(0, len(phrases), _PHRASES_PER_PASS)
        with self._one_at_a_time:
            return np.concatenate(
                [self._forward(phrases[start : start + _PHRASES_PER_PASS]) for start in starts]
            )

    def _tokens(self, text: str) -> tuple[int, ...]:
        if not text.isascii():
            import ftfy

            text = ftfy.fix_text(text)  # as CLIP's training text was: straight quotes, no ligatures
        tokens = tuple(self._tokenizer.encode(text).ids)
        if len(tokens) > len(self._weights["positional_embedding"]):
            raise RankvizError("That prompt is too long for CLIP. Keep it under about 50 words.")
        return tokens

    def _forward(self, phrases: list[tuple[int, ...]]) -> np.ndarray:
        # Under the causal mask a token depends only on its prefix, so phrases that start alike share rows.
        row_of: dict[tuple[int, ...], int] = {}
        for phrase in phrases:
            for length in range(1, len(phrase) + 1):
                row_of.setdefault(phrase[:length], len(row_of))
        longest = max(map(len, phrases))
        rows = np.array([[row_of[phrase[: i + 1]] for i in range(longest)] for phrase in phrases])
        ends = rows[:, -1]
        _, first_use = np.unique(rows, return_index=True)

        weights = self._weights
        x = weights["token_embedding.weight"][[prefix[-1] for prefix in row_of]]
        x += weights["positional_embedding"][[len(prefix) - 1 for prefix in row_of]]
        for block in range(self._blocks):
            name = f"transformer.resblocks.{block}."
            qkv = self._linear(self._norm(x, name + "ln_1."), name + "attn.in_proj_")
            attended = _causal_attention(qkv[rows], self._head_width)
            x += self._linear(attended[first_use], name + "attn.out_proj.")
            if block == self._blocks - 1:
                x = x[ends]
            hidden = self._linear(self._norm(x, name + "ln_2."), name + "mlp.c_fc.")
            hidden *= 0.5 + 0.5 * np.tanh(0.851 * hidden)  # QuickGELU: x · sigmoid(1.702 x)
            x += self._linear(hidden, name + "mlp.c_proj.")
        return self._norm(x, "ln_final.") @ weights["text_projection"]

    def _linear(self, x: np.ndarray, name: str) -> np.ndarray:
        return x @ self._weights[name + "weight"].T + self._weights[name + "bias"]

    def _norm(self, x: np.ndarray, name: str) -> np.ndarray:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
        return x * self._weights[name + "weight"] + self._weights[name + "bias"]


def _causal_attention(qkv: np.ndarray, head_width: int) -> np.ndarray:
    """(phrases, length, 3 · width) → (phrases · length, width)."""
    phrases, length, _ = qkv.shape
    query, key, value = qkv.reshape(phrases, length, 3, -1, head_width).transpose(2, 0, 3, 1, 4)
    logits = query @ key.swapaxes(-1, -2) / head_width**0.5
    logits += np.triu(np.full((length, length), -np.inf, np.float32), 1)
    attention = np.exp(logits - logits.max(-1, keepdims=True))
    attention /= attention.sum(-1, keepdims=True)
    return (attention @ value).transpose(0, 2, 1, 3).reshape(phrases * length, -1)
