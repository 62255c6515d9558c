import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter
from scipy.stats import spearmanr
from skimage.data import astronaut

from rankviz import Album, Filter, RankvizError
from rankviz.axes.features import MEASURES, embedding_of
from rankviz.axes.presets import PRESETS
from rankviz.encoders.clip import ClipEncoder
from rankviz.indexing.extractor import Photo
from rankviz.indexing.extractors.faces import FaceDetector, FaceReview
from rankviz.indexing.likeliest import likeliest_first
from rankviz.indexing.vectors import Vectors
from rankviz.photos import decode as decoder
from rankviz.photos import faces
from rankviz.store.index import Output, as_float32


@pytest.fixture
def family(data, tmp_path, clip_workspace):
    """A large adult between a small child and a small elder, each of them alone, and an empty scene."""
    files = {age: sorted((data / "utkface" / "UTKFace").glob(f"{age}_*"))[0] for age in (2, 35, 85)}
    (tmp_path / "family").mkdir()
    group = Image.new("RGB", (900, 600), "#8a9a8a")
    group.save(tmp_path / "family" / "empty.jpg")
    for age, left, side in ((2, 60, 110), (35, 350, 200), (85, 720, 110)):
        face, alone = Image.open(files[age]).resize((side, side)), Image.new("RGB", (900, 600), "#8a9a8a")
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
    pairs = [(photo.score, float(ages[photo.path])) for photo in ranking if ages[photo.path]]
    assert len(pairs) >= 147 and len(ranking) - len(pairs) <= 2
    assert spearmanr(*zip(*pairs, strict=True)).statistic >= 0.92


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


@pytest.fixture
def portrait():
    return Image.fromarray(astronaut())


@pytest.mark.parametrize("degrees", [90, 180, 270, 25])
def test_a_turned_face_is_found_where_it_lies_and_cropped_upright(portrait, clip_workspace, degrees):
    def crop(photo):
        boxes, landmarks = faces.find_faces(photo, clip_workspace.cache)
        assert len(boxes) == 1 and ((boxes[0, :2] < landmarks) & (landmarks < boxes[0, 2:])).all()
        pixels = faces.crop_face(photo, boxes[0], landmarks[0]).convert("L").resize((12, 12))
        return np.asarray(pixels, float).ravel(), faces.roll_of(landmarks[0], photo.size)

    upright, roll = crop(portrait)
    turned, turned_roll = crop(portrait.rotate(degrees, Image.Resampling.BICUBIC, expand=True))
    assert (roll - turned_roll - degrees + 180) % 360 == pytest.approx(180, abs=10)
    assert np.corrcoef(upright, turned)[0, 1] > 0.8


def test_a_blurred_bystander_is_left_out(data, clip_workspace):
    face = Image.open(sorted((data / "utkface" / "UTKFace").glob("35_*"))[0])
    counts = []
    for blur in (0, 4):
        photo = Image.new("RGB", (900, 600), "#8a9a8a")
        photo.paste(face, (350, 200))
        photo.paste(face.resize((70, 70)).filter(ImageFilter.GaussianBlur(blur)), (700, 200))
        counts.append(len(faces.find_faces(photo, clip_workspace.cache)[0]))
    assert counts == [2, 1]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_only_a_photo_that_may_show_a_face_is_decoded_large(
    portrait, data, tmp_path, colours, monkeypatch, is_indexed
):
    (folder := tmp_path / "large").mkdir()
    portrait.resize((2200, 2200)).rotate(90).save(folder / "scan.jpg", quality=95)
    shutil.copy(data.parent / "albums/libraries/formats/with-thumbnail.heic", folder / "office.heic")
    album = Album.open(folder, encoder=colours, index=is_indexed)
    names, decode, large = {file.read_bytes(): file.name for file in folder.iterdir()}, decoder.decode, []

    def spy(data, side=None):
        if data in names and (side != decoder.THUMBNAIL_SIDE or names[data] == "scan.jpg"):
            large.append(names[data])
        return decode(data, side)

    monkeypatch.setattr(decoder, "decode", spy)
    album.index(view="faces")
    assert large == ["scan.jpg"] and len(album.source.snapshot.vectors("faces")) == 1


def test_photos_like_those_with_faces_are_searched_first():
    random, photos = np.random.default_rng(0), np.arange(3000)
    has_face, searched = random.random(3000) < 0.05, np.zeros(3000, bool)
    matrix = (random.normal(size=(3000, 16)) + has_face[:, None]).astype(np.float32)
    whole = Vectors(matrix, photos, 0 * photos, np.empty((3000, 0)), np.ones(3000, bool))
    order = []
    for photo in likeliest_first(
        photos, whole, lambda: replace(whole.only_rows(has_face & searched), looked_at=searched.copy())
    ):
        order.append(photo)
        searched[photo] = True
    assert sorted(order) == photos.tolist() and has_face[order[:300]].sum() > 0.8 * has_face.sum()


@pytest.mark.parametrize(
    ("old", "new", "is_redone"),
    [
        ([0, 1], [0, 1], 0),
        ([], [0], 1),
        ([0, 1], [0], 1),
        ([0], [0, 1], 1),
        ([0, 1], [1], 0),
        ([0], [1, 0], 0),
    ],
)
def test_older_faces_are_found_again_only_if_they_keep_their_numbers(
    greys, tmp_path, monkeypatch, old, new, is_redone
):
    boxes, detector = np.array([[0, 0, 0.4, 1], [0.5, 0, 1, 1]]), FaceDetector(tmp_path)
    monkeypatch.setattr(faces, "find_faces", lambda *_: (boxes[new], np.zeros((len(new), 5, 2))))
    stored = {detector.key: Output(len(old), boxes=as_float32(boxes[old]))}
    assert FaceReview(detector).extract(Photo((greys / "0.png").read_bytes(), 0, stored)).count == is_redone
