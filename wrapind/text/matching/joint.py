"""Constraints across fields, and the best reading of a text under them (Chang, Ratinov and Roth 2012).

Every rule comes down to clauses of two forms: if this is chosen, then one of those is; or then none of
those is. Where the plain reading breaks none, it stands. Elsewhere an integer program finds the reading with
the highest sum of log-odds, less the weight of each clause that it breaks.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from math import log
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from unicodedata import normalize

from wrapind.errors import PageError, WrapindError
from wrapind.rules.text import Constraint, TextRules
from wrapind.text.passages import PASSAGE, passages

if TYPE_CHECKING:
    from wrapind.text.matching.tagger import Tagged

MOST_CHOICES = 3000
LEAST_ODDS = 0.05
"""The least that a value of the plain reading is worth, so that only a rule displaces it."""
_DOUBT = 0.002
_NEARLY_HARD = 100.0
_ALWAYS = -1
Bond: TypeAlias = "tuple[Tagged, Tagged, str, float]"
"""A relation by its head, its tail, its name and its confidence."""


class Reading(NamedTuple):
    values: list[Tagged]
    """In order, without overlaps."""
    rivals: Sequence[Tagged] = ()
    """Other values that are plausible, the likeliest first."""
    bonds: Sequence[Bond] = ()
    """Between any of the two."""


class Clause(NamedTuple):
    subject: int
    others: Sequence[int]
    needs: bool
    """Whether the subject needs one of the others, or forbids them all."""
    weight: float | None

    def is_broken(self, chosen: Collection[int]) -> bool:
        return any(other in chosen for other in self.others) != self.needs


def plain_words(value: str) -> str:
    """As tables and `consistent` compare them. A spreadsheet drops the zeros before a number."""
    return value.lstrip("0") if value.isdecimal() else " ".join(normalize("NFC", value.casefold()).split())


def log_odds(chance: float) -> float:
    return log((chance + _DOUBT) / (1 - min(chance, 1) + _DOUBT))


class Choices:
    """What can be chosen in one text, by number: its values, then their rivals, then the bonds."""

    def __init__(self, text: str, reading: Reading) -> None:
        self.text, self.bonds = text, reading.bonds
        self.values = [*reading.values, *reading.rivals]
        self.plain = {
            *range(len(reading.values)),
            *range(len(self.values), len(self.values) + len(self.bonds)),
        }
        self.of_field: dict[str, list[int]] = defaultdict(list)
        for number, value in enumerate(self.values):
            self.of_field[value[2]].append(number)

    def words(self, number: int) -> str:
        return plain_words(self.text[self.values[number][0] : self.values[number][1]])

    @cached_property
    def alike(self) -> dict[str, list[int]]:
        alike: dict[str, list[int]] = defaultdict(list)
        for number in sorted(range(len(self.values)), key=self.values.__getitem__):
            alike[self.words(number)].append(number)
        return alike

    def clauses(self, rule: Constraint, among: Collection[int]) -> Iterator[Clause]:
        """Those whose subjects are among these."""
        if rule.rule == "links":
            yield from self._of_bonds(rule)
            return
        first, last, weight = rule.fields[0], rule.fields[-1], rule.weight
        subjects = [
            n
            for field in (rule.fields if rule.rule in ("once", "consistent") else [first])
            for n in self.of_field[field]
            if n in among
        ]
        for subject in subjects:
            start, _, field, _ = self.values[subject]
            others = self.of_field[last]
            if rule.rule == "consistent":
                yield from self._of_mentions(subject, weight)
                continue
            if rule.rule == "once":
                others = [other for other in self.of_field[field] if other < subject]
            elif rule.rule == "before":
                others = [other for other in others if self.values[other][0] < start]
            elif rule.rule == "decides":
                allowed = rule.table.get(self.words(subject))
                others = [other for other in others if allowed and self.words(other) not in allowed]
            if others or rule.rule == "requires":
                yield Clause(subject, others, rule.rule == "requires", weight)

    def _of_mentions(self, subject: int, weight: float | None) -> Iterator[Clause]:
        """Each mention needs the next and the last needs the first, which ties them all in few clauses."""
        alike, field = self.alike[self.words(subject)], self.values[subject][2]
        same = [other for other in alike if self.values[other][2] == field]
        if len(same) > 1:
            yield Clause(subject, [same[(same.index(subject) + 1) % len(same)]], True, weight)
        if len(same) < len(alike):
            yield Clause(subject, [other for other in alike if self.values[other][2] != field], False, weight)

    def _of_bonds(self, rule: Constraint) -> Iterator[Clause]:
        for number, (head, tail, name, _) in enumerate(self.bonds, len(self.values)):
            if name == rule.relation and (head[2], tail[2]) != rule.fields:
                yield Clause(number, (), True, rule.weight)

    def ends(self) -> Iterator[Clause]:
        """A relation needs its two values."""
        numbers = {value[:3]: number for number, value in enumerate(self.values)} if self.bonds else {}
        for number, (head, tail, _, _) in enumerate(self.bonds, len(self.values)):
            yield from (Clause(number, [numbers[end[:3]]], True, None) for end in (head, tail))

    def breaks(self, clauses: Iterable[Clause]) -> bool:
        return any(clause.is_broken(self.plain) for clause in clauses)


class Joint:
    """The `constraints` of some text rules."""

    def __init__(self, rules: TextRules) -> None:
        self._rules, self._threshold = rules, log_odds(rules.threshold)
        self._constraints = [with_plain_table(rule) for rule in rules.constraints]
        for rule in rules.constraints:
            _check(rule, rules)
        self._is_hard = any(rule.weight is None and rule.rule != "links" for rule in rules.constraints)
        self._single = (*rules.at_most_one, *rules.exactly_one)
        if self._single:
            self._constraints.append(Constraint("once", self._single))

    def best(self, text: str, reading: Reading) -> Reading:
        """Weighted rules alone are applied to each passage by itself, so that time stays linear."""
        if len(text) <= PASSAGE or self._is_hard:
            return self._best(text, reading)
        starts = [start for start, _ in passages(text)]
        parts: list[tuple[list[Tagged], list[Tagged], list[Bond]]] = [([], [], []) for _ in starts]
        for value in reading.values:
            parts[bisect_right(starts, value[0]) - 1][0].append(value)
        for rival in reading.rivals:
            if rival[2] not in self._single:
                parts[bisect_right(starts, rival[0]) - 1][1].append(rival)
        for bond in reading.bonds:
            values, _, bonds = parts[bisect_right(starts, bond[0][0]) - 1]
            if all(end[2] not in self._single or end in values for end in bond[:2]):
                bonds.append(bond)
        solved = [self._best(text, Reading(*part)) for part in parts]
        return Reading(
            [v for part in solved for v in part.values], (), [b for part in solved for b in part.bonds]
        )

    def _best(self, text: str, reading: Reading) -> Reading:
        choices = Choices(text, reading)
        if self._is_hard and len(choices.values) > MOST_CHOICES:
            raise PageError(
                f"it has more than the limit of {MOST_CHOICES} possible values for hard constraints; split it"
            )
        if not choices.breaks(self._clauses(choices, choices.plain)):
            return reading
        values, count = choices.values, len(choices.values)
        gains = [log_odds(value[3]) - self._threshold for value in values]
        gains[: len(reading.values)] = [max(gain, LEAST_ODDS) for gain in gains[: len(reading.values)]]
        if pairs := self._rules.pairs:
            gains += [
                (pairs.say or 1) * max(log_odds(bond[3]) - log_odds(pairs.threshold), LEAST_ODDS)
                for bond in reading.bonds
            ]
        else:
            gains += [1.0] * len(reading.bonds)
        clauses = [*self._clauses(choices, range(len(gains)))]
        clauses += [
            Clause(_ALWAYS, choices.of_field[field], True, _NEARLY_HARD) for field in self._rules.exactly_one
        ]
        chosen = solve(gains, clauses, _overlaps(values))
        return Reading(
            sorted(values[n] for n in chosen if n < count),
            (),
            [reading.bonds[n - count] for n in chosen if n >= count],
        )

    def _clauses(self, choices: Choices, among: Collection[int]) -> Iterator[Clause]:
        yield from choices.ends()
        for rule in self._constraints:
            yield from choices.clauses(rule, among)


def _check(rule: Constraint, rules: TextRules) -> None:
    if rule.rule not in ("once", "consistent") and len(rule.fields) != 2:
        raise WrapindError(f"the constraint `{rule.rule}` needs two `fields`, not {', '.join(rule.fields)}")
    if (rule.rule == "decides") != bool(rule.table) or (rule.rule == "links") != bool(rule.relation):
        raise WrapindError(
            "among `constraints`, `decides` takes a `table` and `links` a `relation`; no others do"
        )
    if rules.rows == "many" and rule.rule in ("once", "excludes", "before", "decides"):
        raise WrapindError(
            f"`{rule.rule}` is a constraint on a text of one record; drop it, or split the texts"
        )


def with_plain_table(rule: Constraint) -> Constraint:
    table: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for key, allowed in rule.table.items():
        table[plain_words(key)] += tuple(map(plain_words, allowed))
    return Constraint(rule.rule, rule.fields, rule.weight, table, rule.relation)


def _overlaps(values: Sequence[Tagged]) -> Iterator[list[int]]:
    """At each value's start, the values that hold that place."""
    holding: list[int] = []
    for number in sorted(range(len(values)), key=values.__getitem__):
        holding = [other for other in holding if values[other][1] > values[number][0]] + [number]
        if len(holding) > 1:
            yield holding


def solve(gains: Sequence[float], clauses: Iterable[Clause], exclusive: Iterable[Sequence[int]]) -> list[int]:
    """The choice that gains most, with at most one of each `exclusive` group."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    costs = [-gain for gain in gains]
    rows: list[tuple[list[tuple[int, int]], int]] = [([(n, 1) for n in group], 1) for group in exclusive]
    for subject, others, needs, weight in clauses:
        scale = 1 if needs else len(others)
        terms = [(other, -1 if needs else 1) for other in others] + [(subject, scale)] * (subject != _ALWAYS)
        if weight is not None:  # one more variable says that the clause is broken
            terms.append((len(costs), -scale))
            costs.append(weight)
        rows.append((terms, -(subject == _ALWAYS) if needs else scale))
    row, column, factor = zip(*((number, *term) for number, (terms, _) in enumerate(rows) for term in terms))
    limits = LinearConstraint(
        coo_array((factor, (row, column)), (len(rows), len(costs))), ub=[most for _, most in rows]
    )
    # The relaxed program is several times as quick, and its best choice is mostly a whole one already.
    best = milp(costs, bounds=(0, 1), constraints=limits)
    if any(abs(share - round(share)) > 1e-6 for share in best.x):
        best = milp(costs, integrality=1, bounds=(0, 1), constraints=limits, options={"mip_rel_gap": 0})
    return [number for number in range(len(gains)) if best.x[number] > 0.5]
