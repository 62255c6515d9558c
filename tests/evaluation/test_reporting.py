"""A result says what was really done, in the papers' units, in every format."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rankviz import Evaluation, RankvizError, evaluate
from rankviz.encoders import load_encoder
from rankviz.encoders.base import unit
from rankviz.evaluation.datasets import make_dataset
from rankviz.evaluation.latex import latex_tables
from rankviz.evaluation.preparing import SEEN_BY_SOURCE
from rankviz.evaluation.sections import Figure, Table

from .test_evaluation import TinyEncoder


class Worded(TinyEncoder):
    has_text = True

    def embed_text(self, texts):
        return unit([np.random.default_rng(list(text.encode())).normal(size=8) for text in texts])


def label_file(shades, column, name="labels"):
    file = shades.folder / f"{name}.csv"
    file.write_text(f"path,{column}\n" + "".join(f"{Path(f).name},{Path(f).stem}\n" for f in shades.files))
    return file


def test_transfer_is_not_scored_on_copies_of_its_training_photos(shades, colours, tmp_path):
    shutil.copytree(shades.folder, tmp_path / "copies")
    files = [tmp_path / "copies" / Path(file).name for file in shades.files]
    unseen, seen = shades.folds[0].test[:6], np.r_[shades.folds[0].train[:12], shades.folds[0].val[:2]]

    def target(test):
        return make_dataset("copies", files, shades.labels, ["test" * (row in test) for row in range(80)])

    report = evaluate([shades, target(np.r_[unseen, seen])], colours, studies="transfer", budget="quick")
    (moved,) = (r for r in report.results if r.cell.options == {"source": "shades"})
    assert (moved.sizes["test"], moved.left_out) == (6, {SEEN_BY_SOURCE: 14})
    assert "14 test photos are left out" in report.study_sections[0].note
    report = evaluate(
        [shades, target(seen)], colours, "transfer", budget="quick", options={"source": "shades"}
    )
    assert "fitted on 14 of the 14 test photos" in report.results[1].error


def test_rows_give_the_samples_and_the_budget_that_were_used(shades, colours):
    for _ in ("run", "recalled"):
        methods = ["few-shot", "extremes", "ridge"]
        report = evaluate(shades, colours, methods, budget="quick", options={"samples": 500})
        assert [(row["settings"], row["budget"]) for row in report.rows()] == [
            ("samples=56 (500 asked)", "quick"),
            ("samples=16 (500 asked)", "quick"),
            ("", ""),
        ]
        assert report.results[0].axis.name == "shades few-shot samples=56 (500 asked)"


def test_tables_give_ordinality_in_percent(shades, colours):
    report = evaluate(shades, colours, "prototypes")
    shown = dict(zip(report.summary().columns, report.summary().rows[0], strict=True))
    assert shown["ordinality (%)"].ours == pytest.approx(100 * report.rows()[0]["ordinality"])


def test_prompts_come_from_the_label_column_or_the_given_attribute(shades):
    def run(column, **more):
        return evaluate(label_file(shades, column), Worded(), ["text-difference", "ridge"], **more).results

    nameless, named = run("label"), run("Ripeness")
    assert "what the labels measure" in nameless[0].error
    assert "ripeness" in named[0].selections[0]["prompt"]
    assert named[1].key == nameless[1].key  # a stored result that takes no prompt is still found
    assert "mood" in run("mood")[0].selections[0]["prompt"]
    assert "glow" in run("ripeness", attribute="glow")[0].selections[0]["prompt"]


def test_a_fine_tuned_encoder_is_kept_unless_only_a_study_wants_it(shades):
    def tuned(seed, *asked):
        report = evaluate(shades, TinyEncoder(), *asked, budget="quick", seed=seed, options={"epochs": 1})
        return report.results[-1]

    kept = tuned(0, "finetune").axis.encoder
    assert Path(kept.removeprefix("tuned:")).is_file()
    assert load_encoder(kept).title == f"{TinyEncoder().name}, fine-tuned"
    in_study = tuned(1, (), "table-2")
    assert (in_study.cell.method, in_study.error, in_study.axis) == ("finetune", None, None)


@pytest.mark.parametrize(
    ("method", "options", "complaint"),
    [
        ("few-shot", {}, "Give the setting “samples” a value: a whole number from 2"),
        ("coop", {"shift": "lots"}, "such as 20-90"),
        ("coop", {"tune_ranks": "maybe"}, "true or false, not “maybe”"),
        ("ordinalclip", {"interpolation": "cubic"}, "inverse or linear"),
    ],
)
def test_a_bad_setting_is_explained(shades, colours, method, options, complaint):
    with pytest.raises(RankvizError, match=complaint):
        Evaluation(shades, colours, method, options=options)


def test_a_notebook_shows_the_tables_and_names_stay_text(shades, colours):
    evaluation = Evaluation(replace(shades, name="<img src=x>"), colours, "ridge")
    html = evaluation.run()._repr_html_()
    assert "All results" in html and "&lt;img src=x&gt;" in html and "<img src=x" not in html
    assert evaluation._repr_html_() == html


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_latex_compiles_and_fits_an_article(shades, colours, tmp_path):
    name = "Возраст café 年齢 50%_[a]\\"
    report = evaluate(
        replace(shades, name=name, title=name), colours, ["ridge", "prototypes"], "transfer", budget="quick"
    )
    big = Table(name, ["encoder"] * 12, [[name, *[Figure(0.5, 0.6, True)] * 11]] * 70)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{report.latex()}{latex_tables([big])}\\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout and "too large" not in run.stdout
    assert "Vozrast" in subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], text=True)
