import io
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from rankviz import Album, RankvizError, Sheet
from rankviz.store.pictures import Pictures
from tests.support.cli import run
from tests.support.photos import paint


def poppler(tool, *arguments):
    if not shutil.which(tool):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("poppler is not installed")
    return subprocess.check_output([tool, *arguments], text=True)


def text_of(file):
    return re.sub("[\u202a-\u202e]", "", poppler("pdftotext", file, "-"))


def photo_sides(file):
    rows = (line.split() for line in poppler("pdfimages", "-list", file).splitlines()[2:])
    return [int(row[3]) for row in rows if row[8] == "jpeg"]


def by_light(album):
    return album.rank(album.axis(low="0.png", high="234.png"))


@pytest.mark.parametrize(
    "title",
    ["Âge (été) \\ <b>", "Резкость", "悲伤 かな 한글", "שלום עולם", "سعيد", "सुंदर", "sad 😀"],
)
def test_the_words_of_a_pdf_are_text(album, tmp_path, title):
    by_light(album).strip(5).named(title, "dim", "lit").save(file := tmp_path / "figure.pdf")
    text = "".join(text_of(file).split())
    assert all("".join(words.split()) in text for words in (title, "dim", "lit", "75th", "in this album"))


def test_three_large_photos_fill_a_strip_with_all_their_pixels(tmp_path, colours):
    for level in (0, 120, 234):
        paint(tmp_path / "large" / f"{level}.png", level, (1500, 1000))
    strip = by_light(Album.open(tmp_path / "large", encoder=colours)).strip()
    strip.save(file := tmp_path / "figure.pdf", footer=False)
    assert photo_sides(file) == [1000] * 3 and "Percentiles" not in text_of(file)
    across = np.asarray(strip.image().convert("L"))[200, 40:-40]
    assert (across == 255).mean() < 0.03


def test_a_face_is_cut_from_the_original(sample, clip_workspace, tmp_path):
    (folder := tmp_path / "portrait").mkdir()
    Image.open(sample / "astronaut-01.jpg").resize((2400, 2400)).save(folder / "large.jpg")
    ranking = Album.open(folder).rank("age")
    pictures, photo = Pictures(ranking.catalog.store), ranking[0]
    cut, thumbnail = (pictures.square(photo.id, photo.face, side) for side in (None, 224))
    assert np.abs(np.asarray(cut.resize((32, 32)), float) - np.asarray(thumbnail.resize((32, 32)))).mean() < 4
    ranking.strip().save(file := tmp_path / "face.pdf")
    assert photo_sides(file) == [cut.width] and cut.width > 448
    (folder / "large.jpg").unlink()
    assert pictures.square(photo.id, photo.face, None).width == 224


def test_a_tile_swaps_only_for_a_neighbour_and_keeps_the_order(album):
    ranking = by_light(album)
    strip = ranking.strip(11).swapped(2, -2)
    assert (strip.tiles[1].photo.id, strip.tiles[1].percentile) == (ranking[2].id, ranking[2].percentile)
    assert strip.swapped(2, 2).tiles == ranking.strip(11).tiles
    for tile, step in ((1, -1), (1, 2), (2, 6), (11, 1), (0, 1), (12, -1)):
        with pytest.raises(RankvizError, match="[Tt]ile"):
            strip.swapped(tile, step)
    with pytest.raises(RankvizError, match="at least one"):
        ranking.strip(0)
    with pytest.raises(RankvizError, match="no row"):
        Sheet([]).save(io.BytesIO(), "pdf")


def test_the_command_line_edits_a_strip(few_samples, clip_workspace, tmp_path, capsys):
    rank = "rank", few_samples, "--axis", "sharpness", "--strip", (file := tmp_path / "figure.pdf")
    assert "3+1" in run(capsys, *rank, "--strip-swap", "two")[0] and not file.exists()
    names = "--strip-title", "Focus", "--strip-ends", "soft", "crisp"
    assert run(capsys, *rank, *names, "--strip-tiles", 3, "--strip-swap", "3-1", "--no-footer")[0] == 0
    assert set(text_of(file).split()) == {"Focus", "soft", "crisp", "0th", "50th", "95th"}
