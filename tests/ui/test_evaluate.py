"""The Evaluate tab's requests against a real session, with the stand-in encoder."""

import csv
import io
import threading
from dataclasses import replace

import numpy as np
import pytest

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence
from rankviz.axes.head import Head
from rankviz.evaluation.methods import closed_form
from rankviz.ui.session.draft import Draft
from tests.support.encoders import ColourEncoder
from tests.support.page import Page
from tests.support.photos import paint

HOSTILE = "<img src=x onerror=alert(1)>"
OWN_ENCODER = """
import numpy as np

def embed(images):
    return np.array([[np.asarray(image).mean() / 255, 1, 2] for image in images])
"""


class Tab(Page):
    def add_labels(self, folder, name="levels"):
        file = folder / f"{name}.csv"
        file.write_text("path,label\n" + "".join(f"{one.name},{one.stem}\n" for one in folder.glob("*.png")))
        self.datasets = self.do("add_datasets", path=str(file))["added"]

    def plan(self, **changes):
        return {"datasets": self.datasets, "encoders": ["colours"], "methods": ["ridge"]} | changes

    def run(self, **changes):
        self.do("evaluate", plan=self.plan(**changes))
        return self.ended()

    def ended(self):
        self.get("evaluation")
        self.session.bench.job.wait()
        return self.get("evaluation").json()

    def results(self):
        return self.get("evaluation_results").json()


@pytest.fixture
def tab(greys, colours):
    tab = Tab(colours)
    tab.add_labels(greys)
    yield tab
    tab.session.close()


def test_a_swept_run_is_reported_exported_and_opened(tab):
    run = tab.run(methods=["ridge", "few-shot"], options={"samples": ["4", "8"]})
    assert (run["finished"], run["total"], run["running"], run["error"]) == (3, 3, False, None)
    rows = list(csv.DictReader(io.StringIO(tab.get("evaluation_file", format="csv").text)))
    assert [row["settings"] for row in rows] == ["", "samples=4", "samples=8"]
    assert float(rows[0]["srcc"]) > 0.99
    assert r"\toprule" in tab.get("evaluation_file", format="tex").text

    photo = tab.session.bench.evaluation.results[0].strip[0]
    assert tab.get(f"evaluated_photo/{photo}").headers["content-type"] == "image/jpeg"
    key = tab.results()["axes"][0]["key"]
    assert [tab.do("save_result", key=key)["name"] for _ in "12"] == ["levels ridge", "levels ridge (2)"]
    assert tab.do("open_result", key=key)["album"]["name"] == "greys"
    tab.settled()
    assert tab.levels() == sorted(tab.levels())


def test_a_stopped_run_resumes_after_a_restart(tab, monkeypatch):
    entered = threading.Event()

    def until_stopped(task, settings, progress):
        entered.set()
        while True:
            threading.Event().wait(0.01)
            progress.check()

    with monkeypatch.context() as patched:
        patched.setattr(closed_form, "extremes", until_stopped)
        tab.do("evaluate", plan=tab.plan(methods=["ridge", "extremes"], options={"samples": ["2"]}))
        assert entered.wait(20)
        assert "extremes" in tab.get("evaluation").json()["cell"]
        assert tab.get("poll").status_code == 200
        assert "is running" in tab.post("evaluate", plan=tab.plan()).json()["error"]
        tab.do("stop_evaluation")
        assert tab.ended()["finished"] == 1

    monkeypatch.setattr(closed_form, "ridge", None)  # running it again would fail
    restarted = Tab(ColourEncoder())
    run = restarted.ended()
    assert (run["finished"], run["total"]) == (1, 2)
    assert restarted.get("evaluation_choices").json()["plan"] == run["plan"]
    restarted.do("evaluate", plan=run["plan"])
    assert restarted.ended()["finished"] == 2


def test_a_failed_cell_is_listed_and_the_rest_run(tab):
    run = tab.run(methods=["text-single", "ridge"])
    assert (run["finished"], run["failed"]) == (1, 1)
    assert "needs a text tower" in tab.results()["failed"][0]["why"]


def test_a_hostile_name_stays_text(tab, greys):
    tab.add_labels(greys, HOSTILE)
    tab.run(methods=["ridge", "extremes"], options={"samples": ["2"]})
    html = tab.results()["html"]
    assert "&lt;img src=x" in html
    assert "<img src=x" not in html


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"datasets": []}, "at least one data set"),
        ({"datasets": ["other.csv"]}, "not among your data sets"),
        ({"encoders": []}, "at least one encoder"),
        ({"methods": []}, "a method or a study"),
        ({"methods": ["transfer"]}, "source of the transfer"),
        ({"seed": -1}, "not valid"),
    ],
)
def test_a_bad_plan_is_refused(tab, changes, complaint):
    assert complaint in tab.post("evaluate", plan=tab.plan(**changes)).json()["error"]


def test_a_refused_plan_says_why_and_leaves_the_results(tab):
    assert tab.get("evaluation").json()["device"] == ""
    good, results = tab.run(), tab.results()
    assert good["device"].startswith("Models run on")
    bad = tab.run(methods=["few-shot"], options={"samples": ["many"]})
    assert bad["error"] == "The setting “samples” takes a whole number from 2 to 1,000,000, not “many”."
    assert (bad["total"], bad["version"], tab.results()) == (None, good["version"], results)
    assert Tab(ColourEncoder()).ended()["plan"] == good["plan"]


def test_find_keeps_a_listed_data_set_of_the_same_kind(tab, tmp_path):
    for copy in ("one", "two"):
        paint(tmp_path / copy / "30_0_0_20170101.jpg", 30)
        tab.do("add_datasets", path=str(tmp_path / copy))
    listed = tab.get("evaluation_choices").json()["datasets"]
    assert [one["place"][-3:] for one in listed if one["title"] == "UTKFace"] == ["one", "two"]


def test_data_sets_are_found_remembered_and_forgotten(tab, greys):
    assert "No known data set" in tab.post("add_datasets", path=str(greys)).json()["error"]
    assert "should hold" in tab.post("add_datasets", name="hci", path=str(greys)).json()["error"]
    (greys / "levels.csv").rename(greys / "labels.csv")
    assert tab.do("add_datasets", path=str(greys.parent))["added"] == [str(greys / "labels.csv")]
    tab.do("forget_dataset", spec=tab.datasets[0])
    choices = Tab(ColourEncoder()).get("evaluation_choices").json()
    assert [dataset["title"] for dataset in choices["datasets"]] == ["Sample album", "greys/labels.csv"]
    assert choices["settings"]["interpolation"]["values"] == ["inverse", "linear"]


def test_another_encoders_result_opens_with_a_way_back(tab, greys, tmp_path):
    (tmp_path / "own.py").write_text(OWN_ENCODER)
    name = f"python:{tmp_path / 'own.py'}:embed"
    tab.do("open", folder=str(greys))
    tab.settled()
    tab.add("low", "0.png")
    tab.run(encoders=[name])
    encoder = tab.do("open_result", key=tab.results()["axes"][0]["key"])["encoder"]
    assert (encoder["name"], encoder["has_text"]) == (name, False)
    tab.settled()
    assert tab.levels() == sorted(tab.levels())
    back = tab.do("use_usual_encoder")
    assert (back["encoder"]["name"], len(back["draft"]["low"])) == ("colours", 1)


def test_an_imported_axis_cannot_name_code_to_run(tab, greys, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{OWN_ENCODER}")
    tab.do("open", folder=str(greys))
    axis = Axis(f"python:{tmp_path / 'own.py'}:embed", np.array([1, 0, 0], np.float32), Evidence())
    assert tab.upload("axis", axis.to_json(), name="theirs.json").status_code == 400
    assert tab.settled()["encoder"]["name"] == "colours"
    assert not (tmp_path / "ran").exists()


def test_a_models_estimates_keep_their_units_when_the_ends_are_swapped(tab):
    tab.run()
    axis = tab.session.bench.evaluation.results[0].axis
    tab.do("open_result", key=tab.results()["axes"][0]["key"])
    tab.settled()
    head = Head(axis.vector[None], np.ones(1), "relu", np.ones(1), offset=30, unit="age")
    tab.session.adopt(Draft(replace(axis, head=head)))
    before = [photo["estimate"] for photo in tab.get("poll").json()["strip"]]
    swapped = tab.do("swap")
    assert swapped["draft"]["unit"] == "age"
    assert 30 < before[0] < before[-1] == pytest.approx(swapped["strip"][0]["estimate"])
