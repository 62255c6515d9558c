"""Makes room in the index for faces that are to be found again."""

from rankviz.store.index import EXTRACTOR_ID, WHOLE_PHOTO, Key, Store, void_promises

_OF_FACES = """SELECT id FROM extractors WHERE name IN ('faces', 'face thumbnails', 'face review')
               OR name GLOB '*|faces' OR name GLOB '*|faces|layers'"""


def drop_outdated_faces(store: Store, review: Key) -> bool:
    """All that was made of the faces that `review` counted against, by any encoder. Says if there was any."""
    with store.database.transaction() as database:
        sql = f"SELECT content FROM outputs WHERE extractor = {EXTRACTOR_ID} AND count"
        if contents := database.execute(sql, review).fetchall():
            database.executemany(
                f"DELETE FROM outputs WHERE extractor IN ({_OF_FACES}) AND content = ?", contents
            )
            database.executemany(
                f"DELETE FROM thumbnails WHERE content = ? AND face != {WHOLE_PHOTO}", contents
            )
            void_promises(database)
    return bool(contents)
