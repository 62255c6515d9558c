"""The table of methods, and the settings that each takes."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from rankviz.errors import RankvizError
from rankviz.evaluation.task import Budget, Fitted, Task
from rankviz.jobs import Progress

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


@dataclass(frozen=True)
class Method:
    summary: str
    function: str | Callable[..., Any]  # of (task, settings, progress); ours are named, as most import torch
    settings: type[Settings] = Settings
    usual_budget: Budget = "paper"
    flips: bool = False  # whether the paper budget needs the mirror images' vectors
    needs_text: bool = False
    has_budget: bool = True  # False if there is nothing to cut short
    # The release in which its numbers last changed. Raise it by hand, and its stored results are run again.
    version: str = "0.1.0"

    def fit(self, task: Task, settings: Settings, progress: Progress) -> list[Fitted]:
        """Several, if the method repeats itself over random draws."""
        function = self.function
        function = pkgutil.resolve_name(f"{__name__}.{function}") if isinstance(function, str) else function
        fitted = function(task, settings, progress)
        return fitted if isinstance(fitted, list) else [fitted]

    def read(self, options: Mapping[str, Any]) -> Settings:
        """Options may be typed text, such as "4" or "true"."""
        try:
            return msgspec.convert(options, self.settings, strict=False)
        except msgspec.ValidationError as error:
            raise RankvizError(f"Check the method's settings: {error}.") from None


METHODS = {
    "no-train": Method(
        "A linear probe on random weights: the lower bound", "probes:linear", ProbeSettings, flips=True
    ),
    "linear": Method("A linear probe: rankability", "probes:linear", ProbeSettings, flips=True),
    "ridge": Method(
        "Closed-form ridge on the labels' ranks, as in Explore", "closed_form:ridge", has_budget=False
    ),
    "mlp": Method("An MLP on the frozen encoder", "probes:mlp", ProbeSettings, flips=True),
    "finetune": Method("The encoder, trained end to end", "finetune:finetune", FinetuneSettings, "quick"),
    "few-shot": Method("Ridge on a few labelled photos", "closed_form:few_shot", SampleSettings),
    "extremes": Method("The paper's difference of extreme photos", "closed_form:extremes", SampleSettings),
    "estimator": Method("Explore's estimator on the same extremes", "closed_form:estimator", SampleSettings),
    "text-single": Method(
        "The best of 500 prompts", "closed_form:single_prompt", needs_text=True, has_budget=False
    ),
    "text-difference": Method(
        "The best of 100 prompt pairs", "closed_form:prompt_pair", needs_text=True, has_budget=False
    ),
    "transfer": Method("Another data set's linear axis", "closed_form:transfer", TransferSettings),
    "ordinalclip": Method(
        "Prompts with interpolated rank tokens",
        "ordinal:ordinalclip",
        OrdinalClipSettings,
        "quick",
        needs_text=True,
    ),
    "coop": Method(
        "Prompts with independent rank tokens", "ordinal:coop", CoopSettings, "quick", needs_text=True
    ),
    "prototypes": Method(
        "Learned prototypes, no text: the CNN baseline", "ordinal:prototypes", OrdinalSettings, "quick"
    ),
    "classifier": Method(
        "A linear classifier over the ranks", "ordinal:classifier", OrdinalSettings, "quick"
    ),
    "prompts": Method(
        "Untrained prompts, one a rank", "ordinal:prompts", PhraseSettings, needs_text=True, has_budget=False
    ),
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise RankvizError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
