"""Run an ONNX graph on one core. Threads that share a stream each use their own core."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime

from rankviz.errors import Repaired


class Stream:
    """A model given as a file is one that rankviz prepared, so it is removed if it does not load."""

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
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors have no base class of their own
            if isinstance(model, bytes):
                raise
            model.unlink(missing_ok=True)
            raise Repaired(
                f"{model} was damaged, and has been removed. Try again, to prepare it afresh."
            ) from error

    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        return list(self._session.run(None, {"pixels": pixels}))
