"""Words → directions."""

import functools
from collections.abc import Sequence

import numpy as np

from rankviz.axes.evidence import Prompt, Start
from rankviz.axes.measure_words import MeasureWords
from rankviz.axes.presets import PRESETS, Preset
from rankviz.axes.prompts import ENGLISH, OTHER_LANGUAGES, Templates, prompt_direction, vocabulary_directions
from rankviz.encoders import Encoder
from rankviz.encoders.language import is_english
from rankviz.errors import RankvizError, printable
from rankviz.ranking.junk.looks import Looks
from rankviz.ranking.subjects import Rivals, Subject
from rankviz.store.index import Store

MAX_PROMPT = 300
_TEXTS_REMEMBERED = 64


class Words:
    def __init__(self, encoder: Encoder, store: Store, templates: Templates = ENGLISH) -> None:
        """`store` keeps the vectors of rankviz's own phrases."""
        self.encoder, self._store, self._templates = encoder, store, templates
        self._embedded_texts = functools.lru_cache(_TEXTS_REMEMBERED)(encoder.embed_text)
        self._measures = MeasureWords(self._embed_fixed_phrases) if encoder.model_spec.checkpoint else None

    def in_language_of(self, *texts: str) -> "Words":
        """These words, or those of the text tower that can read the texts. It may need downloading."""
        return self if not self._multilingual or is_english(*map(_tidied, texts)) else self._multilingual

    @functools.cached_property
    def _multilingual(self) -> "Words | None":
        encoder = self.encoder.multilingual
        return Words(encoder, self._store, OTHER_LANGUAGES) if encoder else None

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        """What people type is never stored."""
        return self._embedded_texts(tuple(texts))

    def _embed_fixed_phrases(self, texts: Sequence[str]) -> np.ndarray:
        known = self._store.texts(self.encoder.key, texts)
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            fresh = dict(zip(new, self.encoder.embed_text(new), strict=True))
            self._store.commit_texts(self.encoder.key, fresh)
            known |= fresh
        return np.stack([known[text] for text in texts])

    def prompt(self, low: str, high: str) -> Prompt:
        low, high = _tidied(low), _tidied(high)
        if not low and not high:
            raise RankvizError("The prompts are empty. Describe at least one end, such as “crowded”.")
        if low.casefold() == high.casefold():
            raise RankvizError(f"Both prompts say “{high}”. Describe the two ends differently.")
        words = self.in_language_of(low, high)
        ends = prompt_direction(words.embed_text, low, high, words._templates)
        measure = self._measures.meant(low, high, ends) if self._measures else None
        if measure and words is not self:  # CLIP's own tower knows photographers' terms far better
            name, sign = measure
            ends = prompt_direction(self._embed_fixed_phrases, *PRESETS[name].prompts[0])[::sign]
        return Prompt(low, high, ends, measure)

    def subject(self, text: str, within: str = "") -> Subject:
        """`within` is all that was typed, which tells the language better than a part of it."""
        words = self.in_language_of(within or text)
        [embedded] = words.embed_text([words._templates.subject.format(_tidied(text))])
        return words._rivals.subject(embedded)

    @functools.cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self._embed_fixed_phrases, self._templates.subject, self.encoder.cut_offs.subject)

    @functools.cached_property
    def looks(self) -> Looks:
        return Looks(self._embed_fixed_phrases if self.encoder.has_text else None)

    @functools.cached_property
    def vocabulary(self) -> np.ndarray | None:
        return vocabulary_directions(self._embed_fixed_phrases) if self.encoder.has_text else None

    def start_from_prompts(self, preset: Preset) -> Start:
        return preset.from_prompts(
            [prompt_direction(self._embed_fixed_phrases, *pair) for pair in preset.prompts], self.vocabulary
        )


def _tidied(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT:
        raise RankvizError(f"A prompt can have at most {MAX_PROMPT} characters.")
    return printable(" ".join(prompt.split()))
