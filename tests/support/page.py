"""The page's requests against a real session."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient

import rankviz
from rankviz.ui.server import access, routes
from rankviz.ui.server.guard import Guard, Reach
from rankviz.ui.session.session import Session
from tests.support.photos import levels


class Page:
    def __init__(self, encoder):
        self.session = Session(rankviz.Workspace.default(), encoder=encoder, exact=False)
        self.session.reopen_last_album()
        app = Starlette(
            routes=routes.routes(access.Owner(self.session)), middleware=[Middleware(Guard, Reach())]
        )
        self.client = TestClient(app, base_url="http://127.0.0.1:7860")

    def get(self, route, **query):
        return self.client.get(f"/rv/api/{route}", params=query)

    def post(self, action, **body):
        return self.client.post(f"/rv/api/do/{action}", json=body)

    def do(self, action, **body):
        reply = self.post(action, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def upload(self, kind, data, **query):
        return self.client.post(f"/rv/api/upload/{kind}", params=query, content=data)

    def settled(self):
        self.session.indexing.job.wait()
        return self.get("poll").json()

    def photos(self):
        return self.get("photos", start=0, count=500).json()

    def levels(self):
        return levels(photo["name"] for photo in self.photos())

    def add(self, end, name):
        (id,) = (photo["id"] for photo in self.photos() if photo["name"] == name)
        return self.do("add_example", end=end, id=id)
