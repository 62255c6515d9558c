"""Tables as LaTeX that fits the page, and that any engine compiles with its standard fonts."""

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from rankviz.errors import printable
from rankviz.evaluation.rendering import note_of
from rankviz.evaluation.sections import Figure, Table

_LINES_A_PAGE = 32
_LETTERS_A_LINE = 22
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_CYRILLIC = (
    dict(zip("абвгдезийклмнопрстуфыэіґўјћ", "abvgdeziyklmnoprstufyeigujc", strict=True))
    | {"ё": "yo", "ж": "zh", "х": "kh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ъ": "''", "ь": "'"}
    | {"ю": "yu", "я": "ya", "ї": "yi", "є": "ye", "ђ": "dj", "љ": "lj", "њ": "nj", "џ": "dz"}
)
_SPELLINGS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"[": "{[}", "*": "{*}", "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'"}
    | {"†": r"$^\dagger$", "±": r"$\pm$", "→": r"$\to$", "↓": r"$\downarrow$", "τ": r"$\tau$"}
    | {"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}"}
    | _CYRILLIC
    | {letter.upper(): latin.capitalize() for letter, latin in _CYRILLIC.items()}
)


def latex_tables(tables: Sequence[Table]) -> str:
    floats = (text for table in tables for text in _floats(table))
    return "% Needs \\usepackage{booktabs,graphicx}.\n" + "\n".join(floats)


def _spelt(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not letter.isascii():
        return f"{{[}}U+{ord(character):04X}]"
    for mark in filter(_ACCENTS.__contains__, marks):
        letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
    return letter


def _text(text: str) -> str:
    return "".join(map(_spelt, unicodedata.normalize("NFC", " ".join(printable(text).split()))))


def _lines(cell: str | Figure) -> list[str]:
    if isinstance(cell, Figure):
        return list(filter(None, [cell.ours_text, cell.published_text]))
    return textwrap.wrap(cell, _LETTERS_A_LINE, break_on_hyphens=False) or [""]


def _row(cells: Sequence[str | Figure]) -> str:
    def stacked(lines: list[str]) -> str:
        text = r"\\".join(map(_text, lines))
        return text if len(lines) == 1 else rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}"

    return " & ".join(stacked(_lines(cell)) for cell in cells) + r" \\"


def _pages(table: Table) -> Iterator[list[str]]:
    """A float cannot break across pages."""
    page: list[str] = []
    used = 0
    for row in table.rows:
        height = max(len(_lines(cell)) for cell in row)
        if page and used + height > _LINES_A_PAGE:
            yield page
            page, used = [], 0
        page.append(_row(row))
        used += height
    yield page


def _floats(table: Table) -> Iterator[str]:
    for number, rows in enumerate(_pages(table)):
        caption = f"{table.title}, continued." if number else f"{table.title}. {note_of(table)}"
        lines = [
            rf"\begin{{table}}[htbp]\centering\small\sloppy\caption{{{_text(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}{'l' * len(table.columns)}@{{}}}}\toprule",
            _row(table.columns),
            r"\midrule",
            *rows,
            r"\bottomrule\end{tabular}}\end{table}",
        ]
        yield "\n".join(lines) + "\n"
