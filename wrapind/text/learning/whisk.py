"""WHISK (Soderland 1999): patterns grown top-down from a seed until the examples are covered.

A rule starts as its slots with skips between, `* {Digit} * {Number}`, and gains the term from the seed that
lowers its Laplace error most. We grow a small beam where WHISK grows one rule, and values that no rule for
a whole record covers get rules of one slot.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from wrapind.rules.text import TextPattern
from wrapind.text.characters import FIRST, NEW_LINE
from wrapind.text.learning.examples import Example
from wrapind.text.learning.search import Part, Rule, Search
from wrapind.text.learning.terms import START, Item
from wrapind.text.matching.classes import Classes

_DEPTH = 5
_MOST_SLOTS = 5
_LANDMARK_REACH = 12
_PATIENCE = 8
"""The search for rules of whole records ends after this many seeds in a row have given none."""


def whisk(examples: Sequence[Example], fields: Sequence[str], classes: Classes) -> tuple[TextPattern, ...]:
    search = Search(examples, fields, classes)
    documents = search.terms.document[search.truth.first].tolist()
    numbers = {key: number for number, key in enumerate(zip(documents, search.terms.origins))}
    failures = 0
    for document, example in enumerate(examples):
        for record in example.records:
            seed = [numbers[document, span] for span in record if (document, span) in numbers]
            is_row = 1 < len(seed) <= _MOST_SLOTS and len({span.field for span in record}) == len(record)
            if is_row and failures < _PATIENCE and not search.covered[seed].all():
                failures = 0 if _grow(search, seed) else failures + 1
    for number in range(len(documents)):
        if not search.covered[number]:
            _grow(search, [number])
    return search.patterns()


def _grow(search: Search, seed: list[int]) -> bool:
    slots = [
        [Part(filler, int(search.truth.field[number])) for filler in search.fillers(number)]
        for number in seed
    ]
    if not all(slots):
        return False
    if len(seed) == 1:
        starts: list[list[Rule]] = [[(part,) for part in slots[0]]]
    else:  # each slot is first anchored alone: one that goes wrong would lead all later ones astray
        anchored = [
            search.best(
                [(part,) for part in parts], partial(_refined, search, [number], False), number, _DEPTH
            )
            for number, parts in zip(seed, slots)
        ]
        bare = [
            trial.rule[0]._replace(left=(), right=()) if trial else parts[0]
            for trial, parts in zip(anchored, slots)
        ]
        held = [trial.rule[0] if trial else part for trial, part in zip(anchored, bare)]
        starts = [
            [tuple(bare)],
            [tuple(held)],
        ]  # on a tie the bare start wins: it has only the terms it needs
    refine, depth = partial(_refined, search, seed, True), _DEPTH + len(seed) - 1
    trials = [search.best(rules, refine, seed[0], depth) for rules in starts]
    if best := min(filter(None, trials), key=lambda trial: trial.error, default=None):
        search.keep(best)
    return best is not None


def _refined(search: Search, seed: list[int], skips: bool, rule: Rule) -> Iterator[Rule]:
    """The rule with one more term of the seed: beside a slot, or as a landmark in the skip before it."""
    slots = [index for index, part in enumerate(rule) if part.field is not None]
    previous_end = 0
    for index, number in zip(slots, seed):
        part, first, end = rule[index], int(search.truth.first[number]), int(search.truth.end[number])
        lefts, rights = search.neighbours(part, first, end)
        changes: list[Rule] = []
        leftwards = [part._replace(left=(Item((term,)), *part.left)) for term in lefts]
        landmarks = list(_landmarks(search, previous_end, first))
        if not skips or (index and rule[index - 1].field is None):
            landmarks = []
        # Ties go to the first. Markup is the likeliest to recur, and often tells only with a neighbour.
        for tag in (landmark for landmark in landmarks if str(landmark.filler[0]).startswith("<")):
            changes += [(tag, anchored) for anchored in (part, *leftwards)]
        changes += [(anchored,) for anchored in leftwards]
        changes += [(part._replace(right=(*part.right, Item((term,)))),) for term in rights]
        changes += [(landmark, part) for landmark in landmarks]
        yield from (rule[:index] + change + rule[index + 1 :] for change in changes)
        previous_end = end


def _landmarks(search: Search, low: int, first: int) -> Iterator[Part]:
    """The tags and words shortly before a slot, a line's first two tokens, and the start of the text."""
    terms = search.terms
    place = first
    while place > low and terms.gap[place] < FIRST and first - place < _LANDMARK_REACH:
        ending = terms.ending(place)
        term = next((term for term in ending if term[0] == "<" and term[1:]), terms.words[place - 1])
        place = ending[term]
        if term[1:] and not term.isdecimal():
            yield Part((Item((term,)),), None)
            if terms.gap[place] >= NEW_LINE and place + 1 < first and terms.is_literal(term):
                yield Part((Item((term,)), Item((terms.words[place + 1],))), None)
    if not low:
        yield Part((Item((START,)),), None)
