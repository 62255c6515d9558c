"""Dates as people type them."""

import re
from datetime import UTC, datetime, timedelta

from rankviz.errors import RankvizError

_DATE_FORMATS = {
    "year": ("%Y",),
    "month": ("%Y %m", "%m %Y", "%B %Y", "%b %Y"),
    "day": ("%Y %m %d", "%Y%m%d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
}


def period(typed: str) -> tuple[float, float]:
    """The first second of a year, month or day as people type them, and the first second after it."""
    words, readings = " ".join(re.split(r"[\s,./:-]+", typed.strip())).strip(), set()
    for unit, formats in _DATE_FORMATS.items():
        for format in formats:
            try:
                start = datetime.strptime(words, format).replace(tzinfo=UTC)
                later = start + timedelta({"year": 366, "month": 31, "day": 1}[unit])
            except (ValueError, OverflowError):
                continue
            if format != "%Y%m%d" or len(words) == 8:
                readings.add(
                    (start.timestamp(), (later if unit == "day" else later.replace(day=1)).timestamp())
                )
    if len(readings) != 1:
        trouble = "could be day first or month first" if readings else "is not a date"
        raise RankvizError(f"“{typed}” {trouble}. Write it as 2021, 2021-06 or 2021-06-30.")
    return readings.pop()
