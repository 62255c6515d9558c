"""Write a folder that is ready to push as a Hugging Face Space, and run from one."""

import io
import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import requires, version
from pathlib import Path, PurePosixPath

import rankviz
from rankviz.album import Album
from rankviz.encoders import load_encoder
from rankviz.errors import RankvizError, printable
from rankviz.jobs import Progress, map_on_threads, usable_cores
from rankviz.photos.decode import UnreadablePhoto, decode, read_file
from rankviz.photos.destination import refuse_library
from rankviz.photos.files import as_folder, list_folder
from rankviz.photos.sample import CREDIT, write_sample_album
from rankviz.store.scratch import Scratch
from rankviz.store.workspace import Workspace

SHORT_SIDE = 1024
MAX_PHOTOS = 10_000  # a repository on the Hub holds no more in one folder
# The torch, and the Python below, are the newest that the Hub's documentation lists for ZeroGPU.
_ZERO_GPU_NEEDS = ("torch==2.9.1", "spaces")
_README = """---
title: rankviz
short_description: Put photos in order by anything you can show or say
sdk: gradio
sdk_version: {gradio}
python_version: "3.12.12"
app_file: app.py
preload_from_hub:
{models}
---

rankviz puts a photo collection in order by anything you can show or say. {credit}
"""
_APP = """import os
from pathlib import Path

if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
    import spaces  # before torch

    # CUDA works only inside a spaces.GPU function, out of a visitor's daily minutes. The album is indexed
    # already, and the CPU does the rest.
    os.environ["RANKVIZ_DEVICE"] = "cpu"

    @spaces.GPU
    def never_called():
        '''ZeroGPU starts no Space without such a function.'''


from rankviz.ui.server.space import serve

serve(Path(__file__).parent)
"""


def write_space(out: Path, album: str | None, progress: Progress) -> dict[str, str]:
    """Returns the photos that were left out, each with the reason."""
    source = None if album is None else as_folder(album)
    if out.exists() and any(out.iterdir()):
        raise RankvizError(f"{out} is not empty. Choose a new folder.")
    if source and out.resolve().is_relative_to(source):
        raise RankvizError("Choose a folder outside the album.")
    refuse_library(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    # Built aside, so that a failure leaves nothing that could be pushed by mistake.
    with closing(Workspace.default()) as usual, closing(Scratch(usual.cache)) as scratch:
        space = scratch.folder / "space"
        skipped = _reduced_copies(source, space / "album", progress) if source else {}
        if not source:
            write_sample_album(space / "album")
        _write_index(space, scratch.folder, usual.cache, progress)
        shutil.copytree(
            Path(rankviz.__file__).parent, space / "rankviz", ignore=shutil.ignore_patterns("__pycache__")
        )
        needs = [need for need in requires("rankviz") or () if "extra ==" not in need]
        spec = load_encoder().model_spec
        readme = _README.format(
            gradio=version("gradio"),
            models="\n".join(
                f"  - {model.repository} {','.join(model.files)} {model.revision}"
                for model in (spec.checkpoint, spec.multilingual)
                if model
            ),
            credit="" if source else CREDIT,
        )
        for name, text in {
            "README.md": readme,
            "app.py": _APP,
            "requirements.txt": "\n".join([*needs, *_ZERO_GPU_NEEDS, ""]),
        }.items():
            (space / name).write_text(text, encoding="utf-8")
        shutil.copytree(space, out, copy_function=shutil.move, dirs_exist_ok=True)
    return skipped


def _reduced_copies(source: Path, album: Path, progress: Progress) -> dict[str, str]:
    """Fresh JPEGs of the pixels alone: no EXIF, location or tags."""
    listing = list_folder(source, progress.check)
    if not 0 < len(listing.paths) <= MAX_PHOTOS:
        raise RankvizError(f"A Space takes 1 to {MAX_PHOTOS:,} photos; {source} has {len(listing.paths):,}.")

    def reduce(path: str) -> tuple[str, bytes | str]:
        try:
            decode(read_file(source / path), SHORT_SIDE).save(buffer := io.BytesIO(), "JPEG", quality=88)
        except (UnreadablePhoto, OSError) as error:
            return path, str(error)
        return path, buffer.getvalue()

    skipped = dict(listing.unreadable)
    progress.begin("Making reduced copies", len(listing.paths), "photos")
    for path, jpeg in map_on_threads(reduce, listing.paths, usable_cores()):
        if isinstance(jpeg, str):
            skipped[path] = jpeg
        else:
            # a.png becomes a.png.jpg, as a.jpg may exist too
            copy = album / printable(
                path if PurePosixPath(path).suffix.lower() in (".jpg", ".jpeg") else f"{path}.jpg"
            )
            while copy.exists():
                copy = copy.with_name(f"{copy.name}.jpg")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(jpeg)
        progress.advance()
    if not album.exists():
        raise RankvizError(f"None of the files in {source} could be read as a photo.")
    return skipped


def _write_index(space: Path, scratch: Path, prepared: Path, progress: Progress) -> None:
    """Vectors are kept by content, so the index works wherever the album lands, and needs no path."""
    with closing(Workspace(scratch / "data", scratch / "cache", prepared)) as workspace:
        album = Album.open(space / "album", workspace=workspace, progress=progress)
        album.index(progress, "faces", scan=False)
        assert album.fitter.words.vocabulary is not None  # stores it, which spares the first visitor a wait
    with closing(sqlite3.connect(scratch / "cache" / "index.db", isolation_level=None)) as index:
        index.executescript("DELETE FROM files; DELETE FROM manifests; DELETE FROM drives")
        index.execute("VACUUM INTO ?", (str(space / "index.db"),))


def serve(space: Path) -> None:
    from rankviz.ui.server.app import launch

    with closing(Workspace.default()) as usual:
        home = Scratch(usual.cache)
    with closing(home):
        os.environ["RANKVIZ_HOME"] = str(home.folder)
        (cache := home.folder / "cache").mkdir()
        shutil.copy(space / "index.db", cache)
        launch(str(space / "album"), hosted=True)
