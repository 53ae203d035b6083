"""The values found in a text, as rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from wrapind.documents.kinds import is_json
from wrapind.errors import PageError, WrapindError
from wrapind.matching.outcome import Note, Outcome, Relation, Row, ValueSpan
from wrapind.pages.page import MAX_PAGE_BYTES, Page
from wrapind.rules.model import Spec
from wrapind.rules.text import RECORD, TextRules
from wrapind.text.matching.records import anchored, in_turn, likeliest
from wrapind.text.matching.tagger import Tagged, TextTagger

if TYPE_CHECKING:
    from wrapind.text.matching.links import Link, Linker

_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
_DECIMALS = re.compile(r"(?<=\d)[.,]\d")
_SIGN_BEFORE = re.compile(r"(?<!\w)(?:[-−]|[A-Z]{1,2})\Z")
_DIGITS_BEFORE = re.compile(r"(?<!\w)[-−]?(?:\d+[-–.,'’/])*\Z")
_GROUPS_BEFORE = re.compile(r"(?<!\w)[-−]?(?:\d+[-–.,'’/]|\d{1,3}[^\S\n])*\Z")
_AMOUNT_AFTER = re.compile(
    r"(?:[-–.,'’/]\d+|[^\S\n]\d{3}(?!\d))*(?:\s?(?:thousand|[mb]illion|bn)\b|[km]\b)?", re.IGNORECASE
)


class TextMatcher:
    def __init__(self, spec: Spec, weights: Mapping[str, bytes]) -> None:
        self._spec = spec
        self._rules = rules = spec.text or TextRules()
        self.tagger = TextTagger(rules, weights)
        if not (rules.patterns or rules.models or rules.entities):
            raise WrapindError("`text` needs `patterns`, `models` or `entities`; see docs/free-text.md")
        named = [field for rule in rules.patterns for field in rule.fields]
        named += [field for rule in rules.relations for field in (rule.head, rule.tail)]
        named += filter(None, [rules.anchor])
        for field in (*named, *rules.entities, *rules.at_most_one, *rules.exactly_one):
            if field not in spec.fields:
                raise WrapindError(f"`text` names {field!r}, which is not under `fields`; add it there")
        self._lists = {name for name, field in spec.fields.items() if field.many}
        numeric = {
            name for name, field in spec.fields.items() if field.type in ("integer", "number", "price")
        }
        self._amounts = numeric | {name for name, kind in rules.entities.items() if kind == "money"}
        self._linker: Linker | None = None
        if rules.relations or rules.pairs or rules.anchor:
            from wrapind.text.matching import links

            ensemble = self.tagger.ensemble
            self._linker = links.Linker(rules, weights, ensemble.link_odds if ensemble else lambda _: None)

    def match(self, page: Page, spans: bool) -> Outcome:
        return self.match_many([page], spans)[0]

    def match_many(self, pages: Sequence[Page], spans: bool) -> list[Outcome]:
        if any(len(page.content) > MAX_PAGE_BYTES for page in pages):
            raise PageError(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB a text")
        texts = [_readable(page, self._spec.encoding) for page in pages]
        outcomes = self.outcomes(texts, self.tagger.tag(texts), spans)
        for page, outcome in zip(pages, outcomes):
            if outcome.misfit and isinstance(page.content, bytes) and is_json(page.content):
                outcome.misfit = (
                    "it is JSON, and the wrapper is for text; give JSON Lines with a `text` in each"
                )
        return outcomes

    def outcomes(self, texts: Sequence[str], values: list[list[Tagged]], spans: bool) -> list[Outcome]:
        """The rows and relations that these values of each text make."""
        if not self.tagger.fields.issubset(self._spec.fields):
            values = [[value for value in own if value[2] in self._spec.fields] for own in values]
        links = self._linker.link(texts, values) if self._linker else [[] for _ in texts]
        return [self._outcome(*parts, spans) for parts in zip(texts, values, links)]

    def _outcome(self, text: str, values: list[Tagged], links: list[Link], spans: bool) -> Outcome:
        if not text or text.isspace():
            return Outcome(misfit="it is empty")
        fields, outcome = self._spec.fields, Outcome()
        required = [name for name, field in fields.items() if field.required]
        for record in self._records(values, links):
            row: Row = dict.fromkeys(fields)
            places = []
            for start, end, name, confidence in record:
                if name in self._amounts:
                    start, end = _whole_amount(text, start, end)
                elif text[start:end][-1:].isdigit() and _cuts_a_number(text, start, end):
                    outcome.notes.append(
                        Note(name, "doubt", f"{text[start:end]!r} is only a part of a longer number")
                    )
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
        outcome.relations = [
            Relation(name, *_shown(text, values[head]), *_shown(text, values[tail]))
            for head, tail, name, _ in links
            if name != RECORD
        ]
        for name in self._rules.exactly_one:
            if all(value[2] != name for value in values):
                outcome.notes.append(
                    Note(None, "doubt", f"no {name!r} was found, though the wrapper asks for exactly one")
                )
        return outcome

    def _records(self, values: list[Tagged], links: list[Link]) -> list[list[Tagged]]:
        if self._rules.anchor:
            roles = [link for link in links if link.name == RECORD]
            return anchored(values, roles, self._rules.anchor, self._lists)
        if self._rules.rows == "many":
            return in_turn(values, self._lists)
        return [likeliest(values, self._lists)] if values else []


def _readable(page: Page, encoding: str | None) -> str:
    """The source, with what nobody sees of a page blanked, so that offsets stay."""
    text = page.source(encoding)
    return text if page.is_text else _UNSEEN.sub(lambda match: " " * len(match[0]), text)


def _whole_amount(text: str, start: int, end: int) -> tuple[int, int]:
    """Widened over the rest of its number, range, sign and scale: a part would convert to a wrong amount."""
    first = text[start : start + 4]
    lead = (
        _GROUPS_BEFORE
        if re.match(r"\d{3}(?!\d)", first)
        else _DIGITS_BEFORE
        if first[0].isdigit()
        else _SIGN_BEFORE
    )
    before = lead.search(text, max(start - 30, 0), start)
    after = _AMOUNT_AFTER.match(text, end) if text[end - 1].isdigit() else None
    return before.start() if before else start, after.end() if after else end


def _cuts_a_number(text: str, start: int, end: int) -> bool:
    return any(_DECIMALS.match(text, edge) for edge in (max(start - 1, 0), end))


def _shown(text: str, value: Tagged) -> tuple[str, int, int]:
    return " ".join(text[value[0] : value[1]].split()), value[0], value[1]
