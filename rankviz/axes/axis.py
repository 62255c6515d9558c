"""A rank axis: a unit vector, with the evidence that it came from. Saved as JSON."""

import base64
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rankviz.axes.evidence import Evidence, Start, View
from rankviz.axes.head import Head
from rankviz.errors import RankvizError

FORMAT = 1
MAX_BYTES = 50_000_000
MAX_NAME = 100
_RECENT_ANSWERS = 20
_BARE_TRUST = 0.7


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
            parts.append(
                f"It foresaw {self.agreed} of your last {self.asked} answers, on pairs picked to be hard."
            )
        return " ".join(parts) or "Not checked yet: answer a few pairs to see how well it agrees with you."


@dataclass(frozen=True, eq=False)
class Axis:
    encoder: str
    vector: np.ndarray = field(repr=False)
    evidence: Evidence = field(default_factory=Evidence, repr=False)
    name: str = ""
    low_name: str = "low"
    high_name: str = "high"
    head: Head | None = field(default=None, repr=False)  # a trained model that scores in place of `vector`

    def __post_init__(self) -> None:
        if self.vector.size and not self.evidence:  # a bare vector is a start to refine, like a preset
            object.__setattr__(
                self, "evidence", replace(self.evidence, start=Start(self.title, self.vector, _BARE_TRUST))
            )

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return self.head(vectors) if self.head else vectors @ self.vector

    @property
    def view(self) -> View:
        return self.evidence.view

    @property
    def title(self) -> str:
        return self.name or f"{self.low_name} → {self.high_name}"

    @property
    def trust(self) -> Trust:
        checks = [answer.foreseen for answer in self.evidence.answers if answer.foreseen is not None]
        checks = checks[-_RECENT_ANSWERS:]
        labels, start = self.evidence.labels, self.evidence.start
        return Trust(
            sum(checks),
            len(checks),
            labels.summary.held_out_srcc if labels else None,
            start.measured if start else "",
        )

    def named(self, name: str) -> "Axis":
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise RankvizError(f"Give the axis a name of 1 to {MAX_NAME} characters.")
        return replace(self, name=name)

    def swapped(self) -> "Axis":
        evidence = self.evidence.swapped()
        head = self.head and replace(self.head, sign=-1 if self.head.sign > 0 else 1)
        named_by_evidence = (self.low_name, self.high_name) == self.evidence.end_names()
        low, high = evidence.end_names() if named_by_evidence else (self.high_name, self.low_name)
        return Axis(self.encoder, -self.vector, evidence, self.name, low, high, head)

    def to_json(self) -> bytes:
        """It holds the example photos' names and vectors, and no folder or pixels."""
        labels = self.evidence.labels and replace(self.evidence.labels, notes=())
        axis = replace(self, evidence=replace(self.evidence, labels=labels))
        return msgspec.json.encode(_File(FORMAT, axis), enc_hook=pack_array)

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
        shapes = {vector.shape for vector in (self.vector, *self.evidence.vectors)}
        head_fits = not self.head or self.head.fits(self.vector.size)
        if len(shapes) > 1 or not head_fits or self.vector.ndim != 1 or not self.vector.any():
            raise RankvizError("That axis file is damaged: its vectors are empty or differ in length.")

    def save(self, file: str | os.PathLike[str]) -> None:
        Path(file).write_bytes(self.to_json())

    @staticmethod
    def load(file: str | os.PathLike[str]) -> "Axis":
        with open(file, "rb") as stream:
            return Axis.from_json(stream.read(MAX_BYTES + 1))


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
