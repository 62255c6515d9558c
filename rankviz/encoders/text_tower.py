"""CLIP's text tower in NumPy. It answers a prompt in less time than importing torch takes."""

import threading

import numpy as np
from tokenizers import Tokenizer

from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.layers import Layers, attention
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.errors import RankvizError

_PHRASES_PER_PASS = 128


class TextTower:
    def __init__(self, checkpoint: ClipCheckpoint) -> None:
        self._layers = Layers(checkpoint_file(checkpoint, checkpoint.weights), epsilon=1e-5)
        self._tokenizer = Tokenizer.from_file(str(checkpoint_file(checkpoint, checkpoint.tokenizer)))
        self._head_width = checkpoint.head_width
        self._one_at_a_time = threading.Lock()  # BLAS uses every core, and crawls when callers compete
        self._blocks = self._layers.count("transformer.", "ln_1.bias")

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
        if len(tokens) > len(self._layers.weights["positional_embedding"]):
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

        weights, linear, norm = self._layers.weights, self._layers.linear, self._layers.norm
        causal = np.tri(longest, dtype=bool)
        x = weights["token_embedding.weight"][[prefix[-1] for prefix in row_of]]
        x += weights["positional_embedding"][[len(prefix) - 1 for prefix in row_of]]
        for block in range(self._blocks):
            name = f"transformer.resblocks.{block}."
            qkv = linear(norm(x, name + "ln_1."), name + "attn.in_proj_")
            attended = attention(qkv[rows], self._head_width, causal)
            x += linear(attended[first_use], name + "attn.out_proj.")
            if block == self._blocks - 1:
                x = x[ends]
            hidden = linear(norm(x, name + "ln_2."), name + "mlp.c_fc.")
            hidden *= 0.5 + 0.5 * np.tanh(0.851 * hidden)  # QuickGELU: x · sigmoid(1.702 x)
            x += linear(hidden, name + "mlp.c_proj.")
        return norm(x, "ln_final.") @ weights["text_projection"]
