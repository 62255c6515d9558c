"""Exports, axes and stored results are whole and right, or they say that they are not."""

import csv
import errno
import os
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from rankviz import Album, Axis, Progress, RankvizError, Workspace, evaluate
from rankviz.encoders import load_encoder
from rankviz.evaluation import suite
from rankviz.evaluation.datasets import load_dataset
from rankviz.evaluation.methods import METHODS
from rankviz.fitting.labelling import read_labels
from rankviz.photos.decode import read_file
from rankviz.photos.metadata import read_file_metadata
from rankviz.photos.xmp import read_packet
from rankviz.ui.session.draft import Draft, still_valid
from tests.support.cli import run
from tests.support.photos import levels, paint

RELEASED_KEY = "49aef4b6f5101f301ed5b699c27a35f4"  # as version 0.1.0 stored it
ENDS = {"low": "0.png", "high": "234.png"}
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")


def function(sign=1, noise=0.0, calls=None):
    def embed(images):
        if calls is not None:
            calls.extend(images)
        return np.array([[sign * np.mean(image) / 255, 1 + noise, 0.5] for image in images])

    return embed


@pytest.fixture
def rank(greys, tmp_path, capsys):
    (tmp_path / "own.py").write_text("import numpy\nembed = lambda xs: [[numpy.mean(x), 900] for x in xs]")
    command = ("rank", greys, "--encoder", f"python:{tmp_path / 'own.py'}:embed")
    return lambda *options: run(capsys, *command, "--low", "0.png", "--high", "234.png", *options)


def test_sidecars_that_cannot_be_written_fail_the_command_after_the_rest(rank, monkeypatch, tmp_path):
    def read_only(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("rankviz.export.sidecars._write", read_only)
    assert rank("--xmp")[0] == 0
    message, rows, notes = rank("--xmp", "--yes", "--csv", tmp_path / "order.csv")
    assert "left out 40 files" in message and "Read-only" in notes
    assert len(rows) == 40 and (tmp_path / "order.csv").exists()


def test_a_damaged_sidecar_is_not_left_out_silently(rank, greys, tmp_path):
    (greys / "6.png.xmp").write_text("<x:xmpmeta")
    for options in (
        ("--copies", tmp_path / "copies"),
        ("--zip", tmp_path / "a.zip"),
        *[("--xmp", "--yes")] * 2,
    ):
        assert "left out 1 file," in rank(*options)[0]
    assert len(list((tmp_path / "copies").iterdir())) == 40


@needs_pipes
def test_a_pipe_with_a_likely_name_is_never_opened(rank, greys, tmp_path):
    os.mkfifo(pipe := greys / "6.xmp")
    assert rank("--copies", tmp_path / "copies", "--stars")[0] == 0
    assert "not a file" in rank("--xmp", "--yes")[2]
    for read in (read_file, read_packet, read_file_metadata):
        with pytest.raises(OSError, match="not a file"):
            read(str(pipe))


@pytest.mark.parametrize("name", ["other.png", "misnamed.csv", "linked.png"])
def test_no_export_replaces_a_photo_outside_the_album(album, shades, colours, tmp_path, capsys, name):
    before = paint(photo := tmp_path / name, 99, format="PNG").read_bytes()
    if name == "linked.png":
        photo.symlink_to(photo.rename(tmp_path / "elsewhere.nef"))
    axis = album.workspace.axes.save(album.axis(**ENDS), "light")
    ranking, report = album.rank(axis), evaluate(shades, colours, "ridge")
    chosen = ranking.select(top=2)
    for export in (
        axis.save,
        ranking.to_csv,
        lambda file: report.save(file, "csv"),
        lambda file: ranking.strip().save(file, "png"),
        lambda file: chosen.to_contact_sheet(file, "pdf"),
        lambda file: chosen.to_sweep(file, "gif"),
    ):
        with pytest.raises(RankvizError, match="one of your photos"):
            export(photo)
    assert "one of your photos" in run(capsys, "axes", "export", "light", photo, "--overwrite")[0]
    assert photo.read_bytes() == before


@pytest.mark.parametrize("sweep", ["sweep.gif", "sweep.webp"])
def test_an_earlier_export_can_be_replaced(rank, tmp_path, sweep):
    files = (
        "--strip",
        tmp_path / "s.jpg",
        "--contact-sheet",
        tmp_path / "c.png",
        "--sweep",
        tmp_path / sweep,
    )
    assert [rank(*files, "--top", 2, "--overwrite")[0] for _ in range(2)] == [0, 0]


def test_an_axis_file_is_replaced_whole_or_not_at_all(album, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (axis := album.axis(**ENDS)).save(file := tmp_path / "axis.json")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        axis.swapped().save(file)
    assert file.read_bytes() == axis.to_json()


@pytest.mark.skipif(os.name == "nt", reason="no such names here")
def test_any_name_stays_in_its_row(greys, colours, tmp_path):
    names = ["a\rb.png", "a\nb.png", "a\r\nb.png", 'a",b.png']
    for number, name in enumerate(names):
        paint(greys / name, 250 + number)
    album = Album.open(greys, encoder=colours)
    album.rank(album.axis(**ENDS)).select(top=4).to_csv(tmp_path / "order.csv")
    with open(tmp_path / "order.csv", newline="") as file:
        assert [row["path"] for row in csv.DictReader(file)] == names


def test_slices_and_the_percentiles_of_similar_photos(album):
    ranking = album.rank(album.axis(**ENDS))
    for part in (slice(-3, None), slice(None, None, -7), slice(50, 60)):
        assert ranking[part] == list(ranking)[part]
    similar = album.similar("0.png", 3)
    assert levels(photo.path for photo in similar) == [6, 12, 18]
    assert [photo.percentile for photo in similar] == pytest.approx([100 * n / 39 for n in (38, 37, 36)])


def test_an_axis_knows_its_encoder_by_its_answers(greys, shades):
    album = Album.open(greys, encoder=function())
    made = Axis.from_json(album.axis(**ENDS).to_json())
    evaluated = evaluate(shades, function(), "ridge").results[0].axis
    unfinished = Draft.blank("embed").edited(replace(made.evidence, low=made.evidence.high), album).axis
    changed = Album.open(greys, encoder=function(-1))
    rounded = Album.open(greys, encoder=function(noise=1e-3), workspace=Workspace.at(greys.parent / "other"))
    for axis in (made, made.swapped().swapped(), evaluated):
        assert levels(rounded.rank(axis).paths) == list(range(0, 240, 6))
        with pytest.raises(RankvizError, match="has changed"):
            changed.rank(axis)
    for axis in (made, unfinished):
        assert still_valid(draft := Draft(axis), [axis], rounded.encoder) == (draft, [axis])
        blank, sheet = still_valid(draft, [axis], changed.encoder)
        assert not (blank.evidence.claims or sheet)
    unsigned = Axis.from_json(made.to_json().partition(b',"signature"')[0] + b"}}")
    assert levels(album.rank(unsigned).paths) == list(range(0, 240, 6))


def test_rounding_costs_neither_the_index_nor_a_result(greys, shades):
    assert load_encoder(function()).key != load_encoder(function(noise=1e-3)).key
    Album.open(greys, encoder=function())
    first, calls = evaluate(shades, function(), "ridge").results[0], []
    Album.open(greys, encoder=function(noise=1e-3, calls=calls))
    assert len(calls) == 2  # the probes
    assert evaluate(shades, function(noise=1e-3), "ridge").results[0].key == first.key
    assert evaluate(shades, function(-1), "ridge").results[0].key != first.key


def test_a_result_outlives_a_release_but_not_a_change_of_its_method(shades, colours, monkeypatch):
    for file in shades.files:  # the same key on any machine
        with open(file, "ab") as stream:
            stream.truncate(1000)
        os.utime(file, (0, 0))
    scored, score = [], suite.score
    monkeypatch.setattr(suite, "score", lambda *given: scored.append(1) or score(*given))
    assert evaluate(shades, colours, "ridge").results[0].key == RELEASED_KEY
    monkeypatch.setattr("rankviz.__version__", "9.0.0")
    evaluate(shades, colours, "ridge")
    assert len(scored) == 1
    monkeypatch.setitem(METHODS, "ridge", replace(METHODS["ridge"], version="9.0.0"))
    evaluate(shades, colours, "ridge")
    assert len(scored) == 2


def test_repeated_rows_count_once_with_their_mean_in_explore_and_evaluate(album, greys):
    rows = [f"{level}.png,{level}" for level in range(0, 240, 6)]
    (file := greys / "labels.csv").write_text("\n".join(["path,label", *rows, "./6.PNG,100", "6.png,2"]))
    dataset, labels = load_dataset(str(file), album.workspace), labels_of(album, file)
    assert dataset.labels.tolist() == [0, 36, *range(12, 240, 6)]
    assert labels.summary.count == 40 and labels.ranks[1] == 6.5
    assert labels.notes[0] in dataset.differs
    file.write_text("path,label,split\n0.png,1,train\n6.png,2,train\n./0.png,1,test")
    for read in (lambda file: labels_of(album, file), lambda file: load_dataset(str(file), album.workspace)):
        with pytest.raises(RankvizError, match="both train and test"):
            read(file)


def labels_of(album, source):
    return read_labels(album.gatherer, source, "photo", Progress())


@pytest.mark.slow
def test_memory_does_not_follow_the_rows(album):
    album = Album(album.source, album.fitter, album.workspace, confined=True)

    def peak(count):
        rows = (f"0.png,1\n6.png,2\ngone{n},{n}\nodd{n},x\n" for n in range(count))
        data = f"path,label\n{''.join(rows)}".encode()
        tracemalloc.start()
        notes = labels_of(album, ("labels.csv", data)).notes
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert f"{count:,} not found" in notes[0] and f"{count:,} with no usable" in notes[1]
        return most - 4 * len(data)  # finding the encoding takes a few copies

    assert peak(4500) > peak(9000) - 300_000


def test_odd_labels_are_named_and_left_out(album):
    odd = {"6.png": "x", "12.png": None, "18.png": [1], "deep/" * 5000 + "a.png": 1, None: 2, "a\0b": 3}
    labels = labels_of(album, {"0.png": 0, "234.png": "１２"} | odd)
    assert labels.summary.count == 2
    assert "3 not found" in labels.notes[0] and "6.png (“x” is not a number)" in labels.notes[1]
