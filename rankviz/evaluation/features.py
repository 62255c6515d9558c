"""A data set's exact embeddings, through the same cache as an album's."""

from dataclasses import dataclass

import numpy as np

from rankviz.cluster import Here
from rankviz.encoders import Encoder
from rankviz.encoders.custom import StoredEmbeddings
from rankviz.errors import RankvizError, again_after_repair
from rankviz.indexing.recipe import Recipe
from rankviz.jobs import Progress
from rankviz.store.index import Store


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each file asked for."""

    vectors: np.ndarray
    usable: np.ndarray
    ids: list[str]  # empty where no image was read
    why_not: str


@again_after_repair
def embed(
    store: Store, encoder: Encoder, files: list[str], view: str, progress: Progress, place: Here
) -> Features:
    if isinstance(encoder, StoredEmbeddings):
        return Features(*encoder.lookup(files), [""] * len(files), "no stored embedding")
    indexer, features = Recipe(encoder, view, exact=True).run_on_files(store, files, progress, place)
    if indexer.passing_failure:  # a result without these photos would be kept for good
        raise RankvizError(f"Could not read {indexer.passing_failure}. Run again once it can be read.")
    catalog, found = indexer.catalog, features.vectors
    row_of = {catalog.paths[photo]: row for row, photo in enumerate(found.owners.tolist())}
    rows = np.array([row_of.get(file, -1) for file in files])
    ids = [catalog.id_of(found.owners[row]) if row >= 0 else "" for row in rows]
    vectors = found.matrix[rows] if len(found) else np.zeros((len(files), 1), np.float32)
    return Features(vectors, rows >= 0, ids, "missing or unreadable image")
