"""The table of methods."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rankviz.encoders.devices import taking_turns
from rankviz.errors import RankvizError
from rankviz.evaluation.methods.settings import (
    CoopSettings,
    FinetuneSettings,
    OrdinalClipSettings,
    OrdinalSettings,
    PhraseSettings,
    ProbeSettings,
    SampleSettings,
    Settings,
    TransferSettings,
    read_settings,
)
from rankviz.evaluation.task import Budget, Fitted, Task
from rankviz.jobs import Progress


@dataclass(frozen=True)
class Method:
    """A way to fit an order to labelled photos. Add it to `METHODS`, and it can be chosen by that name.

    Args:
        summary: One line, for `rankviz eval --list`.
        function: `(task, settings, progress)` → a `Fitted`, or a list of them, one for each random draw.
            The built-in ones are named as "module:function", since most import torch.
        settings: A subclass of `Settings`, whose fields are the method's `options`.
        usual_budget: Its budget when none is asked for.
        flips: Whether the paper budget needs the mirror images' vectors, in `task.train.flipped`.
        needs_text: Whether it needs an encoder that reads words.
        has_budget: False if there is nothing to cut short.
        version: The release in which its numbers last changed. Raise it, and stored results are run again.

    Example:
        >>> from rankviz.evaluation.methods import METHODS, Method
        >>> from rankviz.evaluation.task import Fitted
        >>> def covariance(task, settings, progress):
        ...     return Fitted.along((task.train.labels - task.train.labels.mean()) @ task.train.vectors)
        >>> METHODS["covariance"] = Method("Covariance with the labels", covariance)
        >>> rankviz.evaluate("sample", methods="covariance").rows()[0]["method"]
        'covariance'
    """

    summary: str
    function: str | Callable[[Task, Any, Progress], Fitted | list[Fitted]]
    settings: type[Settings] = Settings
    usual_budget: Budget = "paper"
    flips: bool = False
    needs_text: bool = False
    has_budget: bool = True
    version: str = "0.1.0"

    def fit(self, task: Task, settings: Settings, progress: Progress) -> list[Fitted]:
        """Several, if the method repeats itself over random draws."""
        function = self.function
        fit = pkgutil.resolve_name(f"{__name__}.{function}") if isinstance(function, str) else function
        with taking_turns():
            fitted = fit(task, settings, progress)
        return fitted if isinstance(fitted, list) else [fitted]

    def read(self, options: Mapping[str, Any]) -> Settings:
        """Options may be typed text, such as "4" or "true"."""
        return read_settings(self.settings, options)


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
    "transfer": Method(
        "Another data set's linear axis", "closed_form:transfer", TransferSettings, version="0.2.0"
    ),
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
