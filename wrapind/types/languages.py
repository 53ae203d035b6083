"""The names of months and weekdays in each language, from dateparser's data."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ENGLISH = {name: n for n, full in enumerate(_MONTHS.split(), 1) for name in (full, full[:3])} | {"sept": 9}
_COMMON = 45
"""Of the languages, commonest first, the later ones count only where these lack the word or a page asks."""


def months_named(word: str, language: str | None) -> dict[str, int]:
    """The month that a word names in each language that is likely: `listopada` is 11 in pl and 10 in hr."""
    if word.lower() in _ENGLISH and language in (None, "en"):
        return {"en": _ENGLISH[word.lower()]}
    months = _months().get(word.lower()) or _months().get(_unaccented(word), {})
    if language in months:
        return {language: months[language]}
    common = _languages()[:_COMMON]
    return {code: n for code, n in months.items() if code in common} or months


def common_language(words: Iterable[str]) -> str | None:
    """The commonest language that has all these months' names, if the others that do read them alike."""
    named = [months for word in set(words) if (months := months_named(word, None))]
    fitting = [code for code in named[0] if all(code in months for months in named)] if named else []
    return fitting[0] if len({tuple(months[code] for months in named) for code in fitting}) == 1 else None


def is_weekday(word: str) -> bool:
    return _unaccented(word) in _weekdays()


@cache
def _months() -> dict[str, dict[str, int]]:
    months: dict[str, dict[str, int]] = defaultdict(dict)
    for language, number, name in _names(_MONTHS):
        months[name][language] = number
        months[_unaccented(name)].setdefault(language, number)
    return dict(months)


@cache
def _weekdays() -> frozenset[str]:
    return frozenset(_unaccented(name) for _, _, name in _names(_WEEKDAYS))


def _languages() -> list[str]:
    return list(import_module("dateparser.data").language_order)


def _names(keys: str) -> Iterator[tuple[str, int, str]]:
    for language in _languages():
        data = import_module(f"dateparser.data.date_translation_data.{language}").info
        for region in (data, *data.get("locale_specific", {}).values()):
            for number, key in enumerate(keys.split(), 1):
                for name in region.get(key, ()):
                    yield language.partition("-")[0], number, name.lower().rstrip(".")


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word.lower()) if not unicodedata.combining(c))
