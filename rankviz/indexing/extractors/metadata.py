"""The capture time, origin, size, stars, tags and named faces inside a file."""

import msgspec

from rankviz.indexing.extractor import Extractor, Photo
from rankviz.store.index import METADATA, Output


class MetadataReader(Extractor):
    name = METADATA
    version = 4

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.decode import sides_of
        from rankviz.photos.metadata import read_metadata

        metadata = msgspec.structs.replace(read_metadata(photo.data), size=sides_of(photo.data))
        return Output(data=msgspec.msgpack.encode(metadata))
