"""Fixtures: a small shoot with dates, stars and tags, and a page that has it open and sorted."""

from datetime import datetime, timedelta

import pytest

from tests.support.page import Page
from tests.support.photos import write_photo


@pytest.fixture
def shoot(tmp_path):
    folder = tmp_path / "shoot"
    for step in range(10):
        write_photo(
            folder / ("early" if step < 4 else "late") / f"{step * 20}.jpg",
            step * 20,
            taken=datetime(2020, 1, 1) + timedelta(days=100 * step),
            rating=step - 4 if step > 7 else None,
            keywords=["beach"] if step % 2 else [],
            people=["Mia"] if step < 3 else [],
        )
    (folder / "clip.mp4").write_bytes(b"video")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    yield folder
    assert {file: file.read_bytes() for file in before} == before


@pytest.fixture
def page(shoot, colours):
    page = Page(colours)
    page.do("open", folder=str(shoot))
    page.settled()
    page.add("low", "early/0.jpg")
    page.add("high", "late/180.jpg")
    yield page
    page.session.close()
