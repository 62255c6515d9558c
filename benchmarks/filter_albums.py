"""Albums in which a known share of the photos shows a subject.

The subjects of `filter_subjects.json` are model-labelled, on every fourth of LIVE's first 960 photos.
The others are the groups of the beauty album, UTKFace's portraits and ShanghaiTech's crowds.
"""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rankviz import Album

SHARES = {"absent": 0, "rare": 0.03, "some": 0.2, "half": 0.5, "most": 0.85, "all": 1}
PORTRAITS = 500
HELD_OUT = ("food", "a cat", "cars", "mountains", "statues")  # of LIVE's; the other sets have a split
# Wordings; the groups that show it, then those that may.
GROUPS = {
    "train": {
        "dogs|a dog|puppy": "dog / wolf frisbee",
        "a lake|lakes": "lake / sunset nature dock boat rafting cliffdiver bridge "
        "parasailing rainbow camping",
        "wedding|a bride": "wedding / weddingring dancing celebration",
        "sharks": "shark /",
        "dancing|people dancing": "dancing / wedding performance cheerleader celebration yoga parade",
        "dessert|sweet food": "dessert / food",
        "sunset|sunsets": "sunset / lake sun sky yoga desert camping nature "
        "parasailing tornado dock windmill",
        "birds|a bird": "bird pigeon crow rooster penguins /",
        "snow|winter": "snow skier / cold penguins lake wolf",
        "yoga": "yoga / dancing",
        "a tornado": "tornado / destruction volcano sky",
        "wool|knitting yarn": "yarn /",
        "a roller coaster": "rollercoaster /",
        "a classroom|school": "school / children research",
        "parachutes": "parachuting parasailing /",
    },
    "test": {
        "fire|something burning": "fire / fireman volcano destruction camping",
        "soldiers|the army": "soldiers / parade",
        "camping|a tent": "camping /",
        "alcohol|drinks": "alcohol / celebration",
        "snakes|a snake": "snake /",
        "rafting|white water": "rafting / boat",
        "a graveyard|graves": "graveyard / gargoyle",
        "pine cones": "pinecone /",
        "a meal": "food / dessert",
    },
}
# For the large albums: things that LIVE's everyday photos are taken not to show, and groups that they lack.
UNLIKELY = {
    "train": "a giraffe|sushi|a penguin|a kangaroo|a submarine|a volcano|an igloo|a harp|a panda|a chessboard"
    "|surfing|a gorilla|a rocket|boxing|a camel|a wedding cake|an x-ray|a lobster|ballet|a pyramid",
    "test": "a zebra|a piano|a receipt|a koala|a helicopter|a crocodile|a trumpet|an octopus|a rhino|archery"
    "|a hot air balloon|a polar bear|a passport|bowling|an astronaut|a hedgehog|a tank|karate|a whale|a saw",
}
UNUSUAL = {
    "train": {"sharks": "shark", "a tornado": "tornado", "yoga": "yoga", "parachutes": "parachuting"},
    "test": {"a snake": "snake", "rafting": "rafting", "soldiers": "soldiers", "a graveyard": "graveyard"},
}


@dataclass(frozen=True)
class Subject:
    words: str
    shown: np.ndarray  # the vectors of photos that show it
    others: np.ndarray


def subjects(data, beauty, split):
    """`beauty` is the vectors of that album by path."""

    def reference(name):
        return dict(np.load(data / "reference" / f"{name}.npz"))

    def of_split(table):
        rows = table["split"] == split
        return table["embedding"][rows].astype(np.float32), table["path"][rows]

    live = reference("live-challenge")
    scenes, names = live["embedding"][:960:4].astype(np.float32), [Path(p).stem for p in live["path"][:960:4]]
    without = {}
    for words, labels in json.loads(Path(__file__).with_name("filter_subjects.json").read_text()).items():
        shown, unsure = (np.isin(names, labels[kind].split()) for kind in ("shown", "unsure"))
        without[words] = scenes[~shown & ~unsure]
        if (words in HELD_OUT) == (split == "test"):
            yield Subject(words, scenes[shown], without[words])

    faces, paths = of_split(reference("utkface"))
    for words in {"train": ("people", "a person", "faces"), "test": ("people", "portraits", "someone")}[
        split
    ]:
        yield Subject(words, faces[:PORTRAITS], without["people"])
    woman = np.array([Path(path).name.split("_")[1] == "1" for path in paths])
    words, shown = ("a woman", woman) if split == "train" else ("men", ~woman)
    yield Subject(words, faces[shown][:PORTRAITS], faces[~shown][:PORTRAITS])
    for words in {"train": ("people", "a crowd"), "test": ("people", "crowds")}[split]:
        yield Subject(words, of_split(reference("shanghaitech-a"))[0], without["people"])
    for words in {"train": ("a dog", "flowers", "the sea"), "test": ("a cat", "food", "a car")}[split]:
        yield Subject(words, faces[:0], faces[:PORTRAITS])

    vectors, groups = beauty
    for wordings, named in GROUPS[split].items():
        shown, unsure = (np.isin(groups, part.split()) for part in named.split("/"))
        for words in wordings.split("|"):
            yield Subject(words, vectors[shown], vectors[~shown & ~unsure])
    for words in {"train": ("a horse", "a tiger"), "test": ("a cat", "a fox")}[split]:
        yield Subject(words, vectors[:0], vectors[groups == "dog"])
    for words in {
        "train": ("a giraffe", "a screenshot", "sushi"),
        "test": ("a zebra", "a piano", "a receipt"),
    }[split]:
        yield Subject(words, scenes[:0], live["embedding"].astype(np.float32))


def needles(data, beauty, split):
    """Subjects that none of LIVE's photos shows, with the few other photos that do, if any."""
    live = np.load(data / "reference" / "live-challenge.npz")["embedding"].astype(np.float32)
    vectors, groups = beauty
    for words, group in (dict.fromkeys(UNLIKELY[split].split("|"), "") | UNUSUAL[split]).items():
        yield Subject(words, vectors[groups == group], live)


def beauty_album(folder):
    album = Album.open(folder)
    vectors = album.source.snapshot.vectors()
    with open(folder / "labels.csv") as file:
        group = {row["path"]: row["group"] for row in csv.DictReader(file)}
    return vectors.matrix, np.array([group[album.catalog.paths[photo]] for photo in vectors.owners])


def albums(subject, random, draws=3):
    """(the share's name, vectors, which show the subject). An album has up to 200 photos."""
    for name, share in SHARES.items():
        if share and not len(subject.shown):
            continue
        for _ in range(draws):
            size = min(200, len(subject.shown) / max(share, 1e-9) if share else 200)
            count = round(size * share)
            shown = random.permutation(subject.shown)[:count]
            others = random.permutation(subject.others)[: max(round(size) - count, share < 1)]
            yield name, np.concatenate([shown, others]), np.arange(count + len(others)) < count
