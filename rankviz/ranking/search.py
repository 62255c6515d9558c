"""Nearest neighbours, with FAISS."""

import functools
import sys
import threading
from typing import Any

import numpy as np

from rankviz.encoders.devices import best_device

_GPU_CAPABILITIES = ((7, 0), (9, 0))  # what the faiss-gpu wheel is built for; others abort the process
_GPU_MOST_RESULTS = 2048
_gpu_lock = threading.Lock()  # FAISS's GPU resources serve one thread at a time


def nearest(queries: np.ndarray, matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the cosines and rows of its `count` nearest, nearest first."""
    count = min(count, len(matrix))
    if sys.platform == "darwin":
        # There faiss and torch each bring their own OpenMP, and abort when they share a process.
        return _nearest_without_faiss(queries, matrix, count)
    import faiss

    if count <= _GPU_MOST_RESULTS and (gpu := _gpu()):
        with _gpu_lock:
            return faiss.knn_gpu(gpu, queries, matrix, count, metric=faiss.METRIC_INNER_PRODUCT)
    return faiss.knn(queries, matrix, count, metric=faiss.METRIC_INNER_PRODUCT)


@functools.cache
def _gpu() -> Any:
    import faiss

    if best_device() != "cuda" or not hasattr(faiss, "StandardGpuResources") or not faiss.get_num_gpus():
        return None
    import torch

    oldest, newest = _GPU_CAPABILITIES
    return faiss.StandardGpuResources() if oldest <= torch.cuda.get_device_capability() <= newest else None


def _nearest_without_faiss(
    queries: np.ndarray, matrix: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    cosines, rows = [], []
    for block in np.array_split(queries, 1 + len(queries) * len(matrix) // 20_000_000):
        products = block @ matrix.T
        best = np.argpartition(-products, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(products, best, 1), axis=1), 1)
        cosines.append(np.take_along_axis(products, best, 1))
        rows.append(best)
    return np.concatenate(cosines), np.concatenate(rows)
