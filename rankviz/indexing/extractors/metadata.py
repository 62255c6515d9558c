"""The capture time, stars, tags and named faces inside a file."""

import msgspec

from rankviz.indexing.extractor import Extractor, Photo
from rankviz.store.index import METADATA, Output


class MetadataReader(Extractor):
    name = METADATA
    version = 2

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.metadata import read_metadata

        return Output(data=msgspec.msgpack.encode(read_metadata(photo.data)))
