"""Axes that exist already: saved ones, presets and files."""

import os

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Start
from rankviz.axes.presets import PRESETS, find_preset
from rankviz.errors import RankvizError, some_of
from rankviz.fitting.words import Words
from rankviz.ranking.source import Source
from rankviz.store.saved_axes import SavedAxes

AxisName = str | os.PathLike[str] | Axis


class KnownAxes:
    def __init__(self, saved: SavedAxes, source: Source, words: Words) -> None:
        self._saved, self._source, self._encoder, self._words = saved, source, source.encoder, words

    def find(self, name: AxisName) -> Axis:
        if isinstance(name, Axis):
            return self._checked(name)
        name = os.fspath(name)
        if name in self._saved:
            return self._checked(self._saved.get(name))
        if find_preset(name):
            return self.preset(name)
        if os.path.isfile(name):
            return self._checked(Axis.load(name))
        choices = some_of([*PRESETS, *self._saved.names()], 20)
        raise RankvizError(f"“{name}” is not a preset, a saved axis or an axis file. Choose from: {choices}.")

    def _checked(self, axis: Axis) -> Axis:
        """Refuses an axis that lives in another space than the album's photos."""
        if axis.encoder != self._encoder.name:
            raise RankvizError(
                f"This axis was made with the encoder {axis.encoder}, and the album is open with "
                f"{self._encoder.name}. Open the album with --encoder {axis.encoder}, or make the axis again."
            )
        if not self._encoder.has_signature(axis.signature):
            raise RankvizError(
                f"The encoder {axis.encoder} has changed since this axis was made. "
                "Put it back as it was, or make the axis again."
            )
        return axis

    def preset(self, name: str) -> Axis:
        if not (preset := find_preset(name)):
            raise RankvizError(f"There is no preset “{name}”. Choose from: {', '.join(PRESETS)}.")
        if preset.vector is not None and preset.encoder == self._encoder.name:
            # An index from before the middle layers sorts at once, by the embedding alone.
            narrow = preset.narrow if self._source.lacks_detail(preset.view) else None
            start = Start(preset.name, preset.vector if narrow is None else narrow, preset.trust)
        else:
            start = self._words.start_from_prompts(preset)
        evidence, names = (
            Evidence(start=start, view=preset.view),
            (preset.name, preset.low_name, preset.high_name),
        )
        return Axis(self._encoder.name, start.direction, evidence, *names, signature=self._encoder.signature)
