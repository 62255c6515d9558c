"""Which processor runs the models."""

import functools
import logging
import os
import platform
import shutil
import sys
import threading
import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

_KINDS = ("cpu", "cuda", "mps")
_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA, WSL, AMD
_choosing = threading.Lock()


@dataclass(frozen=True)
class Device:
    kind: str = "cpu"  # torch's word for it
    name: str = "the CPU"
    why_not_gpu: str = ""  # if a GPU is present, or was asked for, and cannot be used

    def __str__(self) -> str:
        return f"Models run on {self.name}. {self.why_not_gpu}".strip()


def device_in_use() -> Device:
    """A GPU that has passed a trial, or else the CPU. Where there is a GPU, the first call takes seconds."""
    with _choosing:
        return _choose(os.environ.get("RANKVIZ_DEVICE", "").strip().lower())


def best_device() -> str:
    """cuda, mps or cpu."""
    return device_in_use().kind


def taking_turns() -> AbstractContextManager[object]:
    """Goes round all work on the device. Two threads that use MPS at once abort the process."""
    if best_device() != "mps":
        return nullcontext()
    from rankviz.encoders.turns import OneAtATime

    return OneAtATime()


@functools.cache
def _choose(asked: str) -> Device:
    if (kind := asked or _kind_present()) not in _KINDS:
        return _cpu_since(f"RANKVIZ_DEVICE is “{asked}”, which is none of {', '.join(_KINDS)}.")
    if kind == "cpu":
        return Device()
    try:
        with warnings.catch_warnings(action="ignore"):  # the reason is given once, below
            return Device(kind, _name_after_trial(kind))
    except Exception as error:  # torch has a different one for each missing piece
        reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        return _cpu_since(f"The GPU failed a trial in PyTorch: {reason}.")


def _cpu_since(reason: str) -> Device:
    logging.getLogger(__name__).warning("%s", device := Device(why_not_gpu=reason))
    return device


def _kind_present() -> str:
    """Known without the seconds that importing torch takes."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "mps"
    return "cuda" if shutil.which("nvidia-smi") or any(map(os.path.exists, _GPU_DEVICE_FILES)) else "cpu"


def _name_after_trial(kind: str) -> str:
    """torch calls a card available even if it has no kernels for it."""
    import torch

    ones = torch.ones(8, 8, dtype=torch.float16, device=kind)
    if (ones @ ones).sum().item() != 8**3:
        raise ArithmeticError("it got a product wrong")
    return f"the GPU ({torch.cuda.get_device_name() if kind == 'cuda' else 'Apple silicon'})"
