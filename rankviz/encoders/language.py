"""Whether what someone typed is English."""

import unicodedata

import regex

# One letter of an alphabet may be a symbol: "π", "Sony α7".
_OTHER_SCRIPT = regex.compile(r"[\p{Han}\p{Hangul}]|(?:[^\P{L}\p{Latin}\p{Common}]\p{M}*){2}")


def lower_case(text: str) -> str:
    """With "ç" as one character, and the Turkish "İ" as a plain "i"."""
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


def is_english(*texts: str) -> bool:
    return not any(map(_OTHER_SCRIPT.search, texts))
