"""Read a safetensors file in place."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

_LONGEST_HEADER = 100_000_000


def is_whole_safetensors(file: Path) -> bool:
    """Whether it is as long as its header says. Only the header is read."""
    size = file.stat().st_size
    with open(file, "rb") as stream, suppress(ValueError, AttributeError):
        length = int.from_bytes(stream.read(8), "little")
        tensors = json.loads(stream.read(length if length < min(size, _LONGEST_HEADER) else 0)).values()
        return size == 8 + length + max(int(tensor.get("data_offsets", (0, 0))[1]) for tensor in tensors)
    return False


def map_weights(file: Path) -> dict[str, np.ndarray]:
    """Its float32 tensors, memory-mapped: `safetensors` would copy all 600 MB to use a part."""
    data = np.asarray(np.memmap(file, np.uint8, "r"))
    start = 8 + int(data[:8].view("<u8")[0])
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
