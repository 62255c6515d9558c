"""Labelled photos with train, validation and test splits, from published layouts or a label file."""

from rankviz.evaluation.datasets.dataset import Dataset, Fold
from rankviz.evaluation.datasets.loading import find_datasets, load_dataset
from rankviz.evaluation.datasets.sources import DATASETS, Source
from rankviz.evaluation.datasets.splitting import make_dataset

__all__ = ["DATASETS", "Dataset", "Fold", "Source", "find_datasets", "load_dataset", "make_dataset"]
