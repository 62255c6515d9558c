import io
import os
import zipfile
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from PIL import Image, PdfParser

from rankviz.errors import RankvizError
from rankviz.export.contact_sheet import write_contact_sheet
from rankviz.export.copies import write_copies, write_zip
from rankviz.export.embedded import with_embedded_rating
from rankviz.export.ratings import Rating
from rankviz.export.sweep import write_sweep
from rankviz.jobs import Cancelled, Progress
from rankviz.photos.containers import JPEG_XMP, jpeg_segments
from rankviz.photos.decode import decode
from rankviz.photos.metadata import read_metadata
from rankviz.photos.xmp import read_properties
from tests.support.photos import exiftool, numbered, shot_of, write_photo, xmp_packet

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8))


def test_copies_of_every_kind_carry_their_stars(tmp_path):
    tags = {"taken": datetime(2020, 1, 2), "keywords": ["sea"]}
    kinds = ("jpg", "png", "webp", "heic", "tif", "dng")
    files = [write_photo(tmp_path / f"{kind}.{kind}", image=NOISE, **tags) for kind in kinds]
    files += [write_photo(tmp_path / f"bare.{kind}", image=NOISE) for kind in kinds[:3]]
    NOISE.convert("LA").save(tmp_path / "lossless.webp", lossless=True)
    files.append(tmp_path / "lossless.webp")
    originals = [file.read_bytes() for file in files]
    outcome = write_copies(numbered(shot_of(file, 4) for file in files), out := tmp_path / "out", Progress())
    assert (outcome.written, outcome.problems) == (10, {})
    assert [file.read_bytes() for file in files] == originals
    for number, file in enumerate(files, 1):
        copy = out / f"{number:03} {file.name}"
        assert decode(copy.read_bytes()).tobytes() == decode(file.read_bytes()).tobytes()
        assert copy.stat().st_mtime_ns == file.stat().st_mtime_ns
    read = {tags["FileName"]: tags for tags in exiftool("-j", out)}
    unrated = {name for name, tags in read.items() if tags.get("Rating") != 4}
    assert unrated == {"004 heic.heic"}
    assert {name + ".xmp" for name in unrated} == {n for n in read if n.endswith(".xmp")}
    assert not [tags for tags in read.values() if "Warning" in tags]
    for name in ("001 jpg.jpg", "002 png.png", "003 webp.webp"):
        assert (read[name]["Subject"], read[name]["DateTimeOriginal"]) == ("sea", "2020:01:02 00:00:00")


@pytest.mark.parametrize("xmp_follows_the_index", [False, True])
def test_a_second_picture_and_a_video_survive_the_rating(tmp_path, xmp_follows_the_index):
    NOISE.save(
        buffer := io.BytesIO(), "MPO", save_all=True, append_images=[NOISE.rotate(180)], xmp=xmp_packet()
    )
    data = buffer.getvalue()
    second = data[data.rindex(b"\xff\xd8\xff") :]
    if not xmp_follows_the_index:
        index, xmp = (data[a - 4 : b] for marker, a, b in jpeg_segments(data) if marker in (0xE1, 0xE2))
        offset = (len(data) - len(second) - data.index(b"MPF\0") - 4).to_bytes(4, "little")
        moved = (int.from_bytes(offset, "little") - len(xmp)).to_bytes(4, "little")
        assert index + xmp in data and offset in index
        data = data.replace(index + xmp, xmp + index.replace(offset, moved))
    video = b"\0\0\0\x18ftypmp42" + bytes(range(200))
    (file := tmp_path / "a.jpg").write_bytes(rated := with_embedded_rating(data + video, Rating(5)))
    assert read_metadata(rated).rating == 5
    assert rated.endswith(data[data.index(b"\xff\xda") :] + video)
    assert exiftool("-b", "-MPImage2", file) == second
    assert Image.open(file).mpinfo[0xB002][0]["Size"] == len(rated) - len(second) - len(video)


def test_padded_xmp_keeps_its_size_and_full_or_damaged_xmp_gives_way_to_a_sidecar(tmp_path):
    NOISE.save(buffer := io.BytesIO(), "JPEG", xmp=xmp_packet() + b" " * 200 + b'<?xpacket end="w"?>')
    assert len(with_embedded_rating(buffer.getvalue(), Rating(3))) == len(buffer.getvalue())
    NOISE.save(tmp_path / "full.jpg", xmp=xmp_packet().ljust(65_533 - len(JPEG_XMP)))
    NOISE.save(tmp_path / "damaged.jpg", xmp=xmp_packet()[:-3])
    write_copies(
        numbered(shot_of(file, 3) for file in sorted(tmp_path.iterdir())), tmp_path / "out", Progress()
    )
    assert sorted(os.listdir(tmp_path / "out"))[1::2] == ["001 damaged.jpg.xmp", "002 full.jpg.xmp"]


@pytest.mark.parametrize(("replace_ratings", "expected"), [(False, [2, 1]), (True, [5, 5])])
def test_copies_keep_existing_ratings_unless_told_otherwise(tmp_path, replace_ratings, expected):
    shots = [
        shot_of(write_photo(tmp_path / "a.jpg", rating=2), 5),
        shot_of(write_photo(tmp_path / "b.jpg"), 5),
    ]
    (tmp_path / "b.jpg.xmp").write_bytes(xmp_packet(1))
    write_copies(numbered(shots), tmp_path / "out", Progress(), replace_ratings)
    assert [read_metadata(f.read_bytes()).rating for f in sorted(tmp_path.glob("out/*.jpg"))] == expected
    assert read_properties((tmp_path / "out" / "002 b.jpg.xmp").read_bytes()).rating == expected[1]


class Pipe(io.RawIOBase):
    received = b""

    def write(self, data):
        self.received += bytes(data)
        return len(data)


def test_a_zip_streams_with_safe_names_companions_and_problems(tmp_path):
    odd = write_photo(tmp_path / os.fsdecode(b'a:b?"\xff\n.jpg'))
    os.utime(odd, (0, 0))
    pair = shot_of(write_photo(tmp_path / "p.JPG"), None, write_photo(tmp_path / "P.nef"))
    long = shot_of(write_photo(tmp_path / ("é" * 125 + ".jpg")), None, tmp_path / "gone.nef")
    outcome = write_zip(
        numbered([shot_of(odd), shot_of(tmp_path / "gone.jpg"), pair, long]), pipe := Pipe(), Progress()
    )
    assert (outcome.written, list(outcome.problems)) == (3, ["gone.jpg", long.path])
    archive = zipfile.ZipFile(io.BytesIO(pipe.received))
    assert archive.namelist() == ["001 a_b___.jpg", "003 p.JPG", "003 p.nef", f"004 {'é' * 75}.jpg"]
    assert archive.read("001 a_b___.jpg") == odd.read_bytes()


def test_copies_refuse_a_used_folder_and_leave_no_half_file(tmp_path):
    resource = pytest.importorskip("resource")
    shots = [shot_of(write_photo(tmp_path / name)) for name in ("small.jpg", "large.dng")]
    with pytest.raises(RankvizError, match="new or empty"):
        write_copies(shots, tmp_path, Progress())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(OSError, match="002 large.dng"):
            write_copies(numbered(shots), tmp_path / "out", Progress())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir(tmp_path / "out") == ["001 small.jpg"]


def graded(tmp_path, count):
    shot = shot_of(write_photo(tmp_path / "a.png"))
    return [
        replace(shot, number=n + 1, percentile=100 - 100 * n / (count - 1), picture=lambda _, n=n: grey(n))
        for n in range(count)
    ]


def grey(level):
    return Image.new("RGB", (40, 30), (level % 256,) * 3)


def test_a_contact_sheet_has_pages_and_names_what_it_could_not_read(tmp_path):
    shots = [*graded(tmp_path, 43), shot_of(tmp_path / "gone.jpg")]
    outcome = write_contact_sheet(shots, "Best", tmp_path / "sheet.pdf", None, Progress())
    assert (outcome.written, list(outcome.problems)) == (43, ["gone.jpg"])
    assert len(PdfParser.PdfParser(buf=(tmp_path / "sheet.pdf").read_bytes()).pages) == 2
    write_contact_sheet(shots[:5], "Best", buffer := io.BytesIO(), "jpg", Progress())
    assert Image.open(buffer).format == "JPEG"
    with pytest.raises(RankvizError, match="PDF"):
        write_contact_sheet(shots * 12, "Best", tmp_path / "sheet.png", None, Progress())


@pytest.mark.parametrize("format", ["gif", "webp"])
def test_a_sweep_takes_even_steps_from_low_to_high(tmp_path, monkeypatch, format):
    monkeypatch.setattr("rankviz.export.sweep.MOST_FRAMES", 5)
    write_sweep(graded(tmp_path, 201), "low", "high", buffer := io.BytesIO(), format, Progress())
    sweep, levels = Image.open(buffer), []
    for frame in range(sweep.n_frames):
        sweep.seek(frame)
        levels.append(sweep.convert("L").getpixel((256, 192)))
    assert levels == pytest.approx([200, 150, 100, 50, 0], abs=3)


def test_no_picture_replaces_an_original_and_a_cancelled_one_leaves_nothing(tmp_path, album):
    shots = graded(tmp_path, 3)
    (link := tmp_path / "link").symlink_to(tmp_path)
    strip = album.rank(lambda vectors: vectors[:, 0]).strip()
    saves = [
        lambda file, progress: write_contact_sheet(shots, "t", file, "png", progress),
        lambda file, progress: write_sweep(shots, "low", "high", file, "gif", progress),
    ]
    for save in (*saves, lambda file, _: strip.save(file)):
        with pytest.raises(RankvizError, match="one of your photos"):
            save(link / "a.png", Progress())
    for save in saves:
        progress = Progress(lambda status: status.done and progress.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            save(tmp_path / "new", progress)
    assert sorted(os.listdir(tmp_path)) == ["a.png", "greys", "link"]
