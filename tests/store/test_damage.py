"""Damaged stores, failing drives and other processes lose nothing and give no wrong order."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rankviz import Album, Progress, RankvizError, Workspace
from rankviz.indexing import indexer
from rankviz.photos import decode
from rankviz.store.forgetting import clear_cache, forget_album, stored_albums
from rankviz.store.index import Key
from rankviz.store.workspace import store_in
from tests.support.cli import run
from tests.support.photos import levels, paint

PAGE = 32768


def order(folder, encoder):
    album = Album.open(folder, encoder=encoder)
    try:
        return levels(album.rank(album.axis(low="0.png", high="234.png")).paths)
    finally:
        album.workspace.close()


def damage(file, page):
    with open(file, "r+b") as stream:
        stream.seek(page * PAGE)
        stream.write(np.random.default_rng(page).bytes(PAGE))


def test_any_damaged_page_of_the_index_repairs_itself(greys, colours):
    expected, file = order(greys, colours), Path(os.environ["RANKVIZ_HOME"], "cache", "index.db")
    for work in ("rank", "forget", "clear"):
        for page in range(0, 22, 1 if work == "rank" else 4):
            assert order(greys, colours) == expected
            damage(file, page)
            if work != "rank":
                workspace = Workspace.default()
                clear_cache(workspace) if work == "clear" else forget_album(workspace, greys)
                assert not stored_albums(workspace)
                workspace.close()


def test_a_stored_vector_that_is_no_number_is_made_again(album, greys, colours):
    broken = np.full(13, np.nan, "<f4").tobytes()
    album.workspace.store.database.query(
        "UPDATE outputs SET data = ? WHERE rowid = (SELECT max(outputs.rowid) FROM outputs JOIN extractors "
        "ON extractor = id WHERE name LIKE '%|photo')",
        broken,
    )
    colours.embedded = 0
    assert order(greys, colours) == list(range(0, 240, 6)) and colours.embedded == 1


def test_a_vector_that_is_no_number_is_never_stored(greys, colours, monkeypatch):
    embed = colours.embed
    with monkeypatch.context() as patch:
        patch.setattr(
            colours, "embed", lambda batch: embed([one if one[0] else one * np.nan for one in batch])
        )
        assert list(Album.open(greys, encoder=colours).skipped) == ["0.png"]
    assert len(order(greys, colours)) == 40


@pytest.mark.parametrize("page", [0, 2, "emptied"])
def test_damaged_user_data_is_left_alone_and_its_backup_is_named(album, greys, colours, page):
    album.workspace.axes.save(album.axis(low="0.png", high="234.png"), "light")
    album.mark("6.png", "kept")
    album.workspace.close()
    file = album.workspace.database.file
    file.write_bytes(b"") if page == "emptied" else damage(file, page)
    before = file.read_bytes()
    with pytest.raises(RankvizError, match="damaged.*user-backup.db"):
        Workspace.default().axes.get("light")
    assert file.read_bytes() == before
    file.rename(file.with_name("damaged"))
    again = Album.open(greys, encoder=colours)
    assert again.workspace.axes.names() == ["light"] and again.marks().sum() == 1


def test_damaged_user_data_does_not_keep_the_index_from_being_cleared(album, capsys):
    album.workspace.close()
    damage(album.workspace.database.file, 0)
    assert "user.db is damaged" in run(capsys, "forget", "--all")[0]
    assert store_in(album.workspace.cache).is_empty()


KILLED = """
import os, sys, rankviz
from tests.support.encoders import ColourEncoder
album = rankviz.Album.open(sys.argv[1], encoder=ColourEncoder())
album.mark("0.png", "kept")
album.workspace.database.back_up = lambda: os._exit(0)
album.mark("6.png", "kept")
"""


@pytest.fixture
def killed(greys, request):
    """User data whose last mark is in its log, and not in its backup."""
    subprocess.run([sys.executable, "-c", KILLED, greys], cwd=request.config.rootpath, check=True)
    return Path(os.environ["RANKVIZ_HOME"], "data", "user.db")


def test_the_backup_catches_up_after_a_kill(killed, greys, colours):
    Workspace.default().close()
    killed.unlink()
    assert Album.open(greys, encoder=colours).marks().sum() == 2


def test_going_on_from_the_backup_spares_the_log_of_the_file_that_was_moved_away(killed, greys, colours):
    log = killed.with_name("user.db-wal").read_bytes()
    killed.rename(killed.with_name("damaged"))
    assert Album.open(greys, encoder=colours).marks().sum() == 1
    assert [file.read_bytes() for file in killed.parent.glob("user.db-wal-*")] == [log]


def test_a_damaged_backup_is_not_offered_as_the_remedy(album):
    album.mark("6.png", "kept")
    album.workspace.close()
    files = album.workspace.database.file, album.workspace.database.backup
    for file in files:
        damage(file, 0)
    for file, advice in zip(
        files, ("damaged too. Move both away", "backup.db is damaged. Move it"), strict=True
    ):
        with pytest.raises(RankvizError, match=advice):
            Workspace.default()
        file.unlink()
    assert Workspace.default().axes.names() == []


@pytest.mark.parametrize("failure", ["unmounted", "yanked"])
def test_a_drive_that_goes_away_gives_no_order_of_a_part(greys, colours, monkeypatch, failure):
    def fail(file):
        raise OSError(errno.EIO, "Input/output error")

    def unplug(status):
        if status.stage == "Indexing" and failure == "yanked":
            monkeypatch.setattr(decode, "read_file", fail)
        elif status.stage == "Indexing" and any(greys.iterdir()):
            greys.rename(greys.with_name("away"))
            greys.mkdir()  # the mount point stays

    with pytest.raises(RankvizError, match="Plug its drive in"):
        Album.open(greys, encoder=colours, progress=Progress(unplug))


def test_a_newer_decoder_tries_again_and_the_same_one_does_not(greys, colours, monkeypatch):
    shutil.copy(paint(greys.parent / "new.png", 255), greys / "255.jpg")
    real = decode.decode

    def older(data, side=None):
        if data == (greys / "255.jpg").read_bytes():
            raise decode.UnreadablePhoto("a kind that is not known yet")
        return real(data, side)

    with monkeypatch.context() as patch:
        patch.setattr(decode, "decode", older)
        assert list(Album.open(greys, encoder=colours).skipped) == ["255.jpg"]
    assert list(Album.open(greys, encoder=colours).skipped) == ["255.jpg"]
    monkeypatch.setattr(indexer, "decoder_key", lambda: Key("decoder", "upgraded"))
    assert order(greys, colours)[-1] == 255


MARKER = """
import sys, rankviz
from rankviz.store.index import Key
from tests.support.encoders import ColourEncoder
folder, mark, first = sys.argv[1:]
album = rankviz.Album.open(folder, encoder=ColourEncoder())
for path in album.catalog.paths[int(first) :: 2]:
    album.mark(path, mark)
    album.mark("0.png", mark)
"""


def test_two_processes_index_and_mark_in_one_home(greys, colours, request):
    commands = ([sys.executable, "-c", MARKER, greys, *rest] for rest in (("kept", "0"), ("rejected", "1")))
    processes = [subprocess.Popen(command, cwd=request.config.rootpath) for command in commands]
    assert [process.wait() for process in processes] == [0, 0]
    album = Album.open(greys, encoder=colours)
    assert album.marks().tolist()[1:] == [-1, 1] * 19 + [-1] and colours.embedded == 0
    assert album.workspace.database.query("SELECT count(*) FROM marks") == [(40,)]
