import numpy as np
import pytest

from rankviz.axes.measure_words import MeasureWords
from rankviz.axes.prompts import prompt_direction
from rankviz.encoders import load_encoder
from tests.support.encoders import WordyColours


@pytest.fixture(scope="module")
def embed():
    return load_encoder().embed_text


@pytest.fixture(scope="module")
def words(embed):
    return MeasureWords(embed)


@pytest.mark.parametrize(
    ("low", "high", "measure"),
    [
        ("dim", "well lit", "brightness"),
        ("Under-exposed", "OVEREXPOSED", "brightness"),
        ("a dark photo", "a bright photo", "brightness"),
        ("dark colours", "light colours", "brightness"),
        ("not bright", "", "brightness"),
        ("dunkel", "hell", "brightness"),
        ("cool light", "warm light", "warmth"),
        ("bluish", "golden", "warmth"),
        ("cool white balance", "warm white balance", "warmth"),
        ("washed out", "vivid", "colourfulness"),
        ("black and white", "colorful", "colourfulness"),
        ("dull colors", "bright colors", "colourfulness"),
        ("flat", "punchy", "contrast"),
        ("", "high contrast", "contrast"),
        ("out of focus", "in focus", "sharpness"),
        ("soft", "crisp", "sharpness"),
        ("a blurry dog", "a sharp dog", "sharpness"),
    ],
)
def test_ordinary_wordings_find_their_measure_either_way_round(words, embed, low, high, measure):
    ends = prompt_direction(embed, low, high)
    assert words.meant(low, high, ends) == (measure, 1)
    assert words.meant(high, low, ends[::-1]) == (measure, -1)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("a dark mood", ""),
        ("", "a warm smile"),
        ("", "a bright child"),
        ("", "a sharp knife"),
        ("dark hair", "blond hair"),
        ("dark curtains", "bright curtains"),
        ("cold weather", "hot weather"),
        ("uncool", "cool"),
        ("light", "heavy"),
        ("low quality", "high quality"),
        ("cat", "dog"),
    ],
)
def test_wordings_about_something_else_are_refused(words, embed, low, high):
    assert words.meant(low, high, prompt_direction(embed, low, high)) is None


def test_unlisted_words_are_understood_from_their_vectors(words, embed):
    assert words.meant("pimeä", "kirkas", prompt_direction(embed, "dark", "bright")) == ("brightness", 1)
    assert words.meant("terävä", "sumea", prompt_direction(embed, "sharp", "blurry")) == ("sharpness", -1)
    assert words.meant("nuori", "vanha", prompt_direction(embed, "young", "old")) is None


def test_what_people_type_is_never_embedded_as_a_fixed_phrase():
    asked = []

    def embed_fixed(texts):
        asked.extend(texts)
        return WordyColours().embed_text(texts)

    MeasureWords(embed_fixed).meant("my secret", "your secret", np.eye(2, 13))
    assert asked and not any("secret" in text for text in asked)
