"""Encoders that users bring: a Python function, a file of embeddings, or weights trained here."""

from __future__ import annotations

import functools
import json
import os
import pkgutil
import runpy
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np
import xxhash

from rankviz.encoders.base import Encoder, KeyStore, Network, Tower, unit
from rankviz.encoders.weights import is_whole_safetensors
from rankviz.errors import RankvizError, explain
from rankviz.photos.finder import PathFinder
from rankviz.reading import plain_file

if TYPE_CHECKING:
    from PIL import Image

_SIGNATURE_WIDTH = 16
_ROUNDING = 0.003  # how far a unit vector moves with the device, the thread count or float16


class FunctionEncoder(Encoder):
    """`function` maps a list of upright RGB PIL images to an (n, d) array or tensor."""

    _settings: KeyStore | None = None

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
    def _answers(self) -> np.ndarray:
        """A function can change under the same name, so it is known by what it answers."""
        from rankviz.photos.sample import varied_crops

        probes = varied_crops(2)
        return self.embed([probes[0], probes[1].resize((320, 200))])

    @functools.cached_property
    def signature(self) -> str:
        """A few numbers rather than a hash, since they have to be compared with a tolerance."""
        directions = np.random.RandomState(0).standard_normal((self._answers.shape[1], _SIGNATURE_WIDTH))
        return " ".join(f"{number:.5f}" for number in (self._answers @ directions).flat)

    def has_signature(self, signature: str) -> bool:
        with suppress(ValueError):
            theirs, ours = (np.array(text.split(), float) for text in (signature, self.signature))
            return bool(np.sqrt(np.mean((theirs - ours) ** 2)) < _ROUNDING)
        return not signature

    def keep_key_in(self, settings: KeyStore) -> None:
        self._settings = settings

    @functools.cached_property
    def key(self) -> str:
        """That of the first run that gave these answers, give or take rounding."""
        fresh = f"{self.name}#{xxhash.xxh3_64_hexdigest(self._answers.astype(np.float16).tobytes())}"
        if self._settings is None:
            return fresh
        setting = f"encoder.{xxhash.xxh3_64_hexdigest(os.fsencode(self.name))}"
        known: dict[str, str] = json.loads(self._settings.get(setting) or "{}")
        for suffix, signature in known.items():
            if self.has_signature(signature):
                return self.name + suffix
        self._settings.put(
            setting, json.dumps(known | {fresh.removeprefix(self.name): self.signature}).encode()
        )
        return fresh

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
    """An .npz file with the arrays `path` and `embedding`. It knows only the photos that it names."""

    def __init__(self, name: str, source: str) -> None:
        super().__init__(name)
        self._file = os.path.expanduser(source)

    @property
    def key(self) -> str:
        status = os.stat(self._file)
        return f"{self.name}#{status.st_size}-{status.st_mtime_ns}"

    def tower(self, variant: str, cache: Path) -> Tower:
        raise RankvizError(f"{self.name} cannot embed new photos.")

    def lookup(self, files: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """(n, d) vectors, and which of the files have one. A stored path may be any ending of a file's."""
        try:
            with np.load(self._file) as stored:
                paths, vectors = stored["path"].astype(str).tolist(), unit(stored["embedding"])
        except (KeyError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise RankvizError(
                f"{self._file} must be an .npz with the arrays path and embedding ({error})."
            ) from None
        if vectors.ndim != 2 or len(vectors) != len(paths) or not vectors.size:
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

    @functools.cached_property
    def title(self) -> str:
        from safetensors import safe_open

        with (
            suppress(OSError, RankvizError, KeyError, TypeError),
            safe_open(self._whole_file(), "np") as stored,
        ):
            return f"{stored.metadata()['base']}, fine-tuned"
        return self.name

    @property
    def key(self) -> str:
        return f"{self.name}#{os.stat(self._file).st_mtime_ns}"

    @functools.cached_property
    def signature(self) -> str:
        """By its bytes, since a copy of the file has another time."""
        return xxhash.xxh3_64_hexdigest(np.memmap(self._whole_file(), np.uint8, "r").data)

    def _whole_file(self) -> Path:
        if not is_whole_safetensors(file := plain_file(self._file)):
            raise RankvizError(f"{file} is damaged. Run its evaluation again, to train it afresh.")
        return file

    def network(self, untrained_seed: int | None = None) -> Network:
        from safetensors import safe_open

        from rankviz.encoders.torch.tower import Projected, resize_then_crop

        with safe_open(self._whole_file(), "pt") as stored:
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
