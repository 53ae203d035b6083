"""A spreadsheet keeps what was typed as a number or a date. Its spelling is found again on the page."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from html import unescape
from itertools import chain, product

from wrapind.labels.model import is_placed
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,11})(?:\.[0-9]{1,3}|,[0-9]{1,2})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LOCAL_DATE = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_SCIENTIFIC = re.compile(r"[1-9](?:[.,][0-9]{1,14})?E\+[1-9][0-9]")
_PERCENTAGE = re.compile(r"-?[0-9]{1,3}[.,][0-9]{2}%")
_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!|#+)")
# How Excel writes a date or time that it recognised, and that cell's number format.
_MOMENTS = {
    **dict.fromkeys(("%d-%b", "%d. %b", "%b-%d"), "d-mmm"),
    **dict.fromkeys(("%b-%y", "%b %y"), "mmm-yy"),
    **dict.fromkeys(("%d-%b-%y", "%d. %b %y"), "General"),
    **dict.fromkeys(("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M", "%Y-%m-%d %H:%M:%S"), "General"),
    **dict.fromkeys(("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"), "h:mm"),
}
_MOMENT = re.compile(r"[0-9: /.-]*(?:[A-Z][a-z]{2}|:[0-9]{2})[0-9: -]*(?:[AP]M)?")
_CURRENCY = re.compile(r'\[\$([^\]-]+)[^\]]*\]|"\s*([^"\s]+)\s*"|([$£€¥%])')
_BRACKETS = re.compile(r"\[(?!\$[^\]-])[^\]]*\]|[_*].")


@dataclass(frozen=True)
class Reformatted:
    """A cell that is not text, with its number format."""

    value: float | date | time | timedelta
    format: str = "General"
    written: str | None = None
    """The cell's own text, in a file that has only text."""
    rivals: tuple[Reformatted, ...] = ()
    """What else a text such as 03/04/2024 may mean."""

    def as_on(self, page: Page) -> str:
        """The page's spelling of this value; failing that a plain one, to be reported as not found."""
        visible, source, numerals = _searchable(page.utf8())
        written = self.written
        if written and written.lstrip("-") in numerals:
            return written
        for text in (visible, source):
            if written and written in text and _found(re.escape(written), text, re.NOFLAG):
                return written
        found = {
            spelling for each in (self, *self.rivals) if (spelling := each._spelling_in(visible, source))
        }
        found = found or self._unrounded(numerals)
        return found.pop() if len(found) == 1 else written or self._spellings()[0]

    def _unrounded(self, numerals: frozenset[str]) -> set[str]:
        """Excel keeps 15 digits of a number, and saves as CSV only those that it shows: 9.78031E+12."""
        if not isinstance(self.value, (int, float)) or self.value < 10**10:
            return set()
        kept = sum(map(str.isdigit, self.written.partition("E")[0])) if self.written else 15
        worth = Decimal(f"{self.value:.15g}")
        unit = 10 ** (worth.adjusted() + 1 - max(kept, 6))
        long = (text for text in numerals if text.isdecimal() and 10 < len(text) < 100)
        return {text for text in long if -unit / 2 <= int(text) - worth < (unit if kept == 15 else unit / 2)}

    def _spelling_in(self, *texts: str) -> str | None:
        for text, pattern in product(texts, self._spellings()[1]):
            if found := _found(pattern, text, re.IGNORECASE):
                return found
        return None

    def _spellings(self) -> tuple[str, Iterator[str]]:
        value = self.value
        if isinstance(value, datetime) and value.time() != time():
            days, clock = _date_patterns(value), "|".join(_time_patterns(value.time()))
            return value.isoformat(" "), (rf"{day},?[\sT](?:{clock})" for day in days)
        if isinstance(value, date):
            return f"{value:%Y-%m-%d}", chain(_date_patterns(value), _parts_of_date(value, self.format))
        if isinstance(value, timedelta):
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            clock = f"{minutes // 60}:{minutes % 60:02}"
            return f"{clock}:{seconds:02}", iter([f"0?{clock}:{seconds:02}", f"0?{clock}"])
        if isinstance(value, time):
            return value.isoformat("auto" if value.second else "minutes"), _time_patterns(value)
        return _number_spellings(value, _BRACKETS.sub("", self.format.partition(";")[0]))


def _found(pattern: str, text: str, flags: re.RegexFlag) -> str | None:
    found = re.search(rf"(?<!\d)(?<!\d[.,:])(?:{pattern})(?![.,:]?\d)", text, flags)
    return found[0] if found else None


def is_spreadsheet_damage(text: str) -> bool:
    """Whether it looks like what a spreadsheet leaves of a long number, of 1-2, or of a text such as -red."""
    return bool(_SCIENTIFIC.fullmatch(text) or _ERROR.fullmatch(text)) or any(
        "mmm" in each.format for each in _moments(text)
    )


def perhaps_reformatted(label: object) -> object:
    """Text such as 4,5 or 04/03/2024 may be what Excel, or a field's type, made of the page's own."""
    if isinstance(label, dict) and not is_placed(label):
        return {name: perhaps_reformatted(value) for name, value in label.items()}
    if isinstance(label, list):
        return [item if isinstance(item, list) else perhaps_reformatted(item) for item in label]
    if isinstance(label, (str, int, float, Decimal)):
        if _PLAIN_NUMBER.fullmatch(text := str(label)):
            return Reformatted(float(text.replace(",", ".")), written=text)
        if _ISO_DATE.fullmatch(text):
            with suppress(ValueError):
                return Reformatted(date.fromisoformat(text), written=text)
        if _SCIENTIFIC.fullmatch(text):
            return Reformatted(float(text.replace(",", ".")), written=text)
        if _PERCENTAGE.fullmatch(text):
            return Reformatted(float(text[:-1].replace(",", ".")) / 100, "0%", text)
        if readings := _days(text) or _moments(text):
            return replace(readings[0], written=text, rivals=tuple(readings[1:]))
    return label


def _days(text: str) -> list[Reformatted]:
    days = []
    if parts := _LOCAL_DATE.fullmatch(text):
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        for full_year, (month, day) in product(
            [year] if year > 99 else [1900 + year, 2000 + year], [(second, first), (first, second)]
        ):
            with suppress(ValueError):
                days.append(Reformatted(date(full_year, month, day)))
    return days


def _moments(text: str) -> list[Reformatted]:
    readings = []
    for layout, number_format in _MOMENTS.items() if len(text) < 24 and _MOMENT.fullmatch(text) else ():
        with suppress(ValueError):
            has_year = "%y" in layout.lower()
            moment = (
                datetime.strptime(text, layout)
                if has_year
                else datetime.strptime(f"{text}|2000", f"{layout}|%Y")
            )
            readings.append(Reformatted(moment.time() if number_format == "h:mm" else moment, number_format))
    return readings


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


def _parts_of_date(value: date, number_format: str) -> Iterator[str]:
    """Excel takes 1-2, 3/4 and May 5 for days of this year, and 10/2024 for the first of a month."""
    day, month = f"0?{value.day}", f"0?{value.month}"
    name = rf"\b(?:{calendar.month_name[value.month]}|{calendar.month_abbr[value.month]}\.?)"
    letters = set(number_format.lower())
    if "m" in letters and not letters >= {"d", "y"}:
        other = day if "d" in letters else f"(?:{value.year}|{value:%y})"
        mark = r" ?[-–/.] ?"
        yield rf"(?<![-/])(?:{other}{mark}{month}|{month}{mark}{other})(?![-/]\d)"
        yield rf"{other}(?:st|nd|rd|th)?[\s-]{name}|{name}[\s-]{other}(?:st|nd|rd|th)?"


def _time_patterns(value: time) -> Iterator[str]:
    rest = f"{value:%M:%S}" if value.second else f"{value:%M}(?::00)?"
    yield rf"0?{value.hour % 12 or 12}:{rest}\s?{'p' if value.hour >= 12 else 'a'}(?:m|\.m\.)"
    yield f"0?{value.hour}:{rest}"
