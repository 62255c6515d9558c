import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from rankviz.photos.decode import UnreadablePhoto, decode
from rankviz.photos.files import list_folder
from tests.support.photos import dng

CORNERS = Image.fromarray(np.uint8([[(230, 30, 30), (30, 230, 30)], [(30, 30, 230), (230, 230, 230)]]))
SCENE, PREVIEW = (CORNERS.resize(size, Image.Resampling.NEAREST) for size in ((96, 64), (720, 480)))


def upright(image, orientation):
    image = image.copy()
    image.getexif()[0x0112] = orientation
    return ImageOps.exif_transpose(image)


def layout(image):
    return image.width > image.height, (np.asarray(image.resize((2, 2), Image.Resampling.BOX)) > 140).tolist()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("preview", "side"), [(PREVIEW, 480), (PREVIEW.resize((30, 20)), 32), (None, 32)])
def test_the_preview_or_a_half_size_development_is_turned_once(orientation, preview, side):
    photo = decode(dng(SCENE, preview, orientation))
    assert min(photo.size) == side
    assert layout(photo) == layout(upright(SCENE, orientation))


def test_a_preview_that_is_upright_already_is_not_turned_again():
    assert layout(decode(dng(SCENE, upright(PREVIEW, 6), 6), 100)) == layout(upright(SCENE, 6))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_damaged_preview_gives_way_to_the_sensor_and_a_damaged_file_gives_a_reason():
    whole = dng(SCENE, PREVIEW)
    assert layout(decode(whole.replace(b"\xff\xc4", b"\0\0"))) == layout(SCENE)
    with pytest.raises(UnreadablePhoto, match="RAW file that is damaged"):
        decode(b"FUJIFILMCCD-RAW " + bytes(500))
    with pytest.raises(UnreadablePhoto):
        decode(whole[:2000])


def test_a_tiff_from_a_camera_is_not_taken_for_raw():
    SCENE.save(buffer := io.BytesIO(), "TIFF", tiffinfo={271: "Canon", 330: 8})
    assert decode(buffer.getvalue()).tobytes() == SCENE.tobytes()


def test_a_pair_counts_once_and_sidecars_are_found(tmp_path):
    names = "a.JPG A.cr2 a.xmp A.cr2.XMP a.JPG.xmp b.nef b.xmp c.heic c.dng d.png d.arw e.jpg .f.dng g.xmp"
    for name in (*names.split(), "in/e.raf", "in/h.jpg", "in/h.orf", "in/h.xmp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    listing = list_folder(tmp_path)
    assert listing.paths == ["a.JPG", "b.nef", "c.heic", "d.arw", "d.png", "e.jpg", "in/e.raf", "in/h.jpg"]
    listing.leave_out(tmp_path, tmp_path / "in")
    assert listing.companions == {"a.JPG": "A.cr2", "c.heic": "c.dng"}
    assert listing.sidecars == {"a.JPG": ["a.xmp", "a.JPG.xmp", "A.cr2.XMP"], "b.nef": ["b.xmp"]}
    assert not listing.unreadable
