"""Reading the state changes nothing, and the page's types are the server's."""

import threading
from contextlib import closing

import msgspec

from rankviz import Workspace
from rankviz.fitting.fitter import Fitter
from rankviz.ranking.ranking import Ranking
from rankviz.store.marks import Marks
from rankviz.ui.explore.responses import State
from tests.support import declarations
from tests.support.photos import paint


def test_reading_ranks_fits_and_writes_nothing_until_a_poll(page, greys, colours, monkeypatch):
    for level in range(3, 234, 6):
        paint(greys / f"{level}.png", level)
    session, go_on, embed = page.session, threading.Event(), colours.embed
    page.add("low", "0.png")
    page.add("high", "234.png")
    monkeypatch.setattr(colours, "embed", lambda prepared: go_on.wait(10) and embed(prepared))
    page.do("resume")
    while session.indexing.job.progress.status.stage != "Indexing":
        threading.Event().wait(0.01)
    page.add("high", "228.png")
    before = page.do("pin")
    go_on.set()
    session.indexing.job.wait()
    with closing(Workspace.default()) as other:
        other.marks.set(session.album.catalog, {0: 1})

    databases, statements = (session.workspace.database, session.workspace.store.database), []
    with monkeypatch.context() as patch:
        for owner, work in ((Ranking, "of"), (Fitter, "fit"), (Marks, "of")):
            patch.setattr(owner, work, None)
        for database in databases:
            database._connection.set_trace_callback(statements.append)
        assert page.get("state").json() == before
        assert len(page.photos()) == before["count"] == 40 and page.get("marks").json()["marks"] == {}
    assert {statement.split()[0] for statement in statements} == {"SELECT"}
    assert session.draft.provisional

    after = page.get("poll").json()
    assert (after["count"], after["job"], session.draft.provisional) == (79, None, False)
    assert after["sheet"] == before["sheet"] and list(page.get("marks").json()["marks"].values()) == [1]


def test_a_state_has_the_types_that_it_declares(page):
    page.add("low", "0.png")
    page.add("high", "234.png")
    page.do("mark", marks={page.photos()[0]["file"]: 1})
    for action in ("pin", "next_pair"):
        page.do(action)
    state = page.do("export_download", part={}, format="csv")
    assert msgspec.json.decode(msgspec.json.encode(msgspec.convert(state, State))) == state


def test_the_pages_declarations_are_the_servers():
    stored = declarations.FILE.read_text(encoding="utf-8")
    assert stored == declarations.declarations(), f"Run {declarations.COMMAND}"
