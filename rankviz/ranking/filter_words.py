"""What a filter's words ask for, and what they rule out. CLIP itself reads "no dogs" as "dogs"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rankviz.errors import RankvizError

_LONGEST = 300
_BEFORE = (
    r"not|no|without|except(?: for)?|excluding|neither|other than|(?:any|every)thing but|all but|\w+n['’]t"
    r"|ohne|kein(?:e[mnrs]?)?|nicht|außer|sin|excepto|ningun[ao]|ningún"
    r"|sans|pas de|sauf|senza|sem|não|zonder|geen"
    r"|без|не|нет|кроме|بدون|بلا|ليست?"
)
# Words in quotes are matched first, so that they are never split.
_NEGATION = re.compile(
    rf"""["“][^"”]*["”]|(\b(?:{_BEFORE})(?:\s+|$)|\bnon-|没有|沒有|不是|不含|不要)""", re.I
)
_AFTERWARDS = re.compile(
    r"(.+?)(?:[がの]?(?:なし|以外|ではない|いない)|\s(?:olmayan|olmadan|değil|yok|hariç))"
)
_NOBODY = re.compile(r"\b(?:nobody|no[ -]one)\b", re.I)
_EITHER = re.compile(r",|\b(?:n?or|oder|ni|или)\b", re.I)
_SAYS_PHOTOS = re.compile(r"\b(?:photo|picture|image)s\b", re.I)
_FILLER = (
    r"(?:photos?|pictures?|images?|(?:any|every)thing|any|all|only"
    r"|but|and|with|of|that|which|is|are|do|does|in it)"
)
_FILLER_AT_THE_ENDS = re.compile(rf"^(?:{_FILLER}(?:\s+|$))+|(?:\s+{_FILLER})+$", re.I)


@dataclass(frozen=True)
class FilterWords:
    wanted: str
    unwanted: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, without: Iterable[str] = ()) -> "FilterWords":
        asked = cls._read(text)
        more = (words for one in without for words in cls._read(f"no {one}").unwanted)
        return cls(asked.wanted, (*asked.unwanted, *more))

    @classmethod
    def _read(cls, text: str) -> "FilterWords":
        if len(text) > _LONGEST:
            raise RankvizError(f"A filter's words can have at most {_LONGEST} characters.")
        text = " ".join(text.split())
        if ruled_out := _AFTERWARDS.fullmatch(text):
            return cls("", (ruled_out[1],))
        plain = _NOBODY.sub("no people", text)
        negations = [match.span() for match in _NEGATION.finditer(plain) if match[1]]
        if not negations:
            return cls(text)
        edges = [0, *(edge for span in negations for edge in span), len(plain)]
        wanted, *rest = (plain[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        unwanted = tuple(filter(None, (_bare(one) for part in rest for one in _EITHER.split(part))))
        if not unwanted and not _bare(wanted):
            raise RankvizError("Say what to leave out, such as “no people”.")
        return cls(_bare(wanted), unwanted)

    @property
    def caption(self) -> str:
        wanted = f"Photos of {self.wanted}" if self.wanted else "Photos"
        if _SAYS_PHOTOS.search(self.wanted):
            wanted = f"Only {self.wanted}"
        return f"{wanted} without {' or '.join(self.unwanted)}" if self.unwanted else wanted


def _bare(words: str) -> str:
    return _FILLER_AT_THE_ENDS.sub("", words.strip(" ,;.")).strip(" ,;.")
