"""How well and how fast people are told apart.

    python benchmarks/people.py FAMILIES_ALBUM [DATA_FOLDER SCRATCH_FOLDER]

FAMILIES_ALBUM has `images/` and a `labels.csv` of `path` and `person`, which names each photo's central face.
With the other two folders, it also times a synthetic album of 100,000 faces.
"""

import csv
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from harness import indexed_album

from rankviz import Album, Face, Filter, Workspace

DRAWS, ANSWERS, FEWEST_FACES = 10, 12, 15


def accuracy(folder: Path, draws: int = DRAWS) -> dict[str, np.ndarray]:
    """Mean F1 over each frequent person's photos, by the half of the files that is counted."""
    who = {Path(row["path"]).name: row["person"] for row in csv.DictReader((folder / "labels.csv").open())}
    owner = Album.open(folder / "images", index=False)
    owner.index(view="faces")
    with tempfile.TemporaryDirectory() as home:  # so that no name is left among the user's own
        album = Album(owner.source, owner.fitter, Workspace.at(home))
        paths, vectors = album.catalog.paths, album.source.snapshot.vectors("faces")
        off_centre = np.linalg.norm(vectors.boxes[:, :2] + vectors.boxes[:, 2:] - 1, axis=1)
        labelled = {
            path: Face(path, int(off_centre[rows].argmin()))
            for photo, path in enumerate(paths)
            if len(rows := vectors.rows_of(photo))
        }
        halves = {"All photos": paths, "The half that no setting was tuned on": paths[::2]}
        scores = {half: [] for half in halves}

        def f1(person: str) -> list[float]:
            ranking = album.rank("age", only=Filter(people="somebody"), index=False)
            # Others in a group have no label, so only the central face can be right or wrong.
            found = {photo.path for photo in ranking if labelled[photo.path].number == photo.face}
            theirs = {path for path in paths if who[path] == person}
            return [
                2 * len(found & theirs & half) / (len(found & half) + len(theirs & half))
                for half in map(set, halves.values())
            ]

        for person in [person for person, count in Counter(who.values()).items() if count >= FEWEST_FACES]:
            faces = [face for path, face in labelled.items() if who[path] == person]
            for random in map(np.random.default_rng, range(draws)):
                examples = [faces[at] for at in random.choice(len(faces), 3, False)]
                album.people.name("somebody", examples[0])
                clicked = f1(person)
                album.people.name("somebody", examples)
                before, unlabelled = f1(person), []
                for _ in range(ANSWERS):
                    while (face := album.people.least_certain("somebody", unlabelled)) != labelled[
                        face.photo
                    ]:
                        unlabelled.append(face)
                    album.people.answer("somebody", face, who[face.photo] == person)
                for half, *stages in zip(halves, clicked, before, f1(person), strict=True):
                    scores[half].append(stages)
                album.people.forget("somebody")
        offered = [Counter(who[face.photo] for face in one.faces) for one in album.people.find()]
        print("Offered, by their examples' labels:", *("+".join(labels) for labels in offered))
        album.workspace.close()
    return {half: np.mean(found, axis=0) for half, found in scores.items()}


def speed(data: Path, scratch: Path) -> None:
    folder, workspace = indexed_album(data, scratch, 100_000)
    album = Album.open(folder, workspace=workspace)
    album.rank("age")
    paths = album.catalog.paths
    only, examples = Filter(people="somebody"), paths[:3]
    others = {f"other {number}": paths[3 * number : 3 * number + 3] for number in range(1, 101)}
    steps = {
        "Name a person and rank them": lambda: (
            album.people.name("somebody", examples),
            album.rank("age", only=only),
        ),
        "Ask, take the answer and rank": lambda: (
            album.people.answer("somebody", album.people.question("somebody"), True),
            album.rank("age", only=only),
        ),
        "List the frequent people": album.people.find,
        "Name 100 more": lambda: [album.people.name(*pair) for pair in others.items()],
        "With them, recognise a clicked face": lambda: album.people.recognised(Face(paths[-1])),
        "With them, list the people": album.people.find,
    }
    for name, step in steps.items():
        start = time.process_time()
        step()
        print(f"{name}, among 100,000 faces: {time.process_time() - start:.2f} s of CPU")
    for name in ("somebody", *others):
        album.people.forget(name)


if __name__ == "__main__":
    families, *others = (Path(argument).resolve() for argument in sys.argv[1:])
    for half, (clicked, before, after) in accuracy(families).items():
        print(f"{half}: F1 {before:.3f} from three examples, {after:.3f} after {ANSWERS} answers")
        print(f"  and {clicked:.3f} from one example")
    if others:
        speed(*others)
