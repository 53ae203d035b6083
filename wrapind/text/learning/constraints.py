"""Constraints from labels: their weights, and those that hold in the labels and help on left-out ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import log

from msgspec.structs import replace

from wrapind.rules.text import Constraint, TextRules
from wrapind.text.learning.examples import Example, Tally
from wrapind.text.matching.joint import Choices, Joint, Reading, with_plain_table

_MOST_TEXTS = 200
_MOST_TRIED = 40
"""Of the left-out texts that break a rule. Each costs an integer program."""
_LEAST_WEIGHT = 1.5
"""A rule is tried if the labels keep it about five times as often as they break it."""
_MOST_RULES = 12
_LEAST_MENDED = 2
_SCALE = 0.5
"""The taggers know much of what a rule says, so its whole weight would count that twice."""


def weighed(rule: Constraint, examples: Sequence[Example]) -> Constraint:
    """With the log-odds that a labelled value or relation keeps the rule as its weight."""
    return replace(rule, weight=max(_weight(with_plain_table(rule), list(map(_labelled, examples))), 0.1))


def _labelled(example: Example) -> Choices:
    bonds = [((*head, 1.0), (*tail, 1.0), name, 1.0) for head, tail, name in example.links]
    return Choices(example.text, Reading([(*span, 1.0) for span in example.spans], (), bonds))


def _weight(rule: Constraint, texts: Sequence[Choices]) -> float:
    cases = broken = 0
    for text in texts:
        if rule.rule == "links":
            count = sum(bond[2] == rule.relation for bond in text.bonds)
        elif rule.rule == "consistent":
            count = sum(len(alike) for alike in text.alike.values() if alike[1:])
        elif rule.rule == "once":
            count = sum(len(text.of_field[field]) for field in rule.fields)
        else:
            count = len(text.of_field[rule.fields[0]]) * (
                rule.rule not in ("before", "decides") or bool(text.of_field[rule.fields[1]])
            )
        if count:
            cases += count
            broken += len(
                {clause.subject for clause in text.clauses(rule, text.plain) if clause.is_broken(text.plain)}
            )
    return round(log((max(cases - broken, 0) + 1) / (broken + 1)), 1)


def _candidates(texts: Sequence[Choices], fields: Sequence[str], rules: TextRules) -> Iterator[Constraint]:
    yield Constraint("consistent", tuple(fields))
    if rules.rows == "many":
        return
    if once := tuple(
        field for field in fields if _weight(Constraint("once", (field,)), texts) >= _LEAST_WEIGHT
    ):
        yield Constraint("once", once)
    for pair in permutations(fields, 2):
        yield Constraint("before", pair)
        yield Constraint("requires", pair)
        # Any common field mostly goes without a rare one, so this has to hold from both sides.
        if pair[0] < pair[1] and _weight(Constraint("excludes", pair[::-1]), texts) >= _LEAST_WEIGHT:
            yield Constraint("excludes", pair)


def helpful(
    left_out: Sequence[tuple[Example, Reading]], fields: Sequence[str], rules: TextRules
) -> tuple[Constraint, ...]:
    """Each rule in turn is kept if, beside those before it, it mends more left-out values than it spoils."""
    left_out = left_out[:: len(left_out) // _MOST_TEXTS + 1]
    labelled = [_labelled(example) for example, _ in left_out]
    guessed = [Choices(example.text, reading) for example, reading in left_out]
    tallies = [Tally.of([example], [reading.values]) for example, reading in left_out]
    kept: tuple[Constraint, ...] = ()
    for rule in _candidates(labelled, fields, rules):
        if len(kept) == _MOST_RULES or (weight := _weight(rule, labelled)) < _LEAST_WEIGHT:
            continue
        broken = [n for n, text in enumerate(guessed) if text.breaks(text.clauses(rule, text.plain))]
        rule = replace(rule, weight=round(weight * _SCALE, 1))
        joint = Joint(replace(rules, constraints=(*rules.constraints, *kept, rule)))
        after = {
            n: Tally.of([left_out[n][0]], [joint.best(left_out[n][0].text, left_out[n][1]).values])
            for n in broken[:_MOST_TRIED]
        }
        mended = sum(_errors(tallies[n]) - _errors(tally) for n, tally in after.items())
        if mended >= _LEAST_MENDED:
            kept += (rule,)
            tallies = [after.get(n, tally) for n, tally in enumerate(tallies)]
    return kept


def _errors(tally: Tally) -> int:
    return tally.found + tally.labelled - 2 * tally.right
