"""Encoders by name."""

import functools

from rankviz.encoders.base import Encoder
from rankviz.encoders.clip import ClipEncoder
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
_KINDS = {"open_clip": ClipEncoder, "timm": TimmEncoder}


def load_encoder(encoder: str | Encoder = DEFAULT_ENCODER) -> Encoder:
    """Cheap: nothing is downloaded or loaded until it is needed."""
    return encoder if isinstance(encoder, Encoder) else _named(encoder.strip())


@functools.cache
def _named(name: str) -> Encoder:
    name = name.lower() if name.lower() in PAPER_ENCODERS else name
    kind, _, source = PAPER_ENCODERS.get(name, name).partition(":")
    if kind not in _KINDS or not source:
        raise RankvizError(
            f"There is no encoder “{name}”. Use one of {', '.join(PAPER_ENCODERS)}, "
            "open_clip:MODEL/WEIGHTS or timm:MODEL."
        )
    return _KINDS[kind](name, source)
