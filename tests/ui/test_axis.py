"""The screen tells the truth about the axis in force, whatever led to it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image

from rankviz.axes.axis import Axis
from rankviz.axes.head import Head
from rankviz.axes.labels import srcc
from rankviz.encoders.base import unit
from rankviz.ui.session.draft import Draft
from tests.support.encoders import CHANNELS, WordyColours
from tests.support.page import Page

COUNT = 14
HALVES = np.array([[0, 0, 0.5, 1], [0.5, 0, 1, 1]], np.float32)
COLOURS = np.random.default_rng(0).integers(30, 256, (COUNT, 2, 3), np.uint8)


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    """Each half of a photo is a face, apart from the black photo, which has none."""
    monkeypatch.setattr(
        "rankviz.photos.faces.find_faces", lambda photo, _: (HALVES[: 2 * bool(photo.getbbox())], np.empty(0))
    )
    (folder := tmp_path / "pairs").mkdir()
    for number, halves in enumerate(COLOURS):
        Image.fromarray(halves[None]).resize((64, 32), Image.Resampling.NEAREST).save(
            folder / f"{number}.png"
        )
    Image.new("RGB", (64, 32)).save(folder / "black.png")
    return folder


class Explorer(Page):
    def __init__(self, folder=None):
        super().__init__(WordyColours())
        if folder:
            self.do("open", folder=str(folder))
        self.settled()
        self.ids = {photo["name"]: photo["id"] for photo in self.photos()}

    def did(self, action, **body):
        self.do(action, **body)
        return self.settled()["draft"]

    def label(self, channel):
        rows = "".join(
            f"{number}.png,{halves[0, CHANNELS[channel]]}\n" for number, halves in enumerate(COLOURS)
        )
        self.upload("labels", f"path,{channel}ness\n{rows}".encode(), name=f"{channel}.csv")
        return self.settled()["draft"]

    def screen(self):
        """All that describes the axis."""
        state = self.settled()
        draft = {
            key: value
            for key, value in state["draft"].items()
            if key not in ("step", "can_undo", "can_redo", "save_as")
        }
        return draft, [(photo["name"], photo["face"], photo["estimate"]) for photo in self.photos()]

    def agreement(self, channel):
        """Of the order with the first face's colour."""
        numbers = [int(photo["name"][:-4]) for photo in self.photos() if photo["name"] != "black.png"]
        return srcc(COLOURS[numbers, 0, CHANNELS[channel]], range(len(numbers)))


@pytest.fixture
def page(pairs):
    page = Explorer(pairs)
    yield page
    page.session.close()


def test_the_view_holds_with_no_evidence(page):
    assert page.did("set_view", view="faces")["view"] == "faces"
    assert page.settled()["faceless"] == 1
    page.did("set_words", low="red", high="blue")
    assert {photo["face"] for photo in page.photos()} == {0}
    assert page.did("set_words", low="", high="")["view"] == "faces"
    assert page.label("red")["view"] == "faces" and page.agreement("red") > 0.99


def test_labels_follow_the_view_also_after_a_restart(page):
    page.label("red")
    again = Explorer()
    again.did("set_view", view="faces")
    assert again.agreement("red") > 0.99 and again.session.axis.evidence.labels.view == "faces"


def test_a_face_and_a_photo_with_none_outlast_the_other_view(page):
    page.add("high", "black.png")
    draft = page.did("set_view", view="faces")
    assert [photo["counts"] for photo in draft["high"]] == [False] and "black.png" in draft["left_out"]
    page.did("add_example", end="low", id=page.ids["3.png"], face=1)
    assert page.did("set_view", view="photo")["high"][0]["counts"]
    page.did("set_words", low="red", high="blue")
    assert page.did("set_view", view="faces")["low"][0]["face"] == 1


def test_a_trained_model_scores_either_view_and_returns_when_an_edit_is_taken_out(page):
    red = np.append(np.tile([1, 0, 0], 4), 0).astype(np.float32)
    model = Axis(
        "colours", unit(red), name="model", head=Head(red[None], np.ones(1), "relu", np.ones(1), unit="age")
    )
    page.session.adopt(Draft.starting_as(model))
    draft = page.did("set_view", view="faces")
    assert (draft["name"], draft["unit"]) == ("model", "age") and page.agreement("red") > 0.99
    assert page.did("add_example", end="low", id=page.ids["3.png"])["unit"] is None
    assert page.did("remove_example", end="low", index=0)["unit"] == "age"


def test_a_name_stands_only_for_the_axis_that_it_was_given_to(page):
    page.did("set_words", low="red", high="blue")
    assert page.did("save", name="cool")["name"] == "cool"
    assert page.did("swap")["name"] == "blue → red"
    assert page.did("swap")["name"] == "cool"
    assert page.add("low", "3.png")["draft"]["name"] == "cool (edited)"
    assert page.did("set_words", low="red", high="green")["name"] == "red → green"
    assert page.do("pin")["sheet"][0]["name"] == "red → green"
    album = page.session.album
    assert album.axis("cool", labels={f"{n}.png": COLOURS[n, :, 1].mean() for n in range(COUNT)}).name == ""


def test_save_offers_a_free_name_that_it_takes(page):
    for _ in range(2):
        offered = page.did("set_words", low="red " * 60, high="👩‍👧 blue " * 20)["save_as"]
        page.did("save", name=offered)
    assert len(page.settled()["saved"]) == 2


def test_an_order_goes_by_the_evidence_that_it_follows(page):
    page.did("set_view", view="faces")
    page.did("use_preset", name="age")
    draft = page.label("green")  # so few that the preset still shows
    assert page.agreement("green") > 0.8
    assert (draft["name"], draft["preset"]) == ("low greenness + young → high greenness + old", None)
    assert draft["remark"] == "This order follows “green.csv” more than “age”."
    page.did("forget", kind="start")
    draft = page.did("set_words", low="red", high="blue")
    assert draft["high_name"] == "high greenness" and "more than “red → blue”" in draft["remark"]
    draft = page.did("keep_only", source="words")
    assert (draft["name"], draft["remark"], draft["view"]) == ("red → blue", "", "faces")


def test_a_chosen_face_is_shown_and_can_be_given_back(page):
    page.did("set_view", view="faces")
    page.did("set_words", low="red", high="blue")
    page.did("set_face_rule", face="highest")
    before, top = page.screen(), page.photos()[-1]
    for undo, body in (
        ("forget", {"kind": "chosen_faces"}),
        ("choose_face", {"id": top["id"], "face": None}),
    ):
        draft = page.did("choose_face", id=top["id"], face=1 - top["face"])
        assert [extra["text"] for extra in draft["extras"]] == ["1 chosen face"]
        page.did(undo, **body)
        assert page.screen() == before


def test_a_saved_axis_is_the_same_after_a_look_at_faces_that_are_not_found_yet(page, monkeypatch):
    page.did("set_words", low="red", high="blue")
    elsewhere = replace(page.session.axis, vector=unit(page.session.axis.vector + np.eye(13)[1]))
    page.session.workspace.axes.save(elsewhere, "from another album")
    page.did("use_saved", name="from another album")
    before = page.screen()
    monkeypatch.setattr(page.session, "index", lambda: None)
    page.did("set_view", view="faces")
    page.did("set_view", view="photo")
    assert page.screen() == before


def test_saved_labels_follow_the_view_and_lose_their_name_when_swapped(page):
    page.label("red")
    page.did("save", name="mine")
    page.upload("axis", page.get("axis", name="mine").content, name="a.json")
    assert page.did("swap")["name"] == "high redness → low redness"
    page.did("use_saved", name="mine")
    assert page.did("set_view", view="faces")["name"] == "mine" and page.agreement("red") > 0.99


def test_charts_find_the_faces_that_an_axis_needs(page):
    page.did("set_words", low="red", high="blue")
    axis = page.session.axis
    page.session.workspace.axes.save(replace(axis, evidence=replace(axis.evidence, view="faces")), "by face")
    page.did("chart", x="saved:by face", y="draft:")
    compared = page.get("comparison", x="saved:by face", y="draft:").json()
    assert f"over {COUNT} photos" in compared["summary"]
    assert {id for id, *_ in compared["figure"]["data"][0]["customdata"]} < set(page.ids.values())


ends, numbers = st.sampled_from(["low", "high"]), st.integers(0, COUNT - 1)
names = st.sampled_from([f"{number}.png" for number in range(5)] + ["black.png"])
words = st.permutations([*CHANNELS, ""]).map(lambda some: {"low": some[0], "high": some[1]})


class Exploring(RuleBasedStateMachine):
    def __init__(self, page):
        super().__init__()
        self.page, self.session = page, page.session
        for name in page.do("clear")["saved"]:
            page.do("delete_saved", name=name)
        self.past = [page.screen()]

    def change(self, action, **body):
        step = self.session.drafts.history.newest_step
        self.page.label(**body) if action == "label" else self.page.did(action, **body)
        self.past += [self.page.screen()] * (self.session.drafts.history.newest_step - step)

    def there_and_back(self, there, back):
        before = self.page.screen()
        for action, body in (there, back):
            self.change(action, **body)
        assert self.page.screen() == before

    @rule(end=ends, name=names, face=st.integers(0, 1))
    def add_example(self, end, name, face):
        if name != "black.png" or self.session.draft.evidence.view == "photo":
            self.change("add_example", end=end, id=self.page.ids[name], face=face)

    @rule(end=ends)
    def remove_example(self, end):
        self.change("remove_example", end=end, index=0)

    @rule(words=words)
    def type_words(self, words):
        self.change("set_words", **words)

    @rule(channel=st.sampled_from(list(CHANNELS)))
    def load_labels(self, channel):
        self.change("label", channel=channel)

    @rule(name=st.sampled_from(["age", "quality"]))
    def use_preset(self, name):
        self.change("use_preset", name=name)

    @rule(action=st.sampled_from(["swap", "swap", "clear"]))
    def swap_or_clear(self, action):
        self.change(action)

    @rule(view=st.sampled_from(["photo", "faces"]), face=st.sampled_from(["main", "lowest", "highest"]))
    def look_at(self, view, face):
        self.change("set_view", view=view)
        self.change("set_face_rule", face=face)

    @rule(kind=st.sampled_from(["start", "labels", "answers", "placements"]))
    def forget(self, kind):
        self.change("forget", kind=kind)

    @precondition(lambda self: self.session.draft.usable)
    @rule(choice=st.sampled_from(["left", "right", "same"]), number=numbers)
    def answer_or_place(self, choice, number):
        if number % 2:
            return self.change("place", id=self.page.ids[f"{number}.png"], percentile=7 * number)
        self.page.do("next_pair")
        return self.change("answer", choice=choice)

    @precondition(lambda self: self.session.draft.usable)
    @rule(name=st.sampled_from("AB"))
    def save(self, name):
        self.page.did("save", name=name, overwrite=True)
        self.past[-1] = self.page.screen()

    @precondition(lambda self: self.session.workspace.axes.names())
    @rule()
    def use_saved(self):
        self.change("use_saved", name=self.session.workspace.axes.names()[0])

    @rule()
    def swap_twice(self):
        self.there_and_back(("swap", {}), ("swap", {}))

    @rule()
    def visit_the_other_view(self):
        view = self.session.draft.evidence.view
        self.there_and_back(
            ("set_view", {"view": "photo" if view == "faces" else "faces"}), ("set_view", {"view": view})
        )

    @rule(words=words)
    def retype_the_words(self, words):
        self.there_and_back(("set_words", words), ("set_words", self.past[-1][0]["words"]))

    @rule(end=ends)
    def add_and_remove_an_example(self, end):
        index = len(self.past[-1][0][end])
        added = ("add_example", {"end": end, "id": self.page.ids["9.png"]})
        self.there_and_back(added, ("remove_example", {"end": end, "index": index}))

    @precondition(lambda self: len(self.past) > 1)
    @rule(redo=st.booleans())
    def undo(self, redo):
        self.page.did("undo")
        assert self.page.screen() == self.past[-2]
        self.page.did("redo") if redo else self.past.pop()

    @invariant()
    def all_of_the_screen_describes_one_axis(self):
        shown, order = self.page.screen()
        assert (shown, order) == self.past[-1]
        assert {face is None for _, face, _ in order} == {shown["view"] == "photo"}
        if not self.session.draft.usable:
            assert not self.page.settled()["strip"]
            return
        album, axis = self.session.album, self.session.axis
        afresh = album.fitter.fit(axis.evidence)
        assert self.session.order.lack or [name for name, *_ in order] == album.rank(axis).paths
        assert axis.vector @ afresh.vector > 0.999
        assert (shown["low_name"], shown["high_name"], shown["remark"]) == (*afresh.ends, afresh.remark)
        for end in ("low", "high"):
            counted = {(photo["id"], photo["face"]) for photo in shown[end] if photo["counts"]}
            assert counted == {photo.key for photo in getattr(axis.evidence, end)}
        origin = self.session.draft.origin
        if shown["name"] in ("A", "B", "age", "quality"):
            assert (origin.name, origin.evidence.claims) == (shown["name"], axis.evidence.claims)
        elif shown["name"].endswith("(edited)"):
            assert origin.ends == axis.ends and origin.evidence.claims < axis.evidence.claims
        else:
            assert shown["name"] == f"{shown['low_name']} → {shown['high_name']}"
        if "SRCC" in shown["figures"]:
            assert axis.evidence.is_only_a_start


@pytest.mark.slow
def test_any_sequence_of_actions_leaves_the_screen_true(page):
    page.session.album.index(view="faces")
    run_state_machine_as_test(
        lambda: Exploring(page), settings=settings(max_examples=15, stateful_step_count=20)
    )
