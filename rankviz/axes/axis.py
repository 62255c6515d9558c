"""A rank axis: a unit vector, with the evidence that it came from. Saved as JSON."""

import base64
import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np

from rankviz.axes.evidence import UNNAMED, Ends, Evidence, Need, Part, Start, View, swapped_ends
from rankviz.axes.features import Blocks, blocks_in, embedding_of, with_blocks
from rankviz.axes.head import Head
from rankviz.axes.naming import Balance
from rankviz.errors import RankvizError, printable
from rankviz.photos.destination import opened

FORMAT = 3
_WITHOUT_BLENDS = 2  # since 1, vectors may be wide
MAX_BYTES = 50_000_000
MAX_NAME = 100
_RECENT_ANSWERS = 20
_BARE_TRUST = 0.7
_EDITED = " (edited)"


@dataclass(frozen=True)
class Trust:
    """Agreement with evidence that the axis had not yet seen."""

    agreed: int
    asked: int
    held_out_srcc: float | None
    measured: str = ""

    def __str__(self) -> str:
        parts = [self.measured] if self.measured else []
        if self.held_out_srcc is not None:
            parts.append(f"Rank correlation {self.held_out_srcc:.2f} with labels it had not seen.")
        if self.asked:
            answers = f"your last {self.asked} answers" if self.asked > 1 else "1 answer"
            parts.append(f"It foresaw {self.agreed} of {answers}, on pairs picked to be hard.")
        return " ".join(parts) or "Not checked yet: answer a few pairs to see how well it agrees with you."


@dataclass(frozen=True, eq=False)
class Axis:
    """A direction in an encoder's space, with its evidence. `Album.axis` makes one; it never changes."""

    encoder: str
    vector: np.ndarray = field(repr=False)
    evidence: Evidence = field(default_factory=Evidence, repr=False)
    name: str = ""
    low_name: str = "low"
    high_name: str = "high"
    head: Head | None = field(default=None, repr=False)  # a trained model that scores in place of `vector`
    balance: Balance = field(default_factory=Balance, repr=False)
    signature: str = field(default="", repr=False)  # of the encoder's weights; empty if unknown

    def __post_init__(self) -> None:
        start = self.evidence.start
        if self.vector.size and not self.evidence.gives_order:  # a bare vector is a start, like a preset
            start = Start(self.title, self.vector, _BARE_TRUST)
        if start and not start.ends:
            object.__setattr__(self, "evidence", replace(self.evidence, start=replace(start, ends=self.ends)))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        if self.parts:
            raise RankvizError("A blend scores a photo only among others. Rank an album by it.")
        if self.head:
            return self.head(embedding_of(vectors))
        return with_blocks(vectors, self.blocks) @ with_blocks(self.vector, self.blocks)

    @functools.cached_property
    def blocks(self) -> Blocks:
        """What a photo must have, besides its embedding, to be scored."""
        return blocks_in(self.vector).union(*(blocks_in(part.vector) for part in self.parts))

    @property
    def view(self) -> View:
        return self.evidence.view

    @property
    def need(self) -> Need:
        return self.view, self.blocks

    @property
    def needs(self) -> list[Need]:
        """`need`, and the other view's if a part of a blend looks at that."""
        return [
            (view, self.blocks) for view in dict.fromkeys([self.view, *(part.view for part in self.parts)])
        ]

    @functools.cached_property
    def parts(self) -> tuple[Part, ...]:
        """Empty unless it is a blend. `vector` is then only that of its last part."""
        parts, own = self.evidence.parts, self.evidence.unblended
        if not (parts and own.gives_order):
            return parts
        ends = next(iter(own.named_ends.values()), UNNAMED)
        name = "your examples" if ends == UNNAMED else " → ".join(ends)
        return (*parts, Part(name, ends, self.vector, own.view, own.face))

    @property
    def ends(self) -> Ends:
        return self.low_name, self.high_name

    @property
    def title(self) -> str:
        if self.parts and not self.name:
            return " + ".join(part.title for part in self.parts)
        return self.name or f"{self.low_name} → {self.high_name}"

    @property
    def trust(self) -> Trust:
        """How many recent answers it foresaw, and how well it ordered labels that it had not seen."""
        checks = [answer.foreseen for answer in self.evidence.answers if answer.foreseen is not None]
        checks = checks[-_RECENT_ANSWERS:]
        labels, start, outweighed = self.evidence.labels, self.evidence.start, self.balance.outweighed
        # A figure is quoted only for the order that it was measured on.
        labels = labels if labels and labels.view == self.view and "labels" not in outweighed else None
        return Trust(
            sum(checks),
            len(checks),
            labels.summary.held_out_srcc if labels else None,
            start.measured if start and "start" not in outweighed else "",
        )

    @property
    def remark(self) -> str:
        """Says so when some of the evidence hardly shows in the order."""
        return self.balance.remark(self.evidence)

    def succeeding(self, earlier: "Axis") -> "Axis":
        """A name stands for the axis that it was given to. One that only adds to that axis is marked so."""
        if self.evidence.claims == earlier.evidence.claims and self.evidence.is_only_a_start:
            return replace(earlier, evidence=self.evidence)  # a trained model scores either view
        if self.evidence.claims == earlier.evidence.claims:
            return replace(self, name=earlier.name)
        if earlier.name and self.ends == earlier.ends and self.evidence.claims > earlier.evidence.claims:
            return replace(self, name=earlier.name.removesuffix(_EDITED)[: MAX_NAME - len(_EDITED)] + _EDITED)
        return self

    def named(self, name: str) -> "Axis":
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME or printable(name) != name:
            raise RankvizError(f"Give the axis a name of 1 to {MAX_NAME} characters.")
        return replace(self, name=name)

    def swapped(self) -> "Axis":
        """The reverse order. It goes by its ends, since its name stood for the other way round."""
        head = self.head and replace(self.head, sign=-1 if self.head.sign > 0 else 1)
        low, high = swapped_ends(self.ends)
        evidence = self.evidence.swapped()
        return Axis(self.encoder, -self.vector, evidence, "", low, high, head, self.balance, self.signature)

    def to_json(self, *, with_labelled: bool = False) -> bytes:
        """It holds the example photos' names and vectors, and no folder or pixels.

        Which photos were labelled, and how, is for the user's own store and not for a file to pass on.
        """
        labels = self.evidence.labels and replace(self.evidence.labels, notes=())
        if labels and not with_labelled:
            labels = replace(labels, photos=b"", ranks=labels.ranks[:0])
        axis = replace(self, evidence=replace(self.evidence, labels=labels))
        return msgspec.json.encode(
            _File(FORMAT if self.parts else _WITHOUT_BLENDS, axis), enc_hook=pack_array
        )

    @staticmethod
    def from_json(data: bytes | str) -> "Axis":
        if len(data) > MAX_BYTES:
            raise RankvizError(f"That is larger than the limit of {MAX_BYTES // 10**6} MB for an axis file.")
        try:
            data = (data.encode() if isinstance(data, str) else data).decode("utf-8-sig")
            if msgspec.json.decode(data, type=_Header).rankviz_axis > FORMAT:
                raise RankvizError("That axis was saved by a newer rankviz. Upgrade rankviz to open it.")
            axis = msgspec.json.decode(data, type=_File, dec_hook=unpack_array).axis
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise RankvizError(f"That is not a rankviz axis file ({error}).") from None
        axis._check_shapes()
        return axis

    def _check_shapes(self) -> None:
        shapes = {embedding_of(np.atleast_1d(one)).shape for one in (self.vector, *self.evidence.vectors)}
        scoring = [(self.head, self.vector), *((part.head, part.vector) for part in self.parts)]
        head_fits = all(not head or head.fits(vector.size) for head, vector in scoring)
        if self.evidence.parts:
            self.evidence.check()
        if len(shapes) > 1 or not head_fits or self.vector.ndim != 1 or not self.vector.any():
            raise RankvizError("That axis file is damaged: its vectors are empty or differ in length.")
        if {self.balance.leader, *self.balance.outweighed} - {None, *self.evidence.named_ends}:
            raise RankvizError("That axis file is damaged: it speaks of evidence that it does not hold.")
        if (labels := self.evidence.labels) and labels.ranks.shape != (len(labels.photos) / 16,):
            raise RankvizError("That axis file is damaged: its labels do not match its photos.")

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes it as JSON, to pass on. The file holds no pixels and names no folder.

        Args:
            file: It is replaced if it exists.

        >>> album.axis("quality").save("quality.json")
        """
        with opened(file) as stream:
            stream.write(self.to_json())

    @staticmethod
    def load(file: str | os.PathLike[str]) -> "Axis":
        """Reads an axis.

        Args:
            file: One that `save` or the app wrote.

        >>> album.axis("quality").save("quality.json")
        >>> album.rank(Axis.load("quality.json"))
        """
        with open(file, "rb") as stream:
            return Axis.from_json(stream.read(MAX_BYTES + 1))


def blend_of(weighted: Sequence[tuple[Axis, float]]) -> Axis:
    """A blend among them brings its own parts. It ranks faces only if every part does."""
    parts: list[Part] = []
    for axis, weight in weighted:
        evidence = axis.evidence
        alone = Part(axis.title, axis.ends, axis.vector, evidence.view, evidence.face, axis.head)
        for part in axis.parts or [alone]:
            if any(np.array_equal(part.vector, other.vector) and part.view == other.view for other in parts):
                raise RankvizError(f"“{part.name}” is in the blend already. Change its weight instead.")
            parts.append(replace(part, weight=float(weight * part.weight)))
    view: View = "faces" if all(part.view == "faces" for part in parts) else "photo"
    (evidence := Evidence(view=view, parts=tuple(parts))).check()
    return blended(replace(weighted[0][0], vector=parts[-1].vector), evidence)


def blended(last: Axis, evidence: Evidence) -> Axis:
    """`last` has the vector of the blend's last part."""
    axis = Axis(last.encoder, last.vector, evidence, signature=last.signature)
    ends = [part.ends if part.weight > 0 else swapped_ends(part.ends) for part in axis.parts]
    low, high = (", ".join(dict.fromkeys(names)) for names in zip(*ends, strict=True))
    return replace(axis, low_name=low, high_name=high)


@dataclass
class _Header:
    rankviz_axis: int


@dataclass
class _File(_Header):
    axis: Axis


def pack_array(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return {"shape": value.shape, "float32": base64.b64encode(value.astype("<f4").tobytes()).decode()}


def unpack_array(_: type, packed: Any) -> np.ndarray:
    try:
        array = np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"])
    except KeyError as missing:
        raise ValueError(f"an array has no {missing}") from None
    if not np.isfinite(array).all():
        raise ValueError("an array holds something that is not a number")
    return array
