"""Labelled texts in the form that every text learner takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wrapind.labels.model import Span
from wrapind.text.passages import passages
from wrapind.text.spans import Spans
from wrapind.text.tokens import Tokens


class Example(NamedTuple):
    text: str
    spans: list[Span]
    """In order, without overlaps."""
    records: Sequence[Sequence[Span]] = ()
    """The spans that belong together, where that is known."""
    unknown: frozenset[str] = frozenset()
    """The fields and relations of which there may be more than is labelled."""
    links: Sequence[tuple[Span, Span, str]] = ()
    """(head, tail, name)."""
    struck: Sequence[Span] = ()

    def part(self, start: int, end: int) -> Example:
        def within(spans: Iterable[Span]) -> list[Span]:
            return [
                Span(max(span.start - start, 0), min(span.end, end) - start, span.field)
                for span in spans
                if span.start < end and start < span.end
            ]

        records = [part for record in self.records if (part := within(record))]
        links = [(ends[0], ends[1], link[2]) for link in self.links if len(ends := within(link[:2])) == 2]
        return Example(
            self.text[start:end], within(self.spans), records, self.unknown, links, within(self.struck)
        )

    def passages(self) -> list[Example]:
        """Cut as the tagger will cut it."""
        return [self.part(start, end) for start, end in passages(self.text)]


def token_spans(
    tokens: Tokens, examples: Sequence[Example], fields: Sequence[str]
) -> tuple[Spans, list[Span]]:
    """The spans widened to whole tokens, and the span that each came from. Of two in one token, the first."""
    rows: list[tuple[int, int, int]] = []
    origins = []
    for number, example in enumerate(examples):
        for span, (first, end) in zip(example.spans, tokens.covering(number, example.spans)):
            if first < end and (not rows or rows[-1][1] <= first):
                rows.append((first, end, fields.index(span.field)))
                origins.append(span)
    return Spans.of(rows), origins


def folds(examples: Sequence[Example], most: int) -> Iterator[tuple[list[Example], list[Example]]]:
    """(to learn from, left out) for cross-validation; none where there would be nothing to learn from."""
    count = min(most, len(examples))
    for fold in range(count):
        kept = [example for number, example in enumerate(examples) if number % count != fold]
        if any(example.spans for example in kept):
            yield kept, list(examples[fold::count])


class Tally(NamedTuple):
    right: int = 0
    found: int = 0
    labelled: int = 0

    @classmethod
    def of(
        cls,
        examples: Sequence[Example],
        found: Iterable[Iterable[Sequence[object]]],
        field: str | None = None,
    ) -> Tally:
        """Exact spans, of one field or of all."""
        want, got = (
            Counter(
                (number, *span[:3])
                for number, spans in enumerate(lists)
                for span in spans
                if field in (None, span[2])
            )
            for lists in ([example.spans for example in examples], found)
        )
        return cls((want & got).total(), got.total(), want.total())

    @classmethod
    def summed(cls, tallies: Iterable[Tally]) -> Tally:
        return cls(*map(sum, zip(*tallies)))

    @property
    def precision(self) -> float:
        return self.right / (self.found or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.labelled or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.labelled or 1)
