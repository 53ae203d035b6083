"""From labels to examples: spans as they are, and typed values found in the text.

A typed value may occur several times. The occurrence is taken whose neighbouring words are most like those
of the same field's values in the other texts and, in a text of several records, that lies nearest its record.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import accumulate
from typing import NamedTuple

from wrapind.labels.compare import fold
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


class _Finder:
    """Finds values whatever their white space, Unicode form, quotes and, failing that, letter case."""

    def __init__(self, text: str) -> None:
        self.text = text
        folded = {character: fold(character) for character in set(text)}
        self._folded = "".join(map(folded.__getitem__, text))
        self._ends = list(accumulate(len(folded[character]) for character in text))

    def places(self, value: Value, field: str) -> list[Span]:
        wanted = fold(value.text)
        if value.at and fold(self.text[slice(*value.at)]) == wanted:
            return [Span(*value.at, field)]
        partial: list[Span] = []
        for flags in (re.NOFLAG, re.IGNORECASE):
            found = [
                Span(
                    bisect_left(self._ends, match.start() + 1),
                    bisect_left(self._ends, match.end()) + 1,
                    field,
                )
                for match in re.finditer(re.escape(wanted), self._folded, flags)
            ]
            if whole := [span for span in found if self._is_edge(span.start) and self._is_edge(span.end)]:
                return whole[:_MOST_PLACES]
            partial = partial or found
        return partial[:1]

    def _is_edge(self, at: int) -> bool:
        pair = self.text[max(at - 1, 0) : at + 1]
        return len(pair) < 2 or not (pair.isdecimal() or (pair.isalpha() and pair < "\u0e00"))

    def nearest(self, value: str) -> str:
        words, size = self.text[:50_000].split(), len(value.split())
        close = get_close_matches(value, [" ".join(words[at : at + size]) for at in range(len(words))], 1)
        return f"the nearest is {close[0]!r}" if close else "type it as it is written there"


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
            examples.append(Example(text, sorted(ends), _records_of(ends, many), links=links))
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
    finder = _Finder(text)
    for number, record in enumerate(page.records):
        for field, label in record.items():
            for value in (value for value in values_of(label) if fold(value.text)):
                places = finder.places(value, field)
                if not places:
                    where = page.where or page.page.name
                    problems.append(
                        f"{where}: {field} {value.text!r} is not in the text; {finder.nearest(value.text)}"
                    )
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
