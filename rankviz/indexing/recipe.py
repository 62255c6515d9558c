"""Which extractors make photos rankable with an encoder, and in which of its variants."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rankviz.cluster import HERE, Here
from rankviz.encoders.base import EXACT, HALF, Encoder
from rankviz.encoders.devices import best_device
from rankviz.encoders.runtimes import VARIANTS, choose_variant
from rankviz.indexing.extractor import Extractor
from rankviz.indexing.extractors.embedding import Embedding
from rankviz.indexing.extractors.faces import FaceThumbnails
from rankviz.indexing.extractors.metadata import MetadataReader
from rankviz.indexing.extractors.thumbnail import Thumbnail
from rankviz.indexing.indexer import Indexer
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.photos.files import list_files
from rankviz.store.index import Store


def extractors_for(embedding: Embedding) -> list[Extractor]:
    """In the order in which they run."""
    faces: list[Extractor] = []
    if detector := embedding.detector:
        faces = [detector, FaceThumbnails(detector, exact=embedding.variant == EXACT)]
    return [MetadataReader(), Thumbnail(), *faces, embedding]


@dataclass(frozen=True)
class Recipe:
    encoder: Encoder
    view: str  # photo, flipped or faces
    exact: bool

    def _embeddings(self, indexer: Indexer) -> dict[str, Embedding]:
        variants = (EXACT,) if self.exact else VARIANTS
        return {one: Embedding(self.encoder, one, self.view, indexer.store.prepared) for one in variants}

    def embedding(self, indexer: Indexer, revision: int | None = None) -> Embedding:
        """The one variant to rank with: that which covers most photos."""
        embeddings = list(self._embeddings(indexer).values())
        finished = list(filter(indexer.has_finished, embeddings))
        return max(finished or embeddings, key=lambda one: np.count_nonzero(indexer.done(one, revision)))

    def missing(self, indexer: Indexer) -> int:
        return len(indexer.missing(self.embedding(indexer)))

    def run(self, indexer: Indexer, progress: Progress, place: Here = HERE) -> list[Extractor]:
        """Returns the extractors, which have then done every readable photo."""
        embeddings = self._embeddings(indexer)
        indexer.retry_failures(one for embedding in embeddings.values() for one in extractors_for(embedding))
        indexer.recognise_moved(progress)
        embedding = self.embedding(indexer)
        if self.missing(indexer):
            self.encoder.download(progress)
            missing = {variant: len(indexer.missing(one)) for variant, one in embeddings.items()}
            embedding = embeddings[self._variant(missing, indexer.store, progress, place)]
        if len(indexer.missing(*(extractors := extractors_for(embedding)))):
            stage = "Finding faces" if embedding.detector else "Indexing"
            size = 4 if embedding.detector else 64 if place.has_gpus or best_device() != "cpu" else 16
            indexer.run(extractors, progress, place, stage, size)
        return extractors

    def _variant(self, missing: dict[str, int], store: Store, progress: Progress, place: Here) -> str:
        if self.exact:
            return EXACT
        return HALF if place.has_gpus else choose_variant(self.encoder, missing, store.prepared, progress)

    def run_on_files(
        self, store: Store, files: Iterable[str], progress: Progress, place: Here = HERE
    ) -> tuple[Indexer, Vectors]:
        """For files that are no album, given by absolute path."""
        self.run(indexer := Indexer(store, list_files(files)), progress, place)
        return indexer, indexer.vectors(self.embedding(indexer), indexer.catalog)
