"""A study names the cells that it needs, and turns their results into sections of the report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rankviz.encoders import Encoder
from rankviz.evaluation.datasets import Dataset
from rankviz.evaluation.results import Result
from rankviz.evaluation.sections import Section

# A data set, an encoder, a method and its options.
Wanted = tuple[Dataset, Encoder, str, dict[str, Any]]


@dataclass(frozen=True)
class Scope:
    datasets: list[Dataset]
    encoders: list[Encoder]
    find: Callable[..., Result | None]  # (dataset, encoder, method, **options), if it has finished well
    settings: dict[str, Any]  # what the user set for all of the study's cells

    def pairs(self, with_text: bool = False) -> Iterator[tuple[Dataset, Encoder]]:
        for dataset in self.datasets:
            yield from ((dataset, encoder) for encoder in self.encoders if encoder.has_text or not with_text)


@dataclass(frozen=True)
class Study:
    title: str
    cells: Callable[[Scope], Iterable[Wanted]]
    sections: Callable[[Scope], Iterable[Section]]


def each(*methods: str, with_text: bool = False) -> Callable[[Scope], Iterator[Wanted]]:
    return lambda scope: ((*pair, method, {}) for pair in scope.pairs(with_text) for method in methods)
