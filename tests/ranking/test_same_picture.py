import shutil

import numpy as np

from rankviz import Album

# Rows of UTKFace's reference file. The encoder takes every pair for duplicates.
STRANGERS = [(82, 2810), (669, 892), (728, 3045), (852, 3706)]
COPIES = [(31, 3669), (50, 2662)]


def test_people_who_look_alike_are_no_duplicates_and_an_edit_is(data, clip_workspace, tmp_path):
    with np.load(data / "reference" / "utkface.npz") as stored:
        paths, vectors = stored["path"], stored["embedding"].astype(np.float32)
    assert all(vectors[one] @ vectors[other] > 0.96 for one, other in STRANGERS + COPIES)
    for row in np.ravel(STRANGERS + COPIES):
        shutil.copyfile(data / paths[row], tmp_path / f"{row}.jpg")
    stacks = Album.open(tmp_path).rank("brightness", stack=True).stacks
    found = [
        sorted(int(one.path[:-4]) for one in stacks.under(at)) for at in np.flatnonzero(stacks.sizes > 1)
    ]
    assert sorted(map(tuple, found)) == COPIES
