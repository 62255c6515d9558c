"""Which extractors make photos rankable with an encoder, and in which of its variants."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rankviz.axes.features import COLUMNS, NO_BLOCKS, USUAL_BLOCKS, Block, Blocks
from rankviz.cluster import HERE, Here
from rankviz.encoders.base import EXACT, HALF, Encoder
from rankviz.encoders.custom import StoredEmbeddings
from rankviz.encoders.devices import best_device
from rankviz.encoders.runtimes import VARIANTS, choose_variant
from rankviz.errors import RankvizError
from rankviz.indexing.extractor import Extractor
from rankviz.indexing.extractors.embedding import Embedding, GivenVectors, MiddleLayers
from rankviz.indexing.extractors.faces import FaceReview, FaceThumbnails
from rankviz.indexing.extractors.measures import Sharpness, Tone
from rankviz.indexing.extractors.metadata import MetadataReader
from rankviz.indexing.extractors.thumbnail import Thumbnail
from rankviz.indexing.features import Features
from rankviz.indexing.indexer import Indexer
from rankviz.indexing.likeliest import likeliest_first
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.photos.files import list_files
from rankviz.store.catalog import Catalog
from rankviz.store.index import Store
from rankviz.store.outdated_faces import drop_outdated_faces

_MEASURING = "Measuring sharpness"


def extractors_for(embedding: Embedding) -> list[Extractor]:
    """In the order in which they run."""
    faces: list[Extractor] = []
    if detector := embedding.detector:
        faces = [detector, FaceThumbnails(detector, exact=embedding.variant == EXACT)]
    return [MetadataReader(), Thumbnail(), *faces, embedding]


def block_extractors(embedding: Embedding, blocks: Iterable[Block]) -> list[Extractor]:
    """Only the default encoder has any."""
    makers: dict[Block, Extractor] = {
        "layers": MiddleLayers(embedding),
        "tone": Tone(),
        "sharpness": Sharpness(),
    }
    return [makers[block] for block in makers if block in blocks and embedding.has_layers]


def _review_faces(
    indexer: Indexer, embedding: Embedding, review: FaceReview, progress: Progress, place: Here
) -> None:
    """Faces without layers are from index format 1, whose detector missed those that lie on their side."""
    if len(older := np.setdiff1d(indexer.missing(MiddleLayers(embedding)), indexer.missing(embedding))):
        photos = np.intersect1d(older, indexer.missing(review))
        indexer.run([*review.needs, review], photos, progress, place, "Checking faces", 4)
        if drop_outdated_faces(indexer.store, review.key):
            indexer.look_again()


def _take_stored(
    indexer: Indexer, stored: StoredEmbeddings, embedding: Embedding, progress: Progress, place: Here
) -> None:
    """The file knows a photo by its path, and the index by its content, which reading it tells."""
    vectors, named = stored.lookup([indexer.prefix + path for path in indexer.listing.paths])
    if indexer.prefix and not named.any() and not indexer.done(embedding).any():
        raise RankvizError(
            f"{stored.name} names no photo in {indexer.prefix}. "
            f"Its paths must be like “{indexer.listing.paths[0]}”."
        )
    photos, basics = np.flatnonzero(named), [MetadataReader(), Thumbnail()]
    indexer.run(basics, np.intersect1d(indexer.missing(*basics), photos), progress, place, "Indexing", 16)
    contents = indexer.catalog.contents
    given = GivenVectors(embedding, {contents[photo]: vectors[photo] for photo in photos.tolist()})
    indexer.run([given], indexer.missing(embedding), progress, HERE, "Reading the embeddings", 64)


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

    def missing(self, indexer: Indexer, blocks: Blocks = NO_BLOCKS) -> int:
        embedding = self.embedding(indexer)
        return len(indexer.missing(embedding, *block_extractors(embedding, blocks)))

    def features(self, indexer: Indexer, catalog: Catalog, revision: int | None = None) -> Features:
        embedding = self.embedding(indexer, revision)

        def load(block: Block) -> Vectors:
            return indexer.vectors(block_extractors(embedding, [block])[0], catalog, revision, unit=False)

        return Features(indexer.vectors(embedding, catalog, revision), load if embedding.has_layers else None)

    def run(
        self, indexer: Indexer, progress: Progress, place: Here = HERE, blocks: Blocks = NO_BLOCKS
    ) -> list[Extractor]:
        """Returns the extractors that have then done every readable photo.

        A new photo gets the usual blocks with its embedding. One that is embedded already gets only `blocks`.
        """
        if isinstance(self.encoder, StoredEmbeddings) and self.view != "photo":
            raise RankvizError(f"{self.encoder.name} holds whole photos only, so faces are off.")
        embeddings = self._embeddings(indexer)
        indexer.retry_failures(
            one
            for embedding in embeddings.values()
            for one in (*extractors_for(embedding), *block_extractors(embedding, COLUMNS))
        )
        indexer.recognise_moved(progress)
        embedding = self.embedding(indexer)
        if isinstance(self.encoder, StoredEmbeddings) and self.missing(indexer):
            _take_stored(indexer, self.encoder, embedding, progress, place)
        elif self.missing(indexer):
            self.encoder.download(progress)
            missing = {variant: len(indexer.missing(one)) for variant, one in embeddings.items()}
            embedding = embeddings[self._variant(missing, indexer.store, progress, place)]
        needed, usual = extractors_for(embedding), block_extractors(embedding, USUAL_BLOCKS)
        detail = block_extractors(embedding, blocks & USUAL_BLOCKS)
        sharpness = block_extractors(embedding, blocks - USUAL_BLOCKS)
        if embedding.detector and embedding.has_layers and "layers" in blocks:
            _review_faces(indexer, embedding, FaceReview(embedding.detector), progress, place)
        for stage, wanted, extractors in (
            ("Finding faces" if embedding.detector else "Indexing", [embedding], [*needed, *usual]),
            ("Bringing the index up to date", needed, needed),
            ("Adding detail to the index", detail, detail),
            (_MEASURING, sharpness, sharpness),
        ):
            if wanted and len(photos := indexer.missing(*wanted)):
                self.encoder.download(progress)
                on_gpu = place.has_gpus or best_device() != "cpu"  # only now, since asking may import torch
                batch_size = 4 if embedding.detector else 64 if on_gpu else 16
                finds_faces = embedding.detector is not None and wanted == [embedding]
                order = self._likeliest(indexer, embedding, photos) if finds_faces else None
                indexer.run(extractors, photos, progress, place, stage, batch_size, order)
        return [*needed, *(one for one in (*usual, *sharpness) if not len(indexer.missing(one)))]

    def _likeliest(self, indexer: Indexer, faces: Embedding, photos: np.ndarray) -> Iterator[int]:
        whole = indexer.vectors(replace(self, view="photo").embedding(indexer), indexer.catalog, None)
        return likeliest_first(photos, whole, lambda: indexer.vectors(faces, indexer.catalog, None))

    def measure_sharpness(
        self, indexer: Indexer, photos: np.ndarray, progress: Progress, place: Here
    ) -> None:
        """Of these photos only."""
        for sharpness in block_extractors(self.embedding(indexer), ["sharpness"]):
            if len(lacking := np.intersect1d(indexer.missing(sharpness), photos)):
                indexer.run([sharpness], lacking, progress, place, _MEASURING, 4)

    def _variant(self, missing: dict[str, int], store: Store, progress: Progress, place: Here) -> str:
        if self.exact:
            return EXACT
        return HALF if place.has_gpus else choose_variant(self.encoder, missing, store.prepared, progress)

    def run_on_files(
        self,
        store: Store,
        files: Iterable[str],
        progress: Progress,
        place: Here = HERE,
        blocks: Blocks = NO_BLOCKS,
    ) -> tuple[Indexer, Features]:
        """For files that are no album, given by absolute path."""
        self.run(indexer := Indexer(store, list_files(files)), progress, place, blocks)
        return indexer, self.features(indexer, indexer.catalog)
