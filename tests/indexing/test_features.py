"""The middle layers and the measures, with the real model."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from rankviz import Album, Axis, Progress, evaluate
from rankviz.axes.features import COLUMNS, NARROW, USUAL_BLOCKS
from rankviz.axes.labels import srcc
from rankviz.indexing import recipe
from rankviz.indexing.extractors.embedding import Embedding
from rankviz.photos.decode import decode


@pytest.fixture(scope="module")
def exposures(sample, tmp_path_factory):
    """Three subjects, each at eight exposures."""
    folder = tmp_path_factory.mktemp("exposures")
    for subject in ("astronaut", "chelsea", "coffee"):
        photo = Image.open(sample / f"{subject}-01.jpg")
        for step in range(8):
            ImageEnhance.Brightness(photo).enhance(0.2 + 0.22 * step).save(folder / f"{subject}-{step}.jpg")
    return folder


def follows_luma(ranking):
    luma = [np.mean(Image.open(ranking.catalog.prefix + path).convert("L")) for path in ranking.paths]
    return srcc(ranking.scores, luma)


def test_brightness_is_reached_by_name_by_words_and_by_two_photos(exposures, clip_workspace):
    album = Album.open(exposures)
    by_name = album.rank("Brightness")
    assert follows_luma(by_name) > 0.99
    assert follows_luma(album.rank(album.axis(low_text="dim", high_text="well lit"))) > 0.99
    assert follows_luma(album.rank(album.axis(low_text="bright", high_text="dark"))) < -0.99
    assert follows_luma(album.rank(album.axis(low="coffee-0.jpg", high="coffee-7.jpg"))) > 0.5
    assert album.source.missing("photo", frozenset(["sharpness"])) == len(album)
    # The brightest photo is also blurred, and the darkest is not.
    shown = album.axis(low=by_name.paths[0], high=by_name.paths[-1])
    assert follows_luma(album.rank(shown)) > 0.9
    assert album.fitter.suggest_names(shown.evidence)[0] == ("dark", "bright")
    assert not album.axis(high_text="a dark mood").evidence.measured


def test_a_wide_axis_is_saved_swapped_and_refined(exposures, clip_workspace, tmp_path):
    album = Album.open(exposures)
    axis = album.axis(low="coffee-3.jpg", high_text="bright")
    axis.save(tmp_path / "axis.json")
    again = Axis.load(tmp_path / "axis.json")
    assert album.rank(again).paths == album.rank(axis).paths == album.rank(again.swapped()).paths[::-1]
    refiner = album.refine(again.swapped())
    assert follows_luma(album.rank(refiner.same(*refiner.next_pair()))) < -0.8
    assert album.similar("coffee-3.jpg", 1)[0].path.startswith("coffee")


def test_every_runtime_gives_the_same_features(few_samples, tmp_path):
    def features(exact):
        album = Album.open(few_samples, exact=exact)
        found = album.source.snapshot.features()
        return found.rows(found.vectors.first_rows, USUAL_BLOCKS)

    for file in sorted(few_samples.iterdir())[4:]:
        file.unlink()
    fast, exact = features(False), features(True)
    layers = COLUMNS["layers"]
    assert not np.array_equal(fast, exact)
    assert np.linalg.norm(fast[:, layers] - exact[:, layers]) < 0.1 * np.linalg.norm(exact[:, layers])


def test_an_index_without_the_layers_sorts_at_once_and_gains_them_later(few_samples, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(recipe, "USUAL_BLOCKS", frozenset())
        Album.open(few_samples)
    with monkeypatch.context() as patch:
        patch.setattr(Embedding, "extract", lambda *_: pytest.fail("embedded again"))
        album = Album.open(few_samples)
        early = album.axis(low="chelsea-01.jpg", high="chelsea-11.jpg")
        order = album.rank(early).paths
        assert len(early.vector) == NARROW and len(album.rank("quality")) == len(album)
        assert len(album.rank("brightness", index=False)) == 0 < len(album.rank("brightness"))

    album.index(Progress())
    assert album.rank(early).paths == order and "layers" in album.axis("quality").blocks
    assert "layers" in album.axis(early, high="chelsea-03.jpg").blocks


def test_evaluation_compares_the_layers_with_the_plain_embedding(clip_workspace):
    rows = evaluate("sample", encoders=["clip-vit-b32", "clip-vit-b32-layers"], methods="ridge").rows()
    assert [row["encoder"] for row in rows] == ["clip-vit-b32", "clip-vit-b32-layers"]
    assert rows[1]["srcc"] > 0.8 and rows[1]["srcc"] != rows[0]["srcc"]


def test_the_frame_in_focus_is_found_and_lies_on_top_of_its_stack(
    data, tmp_path, clip_workspace, monkeypatch
):
    first, second = sorted((data / "camera").iterdir())[:2]
    (folder := tmp_path / "shoot").mkdir()
    shutil.copy(second, folder / "alone.jpg")
    photo = decode(first.read_bytes(), 2000)
    for name, radius in (("a", 2), ("b", 0), ("c", 3)):
        photo.filter(ImageFilter.GaussianBlur(radius)).save(folder / f"{name}.jpg", quality=92)
    album = Album.open(folder)
    for axis in (quality := album.axis("quality"), quality.swapped()):
        assert sorted(album.rank(axis, stack=True).paths) == ["alone.jpg", "b.jpg"]
    assert album.source.missing("photo", frozenset(["sharpness"])) == 1
    order = album.rank(album.axis(low_text="blurry", high_text="sharp")).paths
    assert [path for path in order if path != "alone.jpg"] == ["c.jpg", "a.jpg", "b.jpg"]
