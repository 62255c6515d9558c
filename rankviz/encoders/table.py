"""Encoders by name."""

import functools
from collections.abc import Callable
from typing import Any

from rankviz.encoders.base import Encoder
from rankviz.encoders.clip import ClipEncoder
from rankviz.encoders.custom import FunctionEncoder, StoredEmbeddings, TunedEncoder, UntrainedEncoder
from rankviz.encoders.image_only import TimmEncoder
from rankviz.encoders.layered import LayeredEncoder
from rankviz.encoders.specs import SPECS
from rankviz.errors import RankvizError

DEFAULT_ENCODER = "clip-vit-b32"
LAYERED_ENCODER = "clip-vit-b32-layers"

PAPER_ENCODERS = {name: spec.source for name, spec in SPECS.items()}

_KINDS: dict[str, Callable[[str, str], Encoder]] = {
    "open_clip": ClipEncoder,
    "timm": TimmEncoder,
    "python": FunctionEncoder,
    "embeddings": StoredEmbeddings,
    "tuned": lambda name, source: TunedEncoder(name, source, load_encoder),
}

# A name, an Encoder, or a function from a list of PIL images to (n, d).
EncoderLike = str | Encoder | Callable[..., Any]


def load_encoder(encoder: EncoderLike = DEFAULT_ENCODER) -> Encoder:
    """The encoder that a name or a function stands for. Nothing is downloaded or loaded until it is needed.

    Args:
        encoder: One of `PAPER_ENCODERS`, or `clip-vit-b32-layers`; `open_clip:MODEL/WEIGHTS`, `timm:MODEL`,
            `python:FILE.py:FUNCTION` or `embeddings:FILE.npz`; a model's name followed by `@untrained`; a
            function from a list of PIL images
            to an (n, d) array; or an `Encoder`, which is returned as it is.

    Raises:
        RankvizError: If the name has none of these forms.

    Example:
        >>> from rankviz.encoders import load_encoder
        >>> load_encoder("clip-vit-b32").embed_text(["a cat", "a dog"]).shape
        (2, 512)
    """
    if isinstance(encoder, Encoder):
        return encoder
    if callable(encoder):
        return FunctionEncoder(getattr(encoder, "__name__", type(encoder).__name__), encoder)
    name = encoder.strip()
    if name.endswith("@untrained"):
        return UntrainedEncoder(name, load_encoder(name.removesuffix("@untrained")))
    if name.lower() == LAYERED_ENCODER:
        return LayeredEncoder(LAYERED_ENCODER, load_encoder())
    if spec := SPECS.get(name.lower()):
        return (_shared if spec.stays_loaded else _fresh)(name.lower(), spec.source)
    return _fresh(name, name)


def _fresh(name: str, kind_and_source: str) -> Encoder:
    kind, _, source = kind_and_source.partition(":")
    if kind not in _KINDS or not source:
        raise RankvizError(
            f"There is no encoder “{name}”. Use one of {', '.join(PAPER_ENCODERS)}, open_clip:MODEL/WEIGHTS, "
            "timm:MODEL, python:FILE.py:FUNCTION or embeddings:FILE.npz."
        )
    return _KINDS[kind](name, source)


_shared = functools.cache(_fresh)
