"""The first half of the scorer: proposals are run by the real matcher on the labels, and the best kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import inf

from msgspec.structs import replace

from wrapind.labels.compare import fold
from wrapind.labels.locate import Spot
from wrapind.learning.examples import Context, Example, Task, spread
from wrapind.learning.proposers import delimiters, embedded, tables, trees
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.marks import Marks
from wrapind.learning.proposers.patterns import Refinement
from wrapind.learning.proposers.proposals import Proposal
from wrapind.learning.scoring import places
from wrapind.learning.scoring.trials import texts_reached, trial
from wrapind.matching.fields import Found
from wrapind.matching.scopes import whole
from wrapind.pages.tree import SCRIPT
from wrapind.rules.model import Rule

RIGHT, BLANK, WRONG = range(3)
_SEEDS = 6
_SPOTS = 10
_TRIES_PER_SPOT = 160
_TRIES_ONCE_SETTLED = 45
_COST_SPAN = 4.5
_KEPT_PER_SPOT = 8
_KEPT_PER_LANDMARK = 3
_PREVIEWED = 6
_FURTHEST = 24


@dataclass(eq=False)
class Candidate:
    rule: Rule
    cost: float
    spot: object
    """The occurrence that it reads. Rules that read different ones are independent witnesses."""
    landmark: object
    is_label: bool
    verdicts: list[int]
    outputs: list[list[Found]] = field(default_factory=list)
    """What it finds in each unlabelled scope."""
    score: float = 0.0
    goes_on: bool = True
    """It can find a list's later values too."""
    has_look_alikes: bool = False
    """Where it was learned, it matches other values after the right one."""
    preview: tuple[object, ...] = ()
    """What it finds in a few unlabelled scopes. Rules that differ there are all worth ranking."""
    handicap: float = 0.0
    """What counts against it for reading the place that another field reads."""

    @property
    def errors(self) -> int:
        return len(self.verdicts) - self.verdicts.count(RIGHT)

    def find(self, context: Context, many: bool) -> list[Found]:
        return trial(self.rule).find(context.sample.tape, context.scope, many)


def verdict(found: list[Found], example: Example) -> int:
    if not found:
        return BLANK if example.wanted else RIGHT
    if len(found) != len(example.wanted):
        return WRONG
    if all(wanted.is_met_by(each) for wanted, each in zip(example.wanted, found)):
        return RIGHT
    is_reordered = len(found) > 1 and sorted(fold(f.value) for f in found) == sorted(
        w.folded for w in example.wanted
    )
    return RIGHT if is_reordered and not example.wanted[0].at else WRONG


class Search:
    """Best-first search from a seed example; further seeds are the examples that no rule got right."""

    def __init__(self, task: Task, method: str) -> None:
        self.task = task
        self.method = method
        contexts = [example.context for example in task.examples] + task.unlabelled
        self.marks = Marks(contexts, task.name)
        self.candidates: dict[Rule, Candidate] = {}
        self._tried: set[Rule] = set()
        self._failed: dict[object, set[Refinement]] = {}
        self._previewed = spread(task.unlabelled, _PREVIEWED)
        self._always_there = all(example.wanted for example in task.examples) and not task.left_out
        self._least = inf
        """The cost of the cheapest rule that fits every label."""
        self._order = list(range(len(task.examples)))
        self._tolerance = max(1, len(task.examples) // 8)

    def run(self) -> list[Candidate]:
        examples = self.task.examples
        # A long or rare value has few chance occurrences, and a long list shows how its items repeat.
        seeds = [i for i, example in enumerate(examples) if example.wanted]
        counts = Counter(examples[i].wanted[0].text for i in seeds)
        seeds.sort(
            key=lambda i: (
                -min(len(examples[i].wanted), 3),
                min(counts[examples[i].wanted[0].text], 3),
                -min(len(examples[i].wanted[0].text), 6),
            )
        )
        for use_trees in {"auto": (False, True), "tree": (True,)}.get(self.method, (False,)):
            waiting = list(seeds)
            for attempt in range(2 if use_trees and self.method == "auto" else _SEEDS):
                if not waiting:
                    break
                self._grow(waiting.pop(0), use_trees)
                best = min(self.candidates.values(), key=lambda c: (c.errors, c.cost), default=None)
                if best and not best.errors and best.cost < 5:
                    return list(self.candidates.values())
                missed = [i for i in waiting if not best or best.verdicts[i] != RIGHT]
                if not best:
                    waiting.reverse()  # the labels that are least like this one
                else:
                    waiting = missed if best.errors else waiting[:1] if attempt == 0 else []
        return list(self.candidates.values())

    def _grow(self, seed: int, use_trees: bool) -> None:
        context, wanted = self.task.examples[seed]
        anchors = Anchors(context, self.marks)
        values = [each.text for each in wanted] if self.task.many else None
        spots = self._spots(context, self.task.examples[seed], anchors)
        for spot, unlikeliness in zip(spots, places.costs(anchors, spots)):
            found = self._proposals(context, anchors, spot, values, use_trees)
            proposals = sorted((p._replace(place_cost=unlikeliness) for p in found), key=_least_cost)
            kept: Counter[object] = Counter()
            previews: set[object] = set()
            found_so_far = 0.0
            fresh = (
                p for p in proposals if kept[p.landmark] < _KEPT_PER_LANDMARK and p.rule not in self._tried
            )
            for tries, proposal in enumerate(islice(fresh, _TRIES_PER_SPOT)):
                if self._least < inf and (
                    tries >= _TRIES_ONCE_SETTLED or _least_cost(proposal) > self._least + _COST_SPAN
                ):
                    break
                passed = [c for c in self._verify(proposal, seed, spot) if not c.errors]
                kept[proposal.landmark] += bool(passed)
                is_new = any(candidate.preview not in previews for candidate in passed)
                previews.update(candidate.preview for candidate in passed)
                found_so_far += 1 if is_new else 0.4 * bool(passed)
                if found_so_far >= _KEPT_PER_SPOT:
                    break
        self._tried.clear()

    def _spots(self, context: Context, example: Example, anchors: Anchors) -> list[Spot]:
        spots = context.spots(example.wanted[0])

        def promise(spot: Spot) -> float:
            if spot.kind == SCRIPT:
                data = context.sample.tape.data
                lead = data[max(spot.start - 30, 0) : spot.start].decode(errors="replace")
                return 3.5 + (data[spot.end : spot.end + 1] not in b"\"',}") + 2 * self.marks.hint(lead)
            near = anchors.adjacent(spot.first if spot.attribute else max(spot.first - 1, 0))
            extra = min(len(spot.text) - len(spot.value), 100)
            return (
                0.5 * min((a.cost for a in near), default=3)
                + 1.2 * bool(extra)
                + extra / 30
                + bool(spot.attribute)
                + self.marks.hint(spot.text[:60]) * bool(extra)
            )

        spots = sorted(spots, key=lambda spot: len(spot.text) - len(spot.value))[:120]
        chosen = sorted(spots, key=promise)
        return chosen[:_SPOTS] + [spot for spot in chosen[_SPOTS:] if spot.kind == SCRIPT][:2]

    def _proposals(
        self, context: Context, anchors: Anchors, spot: Spot, values: list[str] | None, use_trees: bool
    ) -> Iterator[Proposal]:
        if use_trees:
            parse_cost = 3.0 if self.method == "auto" else 0.0
            proposals = trees.propose(anchors, spot, values) if spot.kind != SCRIPT else ()
            yield from (proposal._replace(cost=proposal.cost + parse_cost) for proposal in proposals)
            return
        if self.method == "auto":
            yield from embedded.propose(context, anchors, spot, values)
            if spot.kind != SCRIPT:
                yield from tables.propose(context, anchors, spot, values)
        if spot.kind != SCRIPT and anchors.start <= spot.start < anchors.end:
            proposals = delimiters.propose(anchors, spot, values)
            yield from (p for p in proposals if not p.rule.region or self.method not in ("lr", "oclr"))

    def _verify(self, proposal: Proposal, seed: int, spot: Spot) -> Iterator[Candidate]:
        """Each way to finish the proposal that gets the seed right and few other examples wrong."""
        self._tried.add(proposal.rule)
        if not self._reaches_seed(proposal.rule, seed, spot):
            return
        failed: set[Refinement] = set()
        if len(proposal.refinements) > 2:
            if not (reached := self._reached(proposal.rule)):
                return
            # Rules that reach the same texts fail with the same patterns.
            failed = self._failed.setdefault((seed, spot.start, reached), failed)
        passed: list[object] = []
        imperfect: Counter[tuple[int, ...]] = Counter()
        for refinement in (each for each in proposal.refinements if each not in failed):
            failed.add(refinement)
            rule = replace(
                proposal.rule, pattern=refinement.pattern or proposal.rule.pattern, split=refinement.split
            )
            for numbered, extra, has_look_alikes in self._numbered(rule, seed, spot):
                if numbered in self.candidates:
                    failed.discard(refinement)
                elif verdicts := self._judge(numbered):
                    cost = _cost(proposal, refinement) + extra
                    is_label = proposal.is_label or refinement.is_label
                    self.candidates[numbered] = candidate = Candidate(
                        numbered, cost, (seed, spot.start), proposal.landmark, is_label, verdicts
                    )
                    candidate.goes_on, candidate.has_look_alikes = refinement.goes_on, has_look_alikes
                    if not candidate.errors:
                        found = (candidate.find(context, self.task.many) for context in self._previewed)
                        candidate.preview = tuple(tuple(each.value for each in values) for values in found)
                        failed.discard(refinement)
                        passed.append(candidate.preview)
                        self._least = min(self._least, cost)
                    elif imperfect[tuple(verdicts)] < 2:
                        failed.discard(refinement)
                    imperfect[tuple(verdicts)] += 1
                    yield candidate
            if len(set(passed)) >= 3 or len(passed) >= 6:
                return

    def _reaches_seed(self, rule: Rule, seed: int, spot: Spot) -> bool:
        """A quick test before anything else: does the rule come to the seed's place soon enough?"""
        sample, scope = self.task.examples[seed].context
        texts = texts_reached(rule, sample.tape, scope)
        for found in islice(texts, 2 * _FURTHEST):
            if found.start <= spot.start <= found.end:
                return True
            if found.start > spot.start and not rule.xpath:
                break
        return False

    def _reached(self, rule: Rule) -> tuple[object, ...] | None:
        """In a few examples, the texts up to the one that holds the value; None if too many have none."""
        indexes = sorted([i for i in self._order if self.task.examples[i].wanted][:4])
        reached: list[tuple[str, ...] | None] = []
        for (sample, scope), wanted in (self.task.examples[i] for i in indexes):
            found = texts_reached(rule, sample.tape, scope)
            texts, answer = [], None
            for each in islice(found, 2 * _FURTHEST):
                texts.append(each.value)
                if wanted[0].folded in fold(each.value):
                    answer = tuple(texts)
                    break
            reached.append(answer)
        misses = reached.count(None)
        is_hopeful = misses <= (len(indexes) - 1) // 2 or (
            bool(self.candidates) and self._least == inf and misses < len(indexes)
        )
        return (*indexes, *reached) if is_hopeful else None

    def _numbered(self, rule: Rule, seed: int, spot: Spot) -> Iterator[tuple[Rule, float, bool]]:
        """The rule as it is, if the seed comes first among its matches, or else with the seed's number."""
        (sample, scope), wanted = self.task.examples[seed]
        if rule.is_blank:
            return
        matches = trial(rule).every(sample.tape, scope, _FURTHEST + len(wanted))
        hits = [i for i, found in enumerate(matches) if wanted[0].is_met_by(found)]
        own = [i for i in hits if matches[i].start <= spot.start <= matches[i].end]
        if not own:
            return
        if rule.region and not rule.region.every and not own[0] and len(matches) < len(wanted):
            everywhere = replace(rule, region=replace(rule.region, every=True))
            yield from (
                (wider, cost + 0.4, more) for wider, cost, more in self._numbered(everywhere, seed, spot)
            )
            return
        others = {found.value for found in matches} - {each.text for each in wanted}
        if own[0] == 0 or (self.task.many and not any(found.value for found in matches[: own[0]])):
            is_only = len(matches) == len(wanted)
            # A record's only link, say, needs no name, and a name could only fail on other pages.
            is_enough = is_only and self._always_there and scope != whole(sample.tape) and _is_bare(rule)
            yield rule, 0.6 * bool(others) + 0.2 * (not is_only) - 1.4 * is_enough, bool(others)
        elif own[0] < _FURTHEST:
            # In a table's row, a cell's number is as good a name as most.
            is_cell = rule.left in ("<td>", "<td> <a>") and not rule.region and scope != whole(sample.tape)
            yield replace(rule, nth=own[0] + 1), 0.02 * own[0] if is_cell else 2.0 + 0.15 * own[0], False
        back = len(matches) - own[-1]
        is_record = scope != whole(sample.tape)
        if (own[0] or is_record) and len(matches) < _FURTHEST and back <= 3 and not self.task.many:
            yield replace(rule, nth=-back), 1.9 + 0.3 * back, False

    def _judge(self, rule: Rule) -> list[int] | None:
        task, matcher = self.task, trial(rule)
        verdicts, wrong = [RIGHT] * len(task.examples), 0
        is_settled = self._least < inf
        for position, index in enumerate(self._order):
            example = task.examples[index]
            sample, scope = example.context
            found = matcher.find(sample.tape, scope, task.many)
            verdicts[index] = verdict(found, example)
            if verdicts[index] == WRONG or (is_settled and verdicts[index] == BLANK):
                wrong += 1
                if wrong > (0 if is_settled else self._tolerance):
                    self._order.insert(0, self._order.pop(position))  # likely to catch the next rule too
                    return None
        for sample, scope in task.unlabelled:
            if struck := sample.rejects.get(task.name):
                found = matcher.find(sample.tape, scope, task.many)
                if any(reject.is_met_by(each) for reject in struck for each in found):
                    return None
        return verdicts


def _is_bare(rule: Rule) -> bool:
    return rule.left in ("<a>", "<img>") and not rule.region and not rule.column


def _cost(proposal: Proposal, refinement: Refinement) -> float:
    """A pattern with a label in it makes up for a vague anchor."""
    cost = proposal.cost
    if refinement.is_label and not proposal.is_label and cost > 1.5:
        cost = 1.5 + (cost - 1.5) * 0.6
    return cost + refinement.cost + proposal.place_cost


def _least_cost(proposal: Proposal) -> float:
    return min(_cost(proposal, refinement) for refinement in proposal.refinements[:8])
