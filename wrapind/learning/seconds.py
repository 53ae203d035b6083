"""A field's second rule: an independent one that reads the same values, for extraction to compare."""

from __future__ import annotations

from wrapind.learning.scoring.candidates import Candidate, values_of
from wrapind.learning.scoring.choosing import Choice
from wrapind.rules.model import Rule, choices
from wrapind.rules.notation import Tag, Words, parse

_MARGIN = 4.0
"""How much dearer than the first it may be. A flimsier one would only raise false doubts."""
_LEAST_SHARE = 0.9
_MANY_VALUES = 8


def second_rule(choice: Choice) -> Rule | None:
    if not choice.rules or not choice.options or choice.errors:
        return None
    first = choice.rules[0]
    answers = [values_of(choice.find(context)) for context in choice.task.unlabelled]
    labels = {tuple(wanted.text for wanted in example.wanted) for example in choice.task.examples}
    is_proven = len({*answers, *labels} - {()}) >= _MANY_VALUES
    limit = choice.options[0].score + _MARGIN
    rivals = (
        option.subject[0] for option in choice.options if len(option.subject) == 1 and option.score < limit
    )
    usable = (
        each
        for each in rivals
        if not _is_slow(each.rule) and _is_independent(each, first, is_proven) and _agrees(each, answers)
    )
    best = min(
        usable, key=lambda each: (each.rule.pattern is not None, each.spot == first.spot), default=None
    )
    # A rule that goes by a caption or a class seldom slips, so its check should cost next to nothing.
    is_worth_it = (
        first.rule.nth
        or not _signs(first.rule)
        or (best and best.spot != first.spot and not best.rule.pattern)
    )
    return best.rule if best and is_worth_it else None


def _is_independent(candidate: Candidate, first: Candidate, is_proven: bool) -> bool:
    """Two places with the same value may be two facts, unless that is so for many values."""
    rule, own = candidate.rule, first.rule
    if candidate.errors or rule.uses_model or rule.left == own.left is not None:
        return False
    if candidate.spot != first.spot:
        return is_proven
    return not (rule.json and own.json) and _signs(rule).isdisjoint(_signs(own))


def _signs(rule: Rule) -> set[object]:
    """The words and attributes that it goes by."""
    texts = [*choices(rule.left), *choices(rule.region.head if rule.region else None)]
    items = [item for text in texts for segment in parse(text) for item in segment]
    words = [item.text.casefold().replace("(s)", "") for item in items if isinstance(item, Words)]
    return {*words, *(pair for item in items if isinstance(item, Tag) for pair in item.attributes)}


def _agrees(candidate: Candidate, answers: list[tuple[str, ...]]) -> bool:
    given = [(values_of(output), answer) for output, answer in zip(candidate.outputs, answers) if output]
    return all(own == answer for own, answer in given) and len(given) >= _LEAST_SHARE * sum(
        map(bool, answers)
    )


def _is_slow(rule: Rule) -> bool:
    """It takes longer than all the rest of a page does."""
    return bool(rule.css or rule.xpath or rule.json is not None or rule.script)
