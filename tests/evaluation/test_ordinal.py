import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rankviz import Album, evaluate
from rankviz.encoders import load_encoder
from rankviz.evaluation.methods import ordinal
from rankviz.evaluation.methods.ranks import as_ranks, few_shot_rows, interpolation_weights, shifted_rows
from rankviz.evaluation.methods.soft_prompts import SoftPrompts
from rankviz.evaluation.metrics import ordinality
from rankviz.evaluation.sections import Chart, Table
from tests.support.photos import levels


def test_soft_prompts_equal_encode_text():
    encoder = load_encoder()
    text, context, endings = SoftPrompts(encoder), "the age of the person is", ["7", "35", "very old"]
    found = text(text.words(context), [text.words(ending) for ending in endings])
    tokens = encoder.tokenizer()([f"{context} {ending}." for ending in endings]).to(found.device)
    torch.testing.assert_close(found, text.model.encode_text(tokens), atol=1e-4, rtol=0)


def test_interpolation_on_a_worked_case():
    # Five ranks, bases at 0, 2 and 4. Rank 1 is 1, 1 and 3 away from them.
    linear, inverse = (interpolation_weights(5, 3, kind) for kind in ("linear", "inverse"))
    np.testing.assert_allclose(linear[:3], [[2 / 3, 1 / 3, 0], [3 / 7, 3 / 7, 1 / 7], [1 / 4, 1 / 2, 1 / 4]])
    np.testing.assert_allclose(inverse[:2], [[1, 0, 0], [3 / 7, 3 / 7, 1 / 7]], atol=1e-4)


def test_ordinality_on_worked_cases():
    angles = np.array([0, 0.2, 0.5, 0.9])
    assert ordinality(np.cos(angles[:, None] - angles)) == 1
    # Of (0,0), (0,1) and (1,1), only S[0,1] > S[0,2] fails.
    assert ordinality(np.array([[1, 0.2, 0.8], [0.2, 1, 0.5], [0.8, 0.5, 1]])) == pytest.approx(2 / 3)


def test_the_loss_on_a_worked_case():
    # With equal logits: log 3 over ranks; and each rank's target is nearly one of two images, so KL ≈ log 2.
    loss = ordinal.ordinal_loss(torch.zeros(2, 3), torch.tensor([0, 2]))
    assert float(loss) == pytest.approx(np.log(3) + np.log(2), abs=1e-3)


@given(st.lists(st.floats(-1e4, 1e4, width=32), min_size=2, max_size=60).filter(lambda x: len(set(x)) > 1))
def test_ranks_keep_the_labels_order(labels):
    labels = np.sort(labels)
    ranks = as_ranks(labels)
    assert len(ranks.values) >= 2 and (np.diff(ranks.values) > 0).all()
    assert (np.diff(ranks.of(labels)) >= 0).all() and ranks.of(labels)[[0, -1]].tolist() == [
        0,
        len(ranks.values) - 1,
    ]


def test_whole_labels_are_ranks_and_others_are_binned():
    assert len(as_ranks(np.arange(21.0, 61)).values) == 40
    assert as_ranks(np.array([1930.0, 1950, 1970])).values.tolist() == [1930, 1950, 1970]
    assert "10 ranks, binned" in as_ranks(np.linspace(0, 1, 100)).how


def test_few_shot_and_shifted_training_sets():
    ranks, random = np.repeat([0, 1, 2, 3], [50, 3, 20, 4]), np.random.default_rng(0)
    assert np.bincount(ranks[few_shot_rows(ranks, 4, random)]).tolist() == [4, 3, 4, 4]
    assert np.bincount(ranks[shifted_rows(ranks, "3-90", random)]).tolist() == [5, 3, 2, 1]


def test_ordinalclip_learns_ordered_prototypes_with_the_real_clip(clip_workspace, monkeypatch):
    monkeypatch.setitem(ordinal.FROZEN_STEPS, "quick", 40)
    report = evaluate("sample", studies=["ordinal-methods", "interpolation"])
    results = {result.cell.method: result for result in report.results}
    assert not [result.error for result in report.results if result.error]
    learned = results["ordinalclip"].metrics
    assert learned["srcc"] > 0.7 and learned["mae"] < results["prompts"].metrics["mae"]
    assert learned["ordinality"] > 0.8 > results["prototypes"].metrics["ordinality"]
    assert sum(isinstance(section, Chart) for section in report.study_sections) == 8


def test_the_sweeps_and_the_ablation_fill_their_tables(shades, colours, monkeypatch):
    class Text:
        """Sums the tokens, in place of a text tower."""

        width, scale = 13, 100.0

        def __init__(self, encoder):
            pass

        def words(self, text):
            return torch.full((2, 13), 0.01)

        def __call__(self, context, ranks):
            return context.sum(0) + torch.stack([rank.sum(0) for rank in ranks])

    monkeypatch.setattr(ordinal, "SoftPrompts", Text)
    monkeypatch.setitem(ordinal.FROZEN_STEPS, "quick", 3)
    colours.has_text = True
    report = evaluate(shades, colours, studies=["ordinal-ablation", "ordinal-few-shot", "ordinal-shift"])
    ours = [s for s in report.study_sections if isinstance(s, Table) and not s.title.startswith("Published")]
    assert len(ours) == 3 and "–" not in {str(cell) for table in ours for row in table.rows for cell in row}
    one_shot = next(result for result in report.results if result.cell.options == {"shots": 1})
    assert one_shot.histogram == [1] * 10


def test_a_trained_image_encoder_is_kept_and_sorts_an_album(shades, greys, colours):
    image = "timm:test_vit@untrained"
    options = {"image": image, "keep_weights": True, "epochs": 6}
    (result,) = evaluate(shades, colours, "prototypes", options=options).results
    assert result.error is None and result.metrics["srcc"] > 0.7
    ranking = Album.open(greys, encoder=result.axis.encoder, exact=True).rank(result.axis)
    assert np.abs(ranking.scores - levels(ranking.paths)).mean() == pytest.approx(
        result.metrics["mae"], abs=15
    )
