"""What Takeout's sidecars say of an album's photos. The index keeps it, so each is read only once."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec

from rankviz.photos.takeout import Pairing, Record, read_sidecar
from rankviz.store.catalog import Catalog

_Read = dict[bytes, tuple[int, str, Record]]  # by a sidecar's name: its stamp, its title and the rest
_KEEP = """
    REPLACE INTO takeout SELECT ?1, ?2
    WHERE EXISTS (SELECT 1 FROM files WHERE path > ?1 AND path < CAST(?1 || x'ff' AS BLOB))
"""  # unless the album has just been forgotten


def takeout_records(catalog: Catalog) -> dict[int, Record]:
    """By photo, for the folders that indexing has reached."""
    stamps: dict[str, dict[str, int]] = {}
    for path, stamp in catalog.listing.json_stamps.items():
        folder, _, name = path.rpartition("/")
        stamps.setdefault(folder, {})[name] = stamp
    photos: dict[str, dict[int, str]] = {}
    for photo, path in enumerate(catalog.paths if stamps else ()):
        folder, _, name = path.rpartition("/")
        if folder in stamps and path not in catalog.listing.absent:  # its sidecar is in the cloud too
            photos.setdefault(folder, {})[photo] = name
    records: dict[int, Record] = {}
    for folder, names in photos.items():
        if any(catalog.contents[photo] for photo in names):
            place = catalog.prefix + (folder and f"{folder}/")
            records.update(_of_folder(catalog, place, names, stamps[folder]))
    return records


def _of_folder(
    catalog: Catalog, folder: str, photos: Mapping[int, str], stamps: Mapping[str, int]
) -> Iterator[tuple[int, Record]]:
    store = catalog.store
    rows = store.database.query("SELECT records FROM takeout WHERE folder = ?", os.fsencode(folder))
    before = store.unpacked(rows[0][0], _Read) if rows else {}
    now: _Read = {}

    def read(sidecar: str) -> tuple[str, Record]:
        key = os.fsencode(sidecar)
        if (known := now.get(key) or before.get(key)) and known[0] == stamps[sidecar]:
            now[key] = known
        else:
            with suppress(OSError):  # it may read well next time
                now[key] = stamps[sidecar], *read_sidecar(folder + sidecar)
        return now[key][1:] if key in now else ("", Record())

    pairing = Pairing(stamps, lambda sidecar: read(sidecar)[0])
    for photo, name in photos.items():
        if sidecar := pairing.sidecar_of(name):
            yield photo, read(sidecar)[1]
    if now != before:
        store.database.query(_KEEP, os.fsencode(folder), msgspec.msgpack.encode(now))
