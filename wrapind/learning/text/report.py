"""What `induce` says of a text wrapper."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wrapind.learning.induction import Doubt, FieldReport, Report
from wrapind.learning.text.examples import Example, Tally
from wrapind.learning.text.training import Learned
from wrapind.matching.text.tagger import Tagged, TextTagger

_SAMPLES = 3
_UNSURE = 0.2
"""A confidence that is this far from both 0 and 1 is a doubt."""
_FEW_EXAMPLES = 5
_MOST_ASKED = 10
_INSIDE_TOKEN = re.compile(r"[^\W\d_\u0e00-\U0010ffff]{2}|\d\d")


def label_problems(examples: Sequence[Example], fields: Sequence[str]) -> Iterator[str]:
    counts = Counter(span.field for example in examples for span in example.spans)
    for field in fields:
        if not counts[field]:
            yield f"{field}: no example, so it stays blank; label a text that has one"
        elif counts[field] == 1:
            yield f"{field}: only one example, which says little about the others; label a few more"


def label_notes(examples: Sequence[Example]) -> Iterator[str]:
    cut = [
        example.text[span.start : span.end]
        for example in examples
        for span in example.spans
        if any(at and _INSIDE_TOKEN.match(example.text, at - 1) for at in span[:2])
    ]
    if cut:
        yield f"values are whole words or numbers, so {len(cut)} labelled, such as {cut[0]!r}, were widened"


def report_on(
    learned: Learned, examples: Sequence[Example], fields: Sequence[str], unlabelled: dict[str, str]
) -> Report:
    """`unlabelled` holds texts by name."""
    rules = learned.rules
    own = TextTagger(rules, learned.weights).tag([example.text for example in examples])
    guesses: list[list[Tagged]] = []
    if unlabelled:
        eager = replace(rules, threshold=min(_UNSURE, rules.threshold))
        guesses = TextTagger(eager, learned.weights).tag(list(unlabelled.values()))
    least = rules.threshold if rules.models else 0
    report = Report(learned.shape, notes=list(learned.notes))
    for field in fields:
        tally = Tally.of(examples, own, field)
        values = [
            [
                text[start:end]
                for start, end, name, confidence in found
                if name == field and confidence >= least
            ]
            for text, found in zip(unlabelled.values(), guesses)
        ]
        samples = dict.fromkeys(" ".join(value.split()) for found in values for value in found)
        fill = sum(map(bool, values)) / len(values) if values else None
        rule = _described(learned, field) if tally.labelled else "no example"
        extra = tally.found - tally.right
        report.fields.append(
            FieldReport(field, rule, tally.right, tally.labelled, extra, fill, list(samples)[:_SAMPLES])
        )
        if tally.labelled and not tally.right:
            report.problems.append(f"{field}: not learned; label more texts, or try another --method")
        if doubt := _doubt(field, tally.labelled, list(unlabelled), guesses):
            report.doubts.append(doubt)
    report.doubts.sort(key=lambda doubt: -len(doubt.pages))
    if left_out := learned.left_out:
        report.notes.append(
            f"on labelled texts that were left out in turn: precision {left_out.precision:.2f}, "
            f"recall {left_out.recall:.2f}, F1 {left_out.f1:.2f}"
        )
    return report


def _described(learned: Learned, field: str) -> str:
    if learned.rules.models:
        return learned.shape
    patterns = [rule.pattern for rule in learned.rules.patterns if field in rule.fields]
    return (
        f"{patterns[0]} and {len(patterns) - 1} more"
        if patterns[1:]
        else "".join(patterns) or "no pattern fits"
    )


def _doubt(field: str, labelled: int, names: list[str], guesses: list[list[Tagged]]) -> Doubt | None:
    """The texts where the field is least sure; while it has few examples, also those without it."""
    unsureness = {}
    for name, found in zip(names, guesses):
        margins = [min(confidence, 1 - confidence) for _, _, own, confidence in found if own == field]
        if (worst := max(margins, default=_UNSURE * (labelled < _FEW_EXAMPLES))) >= _UNSURE:
            unsureness[name] = worst
    if not unsureness:
        return None
    worst_first = sorted(unsureness, key=lambda name: -unsureness[name])
    return Doubt(
        f"{field} is uncertain in {len(unsureness)} of {len(names)} texts",
        tuple(worst_first[:_MOST_ASKED]),
        field,
    )
