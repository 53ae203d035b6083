"""What `induce` says of a text wrapper."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wrapind.labels.model import Span
from wrapind.learning.induction import Doubt, FieldReport, Report
from wrapind.matching.outcome import Outcome
from wrapind.rules.model import Spec
from wrapind.rules.text import RECORD, TextRules
from wrapind.text.learning.examples import Example, Tally
from wrapind.text.learning.training import Learned
from wrapind.text.matching.rows import TextMatcher
from wrapind.text.matching.tagger import Tagged, TextTagger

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
    learned: Learned,
    spec: Spec,
    examples: Sequence[Example],
    fields: Sequence[str],
    unlabelled: dict[str, str],
) -> Report:
    """`unlabelled` holds texts by name."""
    rules = learned.rules
    report = Report(learned.shape, notes=list(learned.notes))
    matcher, texts = TextMatcher(spec, learned.weights), [example.text for example in examples]
    own = matcher.tagger.tag(texts)
    if any(example.links for example in examples):
        _add_links(report, rules, examples, matcher.outcomes(texts, spans=True))
    guesses: list[list[Tagged]] = []
    if unlabelled:
        eager = replace(rules, threshold=min(_UNSURE, rules.threshold))
        guesses = TextTagger(eager, learned.weights).tag(list(unlabelled.values()))
    least = rules.threshold if rules.models else 0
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


def _add_links(
    report: Report, rules: TextRules, examples: Sequence[Example], outcomes: list[Outcome]
) -> None:
    labelled = {
        (name, number, head[:2], tail[:2])
        for number, example in enumerate(examples)
        for head, tail, name in example.links
        if name != RECORD
    }
    found = {(r.relation, n, r[2:4], r[5:7]) for n, outcome in enumerate(outcomes) for r in outcome.relations}
    for name in sorted({link[0] for link in labelled}):
        want, got = ({link for link in links if link[0] == name} for links in (labelled, found))
        patterns = [rule.pattern for rule in rules.relations if rule.relation == name]
        example = (
            f"; {len(patterns)} patterns, such as {patterns[0]}"
            if patterns[1:]
            else "; ".join(["", *patterns])
        )
        report.notes.append(
            f"relation {name}: {len(want & got)} of {len(want)} labels right, "
            f"{len(got - want)} wrong{example}"
        )
        if not want & got:
            report.problems.append(f"relation {name}: not learned; label more texts that have it")
        elif len(want) == 1:
            report.problems.append(f"relation {name}: only one example; label a few more")
    if rules.anchor:
        right = 0
        for own, outcome in zip(examples, outcomes):
            rows: list[set[Span]] = [set() for _ in outcome.rows]
            for span in outcome.spans:
                rows[span.row].add(Span(span.start or 0, span.end or 0, span.field))
            right += len(set(map(frozenset, rows)).intersection(map(frozenset, own.records)))
        total = sum(len(own.records) for own in examples)
        report.notes.append(f"each {rules.anchor} is a record: {right} of {total} labelled records right")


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
