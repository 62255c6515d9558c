"""The capture time, stars and tags inside a file."""

import msgspec

from rankviz.indexing.extractor import Extractor, Photo
from rankviz.store.index import METADATA, Output


class MetadataReader(Extractor):
    name = METADATA

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.metadata import read_metadata

        return Output(data=msgspec.msgpack.encode(read_metadata(photo.data)))
