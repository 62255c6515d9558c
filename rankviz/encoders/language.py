"""Whether what someone typed is English, from how often each language uses its words.

Detectors that go by spelling cannot tell "jung" from English, or "bokeh" from Indonesian. Frequencies are on
the Zipf scale: 3 is once in a million words, and each 1 more is ten times as often.
"""

import functools
import gzip
import importlib.metadata
import unicodedata
from collections.abc import Collection
from pathlib import Path

import msgspec
import regex

# The multilingual model's languages in Latin script that wordfreq has, and by how much one must lead English
# over all the words. Each is one more way to match by chance, so the less spoken ones need more.
_MUCH_SPOKEN, _LESS_SPOKEN = "de es fr it pt tr", "ca cs da fi hu id lt lv ms nb nl pl ro sh sk sl sv vi"
_LEAD_NEEDED = dict.fromkeys(_MUCH_SPOKEN.split(), 2.0) | dict.fromkeys(_LESS_SPOKEN.split(), 3.5)

_UNKNOWN = 1.0
_TOO_RARE = 2.0  # to speak for another language
_STRAY = 2.3  # below it, the English list holds mostly typos and other languages' words
_UNUSUAL = 3.0  # wordfreq's small lists end here
_EVERYDAY = 4.0
_PARTICLE = (
    5.5  # no word leads English by going higher: English nouns look like others' particles, as "pie" does
)
_HIGHEST, _BANDS_PER_STEP = 9, 100
_LANGUAGES_OF_A_NAME = 5
_GAP_OF_A_LOANWORD, _GAP_OF_A_NAME = 2.2, 3.0  # how much commoner it may be at home: "crème", "München"

_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]*")
# One letter of an alphabet may be a symbol: "π", "Sony α7".
_OTHER_SCRIPT = regex.compile(r"[\p{Han}\p{Hangul}]|(?:[^\P{L}\p{Latin}\p{Common}]\p{M}*){2}")


def lower_case(text: str) -> str:
    """With "ç" as one character, and the Turkish "İ" as a plain "i"."""
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


@functools.lru_cache(256)
def is_english(*texts: str) -> bool:
    """Judges the texts as a whole: "hell" is English, but not beside "dunkel". In doubt, they are English."""
    if any(map(_OTHER_SCRIPT.search, texts)):
        return False
    typed = [_WORD.findall(unicodedata.normalize("NFKC", text)) for text in texts]
    words = {lower_case(word) for text in typed for word in text}
    english = _frequencies(words, "en", "small")
    if min(english.values(), default=_EVERYDAY) >= _EVERYDAY:
        return True
    if min(english.values()) == _UNKNOWN:
        english = _frequencies(words, "en", "best")
    size = "best" if min(english.values()) < _STRAY else "small"  # the larger lists take a second
    others = {language: _frequencies(words, language, size) for language in _LEAD_NEEDED}
    capitalised = _capitalised(typed)
    names = {
        word
        for word in capitalised
        if english[word] >= _STRAY
        and sum(other[word] >= _UNUSUAL for other in others.values()) >= _LANGUAGES_OF_A_NAME
    }
    words -= {
        word
        for word in words
        if _is_borrowed(
            word, english[word], max(other[word] for other in others.values()), word in capitalised
        )
    }
    for language, needed in _LEAD_NEEDED.items():
        counted = words if language == "de" else words - names  # German nouns have capitals too: "Kinder"
        if sum(_lead(others[language][word], english[word]) for word in counted) >= needed:
            return False
    return True


def _is_borrowed(word: str, english: float, at_home: float, has_capital: bool) -> bool:
    """English writes accents only on names and loanwords, and more often than foreign text strays into it."""
    widest_gap = _GAP_OF_A_NAME if has_capital else _GAP_OF_A_LOANWORD
    return not word.isascii() and english >= _TOO_RARE and at_home - english < widest_gap


def _lead(other: float, english: float) -> float:
    """A word that clearly belongs to one side counts for 1 more."""
    lead = min(other, max(english, _PARTICLE)) - english
    return lead + (english < _STRAY and lead >= 1.5) - (english >= _EVERYDAY and lead <= -1)


def _capitalised(typed: list[list[str]]) -> set[str]:
    """In a pair of single words, capitals are only a phone's keyboard: "Joven", "Viejo"."""
    if [len(text) for text in typed] == [1, 1]:
        return set()
    return {lower_case(word) for text in typed for word in text if word.istitle()}


def _frequencies(words: Collection[str], language: str, size: str) -> dict[str, float]:
    bands, found = _bands(language, size), {}
    for word in words:
        spelt = (
            word if language == "en" else word.casefold()
        )  # "groß" is listed as "gross", but is no English
        at = bands.find(f" {spelt} ".encode())
        found[word] = _UNKNOWN if at < 0 else _HIGHEST - bands.count(b"\n", 0, at) / _BANDS_PER_STEP
    return found


@functools.cache
def _bands(language: str, size: str) -> bytes:
    """A line for each frequency, falling. wordfreq's own look-up would keep millions of strings."""
    # Importing wordfreq would take a sixth of a whole `rankviz rank`, so its lists are read directly.
    data = Path(str(importlib.metadata.distribution("wordfreq").locate_file("wordfreq/data")))
    large = data / f"large_{language}.msgpack.gz"
    file = large if size == "best" and large.exists() else data / f"small_{language}.msgpack.gz"
    lowest = _UNKNOWN if language == "en" else _TOO_RARE
    bands = msgspec.msgpack.decode(gzip.decompress(file.read_bytes()))[1:]  # after the header
    kept = bands[: round((_HIGHEST - lowest) * _BANDS_PER_STEP)]
    return "\n".join(f" {' '.join(band)} " for band in kept).encode()
