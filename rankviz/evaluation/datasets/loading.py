"""From what a person types to a data set."""

import contextlib
import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from rankviz.errors import RankvizError
from rankviz.evaluation.datasets.dataset import MISSING, Dataset, Rows
from rankviz.evaluation.datasets.folders import Folders
from rankviz.evaluation.datasets.label_files import read_labels
from rankviz.evaluation.datasets.lists import has_lists, read_lists
from rankviz.evaluation.datasets.sources import DATASETS, Source
from rankviz.evaluation.datasets.splitting import make_dataset
from rankviz.photos.files import as_folder, pasted_path
from rankviz.reading import plain_file

if TYPE_CHECKING:
    from rankviz.store.workspace import Workspace

_LABEL_FILE = "labels.csv"
_SAY_NOTHING_ABOUT_THE_DATA = ("labels", "train", "val", "test", "data_list", "lists")
_NAME_NO_ATTRIBUTE = (
    "",
    "label",
    "score",
    "value",
    "target",
    "y",
    "data",
    "photos",
    *_SAY_NOTHING_ABOUT_THE_DATA,
)
_PHOTOS_MEASURED = 24


def load_dataset(
    spec: str | os.PathLike[str], workspace: "Workspace", seed: int = 0, *, require_files: bool = True
) -> Dataset:
    """Read a data set's labels and splits. No photo is embedded.

    Args:
        spec: `NAME=FOLDER` with a name in `DATASETS`, `list=PATH`, a label file, or `sample`.
        workspace: Where the sample album is kept, such as `Workspace.default()`.
        seed: For the splits that the data set does not give.
        require_files: If false, the photos of a label file or of lists need not exist: for ready embeddings.

    Raises:
        RankvizError: If it is not there, or not laid out as published. The message says what is expected.

    Example:
        >>> from rankviz.evaluation.datasets import load_dataset
        >>> dataset = load_dataset("sample", rankviz.Workspace.default())
        >>> dataset.name, dataset.left_out
        ('sample', {})
    """
    spec = os.fspath(spec)
    name, _, typed = spec.partition("=")
    name = name.strip().lower()
    if name == "sample" and not typed:
        return _known(name, workspace.sample_album(), seed, spec=name)
    if name in DATASETS and name != "sample":
        folder = _top_folder(name, typed)
        return _known(name, folder, seed, spec=f"{name}={folder}")
    if name == "list" and typed:
        if not (place := _as_path(typed)).exists():
            raise RankvizError(f"There is no list or folder “{place}”. Check the spelling.")
        return _own(place, read_lists(place, require_files), seed, spec=f"list={place}")
    file = _as_path(spec)
    if spec.strip() and os.path.isdir(file):
        file = Folders().first([file], _LABEL_FILE) or file
    if spec.strip() and os.path.isdir(file):
        raise RankvizError(
            f"{file} is a folder with no {_LABEL_FILE}. Write NAME=FOLDER, or search it with --data."
        )
    if not os.path.isfile(file) and (os.sep in spec or "/" in spec) and "=" not in spec:
        raise RankvizError(f"There is no label file or folder “{spec}”. Check the spelling.")
    if not os.path.isfile(file):
        raise RankvizError(
            f"“{spec}” is neither a label file nor a known data set. Give a label file's path, list=FOLDER, "
            f"sample, or NAME=FOLDER with one of: {', '.join(name for name in DATASETS if name != 'sample')}."
        )
    return _own(file, read_labels(file, require_files), seed, spec=str(file))


def find_datasets(folder: str | os.PathLike[str]) -> list[str]:
    """The known data sets and `labels.csv` files in a folder.

    Args:
        folder: Searched to two levels under it.

    Returns:
        A spec for each, as `load_dataset` and `evaluate` take it.

    Example:
        >>> from rankviz.evaluation.datasets import find_datasets
        >>> find_datasets("/data")  # doctest: +SKIP
        ['utkface=/data/UTKFace', '/data/mine/labels.csv']
    """
    folders = Folders()
    places = list(folders.down_from(as_folder(folder)))
    specs = []
    for name, source in DATASETS.items():
        if top := next(filter(folders.holds_photos, _marked(source, places, folders)), None):
            specs.append(f"{name}={top}")
    return specs + [str(file) for place in places for file in folders.matches(place, _LABEL_FILE)]


def _as_path(typed: str) -> Path:
    path = Path(pasted_path(typed))
    # A linked label file names photos beside the link, so only its folder is resolved.
    return path.resolve() if os.path.isdir(path) else path.parent.resolve() / path.name


def _marked(source: Source, places: list[Path], folders: Folders) -> Iterable[Path]:
    for marker in source.markers:
        for place in places:
            if folders.first([place], marker):
                # Lists lie in a folder beside the photos, or in the one above them.
                above = source.takes_lists and place.parent in places and _has_own_lists(place.parent)
                yield place.parent if above else place


def _has_own_lists(folder: Path) -> bool:
    return any(os.path.isfile(folder / inner / "train.txt") for inner in ("", "data_list"))


def _how_to_get(source: Source) -> str:
    return f"The folder should hold {source.layout}. Get {source.title} from {source.where}."


def _top_folder(name: str, typed: str) -> Path:
    source = DATASETS[name]
    if not typed.strip():
        raise RankvizError(f"Say where {source.title} is, as {name}=FOLDER. {_how_to_get(source)}")
    try:
        folder = as_folder(typed)
    except RankvizError as error:
        raise RankvizError(f"{error} {_how_to_get(source)}") from None
    folders = Folders()
    tops = list(_marked(source, list(folders.around(folder)), folders))
    if source.takes_lists and has_lists(folder) and (not tops or tops[0].parent == folder):
        return folder
    if not tops:
        raise RankvizError(f"{source.title} is not in {folder}. {_how_to_get(source)}")
    return next(filter(folders.holds_photos, tops), tops[0])


def _known(name: str, folder: Path, seed: int, spec: str) -> Dataset:
    source = DATASETS[name]
    rows = source.read(folder)
    if not rows.files:
        raise RankvizError(f"{folder} has no labelled photo of {source.title}. {_how_to_get(source)}")
    dataset = _from_rows(
        name,
        rows,
        seed,
        title=source.title,
        attribute=source.attribute,
        flip_sign=source.flip_sign,
        spec=spec,
    )
    differs = dataset.differs + _other_sizes(dataset, source) + _reduced(dataset, source)
    return dataclasses.replace(dataset, differs=differs)


def _own(place: Path, rows: Rows, seed: int, spec: str) -> Dataset:
    names = (place.stem if place.is_file() else place.name, *(parent.name for parent in place.parents))
    name = next(
        (name for name in names if name and name.lower() not in _SAY_NOTHING_ABOUT_THE_DATA), names[0]
    )
    if name in DATASETS:  # published figures are looked up by name
        rows.differs.append(f"The photos, labels and split are those of {place.name}, not the paper's.")
    if not rows.files and rows.left_out[MISSING]:
        raise RankvizError(
            f"None of the photos in {place} was found. Its paths should start from its folder."
        )
    dataset = _from_rows(name, rows, seed, spec=spec)
    if rows.attribute.lower() in _NAME_NO_ATTRIBUTE:
        return dataset
    return dataset.measuring(rows.attribute, inferred=True)


def _from_rows(name: str, rows: Rows, seed: int, **details: Any) -> Dataset:
    return make_dataset(
        name,
        rows.files,
        rows.labels,
        rows.splits,
        rows.groups,
        seed,
        folds=rows.seeded_folds,
        left_out=rows.left_out,
        differs=rows.differs,
        **details,
    )


def _other_sizes(dataset: Dataset, source: Source) -> list[str]:
    if not source.published_sizes:
        missing = dataset.left_out.get(MISSING, 0)
        return [f"{missing:,} of the labelled photos are missing."] if missing else []
    fold = dataset.folds[0]
    sizes = {"train and validation": len(fold.train) + len(fold.val), "test": len(fold.test)}
    return [
        f"{size:,} {split} photos, where the paper has {published:,}."
        for (split, size), published in zip(sizes.items(), source.published_sizes, strict=True)
        if size != published
    ]


def _reduced(dataset: Dataset, source: Source) -> list[str]:
    if not source.long_side:
        return []
    sizes = []
    for file in dataset.files[:: len(dataset.files) // _PHOTOS_MEASURED + 1]:
        # An unreadable photo is reported when it is embedded.
        with (
            contextlib.suppress(OSError, Image.DecompressionBombError),
            Image.open(plain_file(file)) as image,
        ):
            sizes.append(image.size)
    # A copy is reduced to a fixed long or short side; with the latter, one wide photo can stay long.
    sizes.sort(key=max)
    if not sizes or max(large := sizes[len(sizes) * 3 // 4]) >= source.long_side:
        return []
    return [f"The photos are reduced copies, of about {large[0]} × {large[1]} pixels."]
