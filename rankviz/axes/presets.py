"""Ready-made axes to start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import msgspec
import numpy as np

from rankviz.axes.axis import unpack_array
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.evidence import Ends, Start, View
from rankviz.axes.features import MEASURES
from rankviz.axes.population import Population
from rankviz.axes.suspicion import MEASURE_TRUST

_PROMPTS_TRUST = 0.5


@dataclass(frozen=True, eq=False)
class Preset:
    name: str
    low_name: str
    high_name: str
    view: View
    prompts: list[tuple[str, str]]
    made_from: str
    terms: str
    held_out_srcc: float | None = None
    measured_on: str = "Not measured."
    encoder: str | None = None  # the one that `vector` belongs to; any other is served by the prompts
    vector: np.ndarray | None = None
    narrow: np.ndarray | None = None  # stands in for a wide `vector` until the album has its blocks

    @property
    def ends(self) -> Ends:
        return self.low_name, self.high_name

    @property
    def trust(self) -> float:
        """The SRCC to expect on a personal album, which is less like the test set than that is like train."""
        if self.name in MEASURES:
            return MEASURE_TRUST
        return 0.85 * self.held_out_srcc if self.held_out_srcc else _PROMPTS_TRUST

    def from_prompts(self, directions: Sequence[np.ndarray], vocabulary: np.ndarray | None) -> Start:
        no_album = Population.of(np.empty((0, directions[0].shape[-1]), np.float32))
        direction = fit(Observations(prompts=directions, vocabulary=vocabulary), no_album).direction
        return Start(self.name, direction, _PROMPTS_TRUST)


PRESETS = {
    preset.name: preset
    for preset in msgspec.json.decode(
        files("rankviz.axes").joinpath("presets.json").read_bytes(), type=list[Preset], dec_hook=unpack_array
    )
}


def find_preset(name: str) -> Preset | None:
    words = name.lower().replace("-", " ").replace("_", " ").replace("color", "colour").split()
    return PRESETS.get(" ".join(words))
