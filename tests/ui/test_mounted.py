"""The app in someone's own server, called by the real gradio_client."""

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError, AuthenticationError
from PIL import Image

import rankviz
from rankviz.ui.server import hosting
from tests.support.encoders import WordyColours
from tests.support.photos import paint
from tests.support.serving import serving

WORDS = {"low_text": "blue", "high_text": "red"}


@pytest.fixture
def colours():
    return WordyColours()


@pytest.fixture
def mount(greys, colours, clip_home):
    def mount(**options):
        rankviz.Workspace.default().store.prepared = clip_home / "cache"
        return serving({"/my/photos": rankviz.create_app(greys, encoder=colours, **options)})

    return mount


def connect(site, **options):
    return Client(f"{site}/my/photos", verbose=False, analytics_enabled=False, **options)


def test_a_visitor_gets_the_librarys_answers_and_nothing_else(mount, album, tmp_path, monkeypatch):
    ranking = album.rank(axis := album.axis(**WORDS))
    axis.save(tmp_path / "axis.json")
    paint(tmp_path / "private.png", 7)
    with mount() as site:
        client, app = connect(site, download_files=tmp_path / "fetched"), f"{site}/my/photos"
        ranks, paths, scores, percentiles = zip(*client.predict(**WORDS, api_name="/rank"), strict=True)
        assert (list(ranks), list(paths)) == (list(range(1, 41)), ranking.paths)
        assert scores == pytest.approx([photo.score for photo in ranking], abs=1e-5)
        assert percentiles == pytest.approx(ranking.percentiles)
        nearest = client.predict("120.png", 3, api_name="/similar")
        assert [row[1] for row in nearest] == [photo.path for photo in album.similar("120.png", 3)]
        strip = Image.open(client.predict(**WORDS, count=5, api_name="/strip"))
        assert strip.size == ranking.strip(5).image().size

        for name, arguments, why in [
            ("/rank", {"axis": str(tmp_path / "axis.json")}, "There is no preset"),
            ("/rank", {}, "Give low_text"),
            ("/rank", {"low_text": "a" * 301}, "300"),
            ("/similar", {"photo": str(tmp_path / "private.png")}, "private.png"),
            ("/similar", {"photo": "../private.png"}, "private.png"),
            ("/strip", {**WORDS, "count": 31}, "<= 30"),
        ]:
            with pytest.raises(AppError, match=why):
                client.predict(**arguments, api_name=name)
        for value in ("a" * 70_000, {"path": "private.png", "meta": {"_type": "gradio.FileData"}}):
            reply = httpx.post(f"{app}/gradio_api/call/similar", json={"data": [value, 3]})
            assert reply.status_code == 400

        maker = connect(site, download_files=False)
        file = f"{app}/gradio_api/file={maker.predict(**WORDS, api_name='/strip')['path']}"
        fetchers = ({}, client.cookies, maker.cookies, maker.cookies)
        assert [httpx.get(file, cookies=one).status_code for one in fetchers] == [403, 403, 200, 403]

        link = httpx.get(f"{app}/gradio_api/deep_link", params={"session_hash": client.session_hash})
        assert link.status_code == 404

        page = httpx.get(f"{app}/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
        assert "; Path=/my/photos;" in page.headers["set-cookie"]
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
        assert httpx.get(f"{app}/rv/api/folders", cookies=client.cookies).status_code == 403
        for foreign in ({"Host": "other.example"}, {"Origin": "https://other.example"}):
            assert httpx.get(f"{app}/config", headers=foreign).status_code == 403

        monkeypatch.setattr(hosting, "MAX_CHANGES", 1)
        with pytest.raises(AppError, match="changes in a minute"):
            maker.predict(**WORDS, api_name="/rank")


def test_the_password_guards_the_endpoints(mount):
    with mount(password="secret", hosts=["photos.example"]) as site:
        with pytest.raises(AuthenticationError):
            connect(site)
        assert httpx.post(f"{site}/my/photos/gradio_api/call/rank", json={"data": []}).status_code == 401
        client = connect(site, httpx_kwargs={"auth": ("", "secret")})
        assert len(client.predict(**WORDS, api_name="/rank")) == 40
        named = {"Host": "photos.example"}
        assert httpx.get(f"{site}/my/photos/rv/api/folders", auth=("", "secret"), headers=named).is_success
