"""A spreadsheet keeps what was typed as a number or a date. Its spelling is found again on the page."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from html import unescape
from itertools import product

from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,11})(?:\.[0-9]{1,3}|,[0-9]{1,2})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LOCAL_DATE = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4})")
_CURRENCY = re.compile(r'\[\$([^\]-]+)[^\]]*\]|"\s*([^"\s]+)\s*"|([$£€¥%])')
_BRACKETS = re.compile(r"\[(?!\$[^\]-])[^\]]*\]|[_*].")


@dataclass(frozen=True)
class Reformatted:
    """A cell that is not text, with its number format."""

    value: float | date | time | timedelta
    format: str = "General"
    written: str | None = None
    """The cell's own text, in a file that has only text."""
    rival: date | None = None
    """The other day that a text such as 03/04/2024 may mean."""

    def as_on(self, page: Page) -> str:
        """The page's spelling of this value; failing that a plain one, to be reported as not found."""
        visible, source, numerals = _searchable(page.utf8())
        if self.written and self.written.lstrip("-") in numerals:
            return self.written
        readings = [self, Reformatted(self.rival)] if self.rival else [self]
        found = {spelling for reading in readings if (spelling := reading._spelling_in(visible, source))}
        return found.pop() if len(found) == 1 else self.written or self._spellings()[0]

    def _spelling_in(self, *texts: str) -> str | None:
        for text, pattern in product(texts, self._spellings()[1]):
            if found := re.search(rf"(?<!\d)(?<!\d[.,:])(?:{pattern})(?![.,:]?\d)", text, re.IGNORECASE):
                return found[0]
        return None

    def _spellings(self) -> tuple[str, Iterator[str]]:
        value = self.value
        if isinstance(value, datetime) and value.time() != time():
            days, clock = _date_patterns(value), "|".join(_time_patterns(value.time()))
            return value.isoformat(" "), (rf"{day},?[\sT](?:{clock})" for day in days)
        if isinstance(value, date):
            return f"{value:%Y-%m-%d}", _date_patterns(value)
        if isinstance(value, timedelta):
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            clock = f"{minutes // 60}:{minutes % 60:02}"
            return f"{clock}:{seconds:02}", iter([f"0?{clock}:{seconds:02}", f"0?{clock}"])
        if isinstance(value, time):
            return value.isoformat("auto" if value.second else "minutes"), _time_patterns(value)
        return _number_spellings(value, _BRACKETS.sub("", self.format.partition(";")[0]))


def perhaps_reformatted(label: object) -> object:
    """Text such as 4,5 or 04/03/2024 may be what Excel, or a field's type, made of the page's own."""
    if isinstance(label, list):
        return [item if isinstance(item, list) else perhaps_reformatted(item) for item in label]
    if isinstance(label, (str, int, float, Decimal)):
        if _PLAIN_NUMBER.fullmatch(text := str(label)):
            return Reformatted(float(text.replace(",", ".")), written=text)
        if _ISO_DATE.fullmatch(text):
            with suppress(ValueError):
                return Reformatted(date.fromisoformat(text), written=text)
        if (parts := _LOCAL_DATE.fullmatch(text)) and (
            days := _days(int(parts[4]), int(parts[1]), int(parts[3]))
        ):
            return Reformatted(days[0], written=text, rival=days[-1])
    return label


def _days(year: int, first: int, second: int) -> list[date]:
    days = []
    for month, day in ((second, first), (first, second)):
        with suppress(ValueError):
            days.append(date(year, month, day))
    return days


@lru_cache(maxsize=1)
def _searchable(data: bytes) -> tuple[str, str, frozenset[str]]:
    source = unescape(data.decode(errors="replace"))
    numerals = re.findall(r"\d+(?:[.,]\d+)*", source) + _ISO_DATE.findall(source)
    numerals += [found[0] for found in _LOCAL_DATE.finditer(source)]
    return visible_text(Tape(data)), source, frozenset(numerals)


def _number_spellings(value: float, number_format: str) -> tuple[str, Iterator[str]]:
    unit = _CURRENCY.search(number_format)
    symbol = unit[unit.lastindex or 0] if unit else ""
    number = Decimal(f"{value:.15g}") * (100 if symbol == "%" else 1)
    whole, _, fraction = f"{abs(number).normalize():f}".partition(".")
    places = len(found[1]) if (found := re.search(r"\.(0+)", number_format)) else 0
    grouping = "," if "#,#" in number_format else ""
    shown = f"{number:{grouping}.{max(places, len(fraction))}f}"
    if re.fullmatch("0+", number_format):
        shown = shown.zfill(len(number_format))
    digits = r"[,.'’\s]?".join(f"{int(whole):,}".split(","))
    loose = ("[-−]" if number < 0 else "") + f"0*{digits}"
    loose += rf"[.,]{fraction}0*" if fraction else r"(?:[.,]00?)?"
    if not unit:
        return shown, iter([re.escape(shown), loose])
    leads = not re.search("[0#]", number_format[: unit.start()])
    shown, mark = symbol + shown if leads else shown + symbol, re.escape(symbol)
    return shown, iter([re.escape(shown), rf"{mark}\s?{loose}|{loose}\s?{mark}", loose])


def _date_patterns(value: date) -> Iterator[str]:
    day, month = f"0?{value.day}", f"0?{value.month}"
    name = rf"\b(?:{calendar.month_name[value.month]}|{calendar.month_abbr[value.month]}\.?)"
    for year in (str(value.year), f"{value:%y}"):
        yield rf"{day}(?:st|nd|rd|th)?[\s-]{name},?[\s-]{year}"
        yield rf"{name}\s{day}(?:st|nd|rd|th)?,?\s{year}"
        for parts in ((year, month, day), (day, month, year), (month, day, year)):
            yield "[-/.]".join(parts)
    if value.day == 1:
        yield rf"{name}[\s-]{value.year}"


def _time_patterns(value: time) -> Iterator[str]:
    rest = f"{value:%M:%S}" if value.second else f"{value:%M}(?::00)?"
    yield rf"0?{value.hour % 12 or 12}:{rest}\s?{'p' if value.hour >= 12 else 'a'}(?:m|\.m\.)"
    yield f"0?{value.hour}:{rest}"
