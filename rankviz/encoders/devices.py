"""Which processor runs the models."""

import functools
import os
import platform
import shutil
import sys


@functools.cache
def best_device() -> str:
    """cuda, mps or cpu. RANKVIZ_DEVICE overrides the choice."""
    if chosen := os.environ.get("RANKVIZ_DEVICE"):
        return chosen
    apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    if not (apple_silicon or shutil.which("nvidia-smi") or any(map(os.path.exists, _GPU_DEVICE_FILES))):
        return "cpu"  # known without the seconds that importing torch takes
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA, WSL, AMD
