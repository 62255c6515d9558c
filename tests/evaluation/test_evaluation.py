import csv
import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap, spearmanr

from rankviz import Album, Axis, Evaluation, Progress, RankvizError, evaluate
from rankviz.encoders import PAPER_ENCODERS, load_encoder
from rankviz.encoders.base import Encoder, Network, unit
from rankviz.encoders.torch.tower import seeded
from rankviz.evaluation import suite
from rankviz.evaluation.methods import finetune, probes
from rankviz.evaluation.methods.settings import FinetuneSettings
from rankviz.evaluation.metrics import bootstrap_interval, srcc_of_columns
from rankviz.evaluation.sections import Chart
from rankviz.evaluation.task import Labelled, Task
from rankviz.jobs import Cancelled
from tests.support.cli import run
from tests.support.photos import levels, paint
from tests.support.plain_loop import plain_search


class TinyEncoder(Encoder):
    """A real, trainable network of a few hundred weights."""

    def __init__(self):
        super().__init__("tiny")

    def network(self, untrained_seed=None):
        with seeded(1 if untrained_seed is None else untrained_seed):
            layers = [
                torch.nn.Conv2d(3, 8, 4, 4),
                torch.nn.Tanh(),
                torch.nn.Flatten(),
                torch.nn.Linear(32, 8),
            ]
        return Network(
            torch.nn.Sequential(*layers), lambda photo: photo.resize((8, 8)), (0.5,) * 3, (0.5,) * 3
        )


def planted_task(folder, budget="paper"):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(200, 16)))
    labels = 50 + 30 * vectors[:, 0] + random.normal(size=200)
    everything = Labelled([""] * 200, vectors, labels, unit(vectors + 0.1 * random.normal(size=(200, 16))))
    return Task(
        everything.subset(np.arange(150)), everything.subset(np.arange(150, 200)), None, folder, budget
    )


@pytest.mark.parametrize("hidden", [0, 8])
def test_configurations_trained_together_equal_a_plain_loop(tmp_path, monkeypatch, hidden):
    monkeypatch.setitem(probes.EPOCHS, "paper", 6)
    task = planted_task(tmp_path)
    assert {config.flip for config in probes.search_space(task)} == {False, True}
    scores, best = probes.search(task, probes.Batches(task), hidden, Progress())
    plain_scores, plain_best = plain_search(task, hidden)
    np.testing.assert_allclose(scores, plain_scores, atol=2e-3)
    np.testing.assert_allclose(best[0], plain_best[0], atol=1e-4)


@pytest.mark.parametrize(
    "method", ["no-train", "linear", "ridge", "mlp", "finetune", "prototypes", "classifier"]
)
def test_each_method_learns_and_no_selection_depends_on_test_labels(shades, method):
    labels, test = shades.labels.copy(), shades.folds[0].test
    labels[test] = -7 * labels[test]
    honest, changed = (
        evaluate(dataset, TinyEncoder(), method, budget="quick").results[0]
        for dataset in (shades, replace(shades, labels=labels))
    )
    assert honest.error is None and honest.metrics["srcc"] > 0.7 and honest.metrics["mae"] < 40
    assert honest.selections == changed.selections
    assert changed.metrics["srcc"] == pytest.approx(-honest.metrics["srcc"])


def test_fine_tuning_moves_the_encoder_and_resumes_from_a_checkpoint(shades, tmp_path, monkeypatch):
    from safetensors.torch import load

    evaluation = Evaluation(shades, TinyEncoder(), "finetune")
    (task, _), settings = (
        evaluation._suite.prepare(evaluation.cells[0], Progress()).folds[0],
        FinetuneSettings(6, True),
    )
    undisturbed = finetune.finetune(replace(task, checkpoints=tmp_path / "other"), settings, Progress())
    before = TinyEncoder().network().module.state_dict()
    assert all(
        not torch.equal(load(undisturbed.weights)[f"backbone.{name}"], old) for name, old in before.items()
    )

    stopping = Progress(lambda status: status.done > status.total / 2 and stopping.cancel())
    with pytest.raises(Cancelled):
        finetune.finetune(task, settings, stopping)
    steps = []
    resumed = finetune.finetune(
        task, settings, Progress(lambda status: steps.append(status.done / status.total))
    )
    assert steps[0] == 13 / 24 and resumed.weights == undisturbed.weights


def test_a_stopped_suite_resumes_and_a_failed_cell_ends_nothing(shades, colours, monkeypatch):
    methods, scored, score = ["ridge", "text-single", "linear", "mlp"], [], suite.score
    monkeypatch.setattr(
        suite, "score", lambda cell, progress: scored.append(cell.result.cell.method) or score(cell, progress)
    )
    stopping = Progress(lambda status: status.done and stopping.cancel())
    with pytest.raises(Cancelled):
        evaluate(shades, colours, methods, progress=stopping)
    results = evaluate(shades, colours, methods).results
    assert scored == ["ridge", "linear", "mlp"]
    assert [bool(result.error) for result in results] == [False, True, False, False]

    paint(shades.files[0], 255)
    evaluate(shades, colours, "ridge")
    assert scored[-1] == "ridge"


def test_unreadable_images_are_counted(shades, colours):
    for file in shades.files[:3]:
        open(file, "w").close()
    (result,) = evaluate(shades, colours, "ridge").results
    assert result.left_out == {"missing or unreadable image": 3}
    assert sum(result.sizes[part] for part in ("train", "val", "test")) == 77


@pytest.mark.parametrize("method", ["linear", "mlp", "prototypes"])
def test_a_fitted_model_sorts_an_album(shades, greys, colours, method):
    axis = Axis.from_json(evaluate(shades, colours, method, budget="quick").results[0].axis.to_json())
    album = Album.open(greys, encoder=colours)
    ranking = album.rank(axis)
    assert spearmanr(ranking.scores, levels(ranking.paths)).statistic > 0.95
    np.testing.assert_allclose(album.rank(axis.swapped()).scores, -ranking.scores[::-1], rtol=1e-5)
    if axis.head:
        assert np.abs(ranking.scores - levels(ranking.paths)).mean() < 25


def test_a_function_is_an_encoder_and_changing_it_changes_the_result(shades):
    def make(sign):
        def embed(photos):
            return [[sign * photo.getpixel((0, 0))[0], 300] for photo in photos]

        return embed

    first, second = (evaluate(shades, make(sign), "ridge").results[0] for sign in (1, -1))
    assert first.metrics["srcc"] == second.metrics["srcc"] == pytest.approx(1)
    assert first.axis.vector[0] == pytest.approx(-second.axis.vector[0])


def test_the_command_takes_precomputed_embeddings_and_needs_no_image(data, tmp_path, capsys):
    reference = np.load(data / "reference" / "shanghaitech-b.npz")
    with open(tmp_path / "=crowds.csv", "w", newline="") as file:
        columns = ("path", "label", "split")
        csv.writer(file).writerows([columns, *zip(*(reference[name] for name in columns), strict=True)])
    encoder = f"embeddings:{data / 'reference' / 'shanghaitech-b.npz'}"
    arguments = ("--dataset", tmp_path / "=crowds.csv", "--encoder", encoder, "--method", "ridge")
    code, (row,), _ = run(capsys, "eval", *arguments, "--csv", tmp_path / "out.csv")
    assert code == 0 and float(row["srcc_low"]) < float(row["srcc"]) == pytest.approx(0.897, abs=0.005)
    assert row["dataset"] == "'=crowds" and float(row["mae"]) < 40
    assert list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))) == [row]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--method", "magic"), "no method"),
        (("--study", "table-99"), "no study"),
        (("--set", "shots=4"), "has a setting"),
        (("--method", "coop", "--set", "shots=many"), "shots"),
        (("--dataset", "utkface"), "UTKFace"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(capsys, clip_workspace, arguments, cause):
    assert cause in run(capsys, "eval", *arguments)[0]


def test_the_rankability_suite_and_its_exports(shades):
    import plotly.graph_objects as go

    class Worded(TinyEncoder):
        has_text = True

        def embed_text(self, texts):
            return unit([np.random.default_rng(list(text.encode())).normal(size=8) for text in texts])

    hostile = replace(shades, name="<b>&_", title="<script>50%", labels=-shades.labels, spec="")
    report = evaluate([shades, hostile], Worded(), studies="rankability", budget="quick")
    assert not [result.error for result in report.results if result.error]
    sections = {section.title.split(":")[0]: section for section in report.sections()}
    assert {
        "Table 2",
        "Table 3",
        "Table 4",
        "Table 5",
        "Table 6",
        "Table C19",
        "Figure 1",
        "Figure 2",
    } <= set(sections)
    assert sections["Table 4"].rows[0][2].ours < -0.9 and sections["Table 5"].rows[0][
        1
    ].ours == pytest.approx(1)
    assert all(go.Figure(section.figure).data for section in report.sections() if isinstance(section, Chart))
    assert "<script>50" not in report.body(str) and "data:image/jpeg" in report.html()
    assert r"$<$script$>$50\%" in report.latex() and "torch" in report.csv()


@pytest.mark.parametrize("name", PAPER_ENCODERS)
def test_each_of_the_papers_encoders_builds(name):
    network = load_encoder(name).network(untrained_seed=0)
    with torch.inference_mode():
        vectors = network.module(torch.zeros(1, 3, network.side, network.side))
    assert vectors.ndim == 2 and network.side == {"dinov2-b14": 518, "clip-convnext-l": 320}.get(name, 224)


def test_an_image_only_encoder_says_why_prompts_are_off():
    with pytest.raises(RankvizError, match="reads only images"):
        load_encoder("resnet50").embed_text(["a cat"])


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=30))
@pytest.mark.filterwarnings("ignore")
def test_srcc_of_columns_is_scipys(pairs):
    scores, labels = np.array(pairs, float).T
    expected = np.nan_to_num(spearmanr(scores, labels).statistic, nan=-1)
    assert srcc_of_columns(scores[:, None], labels)[0] == pytest.approx(expected)


def test_the_bootstrap_interval_is_scipys():
    random = np.random.default_rng(0)
    labels = random.integers(0, 8, 150)
    scores = labels + 3 * random.normal(size=150)
    expected = bootstrap(
        (scores, labels),
        lambda a, b: spearmanr(a, b).statistic,
        paired=True,
        method="percentile",
        n_resamples=1000,
        rng=0,
    )
    assert bootstrap_interval([([scores], labels)], 0) == pytest.approx(
        expected.confidence_interval, abs=0.025
    )


def test_a_passing_read_failure_is_not_kept_as_a_result(shades, colours, monkeypatch):
    from rankviz.photos import decode

    def flaky(file, read=decode.read_file):
        if file == shades.files[5]:
            raise OSError(5, "Input/output error")
        return read(file)

    with monkeypatch.context() as patch:
        patch.setattr(decode, "read_file", flaky)
        assert "Input/output error" in evaluate(shades, colours, "ridge").results[0].error
    assert evaluate(shades, colours, "ridge").results[0].left_out == {}


def test_a_broken_encoder_fails_only_its_own_cells(shades, colours):
    def broken(photos):
        raise RuntimeError("shape mismatch")

    assert [bool(r.error) for r in evaluate(shades, [broken, colours], "ridge").results] == [True, False]


def test_small_validation_sets_take_turns_unless_told_not_to(shades, colours):
    (fold,) = shades.folds
    assert len(fold.other_vals) == 4 and len(np.unique(np.concatenate([fold.val, *fold.other_vals]))) == 40
    assert all(np.isin(other, fold.train).all() for other in fold.other_vals)
    results = evaluate(shades, colours, "linear", options={"validation_splits": [5, 1]}).results
    assert ["5 small validation sets" in " ".join(result.notes) for result in results] == [True, False]


def test_a_transfer_names_its_source_among_the_data_sets(shades, colours):
    backwards = replace(shades, name="backwards", labels=-shades.labels, spec="")
    results = evaluate([shades, backwards], colours, "transfer", options={"source": "shades"}).results
    assert [round(result.metrics["srcc"]) for result in results] == [1, -1]
    with pytest.raises(RankvizError, match="chosen data sets: shades"):
        Evaluation(shades, colours, "transfer", options={"source": "utkface"})
