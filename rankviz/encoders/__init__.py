"""Pixels or text → unit vectors."""

from rankviz.encoders.base import Encoder, Network
from rankviz.encoders.table import DEFAULT_ENCODER, LAYERED_ENCODER, PAPER_ENCODERS, EncoderLike, load_encoder

__all__ = [
    "DEFAULT_ENCODER",
    "LAYERED_ENCODER",
    "PAPER_ENCODERS",
    "Encoder",
    "EncoderLike",
    "Network",
    "load_encoder",
]
