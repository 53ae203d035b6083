"""The second half of the scorer: candidates are ranked on the unlabelled pages, and a field is chosen."""

from __future__ import annotations

import dataclasses
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from math import log

from msgspec.structs import asdict, replace

from wrapind.learning.examples import Context, Example, Task
from wrapind.learning.proposers import plurals
from wrapind.learning.scoring.candidates import BLANK, RIGHT, WRONG, Candidate, Search, verdict
from wrapind.learning.scoring.evidence import Classifier, Evidence, values_of
from wrapind.learning.scoring.homes import needed_home
from wrapind.learning.scoring.misgivings import note_doubts
from wrapind.matching.fields import Found
from wrapind.rules.model import Field, Rule

_RANKED = 48
_RESPELLED = 10
_TELLING = 3.0
"""A dearer rule that fits only a few labels may do so by chance."""
_MOST_RULES = 4


@dataclass
class Choice:
    """A field's rules, and what is in doubt about them, by the index of the unlabelled scope."""

    task: Task
    rules: list[Candidate] = field(default_factory=list)
    disputed: list[int] = field(default_factory=list)
    repeated: list[int] = field(default_factory=list)
    """Scopes in which the rule has more values than the one that the labels ask for."""
    odd: list[int] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    unsupported: list[int] = field(default_factory=list)
    """Scopes answered by a rule that only one label calls for."""
    ranking: Ranking | None = None

    @property
    def errors(self) -> int:
        return sum(self.verdict(i) != RIGHT for i in range(len(self.task.examples)))

    def verdict(self, index: int) -> int:
        verdicts = [candidate.verdicts[index] for candidate in self.rules]
        if not self.task.examples[index].wanted:
            return WRONG if WRONG in verdicts else RIGHT
        return next((each for each in verdicts if each != BLANK), BLANK)

    def find(self, context: Context) -> list[Found]:
        return next((found for rule in self.rules if (found := rule.find(context, self.task.many))), [])

    def gets(self, example: Example) -> bool:
        return verdict(self.find(example.context), example) == RIGHT

    def answering(self, index: int) -> Candidate | None:
        return next((candidate for candidate in self.rules if candidate.outputs[index]), None)

    def as_field(self) -> Field:
        first, *others = [candidate.rule for candidate in self.rules] or [Rule()]
        return Field(**asdict(first), many=self.task.many, otherwise=tuple(others))


class Ranking:
    """A field's candidates, with what each finds on the unlabelled pages."""

    def __init__(self, task: Task, method: str) -> None:
        self.task = task
        found = Search(task, method).run()
        self.candidates = _shortlist(found) if found else []
        self.candidates += _for_the_blanks(task, method, self.candidates)
        for candidate in self.candidates:
            candidate.outputs = [candidate.find(context, task.many) for context in task.unlabelled]
        for candidate in [c for c in self.candidates if c.is_label and not all(c.outputs)][:_RESPELLED]:
            other = _respelled(candidate, task)
            if (
                other
                and other.errors <= candidate.errors
                and sum(map(bool, other.outputs)) > sum(map(bool, candidate.outputs))
            ):
                self.candidates[self.candidates.index(candidate)] = other
        self.evidence = Evidence(task, self.candidates) if found else None

    def choose(self, classifier: Classifier | None = None, learned_spot: object = None) -> Choice:
        choice = Choice(self.task, ranking=self)
        if not self.evidence:
            return choice
        if classifier:
            self.evidence.classify(classifier, learned_spot)
        _rank(self.task, self.candidates, self.evidence)
        _cover_labels(choice, self.candidates)
        if choice.rules:
            _cover_unlabelled(choice, self.candidates, self.evidence)
            _keep_at_home(choice, self.evidence)
            note_doubts(choice, self.candidates, self.evidence)
        return choice


def _for_the_blanks(task: Task, method: str, candidates: list[Candidate]) -> list[Candidate]:
    """Rules for the labels that the others leave blank. They come last, so they may be wrong elsewhere."""
    choice = Choice(task)
    _cover_labels(choice, candidates)
    verdicts = [choice.verdict(index) for index in range(len(task.examples))]
    if not choice.rules or BLANK not in verdicts:
        return []
    rest = [e for e, each in zip(task.examples, verdicts) if each == BLANK or not e.wanted]
    found = sorted(Search(task._replace(examples=rest), method).run(), key=lambda c: (c.errors, c.cost))
    # The same text with no pattern: "Vertigo" where other pages have "Vertigo (1958)".
    uncut = [_unjudged(c, replace(c.rule, pattern=None)) for c in choice.rules if c.rule.pattern]
    kept = [c for c in uncut if not c.rule.is_blank] + [c for c in found[:6] if c.cost < _TELLING]
    for candidate in kept:
        candidate.verdicts = [verdict(candidate.find(e.context, task.many), e) for e in task.examples]
    return kept


def _unjudged(candidate: Candidate, rule: Rule) -> Candidate:
    return dataclasses.replace(candidate, rule=rule, verdicts=[], outputs=[])


def _shortlist(found: list[Candidate]) -> list[Candidate]:
    """The cheapest of the most accurate. No one occurrence or kind of error may crowd out the rest."""
    found.sort(key=lambda candidate: (candidate.errors, candidate.cost))
    if not found[0].errors:
        found = [candidate for candidate in found if not candidate.errors]
        # A rule that cannot reach a list's second value would only vote against those that can.
        if any(c.goes_on and c.cost < found[0].cost + 3 for c in found):
            found = [candidate for candidate in found if candidate.goes_on]
    seen: Counter[object] = Counter()
    ranks = {}
    for candidate in found:
        kind = (candidate.spot, tuple(candidate.verdicts), candidate.preview)
        seen[kind] += 1
        ranks[candidate] = (
            seen[kind] * 0.35
            + candidate.cost
            + 2 * min(candidate.verdicts.count(WRONG), 2)
            + 3 * candidate.errors / len(candidate.verdicts)
        )
    kept = set(sorted(found, key=ranks.__getitem__)[:_RANKED]) | set(found[:3])
    return [candidate for candidate in found if candidate in kept]


def _rank(task: Task, candidates: list[Candidate], evidence: Evidence) -> None:
    count = len(task.unlabelled)
    weight = min(2.5 * count**0.5, 30.0)
    variety = {c: len({values_of(output) for output in c.outputs} - {()}) for c in candidates}
    labelled = {example.wanted[0].text for example in task.examples if example.wanted}
    for candidate in candidates:
        gain = sum(evidence.gain(candidate, index) for index in range(count)) / (count or 1)
        candidate.score = weight * gain - candidate.cost - candidate.handicap
        if len(labelled) == 1 and variety[candidate] <= 1 < max(variety.values()):
            candidate.score -= 0.3 * weight  # the same text on every page is template, not data
        if task.many and count:
            candidate.score += _length_merit(candidate, task)
        if junk := task.no_records[:40]:
            candidate.score -= (
                0.7 * sum(bool(candidate.find(context, task.many)) for context in junk) / len(junk)
            )
    candidates.sort(key=lambda candidate: -candidate.score)


def _length_merit(candidate: Candidate, task: Task) -> float:
    """A rule that finds longer lists has found how they go on, unless it splits at a mark that is rare."""
    lists = [output for output in candidate.outputs if output]
    is_guess = candidate.rule.split and all(len(example.wanted) < 2 for example in task.examples)
    if is_guess:
        cut = sum(any(a.start == b.start for a, b in pairwise(output)) for output in lists)
        return 1.5 if 5 * cut >= len(lists) and cut else 0.0
    if candidate.rule.split:
        return 0.0
    return 0.6 * log(max(sum(len(set(values_of(output))) for output in lists) / (len(lists) or 1), 1))


def _cover_labels(choice: Choice, candidates: list[Candidate]) -> None:
    """Sequential covering: add the rule, last or first, that mends most examples, while any does."""

    def loss(rules: list[Candidate]) -> float:
        trial = Choice(choice.task, rules)
        verdicts = [trial.verdict(index) for index in range(len(choice.task.examples))]
        return verdicts.count(BLANK) + 1.4 * verdicts.count(WRONG)

    if exact := [candidate for candidate in candidates if not candidate.errors]:
        choice.rules = exact[:1]
        return
    while candidates and len(choice.rules) < _MOST_RULES:
        trials = [[*choice.rules, c] for c in candidates] + [[c, *choice.rules] for c in candidates]
        best = min(trials, key=loss)
        if loss(best) >= loss(choice.rules):
            break
        choice.rules = best
    for candidate in list(choice.rules):
        if loss(rest := [c for c in choice.rules if c is not candidate]) <= loss(choice.rules):
            choice.rules = rest


def _variant(candidate: Candidate, rule: Rule, task: Task) -> Candidate:
    other = _unjudged(candidate, rule)
    other.verdicts = [verdict(other.find(example.context, task.many), example) for example in task.examples]
    other.outputs = [other.find(context, task.many) for context in task.unlabelled]
    return other


def _respelled(candidate: Candidate, task: Task) -> Candidate | None:
    """The rule with "Director" fitting "Directors" too, if that is likely or shown and changes no value."""
    options = []
    for rule, is_likely in plurals.respellings(candidate.rule, task.many):
        other = _variant(candidate, rule, task)
        pairs = list(zip(candidate.outputs, other.outputs))
        filled = sum(bool(new and not old) for old, new in pairs)
        if (filled or is_likely) and all(old == new for old, new in pairs if old and new):
            options.append((filled, other))
    return max(options, key=lambda option: option[0])[1] if options else None


def _in_either_number(choice: Choice, evidence: Evidence) -> None:
    first = choice.rules[0]
    other = _respelled(first, choice.task)
    if other and Choice(choice.task, [*choice.rules, other]).errors <= choice.errors:
        evidence.adopt(other, first)
        is_wider = all(new == RIGHT for old, new in zip(first.verdicts, other.verdicts) if old == RIGHT)
        choice.rules = [other, *choice.rules[1:]] if is_wider else [*choice.rules, other]


def _keep_at_home(choice: Choice, evidence: Evidence) -> None:
    """Hold a lone rule to the element that has all its labelled values, if it also matches outside that."""
    if len(choice.rules) == 1 and (home := needed_home(choice.task, first := choice.rules[0])):
        region, strays = home
        confined = _variant(first, replace(first.rule, region=region), choice.task)
        changed = [i for i, (old, new) in enumerate(zip(first.outputs, confined.outputs)) if old != new]
        if confined.errors <= first.errors and changed == strays:
            evidence.adopt(confined, first)
            choice.rules = [confined]


def _cover_unlabelled(choice: Choice, candidates: list[Candidate], evidence: Evidence) -> None:
    """Add rules for the scopes left blank, where what they find there is plainly the field."""
    _in_either_number(choice, evidence)
    while len(choice.rules) < _MOST_RULES:
        blanks = [index for index in range(len(choice.task.unlabelled)) if not choice.answering(index)]
        gains = {}
        for candidate in (c for c in candidates if not c.errors and c not in choice.rules):
            each = [evidence.gain(candidate, index) for index in blanks if candidate.outputs[index]]
            answered = [
                (rule, i)
                for i in range(len(candidate.outputs))
                if candidate.outputs[i] and (rule := choice.answering(i))
            ]
            differing = sum(
                values_of(rule.outputs[i]) != values_of(candidate.outputs[i]) for rule, i in answered
            )
            if each and sum(each) / len(each) > 0.45 and differing <= 0.05 * len(answered):
                gains[candidate] = sum(each) - 0.12 * candidate.cost
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] <= 0:
            return
        choice.rules.append(best)
