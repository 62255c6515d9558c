"""The index holds the files that exist, and forgetting leaves nothing of an album."""

import os
import shutil
import stat

import pytest

from rankviz import Album, Filter, Workspace
from rankviz.store import pruning
from rankviz.store.forgetting import clear_cache, forget_album, stored_albums
from tests.support.encoders import WordyColours
from tests.support.photos import paint


def thumbnails(workspace):
    return workspace.store.database.query("SELECT count(*) FROM thumbnails")[0][0]


def counts(workspace):
    return {album.folder.name: album.photos for album in stored_albums(workspace)}


def on_disk(workspace):
    return b"".join(file.read_bytes() for file in workspace.data.parent.glob("*/*.db*"))


def test_a_renamed_folder_is_one_album_and_is_forgotten_whole(album, greys, colours):
    renamed = greys.rename(greys.with_name("renamed"))
    (renamed / "0.png").unlink()
    paint(renamed / "6.png", 7)
    Album.open(renamed, encoder=colours)
    assert counts(album.workspace) == {"renamed": 39} and thumbnails(album.workspace) == 39
    assert str(forget_album(album.workspace, renamed)) == "Forgot 39 photos."
    assert thumbnails(album.workspace) == 0 and os.fsencode(greys.parent) not in on_disk(album.workspace)


@pytest.mark.parametrize(
    "change", [lambda file: paint(file, int(file.stem) + 1), lambda file: file.chmod(0o600)]
)
def test_a_renamed_folder_is_followed_though_every_file_has_changed(album, greys, colours, change):
    renamed = greys.rename(greys.with_name("renamed"))
    for file in renamed.iterdir():
        change(file)
    Album.open(renamed, encoder=colours)
    assert counts(album.workspace) == {"renamed": 40} and thumbnails(album.workspace) == 40
    assert str(forget_album(album.workspace, renamed)) == "Forgot 40 photos."
    assert thumbnails(album.workspace) == 0 and os.fsencode(greys.parent) not in on_disk(album.workspace)


def test_a_renamed_folder_can_be_forgotten_before_it_is_opened(album, greys):
    assert forget_album(album.workspace, greys.rename(greys.with_name("renamed"))).photos == 40
    assert thumbnails(album.workspace) == 0 and counts(album.workspace) == {}


def test_files_that_were_moved_out_of_a_folder_are_forgotten_whole(album, greys, colours):
    other = greys.with_name("other")
    other.mkdir()
    for file in list(greys.iterdir()):
        file.rename(other / file.name)
    Album.open(other, encoder=colours)
    assert str(forget_album(album.workspace, other)) == "Forgot 40 photos."
    assert thumbnails(album.workspace) == 0


@pytest.mark.parametrize(("unmounted", "left"), [(True, 41), (False, 40)])
def test_an_emptied_folder_is_pruned_and_an_empty_mount_point_is_not(album, greys, unmounted, left):
    file = paint(greys / "more" / "255.png", 255)
    album.index()
    if unmounted:
        file.parent.rename(greys.with_name("away"))
        file.parent.mkdir()
    else:
        file.unlink()
    album.index()
    assert thumbnails(album.workspace) == left


def test_a_mark_made_after_another_program_forgot_the_album_outlasts_an_edit(album, greys, colours):
    forget_album(Workspace.default(), greys)
    album.mark("6.png", "kept")
    assert thumbnails(album.workspace) == 0
    paint(greys / "6.png", 9)
    assert Album.open(greys, encoder=colours).marks().sum() == 1


def test_forgetting_says_where_identical_files_stay_indexed(album, greys, colours):
    copy = shutil.copytree(greys, greys.with_name("copy"))
    Album.open(copy, encoder=colours)
    assert forget_album(album.workspace, copy).also_in == [greys]


@pytest.mark.parametrize(("linked", "left"), [(True, 41), (False, 40)])
def test_a_missing_folder_is_pruned_in_time_unless_it_is_a_drive(
    album, greys, tmp_path, monkeypatch, linked, left
):
    folder = paint((tmp_path if linked else greys) / "more" / "255.png", 255).parent
    if linked:
        (greys / "more").symlink_to(folder)
    album.index()
    shutil.rmtree(folder)
    album.index()
    assert counts(album.workspace) == {"greys": 40} and thumbnails(album.workspace) == 41
    monkeypatch.setattr(pruning, "GRACE_SECONDS", 0)
    Album.open(greys, encoder=album.encoder)
    assert thumbnails(album.workspace) == left


def test_words_and_outside_examples_go_with_their_album(greys, tmp_path):
    album, other = (
        Album.open(folder, encoder=WordyColours())
        for folder in (greys, paint(tmp_path / "b" / "1.png", 1).parent)
    )
    ours, shared = paint(tmp_path / "private.png", 250), paint(tmp_path / "shared.png", 251)
    album.rank(album.axis(low=shared, high=ours, high_text="my secret"), only=Filter(text="another secret"))
    other.gatherer.example(shared)
    forget_album(album.workspace, greys)
    assert thumbnails(album.workspace) == 2
    assert not [trace for trace in (b"secret", b"private.png", b"greys") if trace in on_disk(album.workspace)]
    clear_cache(album.workspace)
    assert os.fsencode(tmp_path) not in on_disk(album.workspace)


def test_a_folder_that_contains_the_data_folder_does_not_contain_its_albums(greys, colours):
    workspace = Workspace.at(greys / "app")
    dropped = paint(workspace.data / "dropped" / "Dropped" / "1.png", 1).parent
    for folder in (greys, dropped):
        Album.open(folder, encoder=colours, workspace=workspace)
    assert counts(workspace) == {"greys": 40, "Dropped": 1}
    forget_album(workspace, greys)
    assert counts(workspace) == {"Dropped": 1}
    forget_album(workspace, dropped)
    assert not dropped.exists() and thumbnails(workspace) == 0


def test_the_databases_are_private_in_a_folder_that_is_not(tmp_path, greys, colours):
    for folder in ("data", "cache"):
        (tmp_path / folder).mkdir(0o755)
    (tmp_path / "data" / "user.db").touch(0o644)
    Album.open(greys, encoder=colours, workspace=(workspace := Workspace.at(tmp_path))).mark("0.png", "kept")
    files = [file for file in tmp_path.glob("*/*.db*") if file.suffix != ".lock"]
    assert workspace.database.backup in files and {stat.S_IMODE(file.stat().st_mode) for file in files} == {
        0o600
    }
