import csv
import io
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import run


def test_help_imports_nothing_heavy():
    code = "import sys, rankviz.cli, rankviz.album; print({'torch', 'gradio', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_rank_prints_the_order_and_a_saved_axis_repeats_it(few_samples, clip_workspace, tmp_path, capsys):
    shutil.copy(few_samples / "chelsea-01.jpg", few_samples / "=cmd.jpg")
    (few_samples / "broken.jpg").write_bytes(b"")
    evidence = ("--low-text", "blurry", "--high-text", "sharp", "--high", "chelsea-02.jpg")
    outputs = ("--save", "focus", "--strip", tmp_path / "strip.png", "--csv", tmp_path / "order.csv")
    code, rows, notes = run(capsys, "rank", few_samples, *evidence, *outputs)
    assert code == 0 and "Skipped broken.jpg: the file is empty" in notes
    assert list(rows[0]) == ["rank", "path", "score", "percentile"]
    assert [int(row["rank"]) for row in rows] == list(range(1, 22))
    assert [float(row["score"]) for row in rows] == sorted(float(row["score"]) for row in rows)
    assert "./=cmd.jpg" in [row["path"] for row in rows]
    assert list(csv.DictReader(io.StringIO((tmp_path / "order.csv").read_text()))) == rows
    assert (tmp_path / "strip.png").stat().st_size > 10_000

    run(capsys, "axes", "export", "focus", tmp_path / "focus.json")
    run(capsys, "axes", "import", tmp_path / "focus.json", "--name", "again")
    for axis in ("focus", "again", tmp_path / "focus.json"):
        assert run(capsys, "rank", few_samples, "--axis", axis)[1] == rows
    assert "exists" in run(capsys, "rank", few_samples, "--axis", "focus", "--csv", tmp_path / "order.csv")[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Say what to sort by"),
        (("--axis", "nope"), "not a preset"),
        (("--labels", "nope.csv"), "nope.csv"),
        (("--high-text", "x", "--encoder", "nope"), "no encoder"),
        (("--high-text", "x", "--strip", "nope/strip.png"), "no folder"),
    ],
)
def test_bad_input_gives_one_line(few_samples, clip_workspace, capsys, arguments, cause):
    message, rows, _ = run(capsys, "rank", few_samples, *arguments)
    assert cause in message and "\n" not in message and not rows


def test_a_picked_photo_counts_under_a_stack_and_is_never_dropped_silently(
    few_samples, clip_workspace, capsys
):
    shutil.copy(few_samples / "chelsea-01.jpg", few_samples / "twin.jpg")
    picks = ("rank", few_samples, "--axis", "quality", "--pick", "chelsea-01.jpg", "--pick", "twin.jpg")
    assert {row["path"] for row in run(capsys, *picks, "--stack")[1]} == {"chelsea-01.jpg", "twin.jpg"}
    assert "chelsea-01.jpg, twin.jpg" in run(capsys, *picks, "--mark", "kept")[0]


def test_an_arrow_is_printed_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "young → old" in subprocess.check_output([sys.executable, "-m", "rankviz", "axes"]).decode()
