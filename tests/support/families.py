"""Small albums of real people."""

import csv
import shutil
from collections import defaultdict

from PIL import Image


def photos_by_person(data):
    folder, photos = data.parent / "albums" / "families", defaultdict(list)
    for row in csv.DictReader((folder / "labels.csv").open()):
        photos[row["person"]].append(folder / row["path"])
    return photos


def family_album(data, folder, part=slice(10), people=("a18", "b1", "c84")):
    """Each file's name starts with its person. `group.jpg` shows the first two, the second one larger."""
    photos = photos_by_person(data)
    folder.mkdir(parents=True)
    for person in people:
        for number, file in enumerate(photos[person][part]):
            shutil.copyfile(file, folder / f"{person}-{number}.jpg")
    group = Image.new("RGB", (800, 440), "grey")
    for person, side, left in zip(people, (300, 440), (0, 340), strict=False):
        group.paste(Image.open(photos[person][part.stop]).resize((side, side)), (left, 0))
    group.save(folder / "group.jpg")
    return folder
