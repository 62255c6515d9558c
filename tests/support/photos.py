"""Generated photos: with dates, ratings and tags, and as camera RAW."""

import io
import json
import os
import shutil
import struct
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from rankviz.export.shot import Shot
from rankviz.photos.decode import decode, read_file


def xmp_packet(rating=None, keywords=(), people=(), inside=""):
    def bag(name, values):
        items = "".join(f"<rdf:li>{escape(value)}</rdf:li>" for value in values)
        return f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>" if values else ""

    stars = "" if rating is None else f' xmp:Rating="{rating}"'
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"'
        ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
        f' xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"{stars}>'
        f"{bag('dc:subject', keywords)}{bag('Iptc4xmpExt:PersonInImage', people)}{inside}"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def write_photo(file, level=128, taken=None, rating=None, keywords=(), people=(), size=(48, 32), image=None):
    """A grey photo, or `image`, of the kind that the suffix names. `taken` is a datetime, or EXIF's text."""
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    image = image or Image.new("RGB", size, (level,) * 3)
    xmp = xmp_packet(rating, keywords, people) if rating is not None or keywords or people else b""
    dates = {}
    if isinstance(taken, str):
        dates = {0x9003: taken}
    elif taken:
        dates = {0x9003: f"{taken:%Y:%m:%d %H:%M:%S}", 0x9291: f"{taken:%f}"}
    suffix = file.suffix.lower()
    if suffix in (".dng", ".cr2", ".nef", ".arw"):  # each holds a DNG
        file.write_bytes(dng(image.resize((96, 64)), image.resize((720, 480)), dates=dates, xmp=xmp))
        return file
    exif = Image.Exif()
    if dates:
        exif[0x8769] = dates
    options = {"xmp": xmp} if xmp else {}
    if xmp and suffix == ".png":
        options = {"pnginfo": PngImagePlugin.PngInfo()}
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", xmp.decode())
    elif xmp and suffix in (".tif", ".tiff"):
        exif[700] = xmp
    image.save(file, **options, **({"exif": exif.tobytes()} if exif else {}))
    return file


def dng(scene, preview=None, orientation=1, dates=None, xmp=b""):
    """A DNG whose sensor saw `scene`, with `preview` embedded as a JPEG."""
    body = bytearray(8)

    def add(data):
        body.extend(bytes(len(body) % 2) + data)
        return len(body) - len(data)

    def directory(tags):
        entries = b""
        for tag, (code, values) in sorted(tags.items()):
            packed = values.encode() + b"\0" if code == "s" else struct.pack(f"<{len(values)}{code}", *values)
            kind, size = {"B": (1, 1), "s": (2, 1), "H": (3, 2), "I": (4, 4), "i": (10, 8)}[code]
            value = packed if len(packed) <= 4 else struct.pack("<I", add(packed))
            entries += struct.pack("<HHI4s", tag, kind, len(packed) // size, value)
        return add(struct.pack("<H", len(tags)) + entries + bytes(4))

    def picture(size, data, kind, bits, compression, photometric):
        longs = {254: kind, 256: size[0], 257: size[1], 273: add(data), 278: size[1], 279: len(data)}
        shorts = {258: bits, 259: [compression], 262: [photometric], 277: [len(bits)]}
        return {t: ("I", [v]) for t, v in longs.items()} | {t: ("H", v) for t, v in shorts.items()}

    rows, columns = np.indices((scene.height, scene.width))
    mosaic = (np.asarray(scene)[rows, columns, rows % 2 + columns % 2] / 255) ** 2.2 * 65535
    tags = picture(scene.size, mosaic.astype("<u2").tobytes(), 0, [16], 1, 32803)
    tags |= {33421: ("H", [2, 2]), 33422: ("B", [0, 1, 1, 2]), 50717: ("I", [65535])}
    if preview:
        buffer = io.BytesIO()
        preview.save(buffer, "JPEG", quality=92)
        tags = picture(preview.size, buffer.getvalue(), 1, [8] * 3, 7, 6) | {330: ("I", [directory(tags)])}
    xyz_to_srgb = (3240, -1537, -499, -969, 1876, 42, 56, -204, 1057)
    tags |= {271: ("s", "Test"), 272: ("s", "Camera"), 274: ("H", [orientation]), 50706: ("B", [1, 4, 0, 0])}
    tags |= {50708: ("s", "Test Camera"), 50721: ("i", [n for v in xyz_to_srgb for n in (v, 1000)])}
    if dates:
        tags[0x8769] = ("I", [directory({tag: ("s", text) for tag, text in dates.items()})])
    if xmp:
        tags[700] = ("B", xmp)
    first = directory(tags)
    return b"II*\0" + struct.pack("<I", first) + bytes(body[8:])


def shot_of(file, stars=None, raw=None, kept=False):
    def picture(side):
        return decode(read_file(file), side)

    return Shot(str(file), file.name, 1, 50, stars, raw and str(raw), picture, kept)


def numbered(shots):
    return [replace(shot, number=number) for number, shot in enumerate(shots, 1)]


def exiftool(*arguments):
    """What exiftool prints; with -j, one dictionary a file."""
    if not shutil.which("exiftool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("exiftool is not installed")
    printed = subprocess.run(["exiftool", *map(str, arguments)], capture_output=True, check=True).stdout
    return json.loads(printed) if "-j" in arguments else printed


def paint(file, level, size=(48, 32), **options):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (level,) * 3).save(file, **options)
    return file


def levels(paths):
    return [int(Path(path).stem) for path in paths]


def png(level):
    Image.new("RGB", (40, 40), (level,) * 3).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
