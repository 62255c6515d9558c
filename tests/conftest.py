import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings

import rankviz
from rankviz.evaluation.datasets import make_dataset
from tests.support.encoders import ColourEncoder
from tests.support.photos import paint

RELEASES = ["9f958b0"]
SLOW_FIXTURES = {"data", "clip_home", "release"}

# Shrinking a stateful test's failure would take minutes.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """`-m quick` leaves out what needs the real model, real photos, a browser or a cluster."""
    for item in items:
        slow = SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("slow")
        if not slow and not {"browser", "encoders", "evaluation", "test_ray.py"} & set(item.path.parts[-2:]):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees, or changes, the state of the person who runs it."""
    monkeypatch.setenv("RANKVIZ_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    """Real labelled photos; docs/architecture.md says what the folder holds."""
    folder = Path(os.environ.get("RANKVIZ_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no test data in {folder}")
    return folder.resolve()


@pytest.fixture(scope="session")
def clip_home(tmp_path_factory):
    """Shared by the tests that run the real model, so that each photo and phrase is embedded once."""
    return tmp_path_factory.mktemp("clip-home")


@pytest.fixture
def clip_workspace(clip_home, monkeypatch):
    monkeypatch.setenv("RANKVIZ_HOME", str(clip_home))
    workspace = rankviz.Workspace.default()
    for table in ("axes", "marks", "names", "faces"):  # only the index is meant to be shared
        workspace.database.query(f"DELETE FROM {table}")
    return workspace


@pytest.fixture(scope="session")
def sample(clip_home):
    return rankviz.Workspace.at(clip_home).sample_album()


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """The whole checkout of each released commit."""
    folder, root = tmp_path_factory.mktemp("release"), Path(__file__).parents[1]
    archive = subprocess.run(["git", "-C", root, "archive", "-o", folder / "code.tar", request.param])
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this checkout lacks the released commit")
    with tarfile.open(folder / "code.tar") as code:
        code.extractall(folder, filter="data")
    return folder


@pytest.fixture
def few_samples(sample, tmp_path):
    folder = tmp_path / "few"
    folder.mkdir()
    for file in sorted(sample.glob("chelsea-*.jpg")):
        shutil.copy(file, folder)
    return folder


@pytest.fixture
def colours():
    return ColourEncoder()


@pytest.fixture
def greys(tmp_path):
    """Forty photos whose names give their grey level, and do not sort by it."""
    for level in range(0, 240, 6):
        paint(tmp_path / "greys" / f"{level}.png", level)
    return tmp_path / "greys"


@pytest.fixture
def album(greys, colours):
    return rankviz.Album.open(greys, encoder=colours)


@pytest.fixture
def shades(tmp_path):
    files = [str(paint(tmp_path / "shades" / f"{level}.png", level)) for level in range(0, 240, 3)]
    return make_dataset("shades", files, np.arange(0, 240, 3.0), attribute="sharpness")
