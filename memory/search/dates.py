"""The span of time that a query names: "yesterday", "two weeks ago", "in March", "2026-03-01"."""

import re
import time
from typing import NamedTuple

from dhee.store import times
from dhee.store.errors import UsageError
from dhee.store.search import terms
from dhee.store.times import DAY

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VAGUE = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SLACK = {"day": 1, "week": 4, "month": 12, "year": 120}  # days; "two weeks ago" is rarely fourteen days to the day

_COUNT = rf"(\d{{1,3}}|{'|'.join([*_COUNTS, *_VAGUE])})(?: of)?"
_UNIT = r"(day|week|month|year)s?"
_MONTH = f"({'|'.join(_MONTHS)})"
_ABOUT_TIME = """yesterday today night morning weekend last past ago happen happened work worked working done
    go went get got""".split()  # noqa: SIM905
_CJK = {"昨天": "yesterday", "昨日": "yesterday", "今天": "today", "今日": "today", "前天": "2 days ago"}
_CJK |= {"上周": "last week", "先週": "last week", "上个月": "last month", "先月": "last month", "去年": "last year"}
_CUES = ("day", "week", "month", "year", "sleep", "morning", "-", *(month[:3] for month in _MONTHS))
_ZONED = r"\b20\d\d-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z\b|[+-]\d\d:?\d\d\b)"  # a time in another zone
_SHORT_MONTH = r"\b(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)t?\b\.?"


class Span(NamedTuple):
    start: float
    end: float


def moment(now: object) -> float | None:
    """The time that a caller gives in the place of the present, if it gives one."""
    try:
        return None if now is None else times.parse(now)
    except ValueError:
        raise UsageError(f"now is {now!r}; give a datetime, an ISO time or Unix seconds") from None


def named_in(query: str, now: float) -> Span | None:
    text = " ".join([query.lower(), *(meaning for word, meaning in _CJK.items() if word in query)])
    if not any(cue in text for cue in _CUES):
        return None
    text = re.sub(_SHORT_MONTH, lambda short: next(m for m in _MONTHS if m.startswith(short[1])), text)
    try:
        zone = time.localtime(now).tm_gmtoff  # A day is the user's own.
        text = re.sub(_ZONED, lambda moment: times.day(times.parse(moment[0].upper()) + zone), text)
        span = _by_calendar(text, now + zone) or _by_distance(text, now + zone)
        return span and Span(span.start - zone, span.end - zone)
    except (ValueError, OverflowError):  # the 31st of February
        return None


def other_words(query: str) -> list[str]:
    """The words of a query that say more than its time, and that it asks what was done."""
    known = {*_MONTHS, *_WEEKDAYS, *_COUNTS, *_VAGUE, *_UNITS, *_ABOUT_TIME}
    return [w for w in terms.content_words(query) if not ({w, w.removesuffix("s")} & known or w[0].isdigit())]


def holds(query: str, span: Span) -> bool:
    """Whether only that time will do: the query names a day or a weekend, or says nothing but its time.

    A longer time beside a subject is often a vague memory, or is when the thing happened and not when it was told.
    """
    is_a_day = span.end - span.start <= 2 * DAY and not re.search(r"(?i)\btoday|\bthis morning|今", query)
    return is_a_day or not other_words(query)


def _by_calendar(text: str, now: float) -> Span | None:
    iso = re.search(r"\b(20\d\d)-(\d\d)(?:-(\d\d))?(?!\d)(?:t|\b)", text)
    worded = any(month in text for month in _MONTHS) and re.search(
        rf"\b(in |on |during |last |of )?(?:the )?(?:(\d\d?)(?:st|nd|rd|th)? (?:of )?)?{_MONTH}\b"
        r"(?: (\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (20\d\d))?",
        text,
    )
    if iso:
        year, month, day = int(iso[1]), int(iso[2]), int(iso[3] or 0)
    elif worded and any(worded.group(1, 2, 4, 5)):  # A bare "may" or "march" is a verb.
        year, month, day = int(worded[5] or 0), _MONTHS.index(worded[3]) + 1, int(worded[2] or worded[4] or 0)
    else:
        return None
    from datetime import UTC, datetime

    today = datetime.fromtimestamp(now, UTC)
    year = year or today.year - ((month, day) > (today.month, today.day))
    start = datetime(year, month, day or 1, tzinfo=UTC).timestamp()
    if day:
        return Span(start, start + DAY)
    return Span(start, datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp())


def _by_distance(text: str, now: float) -> Span | None:
    today = now - now % DAY

    def days_back(most: float, least: float) -> Span:
        return Span(today - most * DAY, today + (1 - least) * DAY)

    if "ago" in text and (found := re.search(rf"\b{_COUNT} {_UNIT} ago\b", text)):
        days = _number(found[1]) * _UNITS[found[2]]
        slack = _SLACK[found[2]] * (2 if found[1] in ("couple", "few", "several") else 1)
        return days_back(days + slack, days - slack)
    if re.search(r"\byesterday\b|\blast night\b", text):
        return days_back(1, 1)
    if re.search(r"\btoday\b|\bthis morning\b", text):
        return days_back(0, 0)
    if not any(word in text for word in ("last ", "past ", "this ", "on ")):
        return None
    weekday = int(today // DAY + 3) % 7
    if found := re.search(rf"\b(?:last|past|on) ({'|'.join(_WEEKDAYS)}|weekend)\b", text):
        ago = (weekday - _WEEKDAYS.index(found[1].replace("weekend", "sunday"))) % 7 or 7
        return days_back(ago + (found[1] == "weekend"), ago)
    if found := re.search(rf"\b(the )?(last|past|this) (?:{_COUNT} )?{_UNIT}\b", text):
        days = _number(found[3] or "1") * _UNITS[found[4]]
        the_one_before = found[2] == "last" and not found[1] and not found[3]
        return days_back(2 * days, 1) if the_one_before else days_back(days, 0)
    return None


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _VAGUE.get(word) or _COUNTS.index(word) + 1
