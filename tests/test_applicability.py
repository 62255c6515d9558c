import shutil

import pytest

from rankviz import Album, Filter
from rankviz.fitting.applicability import lack_of


def lack(album, axis, only=None):
    return lack_of(axis, album.rank(axis, only=only), album.fitter.words)


def album_of(files, folder):
    for file in files:
        shutil.copy(file, folder)
    return Album.open(folder)


@pytest.mark.parametrize(
    ("names", "faces"), [(["astronaut"], "one face"), (["astronaut", "camera"], "just two")]
)
def test_age_says_when_the_faces_are_copies(sample, tmp_path, clip_workspace, names, faces):
    album = album_of([file for name in names for file in sample.glob(f"{name}-0*")], tmp_path)
    assert f"copies of {faces}" in lack(album, album.axis("age"))
    assert not lack(album, album.axis("age", low="astronaut-01.jpg"))
    assert not lack(album, album.axis("quality"))


@pytest.mark.parametrize("count", [2, 8])
def test_age_works_on_different_faces(data, tmp_path, clip_workspace, count):
    album = album_of(sorted((data / "snapshots" / "images").iterdir())[:count], tmp_path)
    assert len(album.rank("age")) > 1 and not lack(album, album.axis("age"))


def test_crowd_needs_people(data, sample, tmp_path, clip_workspace):
    scenes = [
        file for name in ("gravel", "coins", "rocket", "chelsea") for file in sample.glob(f"{name}-0[1-4]*")
    ]
    album = album_of(scenes, tmp_path)
    assert "no groups" in lack(album, album.axis("crowd"))
    album = album_of(sorted((data / "shanghaitech").glob("part_B*/test_data/images/*"))[:4], tmp_path)
    crowd = album.axis("crowd")
    assert not lack(album, crowd) and not lack(album, crowd.swapped())
    assert "no groups" in lack(album, crowd, Filter(text="no people"))
