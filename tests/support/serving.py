"""A user's own server, on loopback, with apps mounted in it."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI


@contextmanager
def serving(mounts):
    site = FastAPI()
    for path, app in mounts.items():
        site.mount(path, app)
    server = uvicorn.Server(uvicorn.Config(site, log_level="warning", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
