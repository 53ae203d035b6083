"""Running many rules on the same scopes. Rules that differ only in how they cut a text share the search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from functools import lru_cache
from itertools import islice, tee
from typing import TypeVar

from msgspec.structs import replace

from wrapind.matching.fields import Found, RuleMatcher, rule_matcher
from wrapind.matching.scopes import Scope
from wrapind.pages.tape import Tape
from wrapind.rules.model import Rule

_T = TypeVar("_T")
_MOST_TRIED = 40
_MOST_TEXT = 20_000


class Trial(RuleMatcher):
    """The real matcher, which remembers what it reached and gives up on a rule that wades through a page."""

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self.reach = rule_matcher(
            replace(rule, pattern=None, split=rule.split if self.keeps_lines else None, nth=None)
        )

    def texts_by_region(self, tape: Tape, scope: Scope) -> Iterable[Iterable[Found]]:
        known = tape.cache.setdefault(Trial, {})
        key = (self.reach, scope[0], scope[1], id(scope[2]))
        if key not in known:
            known[key] = _replayable(self._bounded(tape, scope))
        return map(copy, copy(known[key]))

    def _bounded(self, tape: Tape, scope: Scope) -> Iterator[Iterator[Found]]:
        left = [_MOST_TEXT]

        def texts(found: Iterable[Found]) -> Iterator[Found]:
            for each in found:
                yield each
                left[0] -= 20 + (each.end - each.start) // 4 * (not self.scripts)
                if left[0] < 0:
                    return

        for found in islice(self.reach.texts_by_region(tape, scope), _MOST_TRIED):
            yield _replayable(texts(found))
            if left[0] < 0:
                return


def _replayable(items: Iterator[_T]) -> Iterator[_T]:
    """Each copy of it starts from the first item, and no item is worked out twice or before it is needed."""
    return tee(items, 1)[0]


@lru_cache(maxsize=8192)
def trial(rule: Rule) -> Trial:
    return Trial(rule)


def forget(tape: Tape) -> None:
    tape.cache.pop(Trial, None)
