"""What an extractor is, and running several over one decode. It touches no store, so it runs anywhere."""

from __future__ import annotations

import errno
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from rankviz.store.index import Failure, Indexed, Key, Output
from rankviz.version import __version__

if TYPE_CHECKING:
    from PIL import Image

_DRIVE_ERRORS = (errno.EIO, errno.ENXIO, errno.ENODEV, errno.ENOTCONN, errno.ESTALE, errno.ETIMEDOUT)


class Extractor(ABC):
    """Computes one thing from a photo. Raise its version when its output changes: only it is then redone."""

    name: str
    version = 1

    @property
    def side(self) -> int | None:
        """The short side of the pixels that it needs: 0 for none, None for all."""
        return 0

    @property
    def needs(self) -> Sequence[Extractor]:
        """Those whose outputs it reads. They must come before it."""
        return ()

    @functools.cached_property
    def key(self) -> Key:
        return Key(self.name, "+".join([str(self.version), *(needed.key.version for needed in self.needs)]))

    @abstractmethod
    def extract(self, photo: Photo) -> Output | Any:
        """Its output, or something small for `finish`. It may raise UnreadablePhoto."""

    def finish(self, extracted: list[Any]) -> Sequence[Output | Failure]:
        """For work that is faster on a batch."""
        return extracted


@dataclass
class Task:
    """A file that has been read, and the extractors that it still lacks."""

    result: Indexed
    data: bytes = b""
    wanted: frozenset[Key] = frozenset()
    stored: dict[Key, Output] = field(default_factory=dict)  # what those need of the others
    thumbnail: bytes | None = None  # if the photo has one already


class _Undecodable(Exception):
    pass


class Photo:
    """One file as the extractors share it. It is decoded when its pixels are first asked for."""

    def __init__(
        self, data: bytes, side: int | None, outputs: dict[Key, Output], thumbnail: bytes | None = None
    ) -> None:
        self.data, self._side, self.outputs, self.thumbnail = data, side, outputs, thumbnail
        self.shared: dict[object, Any] = {}  # for pixels that several extractors derive alike
        self._decoded: dict[int | None, Image.Image] = {}

    @property
    def pixels(self) -> Image.Image:
        """Upright sRGB, at the largest size that any of them needs.

        The large pixels for faces may never be asked for, so beside them these are a thumbnail's.
        """
        from rankviz.photos.decode import THUMBNAIL_SIDE, About, has_preview, reduced

        if not isinstance(self._side, About):
            return self.at(self._side)
        if THUMBNAIL_SIDE not in self._decoded and not has_preview(self.data):
            self._decoded[THUMBNAIL_SIDE] = reduced(self.at(self._side), THUMBNAIL_SIDE)
        return self.at(THUMBNAIL_SIDE)

    def at(self, side: int | None) -> Image.Image:
        """For an output that must be the same whichever others run. Another size costs another decode."""
        from rankviz.photos.decode import UnreadablePhoto, decode

        if side not in self._decoded:
            try:
                self._decoded[side] = decode(self.data, side)
            except UnreadablePhoto as error:
                raise _Undecodable(str(error)) from None
        return self._decoded[side]


@functools.cache
def decoder_key() -> Key:
    """What a file that cannot be decoded has failed in."""
    from importlib.metadata import version

    libraries = ("pillow", "pillow-heif", "rawpy", "imagecodecs", "psd-tools")
    return Key("decoder", " ".join([__version__, *map(version, libraries)]))


def failure_of(error: Exception, extractor: Extractor | None = None) -> Failure:
    if isinstance(error, OSError):
        return Failure(error.strerror or "cannot be read", drive_failed=error.errno in _DRIVE_ERRORS)
    if isinstance(error, MemoryError):
        return Failure("too large for the memory that is free")
    return Failure(str(error), extractor.key if extractor else decoder_key())


def models_folder(cache: Path) -> Path:
    """A cluster's worker has its own."""
    return cache if cache.is_dir() else platformdirs.user_cache_path("rankviz", appauthor=False)


def run_extractors(extractors: Sequence[Extractor], tasks: Iterable[Task]) -> list[Indexed]:
    """Each photo's pixels are let go before the next is read."""
    done = [(task.result, _extracted(extractors, task)) for task in tasks]
    for extractor in extractors:
        batch = [(result, parts[extractor.key]) for result, parts in done if extractor.key in parts]
        outputs = extractor.finish([part for _, part in batch]) if batch else ()
        for (result, _), output in zip(batch, outputs, strict=True):
            if isinstance(output, Failure):
                result.failure = output
            else:
                result.outputs[extractor.key] = output
    return [Indexed(failure=result.failure) if result.failure else result for result, _ in done]


def _extracted(extractors: Sequence[Extractor], task: Task) -> dict[Key, Any]:
    from rankviz.photos.decode import UnreadablePhoto

    wanted = [extractor for extractor in extractors if extractor.key in task.wanted]
    sides = [extractor.side for extractor in wanted]
    side = None if None in sides else max(filter(None, sides), default=0)
    photo = Photo(task.data, side, task.stored, task.thumbnail)
    for extractor in wanted:
        try:
            photo.outputs[extractor.key] = extractor.extract(photo)
        except (_Undecodable, UnreadablePhoto, MemoryError) as error:
            task.result.failure = failure_of(error, None if isinstance(error, _Undecodable) else extractor)
            return {}
    return {extractor.key: photo.outputs[extractor.key] for extractor in wanted}
