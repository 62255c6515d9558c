"""Encoders that users bring: a Python function, a file of embeddings, or weights trained here."""

from __future__ import annotations

import functools
import os
import pkgutil
import runpy
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from rankviz.encoders.base import Encoder, Network, Tower, unit
from rankviz.errors import RankvizError, explain
from rankviz.photos.finder import PathFinder

if TYPE_CHECKING:
    from PIL import Image


class FunctionEncoder(Encoder):
    """`function` maps a list of upright RGB PIL images to an (n, d) array or tensor."""

    def __init__(self, name: str, function: Callable[[list[Image.Image]], Any] | str) -> None:
        super().__init__(name)
        self._source = function

    @functools.cached_property
    def _function(self) -> Any:
        if callable(self._source):
            return self._source
        where, _, name = self._source.rpartition(":")
        try:
            return (
                runpy.run_path(where)[name] if where.endswith(".py") else pkgutil.resolve_name(self._source)
            )
        except (ImportError, AttributeError, KeyError, ValueError, SyntaxError) as error:
            raise RankvizError(
                f"Could not load {self._source} ({error!r}). Write python:FILE.py:FUNCTION."
            ) from error

    @functools.cached_property
    def key(self) -> str:
        """A function can change under the same name, so it is known by what it answers."""
        from rankviz.photos.sample import varied_crops

        probes = varied_crops(2)
        answers = self.embed([probes[0], probes[1].resize((320, 200))])
        return f"{self.name}#{xxhash.xxh3_64_hexdigest(answers.astype(np.float16).tobytes())}"

    def tower(self, variant: str, cache: Path) -> Tower:
        return self

    def prepare(self, image: Image.Image) -> Image.Image:
        return image

    def embed(self, prepared: Sequence[Image.Image]) -> np.ndarray:
        with self._lock:  # nothing says that the function is safe to call from two threads
            function = self._function
            try:
                answer = function(list(prepared))
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                where = frames[min(1, len(frames) - 1)]
                raise RankvizError(f"{where.filename}, line {where.lineno}: {explain(error)}") from error
        vectors = np.asarray(
            answer.detach().float().cpu() if hasattr(answer, "detach") else answer, np.float32
        )
        if vectors.ndim != 2 or len(vectors) != len(prepared) or not np.isfinite(vectors).all():
            raise RankvizError(f"{self.name} must return one row of finite numbers for each image.")
        return unit(vectors)


class StoredEmbeddings(Encoder):
    """An .npz file with the arrays `path` and `embedding`. Evaluation then reads no image."""

    def __init__(self, name: str, source: str) -> None:
        super().__init__(name)
        self._file = os.path.expanduser(source)

    @property
    def key(self) -> str:
        status = os.stat(self._file)
        return f"{self.name}#{status.st_size}-{status.st_mtime_ns}"

    def tower(self, variant: str, cache: Path) -> Tower:
        raise RankvizError(f"{self.name} cannot embed new photos. Use it with `rankviz eval`.")

    def lookup(self, files: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """(n, d) vectors, and which of the files have one. A stored path may be any ending of a file's."""
        try:
            with np.load(self._file) as stored:
                paths, vectors = stored["path"].astype(str).tolist(), unit(stored["embedding"])
        except (KeyError, ValueError, TypeError, EOFError) as error:
            raise RankvizError(
                f"{self._file} must be an .npz with the arrays path and embedding ({error})."
            ) from None
        if vectors.ndim != 2 or len(vectors) != len(paths):
            raise RankvizError(f"{self._file} must hold one row of `embedding` for each `path`.")
        finder = PathFinder((), files)
        row_of = {finder.find(path): row for row, path in enumerate(paths)}
        rows = np.array([row_of.get(file, -1) for file in files])
        return vectors[rows], (rows >= 0) & np.isfinite(vectors[rows]).all(1)


class UntrainedEncoder(Encoder):
    """An architecture with random weights: the paper's lower bound."""

    def __init__(self, name: str, base: Encoder) -> None:
        super().__init__(name)
        self._base = base

    def network(self, untrained_seed: int | None = None) -> Network:
        return self._base.network(untrained_seed or 0)


class TunedEncoder(Encoder):
    """An image encoder that evaluation trained, from its .safetensors file."""

    def __init__(self, name: str, source: str, load: Callable[[str], Encoder]) -> None:
        super().__init__(name)
        self._file, self._load = source, load

    @property
    def key(self) -> str:
        return f"{self.name}#{os.stat(self._file).st_mtime_ns}"

    def network(self, untrained_seed: int | None = None) -> Network:
        from safetensors import safe_open

        from rankviz.encoders.torch_tower import Projected, resize_then_crop

        with safe_open(self._file, "pt") as stored:
            about, state = stored.metadata(), {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if about["base"].startswith("python:"):
            raise RankvizError(f"{self._file} was not written by rankviz.")
        network = self._load(about["base"]).network(0)
        width = len(state["projection.weight"]) if "projection.weight" in state else None
        network.module = Projected(network, width).eval()
        network.module.load_state_dict(state)
        if width:
            network.to_input_size = resize_then_crop(network.side)
        return network
