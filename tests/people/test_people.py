import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankviz import Album, Face, Filter, Progress, RankvizError, Workspace
from rankviz.cli import main
from rankviz.store.forgetting import clear_cache
from rankviz.store.named_people import KnownFace
from rankviz.ui.server.hosting import Visitor, Visitors
from tests.support.families import family_album

EXAMPLES = ["a18-0.jpg", "a18-4.jpg", "a18-7.jpg"]


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    return family_album(data, tmp_path_factory.mktemp("family") / "album")


@pytest.fixture
def family(folder, clip_workspace, tmp_path):
    """The index is shared among the tests, and the names are not."""
    return Album.open(folder, workspace=Workspace(tmp_path / "data", clip_workspace.cache), index=False)


def whose(ranking):
    return [path.split("-")[0] for path in ranking.paths if path != "group.jpg"]


def only(album, name):
    return album.rank("age", only=Filter(people=name))


def test_three_photos_find_a_person_and_her_face_counts_in_a_group(family):
    ranking = family.rank("age", only=Filter(person_like=EXAMPLES))
    assert set(whose(ranking)) == {"a18"} and len(ranking) >= 9
    [in_group] = [photo for photo in ranking if photo.path == "group.jpg"]
    assert in_group.face > 0 and in_group.box[2] < 0.4
    assert not ranking.faceless
    assert sorted(family.rank("quality", only=Filter(person_like=EXAMPLES)).paths) == sorted(ranking.paths)


def test_a_name_holds_in_another_album_and_outlasts_the_index(data, folder, clip_workspace, tmp_path):
    workspace = Workspace(tmp_path / "data", tmp_path / "cache", prepared=clip_workspace.cache)
    Album.open(folder, workspace=workspace, index=False).people.name(
        "Zoë", [f"c84-{n}.jpg" for n in (0, 4, 8)]
    )
    clear_cache(workspace)
    later = Album.open(
        family_album(data, tmp_path / "later", slice(11, 17)), workspace=workspace, index=False
    )
    found = whose(only(later, " ZOË "))
    assert set(found) == {"c84"} and len(found) >= 3


def test_answers_add_and_remove_faces_and_can_be_taken_back(family):
    people = family.people
    before = only(family, people.name("Anna", EXAMPLES)).paths
    assert people.question("Anna").photo not in EXAMPLES
    people.answer("anna", "a18-4.jpg", False)
    people.answer("anna", "c84-0.jpg", True)
    assert {"a18-4.jpg", "c84-0.jpg"} & set(only(family, "Anna").paths) == {"c84-0.jpg"}
    people.answer("Anna", "c84-0.jpg", None)
    people.answer("Anna", "a18-4.jpg", True)
    assert only(family, "Anna").paths == before


def test_an_answer_holds_for_identical_files(family, tmp_path):
    folder = shutil.copytree(family.folder, tmp_path / "copied")
    shutil.copy(folder / "a18-1.jpg", folder / "copy.jpg")
    album = Album.open(folder, workspace=family.workspace, index=False)
    album.people.answer(album.people.name("Anna", EXAMPLES), "copy.jpg", False)
    assert not {"a18-1.jpg", "copy.jpg"} & set(only(album, "Anna").paths)
    asked = []
    while face := album.people.least_certain("Anna", asked):
        asked.append(face)
    assert asked and "copy.jpg" not in [face.photo for face in asked]


def test_one_click_finds_most_of_a_person_and_a_named_one_is_recognised(family):
    clicks = [path for path in family.rank("age").paths if path != "group.jpg"]
    found = [whose(family.rank("age", only=Filter(person_like=path))) for path in clicks]
    right = sum(some.count(path.split("-")[0]) for path, some in zip(clicks, found, strict=True))
    assert right >= 8.8 * len(clicks) and right >= 0.8 * sum(map(len, found))
    unconfirmed = next(
        path
        for path in only(family, family.people.name("Anna", EXAMPLES)).paths
        if path not in (*EXAMPLES, "group.jpg")
    )
    assert [family.people.recognised(Face(path)) for path in (unconfirmed, "c84-0.jpg")] == ["Anna", ""]


def test_the_frequent_people_are_offered_and_two_can_be_merged(family):
    people = family.people
    assert {one.faces[0].photo.split("-")[0] for one in people.find()} >= {"a18", "b1", "c84"}
    people.name("Anna", EXAMPLES)
    people.name("Ben", ["b1-0.jpg", "b1-4.jpg", "b1-8.jpg"])
    assert [bool(one.name) for one in people.find()][:3] == [True, True, False]
    assert family.rank("age", only=Filter(people=["Anna", "Ben"])).paths == ["group.jpg"]
    assert people.rename("Ben", "anna") == "Anna" and people.names() == ["Anna"]
    assert set(whose(only(family, "Anna"))) == {"a18", "b1"}


def test_forgetting_leaves_nothing_of_a_person(family):
    family.people.name("Anastasia", EXAMPLES)
    family.people.answer(family.people.name("Ben", "b1-0.jpg"), EXAMPLES[0], False)
    [her] = [one for one in family.workspace.people.all() if one.name == "Anastasia"]
    family.people.forget("anastasia")
    stored = b"".join(file.read_bytes() for file in family.workspace.data.glob("user*"))
    assert b"Ben" in stored and b"nastasia" not in stored
    assert not any(face.vector.tobytes()[:32] in stored or face.content in stored for face in her.faces)
    with pytest.raises(RankvizError, match="Nobody is named"):
        only(family, "Anastasia")


def test_names_in_face_regions_seed_a_person(family, tmp_path):
    folder = shutil.copytree(family.folder, tmp_path / "tagged")
    for name in EXAMPLES:
        (folder / f"{name}.xmp").write_text(
            """<x:xmpmeta xmlns:x="adobe:ns:meta/">
            <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
              xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/"
              xmlns:a="http://ns.adobe.com/xmp/sType/Area#"><r:Regions rdf:parseType="Resource">
            <r:RegionList><rdf:Bag><rdf:li><rdf:Description r:Name="Anna" r:Type="Face">
            <r:Area a:x="0.5" a:y="0.5" a:w="0.5" a:h="0.6" a:unit="normalized"/></rdf:Description></rdf:li>
            </rdf:Bag></r:RegionList></r:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"""
        )
    album = Album.open(folder, workspace=family.workspace, index=False)
    found = album.rank("quality", only=Filter(people="Anna"))
    assert set(whose(found)) == {"a18"} and len(found) >= 9
    album.people.rename("Anna", "Annie")
    assert album.people.names() == ["Annie"] and len(only(album, "Annie")) == len(found)


def test_the_command_line(folder, clip_workspace, capsys):
    def rows(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([arguments[0], str(folder), *arguments[1:]])
        assert not ended.value.code
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    like = rows("rank", "--axis", "age", *(f"--person-like={name}" for name in EXAMPLES))
    listed = rows("people", "--name", "=Anna", *(f"--like={name}" for name in EXAMPLES))
    assert (listed[0]["name"], listed[0]["photos"]) == ("'=Anna", str(len(like)))
    assert rows("rank", "--axis", "age", "--person", "=anna") == like
    rows("people", "--name", "=Anna", "--not", "group.jpg")
    assert "group.jpg" not in [row["path"] for row in rows("rank", "--axis", "age", "--person", "=Anna")]
    rows("people", "--name", "=Anna", "--forget")
    assert not any(row["name"] for row in rows("people"))


def test_a_face_that_is_not_there_is_refused(family):
    with pytest.raises(RankvizError, match="that many faces"):
        family.people.name("Anna", Face("group.jpg", 9))
    with pytest.raises(RankvizError, match="1 to 100"):
        family.people.name(" ", EXAMPLES)
    assert not family.people.names()
    with pytest.raises(RankvizError, match="Confirm another first"):
        family.people.answer(family.people.name("Anna", "a18-0.jpg"), "a18-0.jpg", False)


def test_the_families_are_told_apart(data, clip_workspace):
    script = Path(__file__).parents[2] / "benchmarks" / "people.py"
    printed = subprocess.check_output(
        [sys.executable, script, data.parent / "albums" / "families"], text=True
    )
    words = next(line for line in printed.splitlines() if line.startswith("All photos")).split()
    assert float(words[3]) >= 0.84 and float(words[7]) >= 0.96


NAMES = st.sampled_from(["Ann", "ANN", "Bo", "Cy"])


@given(
    st.lists(st.tuples(st.sampled_from(["yes", "no", "rename", "forget"]), NAMES, NAMES, st.integers(0, 2)))
)
def test_a_face_is_one_persons_and_a_name_one_persons_whatever_is_done(tmp_path_factory, steps):
    workspace = Workspace(*(tmp_path_factory.mktemp("home") / part for part in "ab"), prepared=Path())
    for step, name, other, photo in steps:
        face = KnownFace(bytes([photo]), np.arange(4), "", np.ones(2), step == "yes")
        if step == "rename":
            workspace.people.rename(name, other)
        elif step == "forget":
            workspace.people.forget(name)
        else:
            workspace.people.tell(name, [face])
    people = workspace.people.all()
    theirs = [face.content for one in people for face in one.faces if face.is_them]
    assert len(set(theirs)) == len(theirs) and all(one.name.casefold() in one.keys for one in people)
    assert workspace.database.query("SELECT count(*) FROM faces")[0][0] == sum(
        len(one.faces) for one in people
    )
    workspace.close()


def test_a_visitors_people_are_their_own(family):
    shared = Visitors(family, Progress())
    first, second = (Visitor(shared, family.workspace.data / name, "") for name in "ab")
    first.album.people.name("Anna", EXAMPLES)
    assert set(whose(only(first.album, "Anna"))) == {"a18"}
    assert not second.album.people.names() and not family.people.names()
    assert not any(one.name for one in second.album.people.find())
    for closing in (first.leave, second.leave, shared.close):
        closing()
