"""Against stand-ins made from what Windows and macOS document."""

import builtins
import os
import plistlib
import struct
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from rankviz import Album
from rankviz.errors import RankvizError
from rankviz.photos import change_times, cloud
from rankviz.photos.files import list_files, list_folder
from tests.support.cli import run
from tests.support.page import Page

MARKS = [{"st_file_attributes": mark | 0x20} for mark in (0x1000, 0x40000, 0x400000)] + [
    {"st_flags": 1 << 30}
]


def list_with(monkeypatch, fields_of):
    """Directory entries whose status has other fields."""
    scandir = os.scandir

    class Entry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def stat(self):
            status = self._entry.stat()
            fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
            return SimpleNamespace(**fields | fields_of(self.name))

    @contextmanager
    def scan(folder):
        with scandir(folder) as entries:
            yield map(Entry, entries)

    monkeypatch.setattr("rankviz.photos.files.os", SimpleNamespace(**vars(os) | {"scandir": scan}))


def in_the_cloud(monkeypatch, names, mark=MARKS[2]):
    """Returns those that are still there. Opening one downloads it."""
    absent = set(names)
    list_with(monkeypatch, lambda name: mark if name in absent else {})

    def downloading(opener):
        return lambda file, *more, **named: absent.discard(Path(file).name) or opener(file, *more, **named)

    monkeypatch.setattr(Path, "open", downloading(Path.open))
    monkeypatch.setattr(cloud, "open", downloading(builtins.open), raising=False)
    return absent


@pytest.mark.parametrize("mark", MARKS)
def test_a_placeholder_is_named_and_fetched_only_on_request(greys, colours, monkeypatch, mark):
    absent = in_the_cloud(monkeypatch, ["0.png"], mark)
    for _ in range(2):
        album = Album.open(greys, encoder=colours)
        assert album.skipped == {"0.png": cloud.NOT_HERE} and len(album.unranked()) == 39 and absent
    album.fetch()
    assert not absent and not album.skipped and len(album.unranked()) == 40


def test_the_app_fetches_an_album_that_is_all_in_the_cloud(greys, colours, monkeypatch):
    absent, page = in_the_cloud(monkeypatch, os.listdir(greys)), Page(colours)
    page.do("open", folder=str(greys))
    assert page.settled()["album"]["absent"] == len(absent) == 40
    assert page.get("skipped").json()["absent_bytes"] == sum(file.stat().st_size for file in greys.iterdir())
    page.do("fetch_photos")
    assert page.settled()["album"]["photos"] == 40 and not absent
    page.session.close()


def test_the_command_line_offers_to_fetch(greys, colours, monkeypatch, capsys):
    monkeypatch.setattr("rankviz.album.load_encoder", lambda _: colours)
    absent = in_the_cloud(monkeypatch, ["0.png"])
    assert "--fetch" in run(capsys, "index", greys)[2] and absent
    assert "40 photos are indexed" in run(capsys, "index", greys, "--fetch")[2]


def test_an_icloud_stub_stands_for_its_photo(greys, colours, monkeypatch, tmp_path_factory):
    away = (greys / "0.png").rename(tmp_path_factory.mktemp("icloud") / "0.png")
    (stub := greys / ".0.png.icloud").write_bytes(plistlib.dumps({"NSURLFileSizeKey": 10**18}))
    album = Album.open(greys, encoder=colours)
    assert album.skipped == {"0.png": cloud.NOT_HERE}
    with pytest.raises(RankvizError, match="is free"):
        album.fetch()
    stub.write_bytes(b"")
    monkeypatch.setattr(cloud.subprocess, "run", lambda *_, **__: os.stat(greys / "offline"))
    with pytest.raises(RankvizError, match="0.png could not be fetched"):
        album.fetch()
    monkeypatch.setattr(cloud.subprocess, "run", lambda command, **_: away.rename(command[-1]))
    album.fetch()
    assert not album.skipped and len(album) == 40


def test_on_windows_an_edit_that_keeps_size_and_time_is_seen(tmp_path, monkeypatch):
    changed, batches = {"a.jpg": 10, "é.jpg": 20}, []
    for name in changed:
        (tmp_path / name).touch()

    def entry(name, is_last):  # FILE_FULL_DIR_INFO
        text = name.encode("utf-16-le")
        fields = 0 if is_last else 80, 0, 1, 2, 3, changed[name], 5, 6, 0x20, len(text), 0
        return (struct.pack("<IIqqqqqqIII", *fields) + text).ljust(80, b"\0")

    def create(path, *_):
        listing = entry("a.jpg", False) + entry("é.jpg", True)
        batches[:] = [
            struct.pack("<qqqqI4x", 1, 2, 3, changed["a.jpg"], 0) if os.path.isfile(path) else listing
        ]
        return 7

    def information(handle, kind, buffer, size):
        if found := bool(batches):
            buffer.raw = batches.pop()
        return found

    kernel = SimpleNamespace(CreateFileW=create, GetFileInformationByHandleEx=information, CloseHandle=id)
    monkeypatch.setattr(change_times, "IS_WINDOWS", True)
    monkeypatch.setattr(change_times, "_kernel", lambda: kernel)
    before = list_folder(tmp_path).stamps
    assert list_files([str(tmp_path / "a.jpg")]).stamps == before[:1]
    changed["é.jpg"] += 1
    after = list_folder(tmp_path).stamps
    assert after[0] == before[0] and after[1] != before[1]
