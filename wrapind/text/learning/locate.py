"""From labels to examples: spans as they are, and typed values found in the text.

A typed value may occur several times. The occurrence is taken whose neighbouring words are most like those
of the same field's values in the other texts and, in a text of several records, that lies nearest its record.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wrapind.labels.compare import Folded, fold, nearest_text
from wrapind.labels.model import LabelledPage, Span, Value, values_of
from wrapind.text.learning.examples import Example
from wrapind.text.matching.records import in_turn

_MOST_PLACES = 200
_REACH = 40
_STOP = re.compile(r"[.!?;]\s|\n")
_PIECE = re.compile(r"\w+|\S")


class _Label(NamedTuple):
    record: int
    field: str
    places: list[Span]
    repeats: bool


def _places(text: Folded, value: Value, field: str) -> list[Span]:
    if value.at and fold(text.text[slice(*value.at)]) == fold(value.text):
        return [Span(*value.at, field)]
    return [Span(*place, field) for place in text.places(value.text)[:_MOST_PLACES]]


def examples_of(
    labelled: Sequence[LabelledPage], fields: Sequence[str], many: bool, problems: list[str]
) -> list[Example]:
    """An example for each labelled text. With `many`, spans start a new record where a field comes again."""
    texts = [page.page.source() for page in labelled]
    labels = [list(_labels(page, text, problems)) for page, text in zip(labelled, texts)]
    votes = [_votes(text, own) for text, own in zip(texts, labels)]
    overall: Counter[object] = Counter()
    for own_votes in votes:
        overall.update(own_votes)
    examples = []
    for page, text, own, own_votes in zip(labelled, texts, labels, votes):
        if page.spans is not None and not page.records:
            ends = [_trimmed(text, span) for span in page.spans]
            links = [(ends[head], ends[tail], name) for head, tail, name in page.relations]
            struck = [Span(*value.at, field) for field, value in page.reject if value.at]
            records = _records_of(ends, many)
            examples.append(Example(text, sorted(ends), records, frozenset(page.unknown), links, struck))
        elif page.records or page.complete:
            examples.append(_typed_example(page, text, own, overall, own_votes, fields, many))
    return examples


def _trimmed(text: str, span: Span) -> Span:
    value = text[span.start : span.end]
    start = span.end - len(value.lstrip())
    return Span(start, start + len(value.strip()), span.field)


def _records_of(spans: list[Span], many: bool) -> list[list[Span]]:
    records = in_turn(sorted(spans), ())
    return records if many or len(records) == 1 else []


def _labels(page: LabelledPage, text: str, problems: list[str]) -> Iterator[_Label]:
    if not page.records:
        return
    folded = Folded(text)
    for number, record in enumerate(page.records):
        for field, label in record.items():
            for value in (value for value in values_of(label) if fold(value.text)):
                places = _places(folded, value, field)
                if not places:
                    where = page.where or page.page.name
                    nearest = nearest_text(value.text, [text[:50_000]])
                    hint = f"the nearest is {nearest!r}" if nearest else "type it as it is written there"
                    problems.append(f"{where}: {field} {value.text!r} is not in the text; {hint}")
                yield _Label(number, field, places, isinstance(label, list))


def _context(text: str, span: Span) -> list[tuple[str, int, str]]:
    before = _PIECE.findall(text[max(span.start - _REACH, 0) : span.start].lower())[::-1][:2]
    after = _PIECE.findall(text[span.end : span.end + _REACH].lower())[:2]
    return [
        (span.field, side * n, word)
        for side, words in ((-1, before), (1, after))
        for n, word in enumerate(words, 1)
    ]


def _votes(text: str, labels: list[_Label]) -> dict[object, float]:
    """Each label has one vote for its neighbouring words, shared among its occurrences."""
    votes: dict[object, float] = {}
    for label in labels:
        for span in label.places:
            for word in _context(text, span):
                votes[word] = votes.get(word, 0) + 1 / len(label.places)
    return votes


def _typed_example(
    page: LabelledPage,
    text: str,
    labels: list[_Label],
    overall: Counter[object],
    own: dict[object, float],
    fields: Sequence[str],
    many: bool,
) -> Example:
    taken = bytearray(len(text))
    records: list[list[Span]] = [[] for _ in page.records]

    chosen: set[Span] = set()

    def take(span: Span) -> Span:
        taken[span.start : span.end] = b"\1" * (span.end - span.start)
        chosen.add(span)
        return span

    def free(label: _Label) -> list[Span]:
        return [span for span in label.places if taken.find(1, span.start, span.end) < 0]

    def merit(span: Span, record: list[Span]) -> float:
        likeness = sum(overall[word] - own[word] / 2 for word in _context(text, span)) + 0.01
        distance = min((abs(span.start - other.start) for other in record), default=0)
        if not many:
            return float(likeness / (1 + distance / _REACH) ** 0.1)
        apart = record and all(_STOP.search(text, *sorted((span.start, other.start))) for other in record)
        return likeness / (1 + distance / _REACH) ** 2 / (5 if apart else 1) / (2 if span in chosen else 1)

    # The values that have fewest places choose first, so that the others can keep near them.
    for label in sorted(labels, key=lambda label: len(label.places)):
        record = records[label.record]
        # Records may share a value, as two purchases share their buyer.
        if places := free(label) + [span for span in label.places if span in chosen and span not in record]:
            record.append(take(max(places, key=lambda span: merit(span, record))))
    spans = list(chosen)
    if not many:  # a further mention of a name must not be taught as a counter-example
        for label in labels:
            spans += [take(span) for span in free(label) if _is_distinctive(text[span.start : span.end])]
    said = {field for field in fields if page.complete or any(field in record for record in page.records)}
    lost = {label.field for label in labels if not label.places}
    whole = [sorted(record) for record in records if record]
    example = Example(text, sorted(spans), whole, frozenset(set(fields) - said | lost))
    if many and not page.complete and spans:  # more records may come before and after the labelled ones
        first, last = example.spans[0].start, example.spans[-1].end
        start = max(text.rfind("\n", 0, first) + 1, first - _REACH)
        return example.part(start, min(f"{text}\n".find("\n", last), last + _REACH))
    return example


def _is_distinctive(value: str) -> bool:
    return len(value) > 3 and not value.isdecimal() and not (value.isalpha() and value.islower())
