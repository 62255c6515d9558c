"""Read a safetensors file in place."""

import json
from pathlib import Path

import numpy as np


def map_weights(file: Path) -> dict[str, np.ndarray]:
    """Its float32 tensors, memory-mapped: `safetensors` would copy all 600 MB to use a part."""
    data = np.asarray(np.memmap(file, np.uint8, "r"))
    start = 8 + int(data[:8].view("<u8")[0])
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
