"""What WHISK and RAPIER share: patterns as data, their trial on the index, beam search and pruning."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np

from wrapind.rules.notation import escape
from wrapind.rules.text import TextPattern
from wrapind.text.arrays import Array
from wrapind.text.characters import FIRST, NEW_LINE
from wrapind.text.learning.examples import Example
from wrapind.text.learning.terms import LONG_CLASSES, START, Item, Terms
from wrapind.text.matching.classes import LINE_END, LINE_START, Classes
from wrapind.text.matching.tagger import matches

_WIDTH = 2
_LEAST_PRECISION = 0.6
_PLENTY = 12
"""A field with this many examples keeps no pattern that fits only one."""
_LONGEST_FILLER = 12
_MOST_CONTEXT = 4


class Part(NamedTuple):
    """What lies between two skips: a filler and its neighbours. Without a field it is only a landmark."""

    filler: tuple[Item, ...]
    field: int | None
    left: tuple[Item, ...] = ()
    right: tuple[Item, ...] = ()


Rule: TypeAlias = tuple[Part, ...]


class Trial(NamedTuple):
    """How a rule did: the examples (by index) in each right match, and how many matches were wrong."""

    rule: Rule
    covered: Array
    fresh: int
    """The right matches that no rule so far had."""
    wrong: int

    @property
    def right(self) -> int:
        return len(self.covered)

    @property
    def error(self) -> float:
        """The Laplace estimate; what other rules already cover counts for less."""
        return (self.wrong + 1) / (self.wrong + (2 * self.fresh + self.right) / 3 + 1)


class Search:
    def __init__(self, examples: Sequence[Example], fields: Sequence[str], classes: Classes) -> None:
        self._examples, self._fields, self._classes = examples, fields, classes
        self.terms = Terms(examples, fields, classes)
        self.truth = truth = self.terms.truth
        self._example_at = np.full(len(self.terms.document), -1)
        self._example_at[truth.first] = np.arange(len(truth.first))
        self._counts = np.bincount(truth.field)
        self.covered = np.zeros(len(truth.first), bool)
        self._kept: list[Rule] = []
        self.places = lru_cache(maxsize=4000)(self._places)

    def _places(self, part: Part) -> Array:
        """Rows of where each match starts, where its filler starts and ends, and where it ends."""
        terms = self.terms
        if part.right:
            found = self.places(part._replace(right=part.right[:-1]))
            edge, moved = 3, terms.after(part.right[-1], found[3])
        elif part.left:
            found = self.places(part._replace(left=part.left[1:]))
            edge, moved = 0, terms.before(part.left[0], found[0])
        else:
            first = end = terms.everywhere
            for item in part.filler:
                end = terms.after(item, end)
                first, end = first[end >= 0], end[end >= 0]
            found, edge, moved = np.stack([first, first, end, end]), 3, end
        fits = np.flatnonzero(moved >= 0)
        found = found[:, fits]
        found[edge] = moved[fits]
        one_text = terms.document[found[0]] == terms.document[np.maximum(found[3] - 1, found[0])]
        return found[:, one_text].astype(np.int32)

    def trial(self, rule: Rule) -> Trial:
        """Each skip goes to the first place where the next part fits, as in the matcher."""
        chain = [self.places(rule[0])]
        for part in rule[1:]:
            options = self.places(part)
            nearest = np.searchsorted(options[0], chain[-1][3])
            found = np.flatnonzero(nearest < options.shape[1])
            found = found[
                self.terms.document[options[0, nearest[found]]] == self.terms.document[chain[0][0, found]]
            ]
            chain = [*(link[:, found] for link in chain), options[:, nearest[found]]]
        start, end = chain[0][0], chain[-1][3]
        reached = np.ones(len(start), bool)
        if (
            len(rule) > 1
        ):  # of the matches that end together only the first is made, and it hides no later one
            reached[1:] = end[1:] != end[:-1]
        rows = np.flatnonzero(reached)
        reached[rows[1:]] = start[rows[1:]] >= end[rows[:-1]]
        right, examples = reached, []
        for part, link in zip(rule, chain):
            if part.field is not None:
                example = self._example_at[link[1]]
                right = right & (example >= 0) & (self.truth.end[example] == link[2])
                right &= self.truth.field[example] == part.field
                examples.append(example)
        covered = np.stack(examples, axis=1)[right]
        fresh = np.count_nonzero(~self.covered[covered].all(axis=1))
        return Trial(rule, covered, int(fresh), int(np.count_nonzero(reached)) - len(covered))

    def best(
        self, rules: Iterable[Rule], refine: Callable[[Rule], Iterable[Rule]], seed: int, depth: int
    ) -> Trial | None:
        """The refinement of `rules` with the least error that covers the seed, if it is good enough.

        The beam holds the most exact rules and also the broadest, which may become exact later. Of rules that
        do equally well, the one that was proposed first wins.
        """
        least = 2 if self._counts[self.truth.field[seed]] >= _PLENTY else 1
        best: Trial | None = None
        tried: set[Rule] = set()
        for _ in range(depth):
            trials = [self.trial(rule) for rule in dict.fromkeys(rules) if rule not in tried]
            tried.update(trial.rule for trial in trials)
            for trial in trials:
                exact = trial.right >= max(least, _LEAST_PRECISION * (trial.right + trial.wrong))
                if exact and (not best or trial.error < best.error) and seed in trial.covered:
                    best = trial
            # A rule that starts too early misses the seed, and is cured by a left neighbour.
            hopeful = {
                (trial.right, trial.wrong): trial
                for trial in reversed(trials)
                if trial.wrong
                and (not trial.rule[0].left or seed in trial.covered)
                and (not best or trial._replace(wrong=0).error < best.error)
                and (trial.right >= least or len(tried) == len(trials))
            }.values()
            exactest = sorted(hopeful, key=lambda trial: trial.error)
            broadest = sorted(hopeful, key=lambda trial: -(trial.fresh**2) / (trial.right + trial.wrong))
            rules = [new for trial in exactest[:_WIDTH] + broadest[:_WIDTH] for new in refine(trial.rule)]
        return best

    def keep(self, trial: Trial) -> None:
        self._kept.append(trial.rule)
        self.covered[trial.covered] = True

    def neighbours(self, part: Part, first: int, end: int) -> tuple[list[str], list[str]]:
        """The terms that could come next on the left and on the right of a part that lies at these tokens."""
        terms = self.terms
        left, right = np.array([first]), np.array([end])
        for item in reversed(part.left):
            left = terms.before(item, left)
        for item in part.right:
            right = terms.after(item, right)
        lefts, rights = [], []
        if left[0] >= 0 and len(part.left) < _MOST_CONTEXT and part.left[:1] != (Item((LINE_START,)),):
            gap = terms.gap[left[0]]
            lefts = [
                *([LINE_START] if gap >= NEW_LINE else []),
                *(reversed(terms.ending(left[0])) if gap < FIRST else []),
            ]
        if right[0] >= 0 and len(part.right) < _MOST_CONTEXT:
            gap = terms.gap[right[0]]
            rights = [LINE_END] if gap >= NEW_LINE and not part.right else []
            rights += reversed(terms.starting(right[0])) if gap < FIRST else []
        return [term for term in lefts if term not in LONG_CLASSES], [
            term for term in rights if term not in LONG_CLASSES
        ]

    def fillers(self, example: int) -> list[tuple[Item, ...]]:
        """Ways to write an example's value: as one class, as a row of classes, and word for word."""
        terms, first, end = self.terms, int(self.truth.first[example]), int(self.truth.end[example])
        whole = [
            term for term, stop in terms.starting(first).items() if stop == end and not terms.is_literal(term)
        ]
        if "Number" in whole and "Integer" in whole:  # 995 today may be 1,250 tomorrow
            whole.remove("Integer")
        found: list[tuple[Item, ...]] = [
            (Item((term,)),)
            for term in sorted(whole, key=lambda term: len(self.places(Part((Item((term,)),), None))[0]))
        ]
        roles = [
            term for term in terms.starting(first) if term.startswith(("path:", "dep:", "role:", "link:"))
        ]
        extents = [term for term in ("Name", "chunk:noun", "Amount", "Number") if term in whole]
        found += [(Item((f"{term}&{role}",)),) for term in extents for role in roles]
        rows = [self.pieces(example, kinds) for kinds in (_BROAD, _NARROW, ())]
        for row in filter(None, rows):
            runs = [(term, len(list(run)) > 1) for term, run in groupby(row)]
            found.append(tuple(Item((term,), "+" * (many or term in _REPEATING)) for term, many in runs))
            found.append(tuple(Item((term,)) for term in row))
        return [filler for filler in dict.fromkeys(found) if len(filler) <= _LONGEST_FILLER]

    def pieces(self, example: int, classes: Sequence[str]) -> list[str]:
        """A value as a row of terms: at each place the first of these classes that fits, else the token."""
        place, end = int(self.truth.first[example]), int(self.truth.end[example])
        row: list[str] = []
        while place < end:
            here = self.terms.starting(place)
            word = self.terms.words[place]
            # Braces must open with a letter, and cannot hold their own signs.
            writable = word[0] not in "{}|?+\\" and (row or (word[0].isascii() and word[0].isalpha()))
            usable = [*classes, *([word] if writable else ["Word", "Integer", "Sign"])]
            term = next((term for term in usable if here.get(term, end + 1) <= end), None)
            if term is None:
                return []
            row.append(term)
            place = here[term]
        return row

    def patterns(self) -> tuple[TextPattern, ...]:
        """The kept rules as the real matcher rates them, best first, without those that add no good."""
        written = [
            TextPattern(
                self._written(rule), tuple(self._fields[p.field] for p in rule if p.field is not None)
            )
            for rule in self._kept
        ]
        compiled = [self._classes.compile(pattern.pattern) for pattern in written]
        rated: list[tuple[TextPattern, list[tuple[int, int, int, str]]]] = [(rule, []) for rule in written]
        for number, example in enumerate(self._examples):
            for (pattern, found), matcher in zip(rated, compiled):
                found += [(number, *value[:3]) for value in matches(pattern, matcher, example.text)]
        truth = {(number, *span) for number, example in enumerate(self._examples) for span in example.spans}

        def confidence(pattern: TextPattern, found: list[tuple[int, int, int, str]]) -> float:
            slots = len(pattern.fields)
            return round((len(truth.intersection(found)) + slots) / (len(found) + 2 * slots), 2)

        taken = [bytearray(len(example.text)) for example in self._examples]
        kept = []
        for pattern, found in sorted(rated, key=lambda pair: -confidence(*pair)):
            new = [value for value in found if taken[value[0]].find(1, value[1], value[2]) < 0]
            if 2 * len(truth.intersection(new)) > len(new):
                kept.append(TextPattern(pattern.pattern, pattern.fields, confidence(pattern, found)))
                for number, start, end, _ in new:
                    taken[number][start:end] = b"\1" * (end - start)
        return tuple(kept)

    def _written(self, rule: Rule) -> str:
        text = " * ".join(" ".join(self._words(part)) for part in rule)
        return text if rule[0].filler == (Item((START,)),) else f"* {text}"

    def _words(self, part: Part) -> Iterator[str]:
        ends_line = part.right[:1] == (Item((LINE_END,)),)
        yield from map(self._untaken, part.left)
        if part.field is None:
            yield from map(self._untaken, part.filler)
        else:
            yield f"{{{' '.join(map(str, part.filler + part.right[:ends_line]))}}}"
        yield from map(self._untaken, part.right[ends_line:])

    def _untaken(self, item: Item) -> str:
        term = str(item)
        if self.terms.is_literal(term):
            return escape(term)
        return term if term.startswith("<") else f"{{_{term}}}"


_BROAD = ("Time", "Date", "Amount", "Name", "Number", "Lower")
_NARROW = ("Honorific", "Venue", "Month", "Year", "Initial", "Capitalised", "Integer")
_REPEATING = ("Capitalised", "Lower", "Initial")
