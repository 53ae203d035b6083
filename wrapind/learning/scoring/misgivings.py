"""The unlabelled scopes in which a field's chosen rules may be wrong."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from wrapind.learning.examples import Context, Task
from wrapind.learning.scoring.candidates import RIGHT, Candidate
from wrapind.learning.scoring.evidence import Evidence, Values, values_of
from wrapind.learning.scoring.trials import trial
from wrapind.types.shapes import is_figure, shape_of

if TYPE_CHECKING:
    from wrapind.learning.scoring.choosing import Choice

_CLOSE = 1.5
"""A rule that scores within this of the best one is a rival."""
_AS_SIMPLE = 0.35
"""So is one that is about as simple: the unlabelled pages favour values like the labels, and may mislead."""


def _unlike_the_labels(choice: Choice) -> set[Values]:
    """What all rules agree on may be wrong too: words among numbers, a placeholder among unique values."""
    labels = [example.wanted[0].text for example in choice.task.examples if example.wanted]
    rules = map(choice.answering, range(len(choice.task.unlabelled)))
    counts = Counter(values_of(rule.outputs[index]) for index, rule in enumerate(rules) if rule)
    are_numbers = all(is_figure(shape_of(label)) for label in labels)
    are_unique = len(set(labels)) == len(labels) and sum(n == 1 for n in counts.values()) >= max(
        0.8 * len(counts), 5
    )
    return {
        values
        for values, count in counts.items()
        if (are_numbers and not any(map(str.isdigit, values[0])))
        or (are_unique and values[0] not in labels and count >= max(counts.total() / 4, 4))
    }


def _labels_right(candidate: Candidate, task: Task) -> int:
    return sum(bool(e.wanted) and each == RIGHT for e, each in zip(task.examples, candidate.verdicts))


def _has_more(candidate: Candidate, context: Context) -> bool:
    values = trial(candidate.rule).every(context.sample.tape, context.scope, 4)
    return len({found.value for found in values} - {""}) > 1


def note_doubts(choice: Choice, candidates: list[Candidate], evidence: Evidence) -> None:
    first = choice.rules[0]
    rivals = [
        c
        for c in candidates
        if c.errors <= choice.errors
        and (c.score + c.handicap >= first.score - _CLOSE or c.cost <= first.cost + _AS_SIMPLE)
    ]
    # A field that is left out of a labelled record, and not found there, is taken to be optional.
    is_optional = any(not example.wanted for example in choice.task.examples) or any(
        not choice.answering(index) for index in range(choice.task.left_out)
    )
    lone = [c for c in choice.rules if c.errors and _labels_right(c, choice.task) == 1] * (
        len(choice.rules) > 1
    )
    choice.unsupported = [i for i in range(len(choice.task.unlabelled)) if choice.answering(i) in lone]
    unlike = _unlike_the_labels(choice)
    examples = (example.context for example in choice.task.examples[:40])
    is_alone = not choice.task.many and not any(_has_more(first, context) for context in examples)
    for index in range(len(choice.task.unlabelled)):
        rule = choice.answering(index)
        answer = values_of(rule.outputs[index]) if rule else ()
        if any(c.outputs[index] and values_of(c.outputs[index]) != answer for c in rivals):
            choice.disputed.append(index)
        elif not rule and not is_optional:
            choice.missing.append(index)
        elif rule and is_alone and _has_more(rule, choice.task.unlabelled[index]):
            choice.repeated.append(index)
        elif rule and (answer in unlike or sum(evidence.oddness(rule, index)) > 2.5):
            choice.odd.append(index)
