"""Readable patterns for relations, in the manner of DIPRE (Brin 1998): two typed values and what is between.

Each labelled pair proposes the words between its values, whole or with skips, and its dependency path. The
pattern that adds most right pairs, and few wrong ones, is taken, until none is left that adds enough.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from wrapind.rules.notation import escape
from wrapind.rules.text import RECORD, RelationPattern
from wrapind.text.taggers.pairs import Links

_LONGEST_LITERAL = 6
_LONGEST_SKIPPED = 30
_PLENTY = 12
"""A relation with this many examples keeps no pattern that fits only one."""
_LEAST_PRECISION = {True: 0.65, False: 0.85}
"""By whether the patterns work alone; beside a classifier they are kept for what is nearly certain."""
_Shape = tuple[int, int, str, str | None]
"""The fields of the earlier and the later value, the words between them, and the path."""


def relation_patterns(links: Links, alone: bool) -> tuple[RelationPattern, ...]:
    fits: dict[_Shape, set[int]] = defaultdict(set)
    for row, shape in _shapes(links):
        fits[shape].add(row)
    patterns = []
    for output, column in enumerate(links.targets.T):
        name, wanted = links.names[output // 2], set(np.flatnonzero(column).tolist())
        if name == RECORD:
            continue
        least = 1 if alone and links.targets[:, output & ~1 :][:, :2].sum() < _PLENTY else 2
        exact = {
            shape: (right, len(rows) - len(right))
            for shape, rows in fits.items()
            if len(right := rows & wanted) >= least
            and len(right) >= _LEAST_PRECISION[alone] * (len(rows) + (not alone) / 2)
        }
        while exact:
            # The first of equals is the most literal.
            best = max(exact, key=lambda shape: len(exact[shape][0] & wanted) / (exact[shape][1] + 1))
            patterns.append(_pattern(best, name, links, head_first=output % 2 == 0))
            wanted -= exact[best][0]
            exact = {shape: fit for shape, fit in exact.items() if len(fit[0] & wanted) >= least}
    return tuple(patterns)


def _shapes(links: Links) -> Iterator[tuple[int, _Shape]]:
    pairs, values = links.pairs, links.pairs.values
    words = [escape(word.lower()) for word in pairs.features.tokens.strings()]
    for row, (left, right, close) in enumerate(zip(pairs.left, pairs.right, pairs.are_close())):
        kinds, between = (
            (int(values.field[left]), int(values.field[right])),
            words[values.end[left] : values.first[right]],
        )
        if len(between) <= _LONGEST_LITERAL:
            yield row, (*kinds, " ".join(between), None)
        if not close:
            continue
        if route := pairs.route(left, right):
            yield row, (*kinds, "*", route)
        for opening, closing in product((2, 1, 0), repeat=2):
            if opening + closing <= len(between):
                start, end = between[:opening], between[len(between) - closing :]
                for word in between[opening : len(between) - closing][:_LONGEST_SKIPPED]:
                    if word[1:] and word.isalpha() and max(opening, closing) < 2:
                        yield row, (*kinds, " ".join([*start, "*", word, "*", *end]), None)
                if opening + closing:
                    yield row, (*kinds, " ".join([*start, "*", *end]), None)


def _pattern(shape: _Shape, name: str, links: Links, head_first: bool) -> RelationPattern:
    first, second, between, path = shape
    ends = ("{Head}", "{Tail}") if head_first else ("{Tail}", "{Head}")
    head, tail = (links.pairs.fields[field] for field in ((first, second) if head_first else (second, first)))
    return RelationPattern(name, head, tail, " ".join(filter(None, (ends[0], between, ends[1]))), path)
