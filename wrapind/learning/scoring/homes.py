"""The element that holds a field's labelled values. A match outside it is another fact."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from wrapind.learning.examples import Context, Task, spread
from wrapind.learning.proposers.marks import Marks
from wrapind.learning.scoring.candidates import Candidate
from wrapind.learning.scoring.trials import trial
from wrapind.matching.fields import IN_TEXT, Found
from wrapind.matching.scopes import region_finder
from wrapind.rules.model import Region

_EXAMPLES = 12
_HEIGHT = 6
_TELLING = 2.2
"""A dearer mark is generated or tells a state, and may differ around a right value."""
_MOST_REGIONS = 30


def needed_home(task: Task, candidate: Candidate) -> tuple[Region, list[int]] | None:
    """The home that keeps most matches out, and the unlabelled scopes whose value it changes.

    Where a field is optional, a later match counts too: it will be taken wherever the true one is absent.
    """
    rule = candidate.rule
    if rule.region or rule.nth or not rule.left or not (homes := _homes(task, candidate)):
        return None
    answers = {index: found for index, found in enumerate(candidate.outputs) if found}
    is_optional = not task.many and any(not example.wanted for example in task.examples)
    later = [
        (context, found)
        for context in spread(task.filled if is_optional else [], 4 * _EXAMPLES)
        for found in trial(rule).every(context.sample.tape, context.scope, 4)[1:]
    ]
    best, most = None, 0
    for region in map(Region, reversed(homes)):
        within = {i: _is_within(region, task.unlabelled[i], found[0]) for i, found in answers.items()}
        strays = [index for index, is_within in within.items() if is_within is False]
        count = len(strays) + sum(_is_within(region, *match) is False for match in later)
        if count > most and None not in within.values():
            best, most = (region, strays), count
    return best


def _homes(task: Task, candidate: Candidate) -> list[str]:
    contexts = spread(task.filled, _EXAMPLES)
    marks = Marks([*contexts, *task.unlabelled])
    found = [list(_holders(context, candidate.find(context, task.many), marks)) for context in contexts]
    return [head for head in found[0] if all(head in others for others in found)] if found else []


def _holders(context: Context, values: list[Found], marks: Marks) -> Iterator[str]:
    if values and values[0].kind == IN_TEXT:
        tree = context.sample.tree
        lineage = tree.around(values[0].start, values[-1].end).lineage()
        for element in takewhile(lambda e: e.start >= context.scope.start, islice(lineage, _HEIGHT)):
            mark = marks.of_element(tree, element)[0]
            if mark.cost <= _TELLING and element.inner_start < values[0].start:
                yield mark.text


def _is_within(region: Region, context: Context, found: Found) -> bool | None:
    """None where the scope has no such element."""
    spans = region_finder(region).find(context.sample.tape, context.scope, _MOST_REGIONS)
    return (
        any(span.start <= found.start <= span.end for span in spans)
        if 0 < len(spans) < _MOST_REGIONS
        else None
    )
