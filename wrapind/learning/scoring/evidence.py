"""What unlabelled pages say: the features of each value that some rule finds there.

They are the votes of independent rules, the value's shape and surroundings beside those of the labels and of
the values that are not in dispute, and the boundary classifier's view of where it was cut.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from math import exp, log

from msgspec.structs import replace

from wrapind.drift.surroundings import is_struck
from wrapind.learning.costs import FREE, Cost, feature, total
from wrapind.learning.examples import Context, Task
from wrapind.learning.scoring.boundaries import BoundaryClassifier, Span
from wrapind.learning.scoring.candidates import BLANK, RIGHT, WRONG, Candidate, Values, values_of
from wrapind.learning.scoring.trials import trial
from wrapind.matching.reading import IN_ATTRIBUTE, IN_PIECES, IN_TEXT, Found
from wrapind.pages.text import plain_text
from wrapind.pages.tree import START, TEXT, Token
from wrapind.types.shapes import URL, family_of, is_figure, shape_of

Traits = dict[str, object]

_DIGITS = re.compile(r"\d+")
_CAPTION = re.compile(r"\W{0,3}[^\W\d]\D{0,40}")
_ADDRESS_START = re.compile(r"((?:\w*:?//[^/]*|/?[^/?]*(?=[/?]))?).*", re.DOTALL)
_PROSE = 64
"""Past this many characters, a text may have any length."""
_AGREED = 0.8
_FAR = 900
"""The values of one list seldom lie further apart than this."""
_MOST_LEARNED = 40
_NEAR = 12


@lru_cache(maxsize=4096)
def shape_traits(value: str) -> Traits:
    shape = shape_of(value)
    return {
        "shape": shape,
        "family": family_of(shape),
        "address": _ADDRESS_START.sub(r"\1", _DIGITS.sub("", value[:80]))
        if family_of(shape) == URL
        else None,
        "length": min(len(value), _PROSE).bit_length(),
        "edges": (value[0].isalnum() or value[0], value[-1].isalnum() or value[-1]),
        "brackets": value.count("(") - value.count(")"),
        "separators": (", " in value, ":" in value, "|" in value) if len(value) < _PROSE else None,
    }


def _surroundings(context: Context, found: Found) -> Traits:
    if found.kind not in (IN_TEXT, IN_PIECES, IN_ATTRIBUTE):
        return {}
    tree, floor = context.sample.tree, context.scope.start if context.scope.start <= found.start else 0

    ceiling = context.scope.end if found.end <= context.scope.end else found.end

    def text(tokens: list[Token]) -> str:
        """The nearest, if it may be a caption."""
        token = next((t for t in tokens if t.kind == TEXT and floor <= t.start < ceiling), None)
        words = plain_text(tree.tape, token.start, token.end) if token else ""
        return words if _CAPTION.fullmatch(words) else ""

    first, last = tree.index_at(found.start - 1) + 1, tree.index_at(found.end - 1) + 1
    if found.kind == IN_ATTRIBUTE:
        return {"link text": text(tree.tokens[last : last + 1])}
    holders = (e for e in islice(tree.around(found.start, found.end).lineage(), 5) if e.start >= floor)
    names = [(e.name, _DIGITS.sub("", tree.attributes(e).get("class", ""))) for e in holders]
    return {
        "text before": text(tree.tokens[max(first - _NEAR, 0) : first][::-1]).rstrip("s:"),
        "text after": text(tree.tokens[last : last + _NEAR]),
        "element": tuple(names[:1]),
        "ancestors": tuple((name, classes.partition(" ")[0]) for name, classes in names[1:]),
        "inner tags": frozenset(
            t.name for t in tree.tokens[first : min(last, first + 30)] if t.kind == START
        ),
    }


def _unit(value: str) -> str:
    """The start of a figure's first word, which is the same in the plural."""
    return "".join(filter(str.isalpha, value))[:3]


def _widest_gap(found: list[Found]) -> int:
    return max((second.start - first.end for first, second in pairwise(found)), default=0)


class _Norm:
    """How usual each trait is among the labels, and among the values that the rules agree on."""

    def __init__(self) -> None:
        self.labelled: dict[str, set[object]] = defaultdict(set)
        self.counts: dict[str, Counter[object]] = defaultdict(Counter)
        self._strictness: dict[str, float] = {}

    def add(self, traits: Traits, is_label: bool) -> None:
        for name, trait in traits.items():
            self.counts[name][trait] += 1
            if is_label:
                self.labelled[name].add(trait)

    def surprise(self, traits: Traits) -> Cost:
        cost = FREE
        for name, trait in traits.items():
            if trait in self.labelled[name] or not (counts := self.counts[name]):
                continue
            amount = self.strictness(name) / max(counts[trait], 1) ** 2
            if isinstance(trait, int) and name == "length":
                amount *= (
                    min(abs(trait - seen) for seen in self.labelled[name] if isinstance(seen, int)) - 0.7
                )
            cost += feature(f"new {name}", round(min(amount, 4.0), 1))
        return cost

    def strictness(self, name: str) -> float:
        """Good-Turing: traits seen once say how often a new one is to be expected."""
        if name not in self._strictness:
            counts = self.counts[name]
            singles = sum(count == 1 for count in counts.values()) * (1 if counts.total() > 1 else 0.4)
            self._strictness[name] = min(max(-log((singles + 0.4) / (counts.total() + 0.8)), 0.2), 3.0)
        return self._strictness[name]


class Evidence:
    def __init__(self, task: Task, candidates: list[Candidate], classifier: bool) -> None:
        self.task = task
        labels = {tuple(w.text for w in example.wanted) for example in task.examples[:5] if example.wanted}
        answers = {c: [values_of(found) for found in c.outputs] for c in candidates}
        variety = {c: len((set(each) | labels) - {()}) for c, each in answers.items()}
        self.constant = {
            c for c in candidates if variety[c] == 1 < max(variety.values()) - 1 and any(answers[c])
        }
        """The rules that only ever find the label itself, where others find data. They read the template."""
        self.candidates = sorted(candidates, key=self._standing)
        least = self._standing(self.candidates[0])
        self._weights = {c: exp(-0.7 * (self._standing(c) - least)) for c in self.candidates}
        self.answers = {c: answers[c] for c in self.candidates}
        ballots: dict[tuple[int, ...], dict[int, tuple[float, Candidate]]] = {}
        self._votes = [self._vote(answers, ballots) for answers in zip(*self.answers.values())]
        """For each unlabelled scope, each answer's share of the votes and the best rule that gives it."""
        self._uses_classifier = classifier and any(c.rule.pattern for c in candidates) and not task.many
        self._norms: dict[object, _Norm] = {}
        self._dissents: dict[Candidate, float] = {}
        self._costs: dict[tuple[int, Values], Cost] = {}
        self._is_optional = len(task.filled) < len(task.examples)
        self._labels = [w.text for example in task.examples for w in example.wanted]
        self._are_figures = all(is_figure(shape_of(label)) for label in self._labels)
        units = set(map(_unit, self._labels))
        self._unit = units.pop() if len(units) == 1 and self._are_figures else ""
        self._are_unique = len(set(self._labels)) == len(self._labels) > 1
        self._agreed = list(islice(self._undisputed(), _MOST_LEARNED))
        self._shapes = _Norm()
        for label in self._labels[:200]:
            self._shapes.add(shape_traits(label), True)
        for value in (value for _, values in self._agreed for value in values[:8]):
            self._shapes.add(shape_traits(value), False)
        shown = self._labelled_values(self.candidates[0])
        self._widest_gap = max((_widest_gap(found) for _, found in shown), default=0)
        self._shows_struck = any(is_struck(context.sample.tape, found[0]) for context, found in shown)
        self._counts = Counter(values for votes in self._votes for values in votes)

    def _standing(self, candidate: Candidate) -> float:
        """A rule that leaves some labels blank may still be right where it answers."""
        blank, wrong = (candidate.verdicts.count(each) / len(candidate.verdicts) for each in (BLANK, WRONG))
        return float(
            candidate.cost
            + feature("labels missed", wrong + blank / 10)
            + feature("misses a label", wrong > 0)
            + feature("constant rule", candidate in self.constant)
        )

    def _vote(
        self, answers: tuple[Values, ...], known: dict[tuple[int, ...], dict[int, tuple[float, Candidate]]]
    ) -> dict[Values, tuple[float, Candidate]]:
        """Rules on one landmark vote once, and on one occurrence weakly."""
        firsts: dict[Values, int] = {}
        sides = tuple([firsts.setdefault(values, index) for index, values in enumerate(answers)])
        if sides not in known:
            ballots: dict[int, dict[object, dict[object, float]]] = defaultdict(lambda: defaultdict(dict))
            for side, candidate in zip(sides, self.candidates):
                # A rule that misses labels says little by finding nothing.
                weight = self._weights[candidate] * (0.1 if candidate.errors and not answers[side] else 1)
                ballots[side][candidate.spot].setdefault(candidate.landmark, weight)
            votes = {
                side: sum(0.7 * max(each.values()) + 0.3 * sum(each.values()) for each in by_spot.values())
                for side, by_spot in ballots.items()
            }
            known[sides] = {
                side: (votes[side] / sum(votes.values()), self.candidates[side]) for side in votes
            }
        return {answers[side]: vote for side, vote in known[sides].items()}

    def _undisputed(self) -> Iterator[tuple[int, Values]]:
        for index, votes in enumerate(self._votes):
            blank = votes[()][0] if () in votes else 0
            for values, (share, _) in votes.items():
                if values and share >= _AGREED * (1 - blank) and blank < 0.7:
                    yield index, values

    def _labelled_values(self, candidate: Candidate) -> list[tuple[Context, list[Found]]]:
        right = (e for e, each in zip(self.task.examples, candidate.verdicts) if e.wanted and each == RIGHT)
        return [(e.context, candidate.find(e.context, self.task.many)) for e in islice(right, _MOST_LEARNED)]

    def _taken_as_right(self, candidate: Candidate) -> Iterator[tuple[Context, Found, bool]]:
        yield from ((context, found[0], True) for context, found in self._labelled_values(candidate))
        for index, values in self._agreed:
            if self.answers[candidate][index] == values:
                yield self.task.unlabelled[index], candidate.outputs[index][0], False

    def _norm(self, candidate: Candidate) -> _Norm:
        """Rules that read the same stretch of a labelled page have the same surroundings."""
        if candidate not in self._norms:
            values = list(self._taken_as_right(candidate))
            site = (values[0][0], values[0][1].start) if values else None
            if site not in self._norms:
                self._norms[site] = _Norm()
                for context, found, is_label in values:
                    self._norms[site].add(_surroundings(context, found), is_label)
            self._norms[candidate] = self._norms[site]
        return self._norms[candidate]

    def _span(self, candidate: Candidate, context: Context, found: Found) -> Span:
        """The value in the text that it was cut from."""
        uncut = replace(candidate.rule, pattern=None, nth=None)
        texts = trial(uncut).every(context.sample.tape, context.scope, 50) if candidate.rule.pattern else ()
        for text in texts:
            if text.start == found.start and text.value.startswith(found.value, found.offset):
                return Span(text.value, found.offset, found.offset + len(found.value))
        return Span(found.value, 0, len(found.value))

    @cached_property
    def _classifier(self) -> BoundaryClassifier | None:
        cutter = next(candidate for candidate in self.candidates if candidate.rule.pattern)
        spans = [self._span(cutter, context, found) for context, found, _ in self._taken_as_right(cutter)]
        return BoundaryClassifier(spans) if spans else None

    def _dissent(self, candidate: Candidate) -> float:
        """How often the other rules outvote it."""
        if candidate not in self._dissents:
            margins = [
                max(share for other, (share, _) in votes.items() if other) - votes[values][0]
                for votes, values in zip(self._votes, self.answers[candidate])
                if values and (() not in votes or votes[()][0] < 0.5)
            ]
            self._dissents[candidate] = sum(margins) / (len(margins) + 1)
        return self._dissents[candidate]

    def of(self, index: int, values: Values) -> Cost:
        """The log odds against these being the field's values in this unlabelled scope."""
        if (index, values) not in self._costs:
            self._costs[index, values] = self._cost(index, values)
        return self._costs[index, values]

    def _cost(self, index: int, values: Values) -> Cost:
        context, votes = self.task.unlabelled[index], self._votes[index]
        share, reader = votes[values]
        found = reader.outputs[index]
        shapes = [self._shapes.surprise(shape_traits(value)) for value in values[:30]]
        blank = votes[()][0] if () in votes else 0.0
        surroundings = self._norm(reader).surprise(_surroundings(context, found[0]))
        is_elsewhere = dict(surroundings.terms).get("new ancestors", 0) > 1
        cost = (
            feature("value")
            + feature("votes").times(share)
            + feature("rival votes").times(
                max((v for o, (v, _) in votes.items() if o and o != values), default=0)
            )
            + feature("blank votes").times(blank)
            + feature("blank votes for an optional value", self._is_optional).times(blank)
            + feature("outvoted rule").times(self._dissent(reader))
            + feature("look-alike in a gap", reader.has_look_alikes and blank > 0.1)
            + (max(shapes) + total(shapes).times(1 / len(shapes))).times(0.5)
            + surroundings
            + feature("optional value elsewhere", self._is_optional and blank > 0.1 and is_elsewhere)
            + feature("scattered", _widest_gap(found) > max(_FAR, 3 * self._widest_gap))
            + feature("struck out", not self._shows_struck and is_struck(context.sample.tape, found[0]))
            + feature("another unit", bool(self._unit) and _unit(values[0]) != self._unit)
            + feature("constant rule", reader in self.constant)
            + feature("a label's value", values[0] in self._labels)
            + feature("placeholder", self._are_unique and self._counts[values] > max(len(self._votes) / 4, 3))
            + feature(
                "no digit",
                self._are_figures and not _DIGITS.search(values[0]),
            )
        )
        if len(votes) > 1 + (() in votes):
            own, others = "".join(values), ["".join(other) for other in votes if other and other != values]
            cost += feature(
                "shorter list" if self.task.many else "part of a rival", any(own in other for other in others)
            )
            cost += feature(
                "longer list" if self.task.many else "holds a rival", any(other in own for other in others)
            )
            if self._uses_classifier and self._classifier:
                begins, ends = self._classifier.chances(self._span(reader, context, found[0]))
                cost += feature("unlikely start").times(1 - begins) + feature("unlikely end").times(1 - ends)
        return cost
