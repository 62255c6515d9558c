"""Google Takeout's JSON sidecars: which is whose, and what each says."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec

from rankviz.errors import RankvizError
from rankviz.photos.clock import as_datetime, plausible_seconds
from rankviz.reading import plain_file

_LARGEST = 1_000_000
_SUPPLEMENT = "supplemental-metadata"
_CUT_BYTES = 43  # names are cut at 46, less a copy's number or a part of a letter
_UPLOAD_SECONDS = 60
_COPY = re.compile(r"\(\d+\)\Z")
# “-edited” in the account's language: by its root in Latin letters, and any word in another script.
_EDITED = re.compile(
    r"-(?:(?:ha |di|telah di)?(?:edit(?:ed|ad[oa]|at[aăo]?|iert|ovan\w*)?"  # not “Edith” or “editorial”
    r"|(?:edyt|modifi|redi[gģ]|redag|bearbeit|bewerk|muokat|muudet|uprav|ure[đdj]"
    r"|szerkeszt|düzenle|sunting|đã chỉnh)[^\d-]*)|effects|smile|mix|[^\0-\u036f]+)\Z"
)


class Record(msgspec.Struct, frozen=True, array_like=True):
    utc: float | None = None
    is_upload_time: bool = False  # which Google gives a photo when it finds no date
    people: tuple[str, ...] = ()
    favourite: bool = False


class _Time(msgspec.Struct, frozen=True):
    timestamp: float | None = None


class _Person(msgspec.Struct):
    name: str = ""


class _Sidecar(msgspec.Struct, rename="camel"):
    title: str = ""
    photo_taken_time: _Time | None = None
    creation_time: _Time | None = None
    people: list[_Person] | None = None
    favorited: bool | None = None


def read_sidecar(file: str) -> tuple[str, Record]:
    """The photo's name when it was uploaded, and the rest. Damaged JSON, or another program's, is empty."""
    with suppress(RankvizError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError):
        with plain_file(file).open(encoding="utf-8-sig") as stream:
            said = msgspec.json.decode(stream.read(_LARGEST), type=_Sidecar, strict=False)
        if said.photo_taken_time:
            utc = plausible_seconds(as_datetime(said.photo_taken_time.timestamp or 0))
            uploaded = said.creation_time.timestamp if said.creation_time else None
            is_upload_time = bool(utc and uploaded and abs(utc - uploaded) <= _UPLOAD_SECONDS)
            people = tuple(person.name for person in said.people or ())
            return said.title, Record(utc, is_upload_time, people, bool(said.favorited))
    return "", Record()


class Pairing:
    """Of one folder. The sidecar of `a(1).jpg` is `a.jpg(1).json` or `a.jpg.supplemental-metadata(1).json`.

    Either may be cut short anywhere before the number.
    """

    def __init__(self, sidecars: Iterable[str], title_of: Callable[[str], str]) -> None:
        self._title_of = title_of
        self._whole: dict[tuple[str, str], str] = {}
        self._by_stem: dict[tuple[str, str], str] = {}
        self._cut: dict[str, dict[str, str]] = {}
        for sidecar in sorted(sidecars):
            base, copy = _without_copy(_folded(sidecar).removesuffix(".json"))
            name, dot, last = base.rpartition(".")
            if dot and _SUPPLEMENT.startswith(last):
                base, copy = (name, copy) if copy else _without_copy(name)
            elif len(base.encode(errors="replace")) >= _CUT_BYTES:
                self._cut.setdefault(base, {})[copy] = sidecar
            self._whole[base, copy] = sidecar
            self._by_stem.setdefault((base.rpartition(".")[0], copy), sidecar)
        self._cut_lengths = sorted(set(map(len, self._cut)), reverse=True)

    def sidecar_of(self, photo: str) -> str | None:
        stem, _, suffix = _folded(photo).rpartition(".")
        if found := self._named(stem, suffix):
            return found
        base, copy = _without_copy(stem)
        original = _EDITED.sub("", base)
        if original == base and len(photo.encode(errors="replace")) >= _CUT_BYTES:
            original = re.sub(r"-[^\d-]*\Z", "", base)  # the word for “edited” may be cut short too
        if original == base or not original:
            return None
        # An edit of a HEIC or RAW file is a JPEG.
        return self._named(original + copy, suffix) or self._by_stem.get(_without_copy(original + copy))

    def _named(self, stem: str, suffix: str) -> str | None:
        if found := self._whole.get((f"{stem}.{suffix}", "")):
            return found
        base, copy = _without_copy(stem)
        name = f"{base}.{suffix}"
        return self._whole.get((name, copy)) or self._cut_from(name, copy) or self._whole.get((base, copy))

    def _cut_from(self, name: str, copy: str) -> str | None:
        """Names that differ only after the cut get numbered sidecars, which their titles tell apart."""
        rivals = next(filter(None, (self._cut.get(name[:length]) for length in self._cut_lengths)), {})
        start = _letters(name.rpartition(".")[0])
        titled = [one for one in rivals.values() if _letters(self._title_of(one)).startswith(start)]
        return titled[0] if len(titled) == 1 and not copy else rivals.get(copy)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _letters(name: str) -> str:
    """Takeout writes _ for some signs of a title."""
    return re.sub(r"[\W_]", "", _folded(name))


def _without_copy(stem: str) -> tuple[str, str]:
    copy = _COPY.search(stem) if stem.endswith(")") else None
    return (stem[: copy.start()], copy[0]) if copy else (stem, "")
