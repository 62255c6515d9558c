"""Our metadata reader against exiv2: what each finds, and the processor time that it takes.

    pip install exiv2
    python benchmarks/metadata.py FOLDER...

exiv2 finds the blocks and reads EXIF and IPTC. Both sides then use our rules for dates, tags and XMP, which
would stay whichever library read the file. Files are in memory, as they are during indexing.
"""

import sys
import time
from contextlib import suppress
from importlib.metadata import metadata as package
from pathlib import Path

import exiv2

from rankviz.jobs import Progress
from rankviz.photos.files import list_folder
from rankviz.photos.metadata import Metadata, _distinct, _first_time, _upright, read_metadata
from rankviz.photos.xmp import Properties, UnreadableXmp, read_properties, stars_of_percent

ROUNDS = 5


def iptc_text(field):
    """exiv2 leaves the encoding to its caller."""
    value = field.toString().encode(errors="surrogateescape")
    with suppress(UnicodeDecodeError):
        return value.decode()
    return value.decode("cp1252", "replace")


def read_with_exiv2(data):
    try:
        image = exiv2.ImageFactory.open(data)
        image.readMetadata()
    except exiv2.Exiv2Error:
        return Metadata()
    exif, iptc, xmp = image.exifData(), {}, Properties()

    def tag(name):
        return exif[key].toString() if (key := f"Exif.{name}") in exif else ""

    for field in image.iptcData():
        iptc.setdefault(field.tagName(), []).append(iptc_text(field))
    if packet := image.xmpPacket():
        with suppress(UnreadableXmp):
            xmp = read_properties(packet.encode(errors="surrogateescape"))
    original = tag("Photo.DateTimeOriginal") or tag("Image.DateTimeOriginal")
    taken = _first_time(
        f"{original}.{tag('Photo.SubSecTimeOriginal')}",
        *xmp.dates,
        " ".join(iptc.get("DateCreated", [""])[:1] + iptc.get("TimeCreated", [])[:1]),
        f"{tag('Photo.DateTimeDigitized')}.{tag('Photo.SubSecTimeDigitized')}",
    )
    rating = xmp.rating
    if rating is None:
        rating = int(tag("Image.Rating") or stars_of_percent(int(tag("Image.RatingPercent") or 0)))
    windows = bytes(map(int, tag("Image.XPKeywords").split())).decode("utf-16-le", "ignore").split(";")
    keywords = _distinct((*xmp.keywords, *iptc.get("Keywords", ()), *windows))
    ours = bool(rating) and rating == xmp.our_rating
    turn = int(tag("Image.Orientation") or xmp.orientation or 1)
    regions = _upright(xmp.regions, turn)
    return Metadata(taken, rating or None, keywords, _distinct(xmp.people), ours, regions, turn)


def microseconds(read, contents):
    def once():
        start = time.process_time()
        for data in contents:
            read(data)
        return time.process_time() - start

    return min(once() for _ in range(ROUNDS)) / len(contents) * 1e6


def compare(folder):
    contents = {path: (folder / path).read_bytes() for path in list_folder(folder, Progress().check).paths}
    found = {path: (read_metadata(data), read_with_exiv2(data)) for path, data in contents.items()}
    print(f"{folder}: {len(found)} files")
    for side, (name, read) in enumerate({"ours": read_metadata, "exiv2": read_with_exiv2}.items()):
        tagged = sum(both[side] != Metadata() for both in found.values())
        print(f"  {name}: metadata in {tagged}, {microseconds(read, contents.values()):.0f} µs a file")
    for path, (ours, theirs) in found.items():
        if ours != theirs:
            print(f"  {path}\n    ours  {ours}\n    exiv2 {theirs}")


if __name__ == "__main__":
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    print("exiv2", exiv2.version(), package("exiv2")["License-Expression"])
    for argument in sys.argv[1:]:
        compare(Path(argument))
