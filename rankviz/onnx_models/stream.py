"""Run an ONNX graph on one core. Threads that share a stream each use their own core."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime


class Stream:
    def __init__(
        self, model: Path | bytes, constants: Mapping[str, np.ndarray] | None = None, fuse: bool = False
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        if not fuse:  # the runtime's own fusions slow the transformer down
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        if constants:
            self._constants = [
                onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in constants.values()
            ]
            options.add_external_initializers(list(constants), self._constants)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        return list(self._session.run(None, {"pixels": pixels}))
