"""Giving the fields of a wrapper their types. A value that does not convert keeps its text, and is noted."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from wrapind.matching.outcome import Column, Outcome
from wrapind.pages.page import Page
from wrapind.rules.model import DateOrder, DecimalMark, Spec, ValueType
from wrapind.types.dates import to_date
from wrapind.types.links import Links
from wrapind.types.numbers import NotConverted, to_integer, to_number, to_price

CURRENCY_SUFFIX = "_currency"


class Converted(NamedTuple):
    value: Any
    currency: str | None = None
    fault: str | None = None
    """Why the value is still its text."""


@lru_cache(maxsize=2**14)
def convert_text(text: str, kind: ValueType, order: DateOrder | None, mark: DecimalMark | None) -> Converted:
    """One value of any type but `url`, which needs its page."""
    try:
        if kind == "price":
            return Converted(*to_price(text, mark))
        if kind == "date":
            return Converted(to_date(text, order))
        if kind in ("integer", "number"):
            return Converted((to_integer if kind == "integer" else to_number)(text, mark))
    except NotConverted as error:
        return Converted(text, fault=str(error))
    return Converted(text)


def shortened(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:59] + "…")


class Converter:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._typed = {name: field for name, field in spec.fields.items() if field.type != "text"}
        self._currencies: dict[str, str] = {}
        self.columns: list[Column] = []
        taken = {name.casefold() for name in spec.fields}
        for name, field in spec.fields.items():
            self.columns.append(Column(name, field.type, field.many))
            if field.type == "price" and (name + CURRENCY_SUFFIX).casefold() not in taken:
                self._currencies[name] = name + CURRENCY_SUFFIX
                self.columns.append(Column(self._currencies[name], many=field.many))

    def convert(self, outcome: Outcome, page: Page) -> None:
        """Changes the outcome's rows and notes. Its spans stay text."""
        links = Links(page, self.spec)
        for name, field in self._typed.items():
            faults: list[Converted] = []
            for row in outcome.rows:
                if not (found := row.get(name)):
                    continue
                many = isinstance(found, list)
                values = [self._value(text, field.type, links) for text in (found if many else [found])]
                faults += [value for value in values if value.fault]
                row[name] = [value.value for value in values] if many else values[0].value
                if column := self._currencies.get(name):
                    row[column] = [value.currency for value in values] if many else values[0].currency
            if faults:
                others = f" (and so do {len(faults) - 1} more)" if len(faults) > 1 else ""
                text, _, fault = faults[0]
                outcome.notes.append(f"{name}: {shortened(text)} stays text{others}, as it {fault}")
        if self._currencies:
            outcome.rows = [{name: row.get(name) for name, _, _ in self.columns} for row in outcome.rows]

    def _value(self, text: str, kind: ValueType, links: Links) -> Converted:
        if kind != "url":
            return convert_text(text, kind, self.spec.date_order, self.spec.decimal_mark)
        try:
            return Converted(links.absolute(text))
        except NotConverted as error:
            return Converted(text, fault=str(error))
