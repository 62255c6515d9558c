"""Write an ONNX graph."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_CONTRIB_OPERATORS = ("MatMulIntegerToFloat", "MultiHeadAttention", "QuickGelu")
_SMALL = 1 << 16


class Graph:
    """Its input is "pixels", in bytes. Values are names; an array given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self.constants: dict[str, np.ndarray] = {}

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        domain = "com.microsoft" if operator in _CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants[name] = np.asarray(array, np.float32 if array.dtype.kind == "f" else None, order="C")
        return name

    def norm(self, x: str, gain: np.ndarray, bias: np.ndarray) -> str:
        return self.add("LayerNormalization", x, gain, bias)

    def as_float(self, x: str) -> str:
        return self.add("Cast", x, to=TensorProto.FLOAT)

    def reshape(self, x: str, *shape: int) -> str:
        return self.add("Reshape", x, np.array(shape))

    @property
    def large_constants(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in self.constants.items() if array.size > _SMALL}

    def serialise(self, outputs: list[str], leave_out: Mapping[str, np.ndarray] | None = None) -> bytes:
        """Constants in `leave_out` are handed to the session apart, which spares a copy."""
        tensors = [
            _placeholder(name, array) if name in (leave_out or {}) else numpy_helper.from_array(array, name)
            for name, array in self.constants.items()
        ]
        graph = helper.make_graph(
            self._nodes,
            "model",
            [helper.make_tensor_value_info("pixels", TensorProto.UINT8, None)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            tensors,
        )
        versions = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=10).SerializeToString())


def _placeholder(name: str, array: np.ndarray) -> Any:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=name)
    return tensor
