"""How well junk is found among LIVE's photos. Generated files get plain names, so only their contents tell.

python benchmarks/junk.py DATA_FOLDER SCRATCH_FOLDER
"""

import csv
import shutil
import sys
from pathlib import Path

from junk_files import PARTS, write_junk

from rankviz import Album
from rankviz.ranking.junk.kinds import KINDS


def main():
    data, scratch = map(Path, sys.argv[1:3])
    live, generated, folder = data / "live-challenge", scratch / "generated", scratch / "album"
    if not generated.exists():
        rows = csv.DictReader((live / "labels.csv").read_text().splitlines())
        good = [live / row["path"] for row in rows if float(row["label"]) > 70]
        write_junk(generated, sorted((live / "images").iterdir()), good)
    shutil.copytree(live / "images", folder, dirs_exist_ok=True)
    truth = {}
    for number, file in enumerate(sorted(generated.glob("*/*/*/*"))):
        shutil.copy(file, folder / (name := f"IMG-{number:04}{file.suffix}"))
        truth[name] = file.relative_to(generated).parts[:2]
    found = Album.open(folder).clean_up()
    print("| Kind | Templates | Generated | Found | LIVE's photos offered |\n|---|---|---|---|---|")
    for kind in KINDS:
        offered = set(found.offered(kind))
        for part in PARTS:
            if files := {name for name, place in truth.items() if place == (kind, part)}:
                counts = len(files), len(files & offered), len(offered - set(truth))
                print("|", " | ".join(map(str, (kind, part, *counts))), "|")
    offered = {*found.offered("screenshots"), *found.offered("documents")}
    files = {name for name, (kind, _) in truth.items() if kind in KINDS[:2]}
    right = len(offered & files)
    print(f"Screenshots and documents: precision {right / len(offered):.0%}, recall {right / len(files):.0%}")


if __name__ == "__main__":
    main()
