"""The settings that each method takes."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1, le=1_000_000)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class ProbeSettings(Settings, frozen=True):
    validation_splits: Annotated[int, Meta(ge=1, le=5)] = 5  # used only where validation is small


class FinetuneSettings(Settings, frozen=True):
    epochs: Count | None = None
    keep_weights: bool = False


class SampleSettings(Settings, frozen=True):
    samples: Annotated[int, Meta(ge=2, le=1_000_000)]


class TransferSettings(Settings, frozen=True):
    source: str  # the data set that the linear axis comes from


class RankSettings(Settings, frozen=True):
    ranks: Annotated[int, Meta(ge=2, le=256)] | None = None


class PhraseSettings(RankSettings, frozen=True):
    initial_context: bool = True
    context: Annotated[str, Meta(max_length=200)] = ""  # by default, a phrase for the attribute


class OrdinalSettings(RankSettings, frozen=True):
    shots: Count | None = None
    shift: Annotated[str, Meta(pattern=r"^\d{1,3}-\d\d$")] | None = None  # "20-90": 20 ranks lose 90%
    image: str | None = None  # an encoder to train end to end, in place of the frozen one
    epochs: Count | None = None
    keep_weights: bool = False


class CoopSettings(OrdinalSettings, frozen=True):
    tune_ranks: bool = True
    tune_context: bool = True
    initial_context: bool = True
    context: Annotated[str, Meta(max_length=200)] = ""


class OrdinalClipSettings(CoopSettings, frozen=True):
    interpolation: Literal["linear", "inverse"] = "linear"
    base_ranks: Annotated[int, Meta(ge=2, le=256)] = 3
