"""The prompts that the zero-shot search chooses from: model-written phrases, each set in several templates.

The paper's own prompts are not in its text, so these banks match only its sizes.
"""

import functools
import tomllib
from pathlib import Path

from rankviz.errors import RankvizError

_TEMPLATES_FOR_PAIRS = 4


@functools.cache
def _banks() -> dict[str, dict]:
    return tomllib.loads(Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))


def _bank(attribute: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Twenty templates, and twenty-five phrases for the low and the high end."""
    attributes = _banks()["attributes"]
    if attribute not in attributes:
        subject = f"“{attribute}”" if attribute else "a data set whose attribute is unknown"
        raise RankvizError(f"There are no prompts for {subject}. There are for {', '.join(attributes)}.")
    bank = attributes[attribute]
    ends = (line.partition(" / ") for line in bank["phrases"].splitlines())
    return _banks()["templates"][bank["templates"]].splitlines(), [(low, high) for low, _, high in ends]


def single_prompts(attribute: str) -> list[str]:
    """500 prompts that describe the high end."""
    templates, phrases = _bank(attribute)
    return [template.format(high) for template in templates for _, high in phrases]


def prompt_pairs(attribute: str) -> list[tuple[str, str]]:
    """100 pairs of a low and a high prompt."""
    templates, phrases = _bank(attribute)
    return [
        (template.format(low), template.format(high))
        for template in templates[:_TEMPLATES_FOR_PAIRS]
        for low, high in phrases
    ]
