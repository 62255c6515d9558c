"""A report's sections as HTML. All text is escaped here."""

import json
from collections.abc import Callable
from html import escape

from rankviz.errors import printable
from rankviz.evaluation.sections import Figure, Section, Strips, Table

_FLAG_NOTE = "† Our data, budget or encoders differ from the paper's."


def note_of(section: Section) -> str:
    cells = [cell for row in section.rows for cell in row] if isinstance(section, Table) else []
    flagged = any(isinstance(cell, Figure) and "†" in cell.published_text for cell in cells)
    return f"{section.note} {_FLAG_NOTE * flagged}".strip()


def _text(value: str) -> str:
    return escape(printable(value))


def _cell(value: str | Figure) -> str:
    if isinstance(value, str):
        return f"<td>{_text(value)}</td>"
    return f'<td class="figure">{value.ours_text} <small>{value.published_text}</small></td>'


def html_section(section: Section, photo_url: Callable[[str], str]) -> str:
    if isinstance(section, Table):
        header = "".join(f"<th>{_text(column)}</th>" for column in section.columns)
        rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in section.rows)
        kind, content = "table", f'<div class="scrolls"><table><tr>{header}</tr>{rows}</table></div>'
    elif isinstance(section, Strips):
        kind, content = "strips", ""
        for caption, ids in section.rows:
            photos = "".join(f'<img alt="" src="{escape(photo_url(id))}">' for id in ids)
            content += f"<figure><figcaption>{_text(caption)}</figcaption><div>{photos}</div></figure>"
    else:
        kind = "small" if any(trace.get("type") == "heatmap" for trace in section.figure["data"]) else "wide"
        content = f'<div class="chart" data-figure="{escape(json.dumps(section.figure))}"></div>'
    heading, note = f"<h3>{_text(section.title)}</h3>", f"<p>{_text(note_of(section))}</p>"
    return f'<section class="is-{kind}">{heading}{content}{note}</section>'
