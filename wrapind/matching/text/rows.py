"""The values found in a text, as rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from wrapind.errors import PageError, WrapindError
from wrapind.matching.outcome import Outcome, Row, ValueSpan
from wrapind.matching.text.tagger import Tagged, TextTagger
from wrapind.pages.page import MAX_PAGE_BYTES, Page
from wrapind.rules.model import Spec
from wrapind.rules.text import TextRules


class TextMatcher:
    def __init__(self, spec: Spec, weights: Mapping[str, bytes]) -> None:
        self._spec = spec
        self._rules = rules = spec.text or TextRules()
        self._tagger = TextTagger(rules, weights)
        if not (rules.patterns or rules.models):
            raise WrapindError("`text` needs `patterns` or `models`; docs/free-text.md shows both")
        named = [field for rule in rules.patterns for field in rule.fields]
        for field in (*named, *rules.at_most_one, *rules.exactly_one):
            if field not in spec.fields:
                raise WrapindError(f"`text` names {field!r}, which is not under `fields`; add it there")

    def match(self, page: Page, spans: bool) -> Outcome:
        return self.match_many([page], spans)[0]

    def match_many(self, pages: Sequence[Page], spans: bool) -> list[Outcome]:
        if any(len(page.content) > MAX_PAGE_BYTES for page in pages):
            raise PageError(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB a text")
        texts = [page.source(self._spec.encoding) for page in pages]
        return [self._outcome(text, values, spans) for text, values in zip(texts, self._tagger.tag(texts))]

    def _outcome(self, text: str, values: list[Tagged], spans: bool) -> Outcome:
        if not text or text.isspace():
            return Outcome(misfit="it is empty")
        fields, outcome = self._spec.fields, Outcome()
        required = [name for name, field in fields.items() if field.required]
        for record in self._records([value for value in values if value[2] in fields]):
            row: Row = dict.fromkeys(fields)
            places = []
            for start, end, name, confidence in record:
                value = text[start:end] if fields[name].paragraphs else " ".join(text[start:end].split())
                if fields[name].many:
                    row[name] = row[name] or []
                    row[name].append(value)
                else:
                    row[name] = value
                if spans:
                    places.append(ValueSpan(len(outcome.rows), name, value, start, end, confidence))
            if all(row[name] for name in required):
                outcome.rows.append(row)
                outcome.spans += places
        for name in self._rules.exactly_one:
            if all(value[2] != name for value in values):
                outcome.notes.append(f"no {name!r} was found, though the wrapper asks for exactly one")
        return outcome

    def _records(self, values: list[Tagged]) -> list[list[Tagged]]:
        """One record, with the likeliest value of each single field; or a new record at each repeat."""
        fields = self._spec.fields
        if self._rules.rows == "one":
            best = {value[2]: value for value in sorted(values, key=lambda value: (value[3], -value[0]))}
            return [[v for v in values if fields[v[2]].many or v is best[v[2]]]] if values else []
        records: list[list[Tagged]] = []
        filled: set[str] = set()
        for value in values:
            if not records or value[2] in filled:
                records.append([])
                filled.clear()
            records[-1].append(value)
            if not fields[value[2]].many:
                filled.add(value[2])
        return records
