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
    """Twenty templates, and phrases for the low and the high end: twenty-five for the papers' attributes."""
    if not attribute:
        raise RankvizError(
            "Prompts need to know what the labels measure. Name the label column after it, as in path,age, "
            "or give the attribute: under Settings, or with --attribute."
        )
    bank = _banks()["attributes"].get(attribute, _banks()["other"])
    ends = (line.split(" / ") for line in bank["phrases"].splitlines())
    phrases = [(low.format(attribute), high.format(attribute)) for low, high in ends]
    return _banks()["templates"][bank["templates"]].splitlines(), phrases


def single_prompts(attribute: str) -> list[str]:
    """Up to 500 prompts that describe the high end."""
    templates, phrases = _bank(attribute)
    return [template.format(high) for template in templates for _, high in phrases]


def prompt_pairs(attribute: str) -> list[tuple[str, str]]:
    """Up to 100 pairs of a low and a high prompt."""
    templates, phrases = _bank(attribute)
    return [
        (template.format(low), template.format(high))
        for template in templates[:_TEMPLATES_FOR_PAIRS]
        for low, high in phrases
    ]
