import gc
import os
import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient

from rankviz import Album, Progress, Workspace
from rankviz.indexing import indexer
from rankviz.ui.endpoints import ENDPOINTS
from rankviz.ui.server import hosting, routes
from rankviz.ui.server.access import Owner
from rankviz.ui.server.guard import Guard, Reach
from rankviz.ui.server.space import write_space
from rankviz.ui.session.session import Session
from tests.support.photos import paint, png


def serve(access, reach):
    return Starlette(routes=routes.routes(access), middleware=[Middleware(Guard, reach)])


class Guest:
    def __init__(self, visitors, address="192.168.1.9"):
        app = serve(visitors, Reach(network=True))
        self.client = TestClient(app, base_url="http://192.168.1.5:7860", client=(address, 1))
        assert "cookie" in self.get("poll").json()["error"]
        self.greeting = self.get("poll").json()
        self.session = visitors.present.get(self.client.cookies["rankviz"])

    def get(self, route, **query):
        return self.client.get(f"/rv/api/{route}", params=query)

    def do(self, action, **body):
        reply = self.client.post(f"/rv/api/do/{action}", json=body)
        self.session.indexing.job.wait()
        return reply

    def upload(self, kind, data, **query):
        reply = self.client.post(f"/rv/api/upload/{kind}", content=data, params=query)
        self.session.indexing.job.wait()
        return reply


@pytest.fixture
def visitors(greys, colours, clip_home):
    workspace = Workspace.default()
    workspace.store.prepared = clip_home / "cache"
    visitors = hosting.Visitors(
        Album.open(greys, encoder=colours, workspace=workspace, index=False), Progress()
    )
    yield visitors
    visitors.close()


def test_what_a_visitor_adds_is_theirs_alone_and_expires(visitors, greys):
    first, second = Guest(visitors), Guest(visitors)
    state = first.upload("example", png(255), name="private.png", end="high").json()
    private = state["draft"]["high"][0]["id"]
    assert state["count"] == 40 and state["hosted"] and str(greys.parent) not in str(state)
    assert first.do("save", name="mine").json()["saved"] == ["mine"]
    assert first.get(f"thumbnail/{private}").status_code == 200
    for route in ("thumbnail", "large", "full_size", "similar", "evaluated_photo"):
        assert second.get(f"{route}/{private}").status_code == 400
    assert second.do("add_example", end="low", id=private).status_code == 400
    assert second.get("poll").json()["saved"] == [] and not visitors.shared.workspace.axes.names()
    assert not visitors.shared.workspace.store.thumbnail(bytes.fromhex(private))

    drop = first.do("begin_drop", files=1).json()["drop"]
    first.upload("photo", png(7), name="../../own.png", drop=drop)
    first.do("open_drop", drop=drop)
    assert second.do("open_drop", drop=drop).status_code == 400
    assert (first.get("poll").json()["count"], second.get("poll").json()["count"]) == (1, 40)
    first.do("open_sample")
    state = first.get("poll").json()
    assert state["count"] == 40 and [one["name"] for one in state["dropped"]] == [drop]
    first.do("open_drop", drop=drop)
    assert first.get("poll").json()["count"] == 1

    first.session.last_seen -= hosting.IDLE_SECONDS
    visitors.expire(hosting.IDLE_SECONDS)
    assert not first.session.home.exists() and second.session.home.exists()
    assert first.get("poll").json()["saved"] == []


def test_a_visitors_film_is_short_and_waits_its_turn(visitors):
    first, second, done = Guest(visitors), Guest(visitors), threading.Event()

    def film(guest, seconds):
        return guest.do("export_download", part={}, format="film", film={"seconds": seconds}).json()

    assert "at most 60 seconds" in film(first, 61)["error"]
    first.session.exports.start("film", [], lambda *_: done.wait(10) and None)
    assert "Another visitor's film" in film(second, 2)["error"]
    done.set()
    first.session.exports.current.job.wait()
    film(second, 2)
    second.session.exports.current.job.wait()
    assert second.get("poll").json()["export"]["written"] == 2


def test_the_owners_other_photos_are_out_of_reach(visitors, tmp_path, colours):
    secret = paint(tmp_path / "other" / "secret.png", 251)
    other = Album.open(secret.parent, encoder=colours, workspace=visitors.shared.workspace)
    guest, id = Guest(visitors), other.unranked()[0].id
    assert {
        guest.get(f"{route}/{id}").status_code for route in ("thumbnail", "large", "full_size", "similar")
    } == {400}
    assert "cannot be downloaded" in guest.do("export_download", part={}, format="zip").json()["error"]
    labels = f"path,label\n0.png,1\n6.png,2\n{secret},3\n../other/secret.png,4\n"
    guest.upload("labels", labels.encode(), name="labels.csv")
    assert guest.session.draft.evidence.labels.summary.count == 2


def test_every_endpoint_that_reaches_the_server_is_refused(visitors):
    guest = Guest(visitors)
    closed = {key for key, endpoint in ENDPOINTS.items() if not endpoint.visitors}
    assert {name for _, name in closed} == {
        "open", "folders", "add_datasets", "forget_dataset", "check_encoder", "fetch_photos",
        "export_copies", "plan_sidecars", "write_sidecars", "storage", "forget_album", "clear_cache",
    }  # fmt: skip
    for kind, name in closed:
        assert (guest.get(name) if kind == "query" else guest.do(name)).status_code == 403


@pytest.mark.parametrize(
    "change",
    [
        {"encoders": ["python:os:getcwd"]},
        {"encoders": ["resnet50"]},
        {"datasets": ["/etc/passwd"]},
        {"budget": "paper"},
        {"methods": ["prototypes"], "options": {"image": ["timm:vgg16"]}},
        {"methods": ["transfer"], "options": {"source": ["utkface=/"]}},
    ],
)
def test_a_visitors_evaluation_names_no_path_model_or_code(visitors, change):
    guest = Guest(visitors)
    plan = {"datasets": ["sample"], "encoders": ["colours"], "methods": ["ridge"]}
    assert guest.do("evaluate", plan=plan | change).status_code == 400
    assert guest.session.bench.job is None


@pytest.mark.parametrize(("methods", "results"), [(["ridge"], 1), (["finetune"], 0)])
def test_a_visitor_can_run_only_a_small_evaluation(visitors, methods, results):
    guest = Guest(visitors)
    guest.do("evaluate", plan={"datasets": ["sample"], "encoders": ["colours"], "methods": methods})
    guest.session.bench.job.wait()
    outcome = guest.get("evaluation").json()
    assert outcome["finished"] == results and bool(outcome["error"]) != results


def test_a_visitor_is_offered_only_what_can_run(visitors):
    choices = Guest(visitors).get("evaluation_choices").json()
    offered = {
        word for one in choices["methods"] + choices["studies"] for word in (one["name"], *one["settings"])
    }
    assert {"ridge", "table-3", "samples"} <= offered
    assert not {"finetune", "no-train", "table-2", "tables-b", "image", "epochs", "keep_weights"} & offered


def test_each_limit_has_its_refusal(visitors, monkeypatch):
    monkeypatch.setattr(hosting, "MAX_UPLOADS", 2)
    monkeypatch.setattr(hosting, "MAX_CHANGES", 6)
    monkeypatch.setattr(hosting, "MAX_VISITORS", 1)
    guest = Guest(visitors)
    assert "30 MB" in guest.upload("axis", bytes(30_000_001), name="a.json").json()["error"]
    assert "300 characters" in guest.do("set_words", low="", high="x" * 301).json()["error"]
    assert (
        "at most 2 files" in [guest.upload("axis", png(n), name="a.png").json() for n in (1, 2)][-1]["error"]
    )
    assert "in a minute" in [guest.do("clear").json() for _ in range(3)][-1]["error"]
    assert "full" in Guest(visitors).greeting["error"]


def test_uploads_under_way_count_against_the_quota(visitors, monkeypatch):
    monkeypatch.setattr(hosting, "MAX_STORED_BYTES", 5_000_000)
    guest = Guest(visitors)
    drop = guest.do("begin_drop", files=25).json()["drop"]

    def send(number):
        return guest.upload("photo", bytes(1_000_000), name=f"{number}.jpg", drop=drop).status_code

    with visitors.room_for(guest.session, 4_200_000):
        assert send("early") == 403
    with ThreadPoolExecutor(25) as pool:
        accepted = list(pool.map(send, range(25))).count(200)
    assert 0 < accepted == len(list(guest.session.home.rglob("*.jpg"))) < 5
    assert not guest.session.arriving


def test_a_visitor_is_told_when_their_work_is_gone(visitors, monkeypatch):
    worker, onlooker = Guest(visitors), Guest(visitors)
    assert "gone" not in worker.upload("example", png(255), name="a.png", end="high").json()["hosted"]["note"]
    visitors.expire(0)
    state = worker.get("poll").json()
    assert "gone" in state["hosted"]["note"] and state["forgettings"] != worker.greeting["forgettings"]
    assert "gone" not in onlooker.get("poll").json()["hosted"]["note"]

    monkeypatch.setattr("rankviz.ui.server.guard._SIGNING_KEY", b"after a restart")
    assert "gone" in onlooker.get("poll").json()["error"]
    assert "gone" in onlooker.get("poll").json()["hosted"]["note"]


def test_an_invented_cookie_takes_no_place_and_is_replaced(visitors):
    app = serve(visitors, Reach(network=True))
    for cookie in ("y" * 32, "y" * 32 + "." + "0" * 32):
        reply = TestClient(app, "http://nas", cookies={"rankviz": cookie}).get("/rv/api/state")
        assert reply.status_code == 403 and reply.cookies["rankviz"] != cookie
    assert not visitors.present


@pytest.mark.parametrize(("address", "busy"), [("192.168.1.9", False), ("192.168.1.66", True)])
def test_a_flood_neither_locks_out_nor_drives_out_other_visitors(visitors, monkeypatch, address, busy):
    monkeypatch.setattr(hosting, "MAX_VISITORS", 5)
    monkeypatch.setattr(hosting, "_FAIR_SHARE", 1)
    working = Guest(visitors)
    working.do("clear")
    for _ in range(7):
        if (one := Guest(visitors, address)).session and busy:
            one.do("clear")
    assert Guest(visitors).greeting["hosted"]
    assert working.session in visitors.present.values() and len(visitors.present) == 5


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="open files are counted there")
def test_a_visitor_keeps_two_files_open(visitors):
    def open_files():
        Guest(visitors).do("clear")
        gc.collect()
        return len(os.listdir("/dev/fd"))

    counts = [open_files() for _ in range(4)]
    assert counts[-1] - counts[0] <= 2 * 3


def test_a_password_covers_every_route_and_restores_the_full_app(greys, colours):
    session = Session(Workspace.default(), encoder=colours, exact=False)
    client = TestClient(serve(Owner(session), Reach(network=True, password="pässword")), "http://nas.local")
    for route in ("/", "/rv/api/state", "/rv/static/server.js", "/rv/api/thumbnail/" + "0" * 32):
        assert client.get(route).status_code == client.get(route, auth=("me", "wrong")).status_code == 401
    assert (
        client.post("/rv/api/do/open", json={"folder": str(greys)}, auth=("", "pässword")).status_code == 200
    )
    assert [client.get("/", auth=("me", "guess")).status_code for _ in range(7)][-1] == 429
    session.close()


@pytest.mark.parametrize(
    ("reach", "host", "answered"),
    [
        (Reach(), "192.168.1.5", False),
        (Reach(network=True), "192.168.1.5:7860", True),
        (Reach(network=True), "rebound.example", False),
        (Reach(network=True, names=("photos.example",)), "Photos.example", True),
    ],
)
def test_which_host_names_are_answered(reach, host, answered):
    assert reach.answers_to(host) == answered


def test_a_space_holds_reduced_copies_and_their_index_and_nothing_private(
    data, tmp_path, clip_workspace, monkeypatch
):
    exif = Image.Exif()
    exif[0x010F] = "Secret Camera"
    exif.get_ifd(0x8825)[2] = (47.0, 22.0, 0.0)
    album = tmp_path / "My private folder"
    paint(album / "2020" / "a.jpg", 90, (3000, 2000), exif=exif)
    paint(album / "2020" / "a.png", 30)
    (album / "broken.jpg").touch()
    assert list(write_space(tmp_path / "space", str(album), Progress())) == ["broken.jpg"]
    space = (tmp_path / "space").rename(tmp_path / "pushed")
    preloaded = (space / "README.md").read_text().partition("preload_from_hub:")[2]
    assert "multilingual-v1 model.safetensors,2_Dense/model.safetensors,tokenizer.json " in preloaded
    assert sorted(os.listdir(space)) == [
        "README.md",
        "album",
        "app.py",
        "index.db",
        "rankviz",
        "requirements.txt",
    ]
    assert Image.open(space / "album" / "2020" / "a.jpg").size == (1536, 1024)
    everything = b"".join(file.read_bytes() for file in space.rglob("*") if file.is_file())
    assert not [
        secret for secret in (b"Secret Camera", b"My private", os.fsencode(tmp_path)) if secret in everything
    ]
    needs = (space / "requirements.txt").read_text().split()
    assert "-e" not in needs and {"spaces", "torch==2.9.1"} <= set(needs)
    with monkeypatch.context() as zero_gpu:
        asked, devices = [], []
        zero_gpu.setenv("SPACES_ZERO_GPU", "true")
        zero_gpu.setenv("RANKVIZ_DEVICE", "cuda")
        zero_gpu.setitem(sys.modules, "spaces", SimpleNamespace(GPU=asked.append))
        zero_gpu.setattr(
            "rankviz.ui.server.space.serve", lambda _: devices.append(os.environ["RANKVIZ_DEVICE"])
        )
        runpy.run_path(str(space / "app.py"))
    assert len(asked) == 1 and devices == ["cpu"]

    (tmp_path / "home" / "cache").mkdir(parents=True)
    (space / "index.db").rename(tmp_path / "home" / "cache" / "index.db")
    monkeypatch.setattr(indexer, "run_extractors", lambda *_: pytest.fail("embedded again"))
    opened = Album.open(space / "album", workspace=Workspace.at(tmp_path / "home"))
    assert len(opened.rank("quality")) == opened.rank("age").faceless_count == 2


def test_a_second_server_spares_the_first_ones_visitors(visitors):
    guest = Guest(visitors)
    hosting.Visitors(visitors.shared, Progress()).close()
    assert guest.session.home.exists()
