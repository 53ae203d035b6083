"""A rule's values in all the records of a page at once.

Each step runs over every record in one `map`, which leaves Python little to do for each value. Only the plain
course of a rule is taken here; a record in which it leads to no value is left to `RuleMatcher.find`.
"""

from __future__ import annotations

from itertools import compress, repeat
from operator import is_not
from typing import Any

from wrapind.matching.delimiters import Left, Match
from wrapind.matching.fields import RuleMatcher
from wrapind.matching.scopes import Scope
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, in_bulk

UNSURE = ""


def can_run_in_bulk(matcher: RuleMatcher, many: bool) -> bool:
    rule = matcher.rule
    if matcher.selector or matcher.scripts or matcher.path or matcher.tagger or matcher.separator:
        return False
    if matcher.omitted or (rule.nth or 1) < 0:
        return False
    if matcher.region and (matcher.region.every or len(matcher.region.heads) != 1):
        return False
    if rule.attribute and not (matcher.left and matcher.left.steps[-1].regex.groups):
        return False
    return bool(matcher.left or not (rule.nth or many)) and not (many and rule.nth)


class _Search:
    """The records in which a rule is still under way, and the stretch that is left of each."""

    def __init__(self, tape: Tape, scopes: list[Scope]) -> None:
        self.tape = tape
        self.indexes = list(range(len(scopes)))
        self.starts = [scope[0] for scope in scopes]
        self.limits = [scope[1] for scope in scopes]

    def keep(self, items: list[Any]) -> list[Any]:
        """Go on only with the records that have an item."""
        if None not in items:
            return items
        has_one = list(map(is_not, items, repeat(None)))
        self.indexes = list(compress(self.indexes, has_one))
        self.starts = list(compress(self.starts, has_one))
        self.limits = list(compress(self.limits, has_one))
        return list(compress(items, has_one))

    def pass_over(self, left: Left) -> list[Match]:
        matches = []
        for step in left.steps:
            if not self.indexes:
                return []
            key = (step, tuple(self.starts), tuple(self.limits))  # a link's text and address share one search
            if key not in self.tape.cache:
                self.tape.cache[key] = step.search_each(self.tape, self.starts, self.limits)
            matches = self.keep(self.tape.cache[key])
            self.starts = [match.end() for match in matches]
        return matches


def column(matcher: RuleMatcher, tape: Tape, scopes: list[Scope], many: bool) -> list[Any]:
    """For each scope: the value or the list of them, None where there is surely none, or UNSURE."""
    search, rule = _Search(tape, scopes), matcher.rule
    values: list[Any] = [None] * len(scopes)
    if matcher.region:
        head = matcher.region.heads[0]
        search.pass_over(head)
        for index in search.indexes:
            values[index] = UNSURE  # a later region may have what the first one lacks
        if tail := matcher.region.tails[head]:
            ends = tail.find_each(tape, search.starts, search.limits)
            search.limits = [limit if end < 0 else end for end, limit in zip(ends, search.limits)]
    if matcher.is_cell:
        if matcher.region or (rule.row and rule.column) or not isinstance(scopes[0][2], tuple):
            return [UNSURE] * len(scopes)
        header = rule.column or rule.row
        cells = search.keep([grid.under(header, line) for _, _, (grid, line) in scopes])
        search.starts, search.limits = (
            [cell.inner_start for cell in cells],
            [cell.inner_end for cell in cells],
        )
    strays: list[int] = []
    for _ in range((rule.nth or 1) - 1):
        indexes, texts = _next_texts(matcher, search, strays, is_read=bool(matcher.pattern))
        strays += [index for index, text in zip(indexes, texts) if text is None]
    indexes, texts = _next_texts(matcher, search, strays)
    if many:
        lists: list[list[str]] = [[] for _ in scopes]
        while indexes:
            for index, text in compress(zip(indexes, texts), texts):
                lists[index].append(text)
            indexes, texts = _next_texts(matcher, search, strays)
        values = [found or otherwise for found, otherwise in zip(lists, values)]
    elif len(texts) == len(scopes) and None not in texts:
        values = texts
    else:
        for index, text in zip(indexes, texts):
            values[index] = text or UNSURE
    for index in strays:
        values[index] = UNSURE
    return values


def _next_texts(
    matcher: RuleMatcher, search: _Search, strays: list[int], is_read: bool = True
) -> tuple[list[int], list[Any]]:
    """The next text of each record that has one; None where the pattern does not fit it."""
    tape = search.tape
    matches = search.pass_over(matcher.left) if matcher.left else []
    before, data = search.indexes, tape.data
    if not before:
        return [], []
    if matcher.attribute:
        tags = [match.start(1) for match in matches]
        found = search.keep(list(map(matcher.attribute.match, repeat(tape.folded), tags, search.starts)))
        sources = [data[value.start(value.lastindex) : value.end(value.lastindex)] for value in found]
    else:
        ends = search.limits
        if matcher.left or matcher.rule.right:
            ends = matcher.right.find_each(tape, search.starts, search.limits)
            ends = search.keep([None if end < 0 else end for end in ends]) if -1 in ends else ends
        sources = [data[start:end] for start, end in zip(search.starts, ends)] if is_read else []
        search.starts = ends
    if len(search.indexes) < len(before):
        strays += set(before) - set(search.indexes)
    texts = in_bulk(attribute_text if matcher.attribute else matcher.text_of, sources) if sources else []
    return search.indexes, list(map(matcher.pattern.take, texts)) if matcher.pattern else texts
