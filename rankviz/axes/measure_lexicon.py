"""What a prompt says of the measures of pixels, word by word."""

import re
from importlib.resources import files
from typing import NamedTuple


class Reading(NamedTuple):
    """One end of a prompt."""

    amounts: dict[str, list[float]]  # for each measure, what each word says: above 0 is more of it
    certain: set[str]  # the measures named by a word that can mean nothing else
    other_words: set[str]


class Lexicon:
    def __init__(self) -> None:
        text = (files("rankviz.axes") / "measure_lexicon.txt").read_text("utf-8")
        lists = {
            heading: [word.replace("_", " ") for word in words.split()]
            for heading, words in re.findall(r"\[(.+)\]([^\[]+)", text)
        }
        self._reversing, fillers = lists.pop("reversing"), lists.pop("fillers")
        self._measures = list(dict.fromkeys(heading.split()[1] for heading in lists))
        self._senses: dict[str, list[tuple[str, float, bool]]] = {}
        for heading, words in lists.items():
            way, measure = heading.split()
            for word in words:
                amount = (1 if way == "more" else -1) * (0.5 if "?" in word else 1)
                self._senses.setdefault(word.rstrip("!?"), []).append((measure, amount, "!" in word))
        known = "|".join(sorted({*self._senses, *self._reversing, *fillers}, key=len, reverse=True))
        self._term = re.compile(rf"({known})(?:s|e?r|e?st|ish|ly|ness|的|な)?\b|(\w+)")

    def read(self, text: str) -> Reading:
        text = " ".join(re.findall(r"\w+", text.casefold()))
        reading, sign = Reading({measure: [] for measure in self._measures}, set(), set()), 1
        for known, other in self._term.findall(text.replace("colour", "color").replace("grey", "gray")):
            if other:
                reading.other_words.add(other)
            elif known in self._reversing:
                sign = -1
            elif known in ("and", "but"):
                sign = 1
            for measure, amount, is_certain in self._senses.get(known, ()):
                reading.amounts[measure].append(sign * amount)
                if is_certain:
                    reading.certain.add(measure)
        return reading
