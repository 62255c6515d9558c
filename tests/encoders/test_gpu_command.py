"""benchmarks/gpu.py. The CPU stands in for the GPU."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_the_command_runs_in_miniature():
    sizes = ["--checked=8", "--camera=0", "--small=4", "--rounds=1"]
    done = subprocess.run(
        [sys.executable, BENCHMARKS / "gpu.py", *sizes],
        env=os.environ | {"RANKVIZ_DEVICE": "cpu"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    _, *checks, timing = done.stdout.splitlines()
    assert all(line.startswith("ok") for line in checks) and timing.startswith("Index 4 small images")
    assert all(any(part in line for line in checks) for part in ("faces", "layers", "nearest", "finetune"))


def test_the_command_names_what_disagrees(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BENCHMARKS)
    import gpu_checks

    right = 10 + np.random.default_rng(0).normal(size=(6, 4))
    on_gpu = {"same": right, "swapped": right[::-1], "lost": right[1:], "overflowed": right * np.nan}

    def results(kind, *_):
        return [(name, 0.2, right if kind == "cpu" else found) for name, found in on_gpu.items()]

    monkeypatch.setattr(gpu_checks, "results", results)
    assert gpu_checks.compare("cuda", 2, tmp_path) == ["swapped", "lost", "overflowed"]
