"""The small JPEG that the grid shows."""

from rankviz.indexing.extractor import Extractor, Photo
from rankviz.store.index import WHOLE_PHOTO, Output


class Thumbnail(Extractor):
    name = "thumbnail"

    @property
    def side(self) -> int:
        from rankviz.photos.decode import THUMBNAIL_SIDE

        return THUMBNAIL_SIDE

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.decode import thumbnail_of

        photo.thumbnail = thumbnail_of(photo.pixels)
        return Output(pictures={WHOLE_PHOTO: photo.thumbnail})
