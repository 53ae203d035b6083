"""RAPIER (Califf and Mooney 2003): pre-filler, filler and post-filler patterns, generalised bottom-up.

Two examples of a field give the least general fillers that fit both. These are then specialised outwards
with what the two have in common on either side: the same word, a class of both, or either of their words.
A good result replaces the examples that it covers. With WordNet, two words also give their narrowest kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from random import Random

import numpy as np

from wrapind.rules.text import TextPattern
from wrapind.text.learning.examples import Example
from wrapind.text.learning.search import Part, Rule, Search
from wrapind.text.learning.terms import Item
from wrapind.text.matching.classes import Classes

_DEPTH = 5
_PAIRS = 3
_CONSIDERED = 30
_MOST_DIFFERENCES = 3
_SHAPES = ("Capitalised", "Lower", "Integer")
_Filler = tuple[Item, ...]


def rapier(examples: Sequence[Example], fields: Sequence[str], classes: Classes) -> tuple[TextPattern, ...]:
    search, random = Search(examples, fields, classes), Random(0)
    fillers = cache(search.fillers)
    for seed, field in enumerate(search.truth.field.tolist()):
        if search.covered[seed]:
            continue
        others = [number for number in np.flatnonzero(search.truth.field == field).tolist() if number != seed]
        others = random.sample(others, min(len(others), _CONSIDERED))
        others.sort(key=lambda other: (-_likeness(search, seed, other), search.covered[other]))
        trials = []
        for other in others[:_PAIRS] or [seed]:
            shared = [filler for filler in fillers(seed) if filler in fillers(other)]
            rules = [(Part(filler, field),) for filler in [*shared, *_merged(search, seed, other)]]
            trials.append(search.best(rules, partial(_specialised, search, seed, other), seed, _DEPTH))
        if best := min(filter(None, trials), key=lambda trial: trial.error, default=None):
            search.keep(best)
    return search.patterns()


def _likeness(search: Search, one: int, other: int) -> int:
    """A pair with words in common, in or around the value, is likelier to generalise to something exact."""
    words, truth = search.terms.words, search.truth
    one_words, other_words = (words[max(truth.first[n] - 3, 0) : truth.end[n] + 2] for n in (one, other))
    return len(set(one_words) & set(other_words))


def _merged(search: Search, one: int, other: int) -> Iterator[_Filler]:
    """Two values aligned: what they share stays, and what differs becomes a choice or a list."""
    for classes in ((), _SHAPES):
        first, second = search.pieces(one, classes), search.pieces(other, classes)
        if not (first and second):
            continue
        items: list[Item] = []
        for change, a, b, c, d in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
            if change == "equal":
                items += [Item((term,)) for term in first[a:b]]
            elif a == b or c == d:
                items += [Item((term,), "?") for term in first[a:b] + second[c:d]]
            elif classes or b - a == d - c == 1:
                items.append(
                    Item(tuple(dict.fromkeys(first[a:b] + second[c:d])), "+" * (max(b - a, d - c) > 1))
                )
            else:  # a list of unrelated words would only recite the two examples
                items += [Item((term,), "?") for term in first[a:b] + second[c:d]]
        if sum(len(item.terms) > 1 or bool(item.repeat) for item in items) <= _MOST_DIFFERENCES:
            yield tuple(items)
            kinds = [
                len(item.terms) == 2 and not classes and search.terms.shared_kind(*item.terms)
                for item in items
            ]
            if any(kinds):
                yield tuple(
                    item._replace(terms=(kind,)) if kind else item for item, kind in zip(items, kinds)
                )
        if classes:
            yield (
                Item(tuple(sorted({*first, *second}, key=lambda term: (not term[0].isalpha(), term))), "+"),
            )


def _specialised(search: Search, one: int, other: int, rule: Rule) -> Iterator[Rule]:
    (part,) = rule
    sides = [search.neighbours(part, search.truth.first[n], search.truth.end[n]) for n in (one, other)]
    lefts, rights = (_common(search, *terms) for terms in zip(*sides))
    yield from ((part._replace(left=(item, *part.left)),) for item in lefts)
    yield from ((part._replace(right=(*part.right, item)),) for item in rights)


def _common(search: Search, one: list[str], other: list[str]) -> Iterator[Item]:
    yield from (Item((term,)) for term in one if term in other)
    words = sorted({term for term in one + other if search.terms.is_literal(term)})
    if len(words) == 2 and all(word.isalpha() for word in words) and words[0].isascii():
        if kind := search.terms.shared_kind(*words):
            yield Item((kind,))
        yield Item(tuple(words))
