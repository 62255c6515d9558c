"""Marks and the index against a simple model, while files are copied, moved, edited and forgotten."""

import itertools
import os
import shutil
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image, ImageEnhance

from rankviz import Album, Workspace
from rankviz.store.catalog import content_of
from rankviz.store.forgetting import forget_album, stored_albums
from tests.support.encoders import ColourEncoder
from tests.support.photos import write_photo

RESET_CLOCK = datetime(2000, 1, 1)
picks = st.integers(0, 99)


@dataclass
class File:
    mark: int = 0
    taken: datetime | None = None
    changes: frozenset = frozenset()  # since it was last indexed


class Disks(RuleBasedStateMachine):
    """The model: a mark stays with its file. A copy starts with its original's, and then has its own."""

    def __init__(self, root):
        super().__init__()
        self.root, self.numbers = root, itertools.count()
        self.workspace, self.encoder = Workspace.at(root / "home"), ColourEncoder()
        self.albums, self.unplugged = {}, {}  # name → file name → File
        self.indexed = {}  # name → the contents that it had then
        self.copied_before = False

    def teardown(self):
        self.workspace.close()

    def album(self, pick):
        return sorted(self.albums)[pick % len(self.albums)]

    def file(self, pick, other):
        album = self.album(pick)
        return album, sorted(self.albums[album])[other % len(self.albums[album])]

    def contents(self, album):
        return {content_of((self.root / album / name).read_bytes()) for name in self.albums[album]}

    def open(self, album):
        opened = Album.open(self.root / album, encoder=self.encoder, workspace=self.workspace)
        self.indexed[album] = self.contents(album)
        for file in self.albums[album].values():
            file.changes = frozenset()
        marks = dict(zip(opened.catalog.paths, opened.marks().tolist(), strict=True))
        assert marks == {name: file.mark for name, file in self.albums[album].items()}
        assert len(opened.unranked()) == len(marks)
        return opened

    def about_to(self, change, album, name):
        """Nothing could follow a file that gets another name and other pixels unseen."""
        if self.albums[album][name].changes - {change}:
            self.open(album)
        self.albums[album][name].changes |= {change}

    @initialize()
    def two_cards(self):
        for _ in range(2):
            self.new_card()

    @precondition(lambda self: len(self.albums) < 4)
    @rule()
    def new_card(self):
        """Every card has the same names, and the same time on its dated photos."""
        album = f"card {next(self.numbers)}"
        self.albums[album] = {f"IMG_{n}.jpg": File(taken=RESET_CLOCK if n % 2 else None) for n in range(4)}
        for name, file in self.albums[album].items():
            blots = np.random.default_rng(next(self.numbers)).integers(30, 200, (6, 8, 3), np.uint8)
            write_photo(
                self.root / album / name, taken=file.taken, image=Image.fromarray(blots).resize((96, 64))
            )

    @rule(pick=picks, other=picks, mark=st.sampled_from([("kept", 1), ("rejected", -1), (None, 0)]))
    def mark(self, pick, other, mark):
        album, name = self.file(pick, other)
        content = content_of((self.root / album / name).read_bytes())
        for holder, files in self.albums.items():  # an identical file that the index lacks passes for a copy
            is_unseen = holder not in self.indexed or any(file.changes for file in files.values())
            if is_unseen and content in self.contents(holder):
                self.open(holder)
        self.open(album).mark(name, mark[0])
        self.albums[album][name].mark = mark[1]

    @precondition(lambda self: len(self.albums) < 5)
    @rule(pick=picks)
    def copy(self, pick):
        album, copy = self.album(pick), f"copy {next(self.numbers)}"
        self.open(album)
        shutil.copytree(self.root / album, self.root / copy)
        # Which of several identical files was copied cannot be known. Where they disagree, any will do.
        found = Album.open(self.root / copy, encoder=self.encoder, workspace=self.workspace).marks().tolist()
        self.albums[copy] = {}
        for (name, file), mark in zip(sorted(self.albums[album].items()), found, strict=True):
            assert mark == file.mark or self.copied_before
            self.albums[copy][name] = replace(file, mark=mark)
        self.copied_before = True
        self.open(copy)

    @rule(pick=picks)
    def rename_folder(self, pick):
        album, new = self.album(pick), f"renamed {next(self.numbers)}"
        self.open(album)
        (self.root / album).rename(self.root / new)
        self.albums[new], self.indexed[new] = self.albums.pop(album), self.indexed.pop(album)
        embedded = self.encoder.embedded
        self.open(new)
        assert self.encoder.embedded == embedded

    @rule(pick=picks, other=picks, to=picks)
    def move_or_rename_file(self, pick, other, to):
        (album, name), target, new = self.file(pick, other), self.album(to), f"moved {next(self.numbers)}.jpg"
        if len(self.albums[album]) > 1:
            self.about_to("move", album, name)
            (self.root / album / name).rename(self.root / target / new)
            self.albums[target][new] = self.albums[album].pop(name)

    @rule(pick=picks, other=picks, safely=st.booleans())
    def edit(self, pick, other, safely):
        album, name = self.file(pick, other)
        self.open(album)
        self.about_to("edit", album, name)
        file = self.root / album / name
        picture = ImageEnhance.Brightness(Image.open(file)).enhance(0.9 + next(self.numbers) / 500)
        written = file.with_name("saving.jpg") if safely else file
        write_photo(written, taken=self.albums[album][name].taken, image=picture.crop((1, 1, *picture.size)))
        os.replace(written, file)

    @precondition(lambda self: len(self.albums) > 1)
    @rule(pick=picks)
    def unplug(self, pick):
        album = self.album(pick)
        self.open(album)
        (self.root / album).rename(self.root / f".{album}")
        self.unplugged[album] = self.albums.pop(album)

    @precondition(lambda self: self.unplugged)
    @rule()
    def plug_in(self):
        album, files = self.unplugged.popitem()
        (self.root / f".{album}").rename(self.root / album)
        self.albums[album], embedded = files, self.encoder.embedded
        self.open(album)
        assert self.encoder.embedded == embedded

    @rule(pick=picks)
    def index(self, pick):
        album = self.album(pick)
        self.open(album)
        counts = {stored.folder.name: stored.photos for stored in stored_albums(self.workspace)}
        assert counts.keys() == self.indexed.keys() and counts[album] == len(self.albums[album])

    @rule(pick=picks)
    def forget(self, pick):
        album = self.album(pick)
        self.open(album)
        assert forget_album(self.workspace, self.root / album).photos == len(self.albums[album])
        del self.indexed[album]
        for table in ("outputs", "thumbnails"):
            stored = {
                content for (content,) in self.workspace.store.database.query(f"SELECT content FROM {table}")
            }
            assert stored <= set().union(*self.indexed.values())
        on_disk = b"".join(file.read_bytes() for file in (self.root / "home").glob("*/*.db*"))
        assert f"/{album}/".encode() not in on_disk


@pytest.mark.slow
def test_marks_and_the_index_agree_with_the_model(tmp_path_factory):
    run_state_machine_as_test(
        lambda: Disks(tmp_path_factory.mktemp("disks")),
        settings=settings(max_examples=30, stateful_step_count=30),
    )
