"""What `help` shows for an album's calls is true."""

import doctest
import inspect
import shutil

import pytest

from rankviz import Album, Axis, Filter, Progress, Ranking, Workspace
from rankviz.export.strip import Sheet, Strip
from rankviz.fitting.refiner import Refiner
from rankviz.people.people import People
from rankviz.ranking.choice import Choice
from rankviz.ranking.ordering import Ordering
from rankviz.ranking.selection import Selection
from rankviz.store.saved_axes import SavedAxes

NAMES = {kind.__name__: kind for kind in (Album, Axis, Filter, Progress, Ranking, Workspace)}
KINDS = [*NAMES.values(), Choice, Ordering, People, Refiner, SavedAxes, Selection, Sheet, Strip]
EXAMPLES = [
    found for kind in KINDS for found in doctest.DocTestFinder().find(kind, globs={}) if found.examples
]
DOCUMENTED = {
    Album: "open index axis blend rank refine similar mark",
    Axis: "save load",
    Choice: "swapped arranged",
    People: "find name question answer rename forget",
    Ranking: "at select why against strip to_csv",
    Refiner: "answer place",
    Selection: "to_csv to_folder to_zip to_contact_sheet to_sweep to_film plan_sidecars write_sidecars",
    Strip: "named swapped save",
    Workspace: "at",
}


@pytest.mark.parametrize("found", EXAMPLES, ids=lambda found: found.name)
def test_the_example_runs(found, sample, few_samples, clip_workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for file in sorted(few_samples.iterdir())[:6]:
        shutil.copy(file, "photos")
    if "People" in found.name:
        shutil.copy(sample / "astronaut-01.jpg", "photos")
    album = Album.open("photos")
    namespace = NAMES | {"album": album, "ranking": album.rank("quality")}
    for example in found.examples:
        exec(example.source, namespace)


@pytest.mark.parametrize(
    "call", [getattr(kind, name) for kind, names in DOCUMENTED.items() for name in names.split()]
)
def test_a_documented_call_describes_every_parameter_and_has_an_example(call):
    arguments, _ = inspect.getdoc(call).split("Args:")[1].split(">>>", 1)
    described = {name for line in arguments.splitlines() for name in line.split(":")[0].strip().split(", ")}
    assert set(inspect.signature(call).parameters) - {"self"} == described - {""}
