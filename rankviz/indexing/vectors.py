"""One embedding's vectors of a catalog, in memory as one matrix."""

import functools
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankviz.encoders.devices import best_device
from rankviz.errors import RankvizError
from rankviz.store.catalog import Catalog
from rankviz.store.index import Key

_PHOTOS_PER_LOAD = 4096
_LARGE = 100_000
_MOST_ROWS_A_PHOTO = 256  # above what any detector keeps


@dataclass(frozen=True, eq=False)
class Vectors:
    """Unchanging, with a row a photo or a row a face. A photo's faces are adjacent, the main one first."""

    matrix: np.ndarray  # (n, d) float32
    owners: np.ndarray  # (n,) the photo's place in the catalog
    faces: np.ndarray  # (n,) which of its faces
    boxes: np.ndarray  # (n, 4), or (n, 0) for whole photos
    looked_at: np.ndarray  # (photos,) whether a photo is done; it may have no face

    def __len__(self) -> int:
        return len(self.owners)

    @functools.cached_property
    def first_rows(self) -> np.ndarray:
        """For each photo that has any."""
        rows = np.zeros(len(self.looked_at), np.int64)
        rows[self.owners[self.firsts]] = self.firsts
        return rows

    @functools.cached_property
    def firsts(self) -> np.ndarray:
        """The rows at which a photo begins."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def rows_of(self, photo: int) -> np.ndarray:
        first = self.first_rows[photo]
        return first + np.flatnonzero(self.owners[first : first + _MOST_ROWS_A_PHOTO] == photo)

    def only_rows(self, rows: np.ndarray) -> "Vectors":
        """The faces keep their numbers."""
        return Vectors(
            self.matrix[rows], self.owners[rows], self.faces[rows], self.boxes[rows], self.looked_at
        )

    def only(self, photos: np.ndarray) -> "Vectors":
        """`photos` says of each whether it stays."""
        if np.array_equal(photos, self.looked_at):
            return self
        return replace(self.only_rows(photos[self.owners]), looked_at=photos.copy())

    def check_width(self, dimension: int) -> None:
        if dimension != self.matrix.shape[1]:
            raise RankvizError("This axis does not fit the album's encoder. Make the axis again.")

    def times(self, direction: np.ndarray) -> np.ndarray:
        """Each row's score. A large matrix moves to the GPU once, and is scored there."""
        if (on_gpu := self._on_gpu) is None:
            return self.matrix @ direction
        return (on_gpu @ on_gpu.new_tensor(direction)).cpu().numpy()

    @functools.cached_property
    def _on_gpu(self) -> Any:
        # Only in a process that has loaded torch, and once indexing has stopped replacing them.
        worthwhile = "torch" in sys.modules and len(self) >= _LARGE and self.looked_at.mean() > 0.99
        if not worthwhile or best_device() != "cuda":
            return None
        import torch

        fits = 2 * self.matrix.nbytes < torch.cuda.mem_get_info()[0]
        return torch.from_numpy(self.matrix).cuda() if fits else None


class VectorTable:
    """Rows are only appended, so the vectors that it has handed out stay valid while indexing goes on."""

    def __init__(self, key: Key, photos: int, unit: bool) -> None:
        self._key, self._longest = key, 1.01 if unit else 1000  # squared
        matrix = boxes = np.empty((0, 0), np.float32)
        owners, faces = np.empty(0, np.int64), np.empty(0, np.int16)
        self._columns: list[np.ndarray] = [matrix, owners, faces, boxes]
        self._loaded = Vectors(matrix, owners, faces, boxes, np.zeros(photos, bool))

    def of(self, wanted: np.ndarray, catalog: Catalog) -> Vectors:
        """`wanted` says of each photo whether to give its rows."""
        if len(fresh := np.flatnonzero(wanted & ~self._loaded.looked_at)):
            size = len(self._loaded)
            for start in range(0, len(fresh), _PHOTOS_PER_LOAD):
                size = self._load(catalog, fresh[start : start + _PHOTOS_PER_LOAD], size)
            matrix, owners, faces, boxes = (column[:size] for column in self._columns)
            self._loaded = Vectors(matrix, owners, faces, boxes, self._loaded.looked_at | wanted)
        return self._loaded.only(wanted)

    def _load(self, catalog: Catalog, photos: np.ndarray, size: int) -> int:
        store, wanted = catalog.store, [catalog.contents[photo] or b"" for photo in photos.tolist()]
        found = {row[0]: row[1:] for row in store.outputs(self._key, wanted)}
        if lost := set(wanted) - found.keys():  # another process has forgotten or pruned them
            store.drop_damaged(self._key, lost)
        counts, data, boxes = zip(*map(found.__getitem__, wanted), strict=True)
        if not (total := sum(counts)):
            return size
        try:
            matrix = np.frombuffer(b"".join(data), "<f4").reshape(total, -1)
            corners = np.frombuffer(b"".join(boxes), "<f4").reshape(total, -1)
        except (ValueError, TypeError) as error:
            store.database.damaged(error)
        with np.errstate(all="ignore"):
            unsound = ~(np.vecdot(matrix, matrix) < self._longest)  # which NaN is not
        if unsound.any():
            store.drop_damaged(
                self._key, [wanted[at] for at in np.repeat(range(len(wanted)), counts)[unsound]]
            )
        parts = (
            matrix,
            np.repeat(photos, counts),
            np.arange(total) - np.repeat(np.cumsum(counts) - counts, counts),
            corners,
        )
        for index, (column, part) in enumerate(zip(self._columns, parts, strict=True)):
            if size + total > len(column):
                room = max(len(self._loaded.looked_at), size + total, 3 * len(column) // 2)
                grown = np.empty((room, *part.shape[1:]), column.dtype)
                if size:
                    grown[:size] = column[:size]
                self._columns[index] = column = grown
            column[size : size + total] = part
        return size + total
