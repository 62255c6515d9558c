"""Capture times are seconds since 1970 on the local clock, with no time zone, as cameras record them."""

import time
from datetime import datetime, timedelta

DAY = 86_400
_EPOCH, _FIRST_PHOTOGRAPH = datetime(1970, 1, 1), 1826


def as_datetime(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def plausible_seconds(moment: datetime) -> float | None:
    seconds = (moment - _EPOCH).total_seconds()
    # A clock that was never set shows the epoch, shifted by its time zone.
    is_unset = 0 <= seconds < DAY or (-DAY / 2 <= seconds < 0 and seconds % 900 == 0)
    is_possible = moment.year >= _FIRST_PHOTOGRAPH and seconds <= time.time() + DAY
    return seconds if is_possible and not is_unset else None


def local_clock(utc: float) -> float:
    """What the clocks in this computer's time zone showed."""
    return utc + time.localtime(max(utc, DAY)).tm_gmtoff  # Windows knows no zone before 1970
