"""What `help` shows for the public calls is true."""

import doctest
import inspect
from unittest.mock import patch

import pytest

import rankviz
from rankviz.encoders import Encoder, load_encoder
from rankviz.evaluation.datasets import find_datasets, load_dataset, make_dataset
from rankviz.evaluation.methods import METHODS, Method
from rankviz.evaluation.report import Report
from rankviz.evaluation.task import Fitted, Task

WITH_EXAMPLES = [
    rankviz.evaluate,
    rankviz.Evaluation,
    Report,
    make_dataset,
    load_dataset,
    Method,
    Fitted,
    Encoder,
    load_encoder,
]


@pytest.mark.parametrize("public", WITH_EXAMPLES)
def test_the_example_runs(public, clip_workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(
        public.__doc__, {"rankviz": rankviz}, public.__name__, None, 0
    )
    with patch.dict(METHODS):
        outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    "public", [*(p for p in WITH_EXAMPLES if p is not rankviz.Evaluation), find_datasets, Task]
)
def test_every_parameter_is_described(public):
    assert [name for name in inspect.signature(public).parameters if f" {name}: " not in public.__doc__] == []


def test_evaluate_takes_what_an_evaluation_takes():
    *shared, last = inspect.signature(rankviz.evaluate).parameters.values()
    assert shared == list(inspect.signature(rankviz.Evaluation).parameters.values())
    assert last.name == "progress"
