"""Twenty visitors at once on a hosted app on this machine: python benchmarks/visitors.py PORT DATA_FOLDER"""

import json
import sys
import time
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

VISITORS = 20
address, seconds = f"http://127.0.0.1:{int(sys.argv[1])}", defaultdict(list)
photos = sorted((Path(sys.argv[2]) / "live-challenge" / "images").iterdir())


def visit(number):
    """With no pause for thought. Any error ends the run."""
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())

    def ask(what, route, body=None):
        start = time.perf_counter()
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        reply = browser.open(address + route, body).read()
        seconds[what].append(time.perf_counter() - start)
        return reply

    ask("page", "/")
    ask("first state", "/rv/api/state")
    ask("preset", "/rv/api/do/use_preset", {"name": "quality"})
    ask("new prompts", "/rv/api/do/set_words", {"low": "dark", "high": f"bright {number}"})
    state = ask("dropped photo", "/rv/api/upload/example?end=high&name=a.jpg", photos[number].read_bytes())
    for photo in json.loads(state)["strip"]:
        ask("thumbnail", f"/rv/api/thumbnail/{photo['id']}")
    ask("answer", "/rv/api/do/next_pair", {})
    for _ in range(5):
        ask("answer", "/rv/api/do/answer", {"choice": "left"})


if __name__ == "__main__":
    with ThreadPoolExecutor(VISITORS) as pool:
        list(pool.map(visit, range(VISITORS)))
    print(f"{sum(map(len, seconds.values()))} requests, no errors")
    for what, times in seconds.items():
        print(f"{what}: median {1000 * np.median(times):.0f} ms, slowest {1000 * max(times):.0f} ms")
