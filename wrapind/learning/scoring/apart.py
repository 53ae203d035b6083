"""Two fields with the same labels, such as 2 bedrooms and 2 bathrooms, are not read from the same place."""

from __future__ import annotations

from itertools import combinations

from wrapind.learning.scoring.candidates import Candidate
from wrapind.learning.scoring.choosing import Choice
from wrapind.matching.places import byte_span

_IN_ORDER = 1.5
"""People tend to list fields in the order of the page."""
_HANDICAP = 100.0
_EXAMPLES = 6


def _places(candidate: Candidate, choice: Choice) -> list[tuple[int, int]]:
    contexts = choice.task.filled[:_EXAMPLES]
    return [
        byte_span(context.sample.tape, found) or (found.start, found.end)
        for context in contexts
        for found in candidate.find(context, choice.task.many)[:1]
    ]


def _elsewhere(choice: Choice, candidates: list[Candidate]) -> list[Candidate]:
    """The rules that read another place and, where the pages can tell, another fact."""
    taken = choice.rules[0]
    places = set(_places(taken, choice))
    others = [c for c in candidates if c.errors <= taken.errors and places.isdisjoint(_places(c, choice))]
    differing = [
        other
        for other in others
        if any(a and b and a[0].value != b[0].value for a, b in zip(other.outputs, taken.outputs))
    ]
    return differing or (others if sum(map(bool, taken.outputs)) < 4 else [])


def keep_apart(choices: dict[str, Choice]) -> None:
    for names in combinations(choices, 2):
        first, second = (choices[name] for name in names)
        if not (first.rules and second.rules and first.ranking and second.ranking):
            continue
        taken = _places(first.rules[0], first)
        if not taken or taken != _places(second.rules[0], second):
            continue
        moves = []
        for name, choice, ranking, must_follow in zip(
            names, (first, second), (first.ranking, second.ranking), (False, True)
        ):
            others = _elsewhere(choice, ranking.candidates)
            for other in others:
                is_in_order = (_places(other, choice)[:1] > taken[:1]) == must_follow
                moves.append(
                    (other.score - choice.rules[0].score + _IN_ORDER * is_in_order, name, ranking, others)
                )
        if moves:
            _, name, ranking, others = max(moves, key=lambda move: move[0])
            for candidate in ranking.candidates:
                candidate.handicap += _HANDICAP * (candidate not in others)
            choices[name] = ranking.choose()
