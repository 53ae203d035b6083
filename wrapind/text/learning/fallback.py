"""The CRF that reads one field of a page from the text around it."""

from __future__ import annotations

from bisect import insort
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.labels.model import Span
from wrapind.rules.text import TextRules
from wrapind.text.learning.examples import Example, Tally, folds
from wrapind.text.learning.training import train
from wrapind.text.matching.tagger import TextTagger

_FOLDS = 5
_STRICTER = (0.5, 0.6, 0.7, 0.8)
_LEAST_RECALL = 0.5


def induce_tagger(
    field: str,
    examples: list[tuple[str, list[tuple[int, int]]]],
    many: bool,
    others: Sequence[list[Span]] = (),
    least_precision: float = 0,
) -> tuple[TextRules, dict[str, bytes], float, float]:
    """A CRF for one field, from a text and the field's places in it for each labelled page.

    `others` are the values of further fields in each text, which show where this one ends.
    The threshold is raised to reach `least_precision`, if half of the values are then still found.
    Gives the rules, their weights, and precision and recall on left-out pages (0 where none can be left out).
    """
    texts = [
        Example(text, sorted(Span(start, end, field) for start, end in places)) for text, places in examples
    ]
    if not any(text.spans for text in texts):
        raise WrapindError(f"{field}: no example to learn from; label a page that has one")
    for text, spans in zip(texts, others):
        for span in spans:
            if all(span.end <= known.start or known.end <= span.start for known in text.spans):
                insort(text.spans, span)
    fields = list(dict.fromkeys([field, *(span.field for text in texts for span in text.spans)]))
    learn = partial(train, "crf", fields=fields, given=TextRules(at_most_one=() if many else (field,)))
    trials = [
        (left, TextTagger(*learn(kept)[:2]).tag([example.text for example in left]))
        for kept, left in folds(texts, _FOLDS)
    ]

    def tally(threshold: float) -> Tally:
        return Tally.summed(
            Tally.of(left, [[value for value in own if value[3] >= threshold] for own in found], field)
            for left, found in trials
        )

    rules, weights = learn(texts)[:2]
    tallies = {threshold: tally(threshold) for threshold in (rules.threshold, *_STRICTER)}
    fit = (
        t for t, own in tallies.items() if own.precision >= least_precision and own.recall >= _LEAST_RECALL
    )
    threshold = next(fit, rules.threshold)
    return (
        replace(rules, threshold=threshold),
        weights,
        tallies[threshold].precision,
        tallies[threshold].recall,
    )
