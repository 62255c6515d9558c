"""Encoders by name."""

import functools
from collections.abc import Callable
from typing import Any

from rankviz.encoders.base import Encoder
from rankviz.encoders.clip import ClipEncoder
from rankviz.encoders.custom import FunctionEncoder, StoredEmbeddings, TunedEncoder, UntrainedEncoder
from rankviz.encoders.image_only import TimmEncoder
from rankviz.errors import RankvizError

DEFAULT_ENCODER = "clip-vit-b32"

# OpenAI's weights need the -quickgelu architectures: the plain ones run another activation.
PAPER_ENCODERS = {
    "clip-vit-b32": "open_clip:ViT-B-32-quickgelu/openai",
    "clip-rn50": "open_clip:RN50-quickgelu/openai",
    "clip-convnext-l": "open_clip:convnext_large_d_320/laion2b_s29b_b131k_ft_soup",
    "resnet50": "timm:resnet50",
    "dinov2-b14": "timm:vit_base_patch14_dinov2",
    "vit-b32": "timm:vit_base_patch32_224",
    "convnextv2-l": "timm:convnextv2_large",
}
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
    """Cheap: nothing is downloaded or loaded until it is needed."""
    if isinstance(encoder, Encoder):
        return encoder
    if callable(encoder):
        return FunctionEncoder(getattr(encoder, "__name__", type(encoder).__name__), encoder)
    name = encoder.strip()
    if name.lower() == DEFAULT_ENCODER:
        return _default()
    if name.endswith("@untrained"):
        return UntrainedEncoder(name, load_encoder(name.removesuffix("@untrained")))
    name = name.lower() if name.lower() in PAPER_ENCODERS else name
    kind, _, source = PAPER_ENCODERS.get(name, name).partition(":")
    if kind not in _KINDS or not source:
        raise RankvizError(
            f"There is no encoder “{name}”. Use one of {', '.join(PAPER_ENCODERS)}, open_clip:MODEL/WEIGHTS, "
            "timm:MODEL, python:FILE.py:FUNCTION or embeddings:FILE.npz."
        )
    return _KINDS[kind](name, source)


@functools.cache
def _default() -> Encoder:
    """Shared by every album in the process, so that it loads once. The others are freed after use."""
    return ClipEncoder(DEFAULT_ENCODER, PAPER_ENCODERS[DEFAULT_ENCODER].partition(":")[2])
