"""What a person has shown or said about an axis. It holds vectors, so it outlives the photos."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from rankviz.axes.estimator import Observations
from rankviz.axes.features import MEASURES, NO_BLOCKS, WIDE, Blocks, along, blocks_in, with_blocks
from rankviz.axes.head import Head
from rankviz.axes.labels import LabelSummary
from rankviz.axes.prior import Hint
from rankviz.axes.suspicion import MEASURE_TRUST, ODDS, ODDS_BESIDE_WORDS, focus_is_suspect
from rankviz.errors import RankvizError

View = Literal["photo", "faces"]
FaceRule = Literal["main", "lowest", "highest"]
Source = Literal["words", "start", "labels"]  # the kinds of evidence that have names for the two ends
Ends = tuple[str, str]  # low, high
Need = tuple[View, Blocks]  # what must be indexed

UNNAMED: Ends = ("low", "high")
MAX_EXAMPLES = 2000
MAX_PROMPTS = 100
MAX_ANSWERS = 2000
MAX_PARTS, MAX_WEIGHT = 12, 1000
# Focus tells the frames of a burst apart. Across photos, what people call sharp takes the words too.
_PARTLY = {"sharpness": 0.7}


@dataclass(frozen=True, eq=False)
class Example:
    """A photo, or one face in it."""

    id: str
    name: str
    vector: np.ndarray
    face: int | None = None

    @property
    def key(self) -> tuple[str, int | None]:
        return self.id, self.face


@dataclass(frozen=True, eq=False)
class Prompt:
    low: str
    high: str
    ends: np.ndarray  # (2, d), low first
    measure: tuple[str, int] | None = None  # the one that the words ask for, and 1 for more of it or −1

    def swapped(self) -> "Prompt":
        measure = self.measure and (self.measure[0], -self.measure[1])
        return Prompt(self.high, self.low, self.ends[::-1], measure)


@dataclass(frozen=True, eq=False)
class Labels:
    name: str
    summary: LabelSummary
    notes: tuple[str, ...] = ()  # which rows were left out, and why
    ends: Ends = UNNAMED
    view: View | None = None  # what `summary` was fitted on; by default, the view of its evidence
    # The labelled photos' contents, end to end, and their labels' ranks: enough to fit the other view.
    photos: bytes = b""
    ranks: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    is_swapped: bool = False

    def swapped(self) -> "Labels":
        return replace(
            self,
            summary=self.summary.reversed(),
            ends=swapped_ends(self.ends),
            ranks=-self.ranks,
            is_swapped=not self.is_swapped,
        )


@dataclass(frozen=True, eq=False)
class Start:
    """A finished direction to refine, such as a preset's, and the SRCC to expect of it."""

    name: str
    direction: np.ndarray
    trust: float
    measured: str = ""  # how it did on a test set, if it comes from an evaluation
    ends: Ends | None = None  # by default, those of the axis that holds it
    is_swapped: bool = False

    def swapped(self) -> "Start":
        return replace(
            self,
            direction=-self.direction,
            ends=self.ends and swapped_ends(self.ends),
            is_swapped=not self.is_swapped,
        )


@dataclass(frozen=True, eq=False)
class Answer:
    lower: Example
    higher: Example
    same: bool = False
    foreseen: bool | None = None  # whether the axis had them in this order before it was told


@dataclass(frozen=True, eq=False)
class Placement:
    """A photo dragged to a percentile. In any other album, it says only that it lies between two others."""

    photo: Example
    percentile: float
    album: str
    below: Example | None
    above: Example | None

    @property
    def as_answers(self) -> list[Answer]:
        pairs = ((self.below, self.photo), (self.photo, self.above))
        return [Answer(lower, higher) for lower, higher in pairs if lower and higher]

    def swapped(self) -> "Placement":
        return Placement(self.photo, 100 - self.percentile, self.album, self.above, self.below)


@dataclass(frozen=True, eq=False)
class Part:
    """A finished axis inside a blend. A weight below 0 reverses it."""

    name: str
    ends: Ends
    vector: np.ndarray
    view: View
    face: FaceRule
    head: Head | None = None
    weight: float = 1.0

    @property
    def title(self) -> str:
        return self.name if self.weight > 0 else f"{self.name} reversed"


@dataclass(frozen=True, eq=False)
class Evidence:
    low: tuple[Example, ...] = ()
    high: tuple[Example, ...] = ()
    prompts: tuple[Prompt, ...] = ()
    labels: Labels | None = None
    start: Start | None = None
    answers: tuple[Answer, ...] = ()
    placements: tuple[Placement, ...] = ()
    view: View = "photo"
    face: FaceRule = "main"
    chosen_faces: dict[str, int] = field(default_factory=dict)  # photo id → the face that counts there
    parts: tuple[Part, ...] = ()  # the rest of the evidence, if there is any, makes one more part

    def __post_init__(self) -> None:
        if self.labels and not self.labels.view:
            object.__setattr__(self, "labels", replace(self.labels, view=self.view))

    @property
    def gives_order(self) -> bool:
        ordered = any(not answer.same for answer in self.answers)
        return bool(
            self.low or self.high or self.prompts or self.labels or self.start or ordered or self.parts
        )

    @property
    def unblended(self) -> "Evidence":
        return replace(self, parts=())

    @property
    def examples(self) -> list[Example]:
        answered = [photo for answer in self.answers for photo in (answer.lower, answer.higher)]
        return [*self.low, *self.high, *answered, *(placement.photo for placement in self.placements)]

    @property
    def vectors(self) -> list[np.ndarray]:
        directed = (self.start, self.labels and self.labels.summary)
        return [
            *(part.direction for part in directed if part),
            *(part.vector for part in self.parts),
            *(end for prompt in self.prompts for end in np.atleast_2d(prompt.ends)),
            *(photo.vector for photo in self.examples),
            *(photo.vector for placed in self.placements for photo in (placed.below, placed.above) if photo),
        ]

    @property
    def measured(self) -> list[Hint]:
        """The measures that its words ask for."""
        measures = (prompt.measure for prompt in self.prompts if prompt.measure)
        return [
            Hint(sign * along(name), _PARTLY.get(name, MEASURE_TRUST), name in _PARTLY)
            for name, sign in measures
        ]

    @functools.cached_property
    def blocks(self) -> Blocks:
        """Those that its finished directions cannot do without, and sharpness if its photos point to it."""
        directed = (self.start, self.labels and self.labels.summary)
        directions = [part.direction for part in (*self.measured, *directed) if part]
        if self._suspects_focus:
            directions.append(along("sharpness"))
        return NO_BLOCKS.union(*map(blocks_in, [*directions, *(part.vector for part in self.parts)]))

    @property
    def _suspects_focus(self) -> bool:
        if self.view != "photo" or {len(photo.vector) for photo in self.examples} != {WIDE}:
            return False
        ordered = [answer for answer in self.answers if not answer.same]
        low, high, lower, higher = (
            np.array([photo.vector for photo in photos])
            for photos in (
                self.low,
                self.high,
                [one.lower for one in ordered],
                [one.higher for one in ordered],
            )
        )
        return focus_is_suspect(low, high, lower, higher, ODDS_BESIDE_WORDS if self.named_ends else ODDS)

    @property
    def named_ends(self) -> dict[Source, Ends]:
        """Of each source that is present. The user's own words come first."""
        ends: dict[Source, Ends] = {}
        if self.prompts:
            low, high = self.prompts[0].low, self.prompts[0].high
            ends["words"] = low or _opposite(high), high or _opposite(low)
        if self.start:
            ends["start"] = self.start.ends or UNNAMED
        if self.labels:
            ends["labels"] = self.labels.ends
        return ends

    def describe(self, source: Source) -> str:
        named = self.start if source == "start" else self.labels if source == "labels" else None
        if not named:
            return f"“{' → '.join(self.named_ends['words'])}”"
        return f"“{named.name}” reversed" if named.is_swapped else f"“{named.name}”"

    @functools.cached_property
    def claims(self) -> frozenset[tuple[object, ...]]:
        """What it says about the order, in a form that is the same in either view."""
        labels, start = self.labels, self.start
        return frozenset(
            [
                *((end, photo.id) for end in ("low", "high") for photo in getattr(self, end)),
                *(("words", prompt.low, prompt.high) for prompt in self.prompts),
                *(("answer", one.lower.id, one.higher.id, one.same) for one in self.answers),
                *(("place", one.photo.id, round(one.percentile, 6)) for one in self.placements),
                *([("labels", labels.name, labels.is_swapped, labels.ranks.tobytes())] if labels else []),
                *([("start", start.direction.tobytes())] if start else []),
                *(("part", part.vector.tobytes(), part.view, part.weight) for part in self.parts),
            ]
        )

    @property
    def is_only_a_start(self) -> bool:
        return self.start is not None and len(self.claims) == 1

    def fits_like(self, other: "Evidence") -> bool:
        """Whether the two give one direction. Which face of a group counts has no bearing on that."""
        if self.claims != other.claims:
            return False
        mine, theirs = self.vectors, other.vectors
        same_input = (
            self.view == other.view and len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs))
        )
        return self.is_only_a_start or same_input

    def with_answer(self, answer: Answer) -> "Evidence":
        return replace(self, answers=(*self.answers, answer))

    def with_placement(self, placement: Placement) -> "Evidence":
        others = (placed for placed in self.placements if placed.photo.id != placement.photo.id)
        return replace(self, placements=(*others, placement))

    def check(self) -> None:
        """Refuses evidence that cannot give an order."""
        if not self.gives_order:
            raise RankvizError("An axis needs something to go on: a photo or a prompt for an end, or labels.")
        high = {example.key for example in self.high}
        if twice := next((example for example in self.low if example.key in high), None):
            raise RankvizError(f"{twice.name} is at both ends. Pick a different photo for one of them.")
        if {prompt.measure[0] for prompt in self.prompts if prompt.measure} - MEASURES.keys():
            raise RankvizError("The axis names a measure that this rankviz does not know.")
        if not all(0 < abs(part.weight) <= MAX_WEIGHT for part in self.parts):
            raise RankvizError(f"A weight lies between −{MAX_WEIGHT} and {MAX_WEIGHT}, and is not 0.")
        for count, limit, what in (
            (len(self.parts), MAX_PARTS, "parts in a blend"),
            (len(self.low) + len(self.high), MAX_EXAMPLES, "example photos"),
            (len(self.prompts), MAX_PROMPTS, "prompt pairs"),
            (len(self.answers) + len(self.placements), MAX_ANSWERS, "answers"),
        ):
            if count > limit:
                raise RankvizError(f"An axis takes at most {limit:,} {what}. For more, use a label file.")

    def swapped(self) -> "Evidence":
        """The same evidence with the ends exchanged."""
        opposite: dict[FaceRule, FaceRule] = {"main": "main", "lowest": "highest", "highest": "lowest"}
        return replace(
            self,
            low=self.high,
            high=self.low,
            prompts=tuple(prompt.swapped() for prompt in self.prompts),
            labels=self.labels and self.labels.swapped(),
            start=self.start and self.start.swapped(),
            answers=tuple(
                replace(answer, lower=answer.higher, higher=answer.lower) for answer in self.answers
            ),
            placements=tuple(placement.swapped() for placement in self.placements),
            face=opposite[self.face],
            parts=tuple(replace(part, weight=-part.weight) for part in self.parts),
        )

    def observations(
        self, vocabulary: np.ndarray | None, album: str, blocks: Blocks, average: np.ndarray
    ) -> Observations:
        """In these blocks. A photo that lacks one is taken to be like the `average` photo there."""
        placements = [placed for placed in self.placements if placed.album == album]
        elsewhere = (placed for placed in self.placements if placed.album != album)
        answers = [*self.answers, *(answer for placed in elsewhere for answer in placed.as_answers)]

        def stacked(photos: Sequence[Example]) -> np.ndarray | None:
            return np.stack([with_blocks(one.vector, blocks, average) for one in photos]) if photos else None

        labels = self.labels.summary if self.labels else None
        return Observations(
            low=stacked(self.low),
            high=stacked(self.high),
            prompts=[
                with_blocks(one.ends, blocks)
                for one in self.prompts
                if not one.measure or one.measure[0] in _PARTLY
            ],
            measured=self.measured,
            labels=labels
            and replace(
                labels,
                direction=with_blocks(labels.direction, blocks),
                rows=with_blocks(labels.rows, blocks) if len(labels.rows) else labels.rows,
            ),
            start=with_blocks(self.start.direction, blocks) if self.start else None,
            start_trust=self.start.trust if self.start else 0.0,
            lower=stacked([answer.lower for answer in answers]),
            higher=stacked([answer.higher for answer in answers]),
            same=np.array([answer.same for answer in answers], bool),
            placed=stacked([placement.photo for placement in placements]),
            places=np.array([placement.percentile / 100 for placement in placements]),
            vocabulary=None if vocabulary is None else with_blocks(vocabulary, blocks),
        )


def _opposite(words: str) -> str:
    return f"not {words}" if words.lower().startswith(("a ", "an ", "the ")) else f"less {words}"


def swapped_ends(ends: Ends) -> Ends:
    return ends if ends == UNNAMED else (ends[1], ends[0])
