"""Films are decoded, and their frames measured."""

import csv
import io
import shutil
import zipfile
from datetime import datetime

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps

from rankviz import Album, Progress, Ranking, RankvizError
from rankviz.export.film import framing, pose
from rankviz.export.film.plan import steps_along
from rankviz.export.film.pose import Pose
from rankviz.jobs import Cancelled
from rankviz.photos.faces import find_faces
from rankviz.ranking.scorers import AxisScorer
from tests.support.cli import run
from tests.support.photos import write_photo


def frames_of(file, wanted):
    with av.open(file) as film:
        return [frame.to_image() for at, frame in enumerate(film.decode(video=0)) if at in wanted]


def middles(file, wanted=range(999)):
    return [frame.getpixel((960, 540)) for frame in frames_of(file, wanted)]


@pytest.fixture
def ranking(album):
    return album.rank(album.axis(low="0.png", high="234.png"))


@pytest.fixture
def captions(monkeypatch):
    texts = []
    monkeypatch.setattr(framing, "write", lambda pen, at, text, *_: texts.append(text))
    return texts


@given(st.lists(st.floats(-9, 9, width=32), min_size=1, max_size=200), st.integers(2, 30))
def test_each_photo_is_in_one_step_and_the_steps_fit(values, most):
    steps = steps_along(np.sort(values), most)
    assert [at for step in steps for at in step] == list(range(len(values)))
    assert min(len(values), 2) <= len(steps) <= most and all(steps)


def test_one_summer_does_not_take_over():
    ages = np.sort([*np.linspace(5.4, 5.65, 300), *range(13)])
    steps = steps_along(ages, 30)
    assert sum(5 < ages[step[0]] < 6 for step in steps) <= 3
    assert sum(len(step) == 1 for step in steps) == 13
    assert len(steps_along(np.linspace(0, 18, 100_000), 30)) == 30


def test_it_plays_on_a_phone_in_true_colours_and_fades(tmp_path, colours):
    for name, colour in {"red": (200, 30, 40), "green": (40, 220, 90)}.items():
        write_photo(tmp_path / "two" / f"{name}.png", image=Image.new("RGB", (60, 40), colour))
    album, file = Album.open(tmp_path / "two", encoder=colours), tmp_path / "film.mp4"
    assert album.rank(album.axis(low="red.png", high="green.png")).select().to_film(file, 2).written == 2
    with av.open(file) as film:
        codec = film.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 1920, 1080)
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 13, 1)
        assert film.duration == 2_000_000
    assert file.read_bytes().index(b"moov") < file.read_bytes().index(b"mdat")
    shown = np.array(middles(file))
    assert np.abs(shown[[0, -1]] - [(200, 30, 40), (40, 220, 90)]).max() <= 4
    assert np.abs(np.diff(shown, axis=0)).max() < 40


def test_kept_photos_win_and_rejected_or_missing_ones_give_way(album, greys, tmp_path):
    for name, mark in {"12": "kept", "18": "kept", "228": "kept", "6": "rejected"}.items():
        album.mark(f"{name}.png", mark)
    ranking = album.rank(album.axis(low="0.png", high="234.png"))
    (greys / "18.png").unlink()
    outcome = ranking.select().to_film(file := tmp_path / "film.mp4", 2)
    assert list(outcome.problems) == ["18.png"]
    assert [grey for grey, _, _ in middles(file, (0, 59))] == pytest.approx([12, 228], abs=2)
    with pytest.raises(RankvizError, match="not rejected"):
        ranking.select(paths="6.png").to_film(file)


def test_a_stopped_film_leaves_nothing_and_only_our_own_video_is_replaced(album, ranking, tmp_path):
    progress = Progress(lambda status: status.unit == "frames" and status.done and progress.cancel())
    with pytest.raises(Cancelled):
        ranking.select().to_film(file := tmp_path / "film.mp4", 2, progress=progress)
    assert not file.exists() and not list((album.workspace.cache / "temporary").iterdir())
    ranking.select(top=1).to_film(stream := io.BytesIO(), 2)
    file.write_bytes(stream.getvalue())
    assert ranking.select(top=1).to_film(file, 2).written == 1
    file.write_bytes(stream.getvalue()[:5000])
    with pytest.raises(RankvizError, match="one of your photos"):
        ranking.select().to_film(file)


@pytest.mark.parametrize(
    ("name", "options", "why"),
    [
        ("film.gif", {}, "ends in .mp4"),
        ("film.mp4", {"seconds": float("nan")}, "2 to 600"),
        ("film.mp4", {"caption": "name"}, "“age” or “date”"),
        ("film.mp4", {"caption": "age"}, "age preset"),
    ],
)
def test_what_cannot_be_made_is_refused(ranking, tmp_path, name, options, why):
    with pytest.raises(RankvizError, match=why):
        ranking.select().to_film(tmp_path / name, **options)


def test_a_copy_is_not_shown_again_and_dates_are_captions(tmp_path, colours, captions):
    write_photo(tmp_path / "few" / "dark.jpg", 40)
    for name, size in {"light.jpg": (48, 32), "small copy.jpg": (24, 16)}.items():
        write_photo(tmp_path / "few" / name, 200, datetime(2019, 6, 30), size=size)
    album = Album.open(tmp_path / "few", encoder=colours)
    selection = album.rank(album.axis(low="dark.jpg", high="light.jpg")).select()
    assert selection.to_film(io.BytesIO(), 3, "date").written == 2 and captions == ["June 2019"]


@pytest.mark.parametrize("degrees", [0, 4, -25, 90, 170])
@pytest.mark.parametrize("span", [30, 400])
def test_a_turned_photo_is_an_upright_rectangle_with_no_dark_corner(degrees, span):
    points = 400 + 300j + span * np.exp(1j * np.radians(degrees)) * np.array([-0.5, 0.5, 0.5j, 1j, 1j])
    frame = np.asarray(framing.frame_of(Image.new("RGB", (900, 700), "white"), Pose(points), 150, ""))
    photo = frame[..., 0] > 250
    assert frame.min() > 150 and photo[432, 960]
    assert photo.sum() == photo.any(axis=0).sum() * photo.any(axis=1).sum()


def test_black_wedges_in_a_photo_are_cut_off_but_a_black_scene_is_not():
    straightened = Image.new("RGB", (600, 600), "white").rotate(12, Image.Resampling.BICUBIC)
    face = Pose(300 + 250j + 110 * np.array([-0.5, 0.5, 0.5j, 1j, 1j]))
    assert np.asarray(framing.frame_of(straightened, face, 150, "")).min() > 150
    studio = Image.new("RGB", (600, 600))
    for part in ((170, 50, 430, 400), (0, 400, 600, 600)):
        studio.paste("white", part)
    assert list(framing.outline_of(studio)) == [0, 600, 600 + 600j, 600j]


@pytest.fixture
def portraits(data, tmp_path, clip_workspace):
    """Three faces, each at its own size, place and tilt, and a photo with none."""
    (folder := tmp_path / "portraits").mkdir()
    for age, side, tilt, place in (
        (2, 200, 15, (90, 60)),
        (35, 420, -12, (600, 300)),
        (85, 300, 0, (30, 400)),
    ):
        face = Image.open(sorted((data / "utkface" / "UTKFace").glob(f"{age}_*"))[0]).resize((side, side))
        photo = Image.new("RGB", (1200, 900), "#8a9a8a")
        photo.paste(face.rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor="#8a9a8a"), place)
        photo.save(folder / f"{age}.jpg", quality=95)
    Image.new("RGB", (900, 600), "#8a9a8a").save(folder / "empty.jpg")
    return folder


def test_the_eyes_stay_in_one_place(portraits, tmp_path, clip_workspace, capsys, captions):
    ImageOps.grayscale(Image.open(portraits / "35.jpg")).reduce(2).save(portraits / "35 in grey.jpg")
    options = "--film", (file := tmp_path / "film.mp4"), "--film-seconds", 4, "--film-caption", "age"
    status, _, said = run(capsys, "rank", portraits, "--axis", "age", *options)
    assert status == 0 and "Wrote 3 photos into the film." in said
    ages = [int(caption.split()[-1]) for caption in captions]
    assert len(ages) == 3 and ages == sorted(ages)
    stills = frames_of(file, (5, 35, 119))
    eyes = np.array([find_faces(still.reduce(2), clip_workspace.cache)[1][0, :2] for still in stills])
    eyes *= framing.SIZE
    assert np.abs(eyes - eyes.mean(axis=0)).max() < 12
    assert eyes.mean(axis=(0, 1)) == pytest.approx((960, 432), abs=8)


def test_the_sharp_large_photo_stands_for_its_step(portraits, tmp_path, captions):
    adult = Image.open(portraits / "35.jpg")
    versions = {2001: adult.filter(ImageFilter.GaussianBlur(4)), 2002: adult, 2003: adult.reduce(5)}
    for year, image in versions.items():
        write_photo(tmp_path / "step" / f"{year}.jpg", image=image, taken=datetime(year, 1, 1))
    shutil.copy(portraits / "2.jpg", tmp_path / "step")
    Album.open(tmp_path / "step").rank("age").select().to_film(io.BytesIO(), 2, "date")
    assert captions == ["January 2002"]


def test_one_persons_undated_photo_is_captioned_with_its_estimated_year(portraits, captions):
    for age, year in ((2, 1932), (85, 2015)):
        image = Image.open(file := portraits / f"{age}.jpg").copy()
        write_photo(file, image=image, taken=datetime(year, 5, 1))
    album = Album.open(portraits)
    rows = album.rank("age").vectors.firsts
    one = album.source.snapshot.only_faces(rows, is_one_person=True)
    ranking = Ranking.of(one, AxisScorer(album.axis("age")))
    ranking.select().to_film(io.BytesIO(), 3, "date")
    assert captions == ["May 1932", f"About {ranking[1].age.year}", "May 2015"]


def test_a_face_whose_eyes_are_not_found_is_named(portraits, monkeypatch):
    selection = Album.open(portraits).rank("age").select()
    monkeypatch.setattr(pose, "find_faces", lambda *_: (np.empty((0, 4)), np.empty((0, 5, 2))))
    with pytest.raises(RankvizError, match="2.jpg: its eyes could not be found"):
        selection.to_film(io.BytesIO(), 2)


def test_photos_with_no_face_are_exported_without_a_place(portraits, tmp_path, capsys):
    zip, table, sheet = (tmp_path / name for name in ("none.zip", "none.csv", "none.pdf"))
    options = "--no-face", "--zip", zip, "--csv", table, "--contact-sheet", sheet
    assert run(capsys, "rank", portraits, "--axis", "age", *options)[0] == 0
    assert zipfile.ZipFile(zip).namelist() == ["001 empty.jpg"] and sheet.read_bytes().startswith(b"%PDF")
    assert list(csv.reader(table.read_text().splitlines()))[1:] == [["", "empty.jpg", "", "", "1"]]
    ranking = Album.open(portraits).rank("age")
    for refused in (lambda: ranking.select(faceless=True, top=1), ranking.select(faceless=True).stars):
        with pytest.raises(RankvizError, match="no place in the order"):
            refused()
