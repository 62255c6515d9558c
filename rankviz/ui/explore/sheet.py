"""Strips and sheets as files."""

import io
from typing import Literal

from starlette.responses import Response

from rankviz.ui.endpoints import download, endpoint
from rankviz.ui.session.session import Session


@endpoint("query", locks=False, visitors=True)
def sheet(session: Session, format: Literal["png", "pdf"], draft: bool = False) -> Response:
    from rankviz.export.strip import Sheet

    axes = [session.axis] if draft else session.drafts.sheet
    with session.lock:
        rankings = [session.rank(axis) for axis in axes]
    buffer = io.BytesIO()
    Sheet([ranking.strip() for ranking in rankings]).save(buffer, format)
    return download(buffer.getvalue(), f"{'strip' if draft else 'sheet'}.{format}")
