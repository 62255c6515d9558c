import csv
import io
import json
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rankviz import Album, Axis, Filter, RankvizError
from rankviz.cli import main
from tests.support.families import photos_by_person


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    folder, people = tmp_path_factory.mktemp("mixed"), photos_by_person(data)
    for person in ("a18", "b2", "c84"):
        for number in range(3):
            shutil.copyfile(people[person][number], folder / f"{person}-{number}.jpg")
    for number, file in enumerate(sorted((data / "shanghaitech").glob("part_B*/test_data/images/*"))[:4]):
        shutil.copyfile(file, folder / f"street-{number}.jpg")
    return folder


@pytest.fixture
def mixed(folder, clip_workspace):
    return Album.open(folder)


def scores(ranking):
    return dict(zip(ranking.paths, ranking.scores, strict=True))


def standard(ranking):
    return dict(
        zip(ranking.paths, (ranking.scores - ranking.scores.mean()) / ranking.scores.std(), strict=True)
    )


WEIGHTS = st.floats(0.1, 10) | st.floats(-10, -0.1)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(WEIGHTS, WEIGHTS)
def test_a_blend_is_the_weighted_mean_and_a_photo_without_a_face_is_average(mixed, first, second):
    bright, old = standard(mixed.rank("brightness")), standard(mixed.rank("age"))
    blend = mixed.blend({"brightness": first, "age": second})
    found = scores(mixed.rank(blend))
    assert len(found) == len(mixed) > len(old)
    for path, score in found.items():
        expected = (first * bright[path] + second * old.get(path, 0)) / (abs(first) + abs(second))
        assert score == pytest.approx(expected, abs=1e-4)
    assert scores(mixed.rank(blend.swapped())) == pytest.approx(
        {path: -s for path, s in found.items()}, abs=1e-5
    )


def test_it_is_saved_exported_and_used_like_any_axis(mixed, tmp_path):
    blend = mixed.blend({"aesthetics": 2, "age": -1})
    ranking = mixed.rank(blend)
    assert (blend.title, blend.high_name.split(", ")[1]) == ("aesthetics + age reversed", "young")
    mixed.workspace.axes.save(blend, "Year book")
    blend.save(tmp_path / "blend.json")
    assert mixed.rank("year book").paths == mixed.rank(tmp_path / "blend.json").paths == ranking.paths
    upper = mixed.rank("brightness", only=Filter(axis="Year book", between=(50, 100)))
    assert set(upper.paths) == set(ranking.select(between=(50, 100)).paths)
    more = mixed.axis("Year book", low_text="sad", high_text="happy")
    assert [part.name for part in more.parts] == ["aesthetics", "age", "sad → happy"]
    assert len(mixed.blend({more: 2, "warmth": 1}).parts) == 4
    mixed.workspace.axes.delete("Year book")


def test_it_says_why(mixed):
    ranking = mixed.rank(mixed.blend({"brightness": 3, "age": 1}))
    brightest = ranking.why(mixed.rank("brightness").paths[-1])[0]
    assert (brightest.name, brightest.weight, brightest.percentile) == ("brightness", 3, 100)
    assert ranking.why(mixed.rank("age").faceless[0].path)[1].percentile is None


def test_a_blend_of_face_axes_ranks_faces(mixed):
    ranking = mixed.rank(mixed.blend({"age": 1, "head pitch": 1}))
    assert ranking.faceless and all(photo.box for photo in ranking)


@pytest.mark.parametrize(
    "weights", [{}, {"age": 0}, {"age": np.nan}, {"age": 1e9}, {"age": 1, "Age": 2}, {"x": 1}]
)
def test_a_blend_that_cannot_be_meant_is_refused(mixed, weights):
    with pytest.raises(RankvizError):
        mixed.blend(weights)


def test_a_file_with_a_weight_of_nothing_is_refused(mixed):
    file = json.loads(mixed.blend({"warmth": 1}).to_json())
    file["axis"]["evidence"]["parts"][0]["weight"] = 0
    with pytest.raises(RankvizError, match="weight"):
        Axis.from_json(json.dumps(file))


def test_the_command_line(mixed, capsys):
    def paths(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["rank", str(mixed.folder), *arguments])
        assert not ended.value.code
        return [row["path"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]

    expected = mixed.rank(mixed.blend({"aesthetics": 2.5, "sharpness": 1})).paths
    assert paths("--blend", "aesthetics=2.5", "--blend", "sharpness=1") == expected
    assert paths("--axis", "sharpness", "--blend", "Aesthetics = 2,5") == expected


def test_a_face_rule_reaches_the_parts(mixed):
    blend = mixed.axis(mixed.blend({"age": 1, "head pitch": 1}), face="highest")
    assert [part.face for part in blend.parts] == ["highest", "highest"]
