"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from rankviz.cli import main
from rankviz.evaluation.methods import METHODS
from rankviz.photos.sample import write_sample_album

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Not those marked `py`, which need a running app."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, clip_workspace, capsys):
    run_examples(page, tmp_path, monkeypatch, capsys)


@pytest.mark.parametrize("name", [page.relative_to(ROOT) for page in PAGES], ids=str)
def test_the_released_examples_still_run(name, release, tmp_path, monkeypatch, clip_workspace, capsys):
    """Where today's page has the same ones, the test above has run them."""
    if (release / name).exists() and examples(release / name) != examples(ROOT / name):
        run_examples(release / name, tmp_path, monkeypatch, capsys)


def run_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if "rankviz sample photos" not in page.read_text(encoding="utf-8"):
        write_sample_album(tmp_path / "photos")
    namespace, built_in = {}, set(METHODS)
    for language, code in examples(page):
        if language == "python":
            exec(code, namespace)
            continue
        for line in code.splitlines():
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(line, comments=True)[1:])
            assert stop.value.code == 0, line
    for added in set(METHODS) - built_in:
        del METHODS[added]
    assert not re.search(r"^<\S.*: (?!srcc)", capsys.readouterr().out, re.M)  # a failed result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
