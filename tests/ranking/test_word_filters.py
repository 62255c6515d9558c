import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from rankviz import Album, Filter, RankvizError
from rankviz.encoders import load_encoder
from rankviz.fitting.words import Words
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.filter_words import FilterWords


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("a notebook in the snow", "a notebook in the snow", ()),
        ("not a screenshot", "", ("a screenshot",)),
        ("No  people", "", ("people",)),
        ("photos without any dogs", "", ("dogs",)),
        ("anything but receipts, maps or charts", "", ("receipts", "maps", "charts")),
        ("a beach with nobody in it", "a beach", ("people",)),
        ("dogs, but no cats and no cars", "dogs", ("cats", "cars")),
        ("pictures that aren't black and white", "", ("black and white",)),
        ('a "no parking" sign', 'a "no parking" sign', ()),
        ("dogs without", "dogs", ()),
        ("Strand ohne Menschen", "Strand", ("Menschen",)),
        ("без людей", "", ("людей",)),
        ("没有狗", "", ("狗",)),
        ("犬以外", "", ("犬",)),
    ],
)
def test_words_are_split_into_wanted_and_unwanted(text, wanted, unwanted):
    assert FilterWords.of(text) == FilterWords(wanted, unwanted)


@pytest.mark.parametrize(("text", "reason"), [("not", "what to leave out"), ("no a, " * 60, "at most 300")])
def test_words_that_cannot_be_used_are_refused(text, reason):
    with pytest.raises(RankvizError, match=reason):
        FilterWords.of(text)


@pytest.fixture(scope="module")
def photos(data, tmp_path_factory):
    """51 portraits and 9 scenes, and beside them a screenshot."""
    folder = tmp_path_factory.mktemp("subjects")
    scenes = np.load(data / "reference" / "live-challenge.npz")["path"][
        [44, 76, 200, 320, 344, 400, 468, 608, 788]
    ]
    faces = np.load(data / "reference" / "utkface.npz")
    for kind, paths in {"portraits": faces["path"][faces["split"] == "test"][:51], "scenes": scenes}.items():
        (folder / "photos" / kind).mkdir(parents=True)
        for path in paths:
            shutil.copy(data / path, folder / "photos" / kind)
    screen = Image.new("RGB", (540, 960), "white")
    draw = ImageDraw.Draw(screen)
    for row, name in enumerate(["Settings", "Wi-Fi", "Bluetooth", "Notifications", "Sounds", "Battery"] * 2):
        draw.rounded_rectangle((20, 20 + 80 * row, 60, 60 + 80 * row), 8, ("royalblue", "tomato")[row % 2])
        draw.text((80, 24 + 80 * row), name, "black", font_size=28)
        draw.rounded_rectangle((440, 24 + 80 * row, 510, 56 + 80 * row), 16, "limegreen")
        draw.line((80, 80 + 80 * row, 540, 80 + 80 * row), "lightgrey")
    screen.save(folder / "screen.png")
    return folder


def found(folder, text, strictness=50):
    return set(Album.open(folder).rank("quality", only=Filter(text=text, strictness=strictness)).paths)


def test_people_are_found_among_mostly_portraits(photos, clip_workspace):
    people = found(photos / "photos", "people")
    portraits = sum(path.startswith("portraits") for path in people)
    assert portraits >= 48 and len(people) - portraits <= 1
    assert found(photos / "photos", "no people") == found(photos / "photos", "") - people


def test_a_subject_of_every_photo_and_of_none(photos, clip_workspace):
    assert len(found(photos / "photos" / "portraits", "people")) == 51
    assert not found(photos / "photos" / "scenes", "people")
    for absent in ("a dog", "a giraffe", "a screenshot"):
        assert not found(photos / "photos", absent)
    assert len(found(photos / "photos", "without dogs")) == 60


def test_a_screenshot_is_left_out(photos, clip_workspace):
    assert found(photos, "a screenshot") == {"screen.png"}
    assert found(photos, "not a screenshot") == found(photos, "") - {"screen.png"}


@pytest.mark.parametrize("text", ["a woman", "no women"])
def test_stricter_finds_fewer(photos, clip_workspace, text):
    loose, usual, strict = (found(photos / "photos", text, strictness) for strictness in (0, 50, 100))
    assert loose > usual > strict


def test_the_rarer_a_subject_the_more_it_must_stand_out(data, clip_workspace):
    with np.load(data / "reference" / "live-challenge.npz") as live:
        scenes = live["embedding"].astype(np.float32)
    words = Words(load_encoder(), clip_workspace.store)

    def margins(text, matrix):
        rows = np.arange(len(matrix))
        return words.subject(text).margins(Vectors(matrix, rows, 0 * rows, matrix[:, :0], rows >= 0))

    for absent in ("a submarine", "surfing", "a rocket"):
        assert margins(absent, scenes).max() < 0, absent
    assert (margins("a chessboard", scenes) >= 0).sum() == 1
    assert (margins("a dog", scenes) >= 0).sum() >= 10
