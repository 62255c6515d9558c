import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.stats import spearmanr

from rankviz import Album, Filter, RankvizError
from rankviz.axes.features import MEASURES, embedding_of
from rankviz.axes.presets import PRESETS
from rankviz.encoders.clip import ClipEncoder


@pytest.fixture
def family(data, tmp_path, clip_workspace):
    """A large adult between a small child and a small elder, each of them alone, and an empty scene."""
    faces = {age: sorted((data / "utkface" / "UTKFace").glob(f"{age}_*"))[0] for age in (2, 35, 85)}
    (tmp_path / "family").mkdir()
    group = Image.new("RGB", (900, 600), "#8a9a8a")
    group.save(tmp_path / "family" / "empty.jpg")
    for age, left, side in ((2, 60, 110), (35, 350, 200), (85, 720, 110)):
        face, alone = Image.open(faces[age]).resize((side, side)), Image.new("RGB", (900, 600), "#8a9a8a")
        for photo in (group, alone):
            photo.paste(face, (left, 200))
        alone.save(tmp_path / "family" / f"{age}.jpg")
    group.save(tmp_path / "family" / "group.jpg")
    return Album.open(tmp_path / "family")


def group_photo(ranking):
    return ranking[ranking.paths.index("group.jpg")]


@pytest.mark.parametrize(("rule", "centre"), [("main", 450), ("lowest", 115), ("highest", 775)])
def test_which_face_of_a_group_counts(family, rule, centre):
    ranking = family.rank(family.axis("age", face=rule))
    left, _, right, _ = group_photo(ranking).box
    assert 900 * (left + right) / 2 == pytest.approx(centre, abs=25)
    assert [path for path in ranking.paths if path != "group.jpg"] == ["2.jpg", "35.jpg", "85.jpg"]
    assert [photo.path for photo in ranking.faceless] == ["empty.jpg"]


def test_a_chosen_face_overrides_the_rule(family):
    axis = family.axis("age")
    group = group_photo(family.rank(axis))
    axis.evidence.chosen_faces[group.id] = 2
    assert group.face == 0 and group_photo(family.rank(axis)).face == 2


def test_an_outside_extreme_is_cropped_like_the_albums_faces(family, tmp_path):
    Image.open(family.folder / "85.jpg").save(tmp_path / "outside.png")
    outside, inside = (
        family.gatherer.example(photo, "faces") for photo in (tmp_path / "outside.png", "85.jpg")
    )
    assert embedding_of(outside.vector) @ embedding_of(inside.vector) > 0.98
    with pytest.raises(RankvizError, match="No face was found in empty.jpg"):
        family.axis(low="empty.jpg", high="85.jpg", view="faces")


def test_age_orders_small_faces_in_snapshots(data, clip_workspace):
    with open(data / "snapshots" / "labels.csv") as file:
        ages = {row["path"].removeprefix("images/"): row["label"] for row in csv.DictReader(file)}
    ranking = Album.open(data / "snapshots" / "images", index=False).rank("age")
    faces = [(photo.score, float(ages[photo.path])) for photo in ranking if ages[photo.path]]
    assert len(faces) >= 147 and len(ranking) - len(faces) <= 2
    assert spearmanr(*zip(*faces, strict=True)).statistic >= 0.92


def test_each_preset_says_where_it_came_from():
    assert set(PRESETS) == {"age", "aesthetics", "quality", "crowd", "recency", "head pitch", *MEASURES}
    for preset in PRESETS.values():
        assert preset.made_from and preset.terms and np.linalg.norm(preset.vector) == pytest.approx(1)
        assert (preset.held_out_srcc is None) == preset.measured_on.startswith(("Not measured", "Computed"))


def test_on_another_encoder_a_preset_is_rebuilt_from_its_prompts(sample, tmp_path, clip_workspace):
    (tmp_path / "two").mkdir()
    with open(sample / "sharpness.csv") as file:
        cats = sorted((row["label"], row["path"]) for row in csv.DictReader(file) if "chelsea" in row["path"])
    for _, path in (cats[0], cats[-1]):
        shutil.copy(sample / path, tmp_path / "two")
    album = Album.open(tmp_path / "two", encoder=ClipEncoder("renamed", "ViT-B-32-quickgelu/openai"))
    axis = album.axis("quality")
    assert axis.encoder == "renamed" and axis.vector @ PRESETS["quality"].narrow < 0.9
    assert album.rank(axis).paths == [cats[0][1], cats[-1][1]]


def test_among_faces_a_filter_sees_small_faces(family):
    assert set(family.rank("age", only=Filter(text="a baby")).paths) == {"2.jpg", "group.jpg"}
