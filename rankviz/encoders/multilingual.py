"""Words in some fifty languages → an image model's space, in NumPy."""

import functools
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr
from tokenizers import Encoding, Tokenizer

from rankviz.encoders.base import Encoder, unit
from rankviz.encoders.hub import checkpoint_file
from rankviz.encoders.language import lower_case
from rankviz.encoders.layers import Layers, attention
from rankviz.encoders.specs import TextCheckpoint
from rankviz.encoders.weights import map_weights
from rankviz.errors import RankvizError
from rankviz.jobs import Progress

_PHRASES_PER_PASS = 64


class MultilingualEncoder(Encoder):
    """It has no image side: the photos keep the vectors of the model that taught it."""

    has_text = True

    def __init__(self, checkpoint: TextCheckpoint) -> None:
        super().__init__(checkpoint.name)
        self.checkpoint = checkpoint

    def download(self, progress: Progress) -> None:
        try:
            for name in self.checkpoint.files:
                is_large = name == self.checkpoint.weights
                checkpoint_file(self.checkpoint, name, progress if is_large else progress.quiet())
        except RankvizError as error:
            need = f"Words that are not English need a language model of {self.checkpoint.megabytes} MB."
            raise RankvizError(f"{need} {error}") from error

    @functools.cached_property
    def _embed_text(self) -> "_Tower":
        self.download(Progress())
        return _Tower(self.checkpoint)

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        spellings = [_both_cases(text) for text in texts]
        distinct = sorted({spelling for both in spellings for spelling in both}, key=lambda s: (len(s), s))
        tower, embedded = self._embed_text, dict[str, np.ndarray]()
        with self._lock:  # BLAS uses every core, and crawls when callers compete
            for start in range(0, len(distinct), _PHRASES_PER_PASS):
                some = distinct[start : start + _PHRASES_PER_PASS]
                embedded.update(zip(some, unit(tower(some)), strict=True))
        return unit(np.stack([embedded[lower] + embedded[capital] for lower, capital in spellings]))


def _both_cases(text: str) -> tuple[str, str]:
    """It knows "Katze" and "gato", but hardly "katze" or "Gato", and nothing in all capitals."""
    lower = lower_case(text)
    typed = lower if any(word.isupper() for word in text.split()) else unicodedata.normalize("NFKC", text)
    return lower, typed[:1].upper() + typed[1:]


class _Tower:
    def __init__(self, checkpoint: TextCheckpoint) -> None:
        self._layers = Layers(checkpoint_file(checkpoint, checkpoint.weights), epsilon=1e-12)
        self._projection = map_weights(checkpoint_file(checkpoint, checkpoint.projection))["linear.weight"]
        self._tokenizer = Tokenizer.from_file(str(checkpoint_file(checkpoint, checkpoint.tokenizer)))
        self._tokenizer.enable_padding()
        self._head_width = checkpoint.head_width

    def __call__(self, texts: list[str]) -> np.ndarray:
        weights, linear, norm = self._layers.weights, self._layers.linear, self._layers.norm
        phrases = self._tokenizer.encode_batch(texts)
        for text, phrase in zip(texts, phrases, strict=True):
            _refuse_unknown_script(text, phrase)
        tokens = np.array([phrase.ids for phrase in phrases])
        real = np.array([phrase.attention_mask for phrase in phrases], bool)
        positions = weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        if len(positions) < tokens.shape[1]:
            raise RankvizError("That prompt is too long. Keep it under about 50 words.")
        x = norm(weights["embeddings.word_embeddings.weight"][tokens] + positions, "embeddings.LayerNorm.")
        x = x.reshape(tokens.size, -1)
        for block in range(self._layers.count("transformer.", "sa_layer_norm.bias")):
            name = f"transformer.layer.{block}."
            qkv = np.hstack([linear(x, f"{name}attention.{part}_lin.") for part in "qkv"])
            attended = attention(qkv.reshape(*tokens.shape, -1), self._head_width, real[:, None, None])
            x = norm(x + linear(attended, name + "attention.out_lin."), name + "sa_layer_norm.")
            hidden = linear(x, name + "ffn.lin1.")
            hidden *= ndtr(hidden)  # GELU
            x = norm(x + linear(hidden, name + "ffn.lin2."), name + "output_layer_norm.")
        return x.reshape(*tokens.shape, -1).mean(1, where=real[..., None]) @ self._projection.T


def _refuse_unknown_script(text: str, phrase: Encoding) -> None:
    """All words that it cannot spell read alike, so they would give an order that means nothing."""
    spans = [span for token, span in zip(phrase.tokens, phrase.offsets, strict=True) if token == "[UNK]"]
    unknown = [word for start, end in spans if any(map(str.isalpha, word := text[start:end]))]
    if 2 * sum(map(len, unknown)) > sum(not character.isascii() for character in text):
        raise RankvizError(f"The language model cannot read “{unknown[0]}”. Try other words, or English.")
