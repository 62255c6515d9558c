"""The tower's linear layers in 8-bit integers.

Every scale is either fixed at calibration or taken from one token, so that a photo's vector does not depend
on its batch mates. Channels are smoothed as in SmoothQuant (Xiao et al. 2023): y = (x / s)(s W).
"""

from collections.abc import Callable, Mapping

import numpy as np

from rankviz.encoders.onnx.vit_graph import FloatLayers, Linear
from rankviz.onnx_models.graph import Graph

_SMOOTHING = 0.5  # how much of a channel's range moves into the weights
_GELU_FLOOR = 0.17  # QuickGELU never falls below minus this
_GELU_ZERO = 24  # the level that stands for 0 after it
_HEADROOM = 1.15  # clipping costs far more than a coarser step


class IntegerLayers(FloatLayers):
    def __init__(
        self,
        graph: Graph,
        samples: Mapping[str, np.ndarray],
        bits: int,
        kept_in_float: tuple[str, ...],
        tick: Callable[[], None],
    ) -> None:
        """`samples` holds each layer's (rows, inputs) on calibration photos; `bits` is the weights' width."""
        super().__init__(graph)
        self._samples, self._top, self._tick = samples, 2 ** (bits - 1) - 1, tick
        self._kept_in_float = kept_in_float

    def patches(self, weight: np.ndarray, bias: np.ndarray) -> str:
        # Pixels are bytes already. This layer is the most sensitive: a second product adds the remainder.
        levels, step = self._round(weight)
        coarse = self._product("pixels", 128, levels, step, bias)
        fine = self._product("pixels", 128, *self._round(weight - levels * step[:, None]))
        return self.graph.add("Add", coarse, fine)

    def feed(
        self, layer: str, x: str, weight: np.ndarray, norm: tuple[np.ndarray, np.ndarray] | None
    ) -> Linear:
        self._tick()
        if layer.endswith(self._kept_in_float):
            return super().feed(layer, x, weight, norm)
        if layer.endswith("c_proj"):
            return self._scaled_by_token(x, weight, self._samples[layer])
        return self._scaled_once(x, weight, self._samples[layer], norm)

    def _scaled_once(
        self, x: str, weight: np.ndarray, sample: np.ndarray, norm: tuple[np.ndarray, np.ndarray] | None
    ) -> Linear:
        """Normalised inputs have a steady range, and the scale folds into the normalisation for free."""
        graph, mean = self.graph, sample.mean(0)
        centre = mean if norm else np.zeros_like(mean)
        reach = np.abs(sample - centre).max(0) + 1e-4
        scale = _smoothed(reach, weight)
        scale *= _HEADROOM * (reach / scale).max() / 127
        x = (
            graph.norm(x, norm[0] / scale, (norm[1] - centre) / scale)
            if norm
            else graph.add("Mul", x, 1 / scale)
        )
        x = graph.add("QuantizeLinear", x, np.array(1.0), np.array(128, np.uint8))
        levels, step = self._round(weight * scale)
        shift = weight @ mean - step * (levels @ ((mean - centre) / scale))  # makes the mean output exact
        return lambda part, bias: self._product(x, 128, levels[part], step[part], (bias + shift)[part])

    def _scaled_by_token(self, x: str, weight: np.ndarray, sample: np.ndarray) -> Linear:
        """After the activation a few tokens are hundreds of times larger than the rest."""
        graph, mean, above_zero = self.graph, sample.mean(0), 255 - _GELU_ZERO
        scale = _smoothed(np.maximum(sample.max(0), 1), weight)
        scale = np.maximum(scale, 0.7 * np.median(scale))
        x = graph.add("Mul", x, 1 / scale)
        least_peak = np.array(
            _GELU_FLOOR / scale.min() * above_zero / _GELU_ZERO
        )  # leaves room for the floor
        peak = graph.add("Max", graph.add("ReduceMax", x, np.array([1])), least_peak)
        x = graph.add("Mul", x, graph.add("Reciprocal", peak))
        x = graph.add("QuantizeLinear", x, np.array(1 / above_zero), np.array(_GELU_ZERO, np.uint8))
        levels, step = self._round(weight * scale)
        shift = weight @ mean - step * (levels @ (mean / scale))
        product = graph.add("Mul", self._product(x, _GELU_ZERO, levels, step / above_zero), peak)
        return lambda _, bias: graph.add("Add", product, bias + shift)

    def _product(
        self, x: str, zero: int, levels: np.ndarray, step: np.ndarray, bias: np.ndarray | str = ""
    ) -> str:
        integers = levels.T.astype(np.int8)
        return self.graph.add(
            "MatMulIntegerToFloat", x, integers, np.array(1.0), step, np.array(zero, np.uint8), "", bias
        )

    def _round(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Integer levels, and a step for each output."""
        step = np.abs(weight).max(1) / self._top + 1e-20
        return np.rint(weight / step[:, None]), step


def _smoothed(reach: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return reach**_SMOOTHING / (np.abs(weight).max(0) + 1e-6) ** (1 - _SMOOTHING)
