"""Dates out of text, as ISO 8601. A date in digits is read in every order that it could be meant.

dateparser guesses at whatever a text leaves open, and takes milliseconds a value, so it is asked only for
the month or the weekday that a word names.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache

from wrapind.rules.model import DateOrder
from wrapind.types.numbers import LONGEST, NotConverted
from wrapind.types.words import stranger_by_date

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name: number for number, full in enumerate(_MONTHS.split(), 1) for name in (full, full[:3])}
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|[º°.])?"
_MONTH = r"(?P<m>[^\W\d_]{3,})\.?"
_NAMED = [
    re.compile(rf"(?<!\d){shape}(?!\d)", re.IGNORECASE)
    for shape in (
        rf"(?P<y>\d{{4}})\.?[ /-]{_MONTH}[ /-]{_DAY}",
        rf"{_DAY}[ /-]?(?:de |of )?{_MONTH},?[ /-]?(?:del? )?'?(?P<y>\d{{4}}|\d\d)",
        rf"{_MONTH}[ /-]{_DAY}(?:, ?|[ /-])'?(?P<y>\d{{4}}|\d\d)",
    )
]
_IN_DIGITS = re.compile(r"(?<!\d)(\d{4}|\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?!\d)|^(\d{4})(\d\d)(\d\d)$")
_SINCE_1970 = re.compile(r"(1\d{9})(?:\d{3})?")
# Only names with one meaning: CST, PST, IST and BST each stand for several zones, and ET for two offsets.
_ZONES = {
    **dict.fromkeys(("Z", "UTC", "GMT"), "+00"),
    **{"EST": "-05", "EDT": "-04", "MDT": "-06", "PDT": "-07", "CET": "+01", "CEST": "+02"},
    **{"JST": "+09", "KST": "+09", "AEST": "+10", "AEDT": "+11"},
}
_HOURS_FROM_TO = re.compile(r"(?<![\dT:])\d\d?:\d\d(?: ?[ap]m)?-\d\d:\d\d", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)")
_TIME = re.compile(
    r"(?:(?:(?P<afternoon>下午|晚上|午後|오후)|(?P<morning>上午|午前|오전)) ?)?(?<!\d)(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?: ?(?:(?:UTC|GMT)?(?P<offset>[-+](?:0\d|1[0-4]):?\d\d)|\(?(?P<zone>(?a:{'|'.join(_ZONES)}))\b))?",
    re.IGNORECASE,
)


def to_date(text: str, order: DateOrder | None) -> str:
    readings = date_readings(text)
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if order not in readings:
        raise NotConverted(
            f"may be {' or '.join(dict.fromkeys(readings.values()))}; "
            "give `induce` --date-order, or set `date_order` in the wrapper"
        )
    return readings[order]


def date_readings(text: str) -> dict[DateOrder, str]:
    """The date under each order that makes it one. A date that spells itself out fits every order."""
    if len(text) > LONGEST:
        raise NotConverted("is too long to be a date")
    if stamp := _SINCE_1970.fullmatch(text):
        return dict.fromkeys(ORDERS, datetime.fromtimestamp(int(stamp[1]), UTC).isoformat())
    if _HOURS_FROM_TO.search(text):  # its end would pass for a zone's offset
        raise NotConverted("holds more than one time; label only the part that you want")
    clock = _TIME.search(text)
    if clock:
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    found, parts = _find(" ".join(text.split()))
    _check_surroundings(found.string[: found.start()], found.string[found.end() :], has_time=bool(clock))
    readings = {}
    for order, (year, month, day) in parts.items():
        with suppress(ValueError):
            readings[order] = date(_year(year), int(month), int(day)).isoformat()
    if not readings:
        raise NotConverted("is not a day of the calendar")
    moment = _time(clock) if clock else ""
    return {order: day + moment for order, day in readings.items()}


def _check_surroundings(before: str, after: str, *, has_time: bool) -> None:
    if re.search(r"\d", before + after):
        raise NotConverted("holds more than one date or number; label only the part that you want")
    # After a time, what is in brackets may be its zone.
    if word := stranger_by_date(before, after if has_time else _REMARK.sub("", after)):
        raise NotConverted(
            f"has {word!r} beside its date, which may change its meaning; if not, label only the date"
        )


def _find(text: str) -> tuple[re.Match[str], dict[DateOrder, tuple[str, ...]]]:
    """Where the date is, and its year, month and day under each order."""
    if found := _YEAR_FIRST.search(text):
        return found, dict.fromkeys(ORDERS, tuple(filter(None, found.groups())))
    if found := _IN_DIGITS.search(text):
        first, _, middle, last = found.groups()
        if len(first) == 4:
            return found, dict.fromkeys(ORDERS, (first, middle, last))
        return found, {
            "dmy": (last, middle, first),
            "mdy": (last, first, middle),
            "ymd": (first, middle, last),
        }
    for shape in _NAMED:
        for found in shape.finditer(text):
            if month := _month(found["m"].lower()):
                return found, dict.fromkeys(ORDERS, (found["y"], str(month), found["d"]))
    raise NotConverted("does not give a day, a month and a year")


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (2000 if year < 50 else 1900)  # as in RFC 5322
    if not 1000 <= year < 2400:  # later ones are of the Buddhist calendar
        raise ValueError(digits)
    return year


@lru_cache(maxsize=1024)
def _month(word: str) -> int | None:
    if word in _ENGLISH:
        return _ENGLISH[word]
    from dateparser import parse

    found = parse(f"15 {word} 2001", settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return found.month if found and (found.day, found.year) == (15, 2001) else None


def _time(clock: re.Match[str]) -> str:
    hour = int(clock["hour"])
    half = "p" if clock["afternoon"] else "a" if clock["morning"] else (clock["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    zone = clock["offset"] or (_ZONES[clock["zone"].upper()] if clock["zone"] else "")
    try:
        moment = time.fromisoformat(f"{hour:02}:{clock['minute'] or '00'}:{clock['second'] or '00'}{zone}")
    except ValueError:
        raise NotConverted("has a time that no clock shows") from None
    return f"T{moment.isoformat()}"
