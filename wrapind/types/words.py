"""What may stand around a number or a date. Any other word or sign may change what the value means."""

from __future__ import annotations

import re
from functools import lru_cache

from wrapind.types.languages import is_weekday


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_PRICE = _words(
    "price our sale list regular current now only was rrp msrp total cost preis prix precio preço prezzo cena"
)
_AFTER_PRICE = _words(
    "each ea only pcm pw pa monthly inc incl including ex excl vat gst tax inkl mwst ttc ht iva 税込 税抜"
)
_COUNTRIES = "US|CAN|CA|AU|NZ|HK|SG|NT|TW|MX|AR|CL|COL|CO|RD|JP|CN|GB"
_QUALIFIED = re.compile(rf"\b(?:{_COUNTRIES}|[ACERSU]) ?[$£¥]|[$£¥] ?(?:{_COUNTRIES})\b")
"""A sign that many countries use, and the letters that say whose it is."""
_COUNTRY = re.compile(rf"\b(?:{_COUNTRIES})\b")
_MONEY = re.compile(rf"\b(?:(?:{_COUNTRIES}) )?(?i:euros?|dollars?|pounds?|yen|reais|рублей)\b|\bR\b|元")
"""What price-parser does not take for a currency."""
_BEFORE_NUMBER = _words("no nr № sku id page rank rated rating score qty quantity age year # ★")
_UNITS = _words(
    """mm cm km ft inch inches feet mile miles metres meters sq sqft sqm m² m³ ft² km² ha acres
    mg kg lb lbs oz grams ml cl litres liters kcal calories kb mb gb tb hz mhz ghz kw kwh hp mah mph mpg px
    ms sec secs second seconds min mins minute minutes hr hrs hour hours day days week weeks month months
    year years % ° °c °f " ' ″ ★ st nd rd th"""
)
_COUNTED = _words(
    """review rating vote star point comment like view follower download answer result item page unit piece
    bed bedroom bath bathroom room seat serving episode season player customer user"""
)
_AFTER_NUMBER = (
    _UNITS
    | _COUNTED
    | {f"{noun}s" for noun in _COUNTED}
    | _words("replies people pcs pts sold left available in stock off")
)
# Only by themselves: "5 m" is a length, but "5m" and "5 m views" are millions.
_LONE_UNIT = re.compile(r" ?[ghlLsVW]| m")
_RATE = re.compile(r"(?:/ ?|\b(?:per|pro|por|par) )[^\W\d_]+", re.IGNORECASE)
_HARMLESS_AFTER = re.compile(r"^[.,]-+|\+ ?(?=(?:vat|gst|tax|iva)\b)", re.IGNORECASE)
_TOKEN = re.compile(r"°?[^\W_]+|[^\s.,:*!()\u200e\u200f]")

_AROUND_DATE = _words(
    """posted published updated modified created added released release last date dated born on at the of t
    mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday
    den um uhr le à a às em el las il alle om kl o в г года r h 日 일 - – — | · • @ /"""
)
_EASTERN_WEEKDAY = re.compile(r"\([月火水木金土日월화수목금토일]\)|(?:星期|[周週])\w|\w曜日|\w요일")
_DATE_TOKEN = re.compile(r"[^\s.,:()|/@\u200e\u200f]+")


@lru_cache(maxsize=1024)
def currency_in(before: str, after: str) -> str | None:
    """The currency beside a number, as the page writes it."""
    around = f"{before} 1 {after}"
    symbol = _symbol_in(around)
    if symbol and re.fullmatch("[A-Z]{3}", symbol):
        return symbol
    if qualified := _QUALIFIED.search(around):
        return qualified[0]
    if symbol in ("$", "£", "¥") and (country := _COUNTRY.search(around)):
        return f"{symbol} {country[0]}" if symbol in before else f"{country[0]} {symbol}"
    word = _MONEY.search(around)
    return symbol or (word[0] if word else None)


@lru_cache(maxsize=1024)
def _symbol_in(text: str) -> str | None:
    from price_parser import Price

    symbol = Price.fromstring(text).currency
    # The library also finds short symbols inside ordinary words.
    return symbol if symbol and re.search(rf"(?<![A-Za-z]){re.escape(symbol)}(?![a-z])|\$", text) else None


@lru_cache(maxsize=1024)
def stranger_by_number(before: str, after: str, *, is_price: bool) -> str | None:
    """The first word or sign that is not known to leave the number's worth alone. `before` has no minus."""
    leading, trailing = _BEFORE_PRICE, _AFTER_PRICE
    if not is_price:
        leading, trailing = leading | _BEFORE_NUMBER, trailing | _AFTER_NUMBER
        after = "" if _LONE_UNIT.fullmatch(after) else after
    caption, dash, rest = before.partition("-")
    if dash and caption.strip().casefold() in leading:
        before = rest
    after = _RATE.sub(" ", _HARMLESS_AFTER.sub(" ", after))
    return _stranger(before.removesuffix("+"), leading) or _stranger(after, trailing)


def _stranger(text: str, known: frozenset[str]) -> str | None:
    def unknown(text: str) -> list[str]:
        return [token for token in _TOKEN.findall(text) if token.casefold() not in known]

    text = _COUNTRY.sub(" ", _MONEY.sub(" ", _QUALIFIED.sub(" ", text)))
    if unknown(text) and (symbol := currency_in(text, "")):
        text = re.sub(rf"(?<!\w){re.escape(symbol)}(?!\w)", " ", text)
    return next((token for token in unknown(text) if currency_in(token, "") != token), None)


def stranger_by_date(before: str, after: str) -> str | None:
    """The first word that is not known to leave the date and its time as they are."""
    # Weekdays are looked up only in front: after a time, CT and PT are zones, not Czech and Polish days.
    leading = (word for word in _unknown_by_date(before) if not is_weekday(word))
    return next(leading, None) or next(iter(_unknown_by_date(after)), None)


def _unknown_by_date(text: str) -> list[str]:
    words = _DATE_TOKEN.findall(_EASTERN_WEEKDAY.sub(" ", text))
    return [word for word in words if word.casefold() not in _AROUND_DATE]
