"""Times as they are read and shown. They are kept as Unix seconds, and shown in UTC."""

import re
import time

DAY = 86_400
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_AGO = r"(\d{1,9}(?:\.\d+)?) ?(s|m|h|d|w|(?:sec|second|min|minute|hr|hour|day|week)s?)(?: ago)?"


def iso(at: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(at))


def parse(value: object, *, local: bool = False) -> float:
    """Read ISO 8601, a datetime or Unix time, or raise ValueError. A time with no zone is UTC, unless `local`."""
    from datetime import UTC, datetime

    if isinstance(value, str) and re.fullmatch(r"@?\d{9,}(\.\d+)?", value.strip()):
        value = float(value.strip().lstrip("@"))
    if isinstance(value, str):
        value = datetime.fromisoformat(re.sub(r"(?i) ?(z|utc)$", "Z", value.strip()))
    if isinstance(value, datetime):
        value = (value if value.tzinfo or local else value.replace(tzinfo=UTC)).timestamp()
    elif isinstance(value, int | float) and value > 1e11:
        value /= 1000  # milliseconds
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 9e9:
        raise ValueError(f"{value!r} is not a time")
    return float(value)


def parse_past(text: str, now: float) -> float:
    """Read a span before `now`, such as `10m` or `2 hours ago`, or else a local time as `parse` does."""
    if span := re.fullmatch(_AGO, text.strip().lower()):
        return now - float(span[1]) * _SECONDS[span[2][0]]
    return parse(text, local=True)


def local_day(at: float) -> str:
    """The day in the user's own zone."""
    return time.strftime("%Y-%m-%d", time.localtime(at))
