"""Any label file, `path,label[,split][,group]`, as the rows of a data set."""

from pathlib import Path

from rankviz.errors import printable
from rankviz.evaluation.datasets.dataset import MISSING, UNUSABLE, Rows
from rankviz.photos.finder import PathFinder
from rankviz.photos.label_file import read_label_file


def read_labels(file: Path, require_files: bool = True) -> Rows:
    finder, rows = PathFinder([file.parent]), Rows()
    labels = read_label_file(
        file, lambda path: finder.find(path) or (None if require_files else str(file.parent / path))
    )
    rows.attribute = printable(labels.attribute)
    rows.left_out.update({UNUSABLE: labels.unusable.count, MISSING: labels.missing.count})
    rows.differs += filter(None, [labels.repeats_note])
    for row in labels.rows:
        rows.add(row.path, row.label, row.split, group=row.group)
    return rows
