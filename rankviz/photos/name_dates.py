"""The date that a messenger, a phone or a screenshot tool put in a file's name."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

from rankviz.photos.clock import local_clock, plausible_seconds

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAYS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}(?P<gap>[-_. ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{{6}}|\d{{9}})?(?!\d))",
        rf"(?<!\d){_YEAR}[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        rf"(?<![a-z]){_MONTH_NAME}[-_ ](?P<day>\d\d?),?[-_ ]{_YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)[-_ ]{_MONTH_NAME}[-_ ]{_YEAR}(?!\d)",
        # Day first: with dots, or after the @ of Telegram's exports, or where no month is so high.
        rf"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.{_YEAR}(?!\d)",
        rf"(?:@|(?<!\d)(?=1[3-9]|[23]\d))(?P<day>\d\d)[-_](?P<month>\d\d)[-_]{_YEAR}(?!\d)",
        rf"(?<!\d)(?P<month>\d\d?)[-_](?P<day>1[3-9]|[23]\d)[-_]{_YEAR}(?!\d)",
    )
]
_TIME = re.compile(
    r"(?P<words>[-_ ,t]{0,3}|,? ?\D{1,9} |\s?[上下午前後]{2})"  # “at”, in any language
    r"(?:(\d\d?)[-_.: h](\d\d)[-_.: m](\d\d)(?:[-_.](\d{3}))?|(\d\d)(\d\d)(\d\d)(\d{3})?)(?!\d)"
    r"(?:[ _]?(?P<half>[ap])\.? ?m(?![a-z]))?"
)
_SINCE_1970 = re.compile(
    r"(?:fb_img_|mmexport|wx_camera_|micromsg\.|line_|screenshot_)(1\d{9})(\d{3})?(?!\d)"
)
_SERIAL = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"  # a UUID
    r"|(?<![\da-z])(?=\d*[a-f]+\d+[a-f])[\da-f]{12,}(?![\da-z])"  # a hash
    r"|\d+_(?:[\da-f]{10}|\d+_\d+)_[a-z]\b"  # Flickr's and Facebook's numbers
)


def date_in_name(name: str) -> float | None:
    """On the local clock. A day with no time is its midnight."""
    stem = _SERIAL.sub("/", unicodedata.normalize("NFKC", name.rpartition(".")[0]).lower())
    if stamp := _SINCE_1970.match(stem):
        return local_clock(float(f"{stamp[1]}.{stamp[2] or 0}"))
    for pattern in _DAYS:
        for found in pattern.finditer(stem):
            if (moment := _moment(found, stem[found.end() :])) and (seconds := plausible_seconds(moment)):
                return local_clock(seconds) if stem.startswith("pxl_") else seconds  # Pixels name in UTC
    return None


def _moment(found: re.Match[str], rest: str) -> datetime | None:
    month = _MONTHS.index(found["month"]) + 1 if found["month"] in _MONTHS else int(found["month"])
    try:
        day = datetime(int(found["year"]), month, int(found["day"]))
    except ValueError:
        return None
    if time := _TIME.match(rest):
        hour, minute, second, milliseconds = (
            int(time[group] or time[group + 4] or 0) for group in range(2, 6)
        )
        if time["half"] == "p" or re.search("下午|午後|오후", time["words"]):
            hour = hour % 12 + 12
        elif time["half"] == "a" or re.search("上午|午前|오전", time["words"]):
            hour %= 12
        with suppress(ValueError):
            return day.replace(hour=hour, minute=minute, second=second, microsecond=1000 * milliseconds)
    return None if rest[:1].isdigit() else day  # more digits that are no time make it a serial number
