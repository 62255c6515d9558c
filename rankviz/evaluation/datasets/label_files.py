"""Any label file, `path,label[,split][,group]`, as the rows of a data set."""

from pathlib import Path

from rankviz.evaluation.datasets.dataset import UNUSABLE, Rows
from rankviz.photos.finder import PathFinder
from rankviz.photos.label_file import read_label_file


def read_labels(file: Path, require_files: bool = True) -> Rows:
    labels = read_label_file(file)
    finder, rows = PathFinder([file.parent]), Rows()
    rows.left_out[UNUSABLE] = len(labels.unusable)
    for row in labels.rows:
        photo = finder.find(row.path) or (None if require_files else str(file.parent / row.path))
        rows.add(photo, row.label, row.split, group=row.group)
    return rows
