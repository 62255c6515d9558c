"""Words that are not English, with the real models."""

import socket

import numpy as np
import pytest
from scipy.stats import spearmanr

from rankviz import Album, Filter, RankvizError
from rankviz.axes.estimator import Observations, fit
from rankviz.axes.population import Population
from rankviz.axes.prompts import prompt_direction
from rankviz.encoders import hub, load_encoder
from rankviz.encoders.base import unit
from rankviz.encoders.language import is_english
from rankviz.encoders.multilingual import MultilingualEncoder
from rankviz.encoders.specs import SPECS
from rankviz.fitting.words import Words
from rankviz.jobs import Cancelled, Progress
from tests.support.cli import run

CHECKPOINT = SPECS["clip-vit-b32"].multilingual
ENGLISH = """
young / old; heaven / hell; blury / shrap; yong / old; crouded; no bokeh / bokeh; café; naïve / sophisticated
José; Mehmet; Zoë; São Paulo; Paris / Berlin; photos of Ayşe; 😢 / 😀; 1950 / 2020; Sony α7; pie; cowboy hat
München; München skyline; Düsseldorf; crème brûlée; crème brûlée dessert; Côte d'Azur; Tromsø aurora
"""
OTHER_SCRIPTS = "молодой / старый; 年轻 / 年老; 若い / 年老いた; شاب / عجوز; 猫; young / 老; 고양이"
LATIN_SCRIPT = """
jung / alt; Jung / Alt; dunkel / hell; klein / groß; joven / viejo; genç / yaşlı; genc / yasli; GENÇ / YAŞLI
niña; río; Kinder in München; München bei Nacht
flou / net; Hund; Kinder; perro; abarrotado; kedi; genc\u0327 / yas\u0327lı
"""


def typed(cases):
    return [tuple(case.split(" / ")) for case in cases.strip().replace("\n", "; ").split("; ")]


@pytest.mark.parametrize("texts", typed(ENGLISH), ids=" / ".join)
def test_english_is_known_with_its_typos_names_and_loanwords(texts):
    assert is_english(*texts)


@pytest.mark.parametrize("texts", typed(OTHER_SCRIPTS) + typed(LATIN_SCRIPT), ids=" / ".join)
def test_other_languages_are_known_from_a_word_or_two(texts):
    assert not is_english(*texts)


def test_words_embed_as_in_transformers():
    import torch
    from safetensors.torch import load_file
    from transformers import DistilBertConfig, DistilBertModel, PreTrainedTokenizerFast

    weights, projection, vocabulary = (
        str(hub.checkpoint_file(CHECKPOINT, name)) for name in CHECKPOINT.files
    )
    with torch.device("meta"):
        model = DistilBertModel(DistilBertConfig(vocab_size=119547)).eval()
    model.load_state_dict(load_file(weights), assign=True)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=vocabulary)

    @torch.inference_mode()
    def embed(text):
        tokens = tokenizer(text, return_tensors="pt").input_ids
        hidden = model(tokens, position_ids=torch.arange(tokens.shape[1])[None]).last_hidden_state
        return (load_file(projection)["linear.weight"] @ hidden[0].mean(0)).numpy()

    spellings = {
        "YAŞLI": ("yaşli", "Yaşli"),
        "ein Foto von einem Hund": ("ein foto von einem hund", "Ein Foto von einem Hund"),
        "年老いた": ("年老いた",),
        "شاب": ("شاب",),
    }
    expected = [unit(np.stack([embed(text) for text in both])).sum(axis=0) for both in spellings.values()]
    found = load_encoder().multilingual.embed_text(list(spellings))
    np.testing.assert_allclose(found, unit(np.stack(expected)), atol=1e-4)


@pytest.fixture
def words(clip_workspace):
    return Words(load_encoder(), clip_workspace.store)


def test_a_pair_sorts_faces_by_age_in_each_language(words, data):
    with np.load(data / "reference" / "utkface.npz") as faces:
        vectors, ages = faces["embedding"][::8].astype(np.float32), faces["label"][::8]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    population = Population.of(vectors)
    for pair in [*typed(OTHER_SCRIPTS)[:4], *typed("Jung / Alt; joven / viejo; genç / yaşlı")]:
        given = Observations(prompts=[words.prompt(*pair).ends], vocabulary=words.vocabulary)
        assert spearmanr(vectors @ fit(given, population).direction, ages).statistic > 0.4, pair


def test_words_for_sharpness_mean_the_same_in_each_language(words):
    german, spanish = words.prompt("unscharf", "scharf"), words.prompt("nítido", "borroso")
    assert german.measure == spanish.swapped().measure == ("sharpness", 1)
    np.testing.assert_allclose(german.ends, spanish.swapped().ends, atol=1e-5)
    english = np.diff(words.prompt("blurry", "sharp").ends, axis=0)
    assert unit(np.diff(german.ends, axis=0)) @ unit(english).T > 0.7


def test_a_filter_finds_the_same_photos_in_each_language(sample, clip_workspace):
    album = Album.open(sample)
    cats = {path for path in album.catalog.paths if path.startswith("chelsea")}
    for text in ("кошка", "猫", "Katze", "un gato", "kedi"):
        found = set(album.rank("quality", only=Filter(text=text)).paths)
        assert len(found ^ cats) <= len(cats) // 5, text


@pytest.mark.parametrize(
    ("low", "high", "reason"), [("ወጣት", "ሽማግሌ", "cannot read"), ("老" * 300, "", "too long")]
)
def test_what_the_model_cannot_read_is_refused(words, low, high, reason):
    with pytest.raises(RankvizError, match=reason):
        words.prompt(low, high)


def test_other_encoders_read_every_language_themselves():
    assert [name for name in SPECS if load_encoder(name).multilingual] == ["clip-vit-b32"]


@pytest.fixture
def offline(monkeypatch):
    """The language model was never downloaded, and there is no network."""
    from huggingface_hub import try_to_load_from_cache

    def cached(repository, *names, **options):
        return (
            None
            if repository == CHECKPOINT.repository
            else try_to_load_from_cache(repository, *names, **options)
        )

    def unreachable(*_, **__):
        raise socket.gaierror

    load_encoder().download(Progress())
    monkeypatch.setitem(vars(load_encoder()), "multilingual", MultilingualEncoder(CHECKPOINT))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)


def test_english_needs_no_second_model(offline, words):
    expected = prompt_direction(load_encoder().embed_text, "blury café", "bokeh")
    np.testing.assert_array_equal(words.prompt("blury café", "bokeh").ends, expected)


@pytest.mark.parametrize(
    "options", [["--low-text", "暗", "--high-text", "亮"], ["--axis", "quality", "--only", "猫"]]
)
def test_offline_there_is_a_message_and_no_order(offline, clip_workspace, few_samples, capsys, options):
    message, rows, _ = run(capsys, "rank", few_samples, *options)
    assert "not English need a language model of 539 MB" in message
    assert rows == []


def test_the_download_is_reported_and_can_be_stopped(offline, clip_workspace, few_samples):
    progress = Progress(lambda status: "language model" in status.stage and progress.cancel())
    with pytest.raises(Cancelled):
        Album.open(few_samples, index=False).axis(high_text="亮", progress=progress)
