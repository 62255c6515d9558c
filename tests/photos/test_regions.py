import numpy as np
import pytest
from PIL import Image

from rankviz import Album
from rankviz.indexing import extractor
from rankviz.indexing.extractors.metadata import MetadataReader
from rankviz.photos.decode import decode
from rankviz.photos.metadata import Metadata, read_file_metadata, with_sidecars
from rankviz.ranking.facts import Facts
from tests.support.photos import exiftool

STORED = (0.1, 0.2, 0.3, 0.6)
ADA = "{Name=Ada,Type=Face,Area={X=0.2,Y=0.4,W=0.2,H=0.4,Unit=normalized}}"
MWG = f"-RegionInfo={{RegionList=[{ADA}]}}"
IN_PIXELS = (
    "-RegionInfo={AppliedToDimensions={W=400,H=200,Unit=pixel},"
    "RegionList=[{Name=Ada,Area={X=80,Y=80,W=80,H=80,Unit=pixel}}]}"
)
WINDOWS = "-RegionInfoMP={Regions=[{PersonDisplayName=Ada,Rectangle=0.1|, 0.2|, 0.2|, 0.4}]}"


def with_white_face(file):
    image = Image.new("RGB", (200, 100))
    image.paste("white", (20, 20, 60, 60))
    image.save(file)
    return file


def white_box(file):
    image = decode(file.read_bytes(), None).convert("L").point(lambda grey: 255 * (grey > 128))
    return pytest.approx(tuple(np.divide(image.getbbox(), image.size * 2)), abs=0.011)


@pytest.mark.parametrize("tag", [*(f"-EXIF:Orientation#={n}" for n in range(1, 9)), "-XMP:Orientation#=6"])
def test_a_box_lies_on_the_face_in_the_upright_photo(tmp_path, tag):
    file, sidecar = with_white_face(tmp_path / "a.jpg"), tmp_path / "a.xmp"
    exiftool("-overwrite_original", tag, MWG, file, "-execute", WINDOWS.replace("Ada", "Ben"), sidecar)
    inside = read_file_metadata(str(file))
    assert inside.regions == (("Ada", white_box(file)),)
    assert with_sidecars(inside, [str(sidecar)]).regions == (("Ben", white_box(file)),)


@pytest.mark.parametrize("tags", [[IN_PIXELS], [MWG, WINDOWS], ["-api", "Compact=Shorthand", MWG]])
def test_each_way_to_write_a_face_gives_one_box(tmp_path, tags):
    exiftool(*tags, sidecar := tmp_path / "a.xmp")
    assert with_sidecars(Metadata(), [str(sidecar)]).regions == (("Ada", pytest.approx(STORED)),)


def test_only_named_faces_inside_the_photo_have_boxes(tmp_path):
    area = "Area={X=0.5,Y=0.5,W=0.2,H=0.2}"
    regions = f"{{Type=Face,{area}}},{{Name=Rex,Type=Pet,{area}}},{{Name=Cy,Area={{X=7,Y=7,W=1,H=1}}}}"
    edge = "{Name=Di,Area={X=0,Y=1,W=0.2,H=0.2}}"
    exiftool(f"-RegionInfo={{RegionList=[{regions},{edge}]}}", sidecar := tmp_path / "a.xmp")
    found = with_sidecars(Metadata(), [str(sidecar)])
    assert (found.people, found.regions) == (("Cy", "Di"), (("Di", (0, 0.9, 0.1, 1)),))


def test_an_older_index_gains_regions_with_nothing_decoded(tmp_path, colours, monkeypatch):
    (folder := tmp_path / "album").mkdir()
    exiftool("-overwrite_original", MWG, with_white_face(folder / "a.jpg"))
    with monkeypatch.context() as older:
        older.setattr(MetadataReader, "version", 1)
        older.setattr("rankviz.photos.metadata.read_metadata", lambda _: Metadata())
        assert not Facts.of(Album.open(folder, encoder=colours).catalog).regions
    monkeypatch.setattr(extractor.Photo, "at", lambda *_: pytest.fail("decoded again"))
    facts = Facts.of(Album.open(folder, encoder=colours).catalog)
    assert facts.regions == {"Ada": [(0, pytest.approx(STORED))]}
