"""The HTML with which results show themselves in a notebook. It holds its pictures, and stays small."""

import base64
import html
import io
from collections.abc import Iterable

from PIL import Image

from rankviz.errors import printable

MOST_SHOWN = 12
_LARGEST = (1600, 3200)
_TILE = 128


def _text(text: str) -> str:
    """Between two dollar signs, a notebook would typeset a formula."""
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def paragraph(text: str) -> str:
    return f"<p>{_text(text)}</p>"


def picture(image: Image.Image, description: str, within: tuple[int, int] = _LARGEST) -> str:
    image.thumbnail(within, Image.Resampling.LANCZOS)
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    data, alt = base64.b64encode(jpeg.getvalue()).decode(), html.escape(printable(description))
    return f'<img src="data:image/jpeg;base64,{data}" alt="{alt}" style="max-width:100%">'


def gallery(captioned: Iterable[tuple[Image.Image, str]]) -> str:
    figures = "".join(
        f'<div style="width:{_TILE}px;overflow-wrap:anywhere;font-size:small">'
        f"{picture(image, caption, (_TILE, _TILE))}<br>{_text(caption)}</div>"
        for image, caption in captioned
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>'
