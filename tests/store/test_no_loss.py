"""Kills, a full disk and two programs at once, on the real command line."""

import os
import random
import resource
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from PIL import Image

from rankviz import Album, Workspace
from rankviz.store.forgetting import bytes_used, clear_cache, forget_album, stored_albums
from rankviz.store.pictures import Pictures
from tests.support.cli import run

ENCODER = """
import time
import numpy as np

def embed(photos):
    time.sleep(0.003 * len(photos))
    return [np.asarray(photo.resize((2, 2))).ravel() + 1.0 for photo in photos]
"""


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    folder, colours = tmp_path_factory.mktemp("noise") / "photos", np.random.default_rng(0)
    folder.mkdir()
    for number in range(400):
        Image.fromarray(colours.integers(0, 256, (64, 64, 3), np.uint8)).save(folder / f"{number}.jpg")
    (folder.parent / "encoder.py").write_text(ENCODER)
    return folder


def encoder_of(folder):
    return f"python:{folder.parent / 'encoder.py'}:embed"


def start(folder, home, **options):
    command = [sys.executable, "-m", "rankviz", "rank", folder, "--low", "0.jpg", "--high", "1.jpg"]
    environment = os.environ | {"RANKVIZ_HOME": str(home)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, "--encoder", encoder_of(folder)], env=environment, **pipes, **options)


@pytest.fixture(scope="module")
def undisturbed(noise, tmp_path_factory):
    order = start(noise, tmp_path_factory.mktemp("home")).communicate()[0]
    assert order.count("\n") == 401
    return order


def stored(home):
    workspace = Workspace.at(home)
    assert workspace.store.database.query("PRAGMA integrity_check") == [("ok",)]
    count = workspace.store.database.query("SELECT count(DISTINCT content) FROM outputs")[0][0]
    workspace.close()
    return count


@pytest.mark.slow
def test_kills_at_random_points_lose_no_finished_work(noise, undisturbed, tmp_path):
    delays, counts = random.Random(0), [0]
    for _ in range(4):
        with start(noise, tmp_path) as process:
            while process.poll() is None and stored(tmp_path) <= max(counts[-1], 2):
                time.sleep(0.01)
            time.sleep(delays.uniform(0, 0.1))
            process.kill()
        counts.append(stored(tmp_path))
    assert counts == sorted(counts) and 2 < counts[1] < 400
    assert start(noise, tmp_path).communicate()[0] == undisturbed


@pytest.mark.slow
def test_a_full_disk_gives_one_line_and_the_run_resumes(noise, undisturbed, tmp_path):
    process = start(
        noise, tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000,) * 2)
    )
    message = process.communicate()[1]
    assert process.returncode == 1 and "disk space" in message and "Traceback" not in message
    assert 0 < stored(tmp_path) < 400
    assert start(noise, tmp_path).communicate()[0] == undisturbed


def test_the_command_line_and_the_app_on_one_album_at_once(noise, undisturbed, tmp_path):
    from rankviz.ui.session.session import Session

    processes = [start(noise, tmp_path) for _ in range(2)]
    session = Session(Workspace.at(tmp_path), encoder=encoder_of(noise), exact=False)
    session.open(noise)
    session.indexing.job.wait()
    assert [process.communicate()[0] for process in processes] == [undisturbed] * 2
    ranking = session.album.rank(session.album.axis(low="0.jpg", high="1.jpg"))
    assert ranking.paths == [row.split(",")[1] for row in undisturbed.split()[1:]]


def test_axes_answers_and_marks_outlive_the_cache(album, greys, colours):
    axis = album.refine(album.axis(low="0.png", high="234.png")).answer("6.png", "60.png")
    album.workspace.axes.save(axis, "light")
    album.mark("6.png", "kept")
    before = album.rank("light").paths
    clear_cache(album.workspace)
    assert not album.workspace.store.database.query("SELECT * FROM thumbnails")
    again = Album.open(greys, encoder=colours)
    assert again.rank("light").paths == before and again.marks().sum() == 1
    assert len(again.workspace.axes.get("light").evidence.answers) == 1


def test_forgetting_an_album_leaves_no_trace_of_it_and_spares_the_others(album, noise, greys, colours):
    workspace, other = album.workspace, Album.open(noise, encoder=colours)
    thumbnail, size = (
        Pictures(workspace.store).thumbnail(other.unranked()[0].id),
        sum(bytes_used(workspace).values()),
    )
    unfinished = Album.open(noise, encoder=colours, index=False, exact=True)
    unfinished.index()
    assert [stored.photos for stored in stored_albums(workspace)] == [400, 40]
    assert forget_album(workspace, noise).photos == 400
    on_disk = b"".join(file.read_bytes() for file in workspace.data.parent.glob("*/*.db*"))
    assert thumbnail[-200:] not in on_disk and os.fsencode(noise) not in on_disk
    assert sum(bytes_used(workspace).values()) < size
    colours.embedded = 0
    assert len(Album.open(greys, encoder=colours).unranked()) == 40 and colours.embedded == 0
    assert len(Album.open(noise, encoder=colours).unranked()) == 400


def test_a_cull_from_the_command_line_leaves_the_originals_as_they_were(
    few_samples, clip_workspace, tmp_path, capsys
):
    before = {file: file.read_bytes() for file in few_samples.iterdir()}
    cull = ("rank", few_samples, "--axis", "quality", "--top", "5", "--xmp")
    code, rows, notes = run(capsys, *cull)
    assert code == 0 and [row["rank"] for row in rows] == ["16", "17", "18", "19", "20"]
    best_first = run(capsys, *cull, "--best-first")[1]
    assert [row["rank"] for row in best_first[:2]] == ["20", "19"] and len(best_first[0]) == 4
    assert "5 new" in notes and not list(few_samples.glob("*.xmp"))

    outputs = {"--copies": "best", "--zip": "best.zip", "--contact-sheet": "best.pdf", "--sweep": "best.gif"}
    exports = [part for flag, name in outputs.items() for part in (flag, tmp_path / name)]
    assert run(capsys, *cull, "--yes", "--stars", *exports)[0] == 0
    assert sorted(zipfile.ZipFile(tmp_path / "best.zip").namelist()) == sorted(os.listdir(tmp_path / "best"))
    assert Image.open(tmp_path / "best.gif").n_frames == 5
    for rated in (few_samples, tmp_path / "best"):
        assert len(run(capsys, "rank", rated, "--axis", "quality", "--min-stars", "5")[1]) == 1
    assert "your photos" in run(capsys, *cull, "--strip", few_samples / "chelsea-01.jpg", "--overwrite")[0]
    assert {file: file.read_bytes() for file in few_samples.glob("*.jpg")} == before
