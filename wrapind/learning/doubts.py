"""What the learner is unsure of, as the pages whose labels would settle it."""

from __future__ import annotations

import re
from collections import Counter

from wrapind.learning.costs import Cost
from wrapind.learning.examples import Context, Sample, overlaps
from wrapind.learning.induction import Doubt
from wrapind.learning.records.lists import Draft
from wrapind.learning.scoring.candidates import RIGHT
from wrapind.learning.scoring.choosing import Choice
from wrapind.matching.records import Record
from wrapind.matching.scopes import Scope
from wrapind.pages.text import plain_text, visible_text
from wrapind.pages.tree import START, TEXT

Rows = dict[Sample, list[tuple[Scope, Record]]]

_TEMPLATE_WORDS = re.compile(r"\D{2,60}")
_NEAR = 1500
_FEW_LABELS = 3
_MANY_ROWS = 0.05
_MARGIN = 1.5
"""An option that costs no more than this above the best is a rival."""
_ONE_IN_TWENTY = -3.0
"""Log odds against a value."""
_DISPUTED = 3.0, "two rules fit your labels and differ on {}"
_MISSING = 2.0, "every label has it, but it is missing on {}"
_ODD = 2.0, "its value is unlike the labelled ones on {}"
_REPEATED = 1.5, "its rule fits several values, or several records, on {}"
_UNSUPPORTED = 1.5, "one label is unlike the others, and its rule alone decides on {}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _glimpse(context: Context) -> str:
    start, end = context.scope.start, context.scope.end
    return repr(visible_text(context.sample.tape, start, min(end, start + 5000))[:40])


def _parts(sample: Sample, rows: list[tuple[Scope, Record]], is_list: bool) -> set[bytes]:
    """The classes and labels in a page's records, or near its values."""
    if is_list:
        stretches = [(scope.start, scope.end) for scope, _ in rows[:200]]
    else:
        values = (found[0] for _, record in rows for found in record.values() if found)
        stretches = [(max(value.start - _NEAR, 0), value.start + _NEAR) for value in values]
    tree = sample.tree
    parts: set[str] = set()
    for start, end in stretches:
        for token in tree.tokens[max(tree.index_at(start), 0) : tree.index_at(end)]:
            if token.kind == START:
                parts.update(tree.attributes(token.element).get(name, "") for name in ("class", "itemprop"))
            elif token.kind == TEXT and len(text := plain_text(sample.tape, token.start, token.end)) <= 30:
                parts.add(text if text.endswith(":") or token.element.name in ("th", "dt") else "")
    return {part.encode() for part in parts if _TEMPLATE_WORDS.fullmatch(part)}


def _new_layouts(rows: Rows, is_list: bool) -> Counter[Sample]:
    """For each unlabelled page, how much of the template it shows that no labelled page does."""
    labelled = [sample for sample in rows if sample.records]
    parts = {s: _parts(s, found, is_list) for s, found in rows.items() if s.records is None and found}
    counts = Counter(part for found in parts.values() for part in found)
    known = set().union(*(_parts(sample, rows[sample], is_list) for sample in labelled))
    new = {p for p in counts.keys() - known if is_list or not any(p in s.tape.data for s in labelled)}
    return Counter({sample: sum(counts[part] for part in found & new) for sample, found in parts.items()})


def _is_odd(value: Cost) -> bool:
    """Where rules disagree, their margin says more than a value's looks do."""
    return value.fitted() > (0 if dict(value.terms).get("rival votes") else _ONE_IN_TWENTY)


def _of_field(choice: Choice) -> dict[tuple[float, str], list[int]]:
    """The unlabelled scopes in which the chosen rules may be wrong, by the kind of doubt."""
    doubts: dict[tuple[float, str], list[int]] = {}
    if not choice.rules or not choice.ranking:
        return doubts
    task, ranking, best = choice.task, choice.ranking, choice.options[0]
    # The unlabelled pages favour values like the labels, and may mislead: so a rule as simple is a rival too.
    rivals = [
        ranking.answers(option.subject)
        for option in choice.options
        if option.score <= best.score + _MARGIN or option.cost.fitted() <= best.cost.fitted()
    ]
    # A field that is left out of a labelled record, and not found there, is taken to be optional.
    is_optional = len(task.filled) < len(task.examples) or not all(
        map(choice.answering, range(task.left_out))
    )
    is_alone = not task.many and not any(choice.rules[0].has_more(e.context) for e in task.examples[:40])
    lone = [
        rule
        for rule in (choice.rules if choice.rules[1:] else ())
        if rule.errors
        and sum(bool(e.wanted) and v == RIGHT for e, v in zip(task.examples, rule.verdicts)) == 1
    ]
    for index, answer in enumerate(ranking.answers(choice.rules)):
        rule = choice.answering(index)
        if any(answers[index] not in ((), answer) for answers in rivals):
            kind = _DISPUTED
        elif not rule:
            if is_optional:
                continue
            kind = _MISSING
        elif rule in lone:
            kind = _UNSUPPORTED
        elif is_alone and rule.has_more(task.unlabelled[index]):
            kind = _REPEATED
        elif _is_odd(ranking.evidence.of(index, answer)):
            kind = _ODD
        else:
            continue
        doubts.setdefault(kind, []).append(index)
    return doubts


def problems(draft: Draft, rows: Rows) -> list[str]:
    """A doubt about many of the rows needs a look before any is used."""
    count = sum(map(len, rows.values()))
    if not draft.unlike or len(draft.unlike) < _MANY_ROWS * count:
        return []
    first = draft.unlike[0]
    return [
        f"{first.sample.name}: {len(draft.unlike)} of {count} rows are unlike the labelled records, such as "
        f"{_glimpse(first)}. Label one if they are records, or else mark a page as complete"
    ]


def collect(draft: Draft, rows: Rows, is_list: bool) -> list[Doubt]:
    """Weightiest first. Each doubt lists first the pages that would settle most of the others too."""
    unlabelled = [sample for sample in rows if sample.records is None]
    labelled = sum(bool(sample.records) for sample in rows)
    found: list[tuple[float, str | None, str, Counter[Sample]]] = []
    for name, choice in draft.choices.items():
        contexts = choice.task.unlabelled
        for (weight, reason), indexes in _of_field(choice).items():
            pages = Counter(
                sample
                for sample, scope in map(contexts.__getitem__, indexes)
                if sample.records is None and overlaps(scope, [row[0] for row in rows.get(sample, ())])
            )
            if pages:
                found.append((weight * (0.1 + len(indexes) / len(contexts)), name, reason, pages))
        if not choice.rules and unlabelled:
            found.append((1.0, name, "no rule fits yet; more labels may help", Counter(unlabelled[:5])))
    for scopes, reason in (
        (draft.left_out, "what looks like a record gives no row on {}"),
        (draft.unlike, "a row is unlike the labelled records on {}"),
    ):
        if pages := Counter(context.sample for context in scopes if context.sample.records is None):
            found.append((1.0, None, f"{reason}, such as {_glimpse(scopes[0])}", pages))
    empty = Counter(sample for sample in unlabelled if not rows[sample])
    are_children = any(sample.is_part for sample in rows)
    if empty and are_children and not any(sample.records == [] for sample in rows):
        found.append(
            (len(empty) / len(unlabelled), None, "every label has some, but a record has none on {}", empty)
        )
    elif empty and not any(sample.records == [] for sample in rows):
        found.append(
            (
                4.0 * len(empty) / len(unlabelled),
                None,
                "no rows come from {}: a new layout, or pages that do not belong",
                empty,
            )
        )
    novelty = +_new_layouts(rows, is_list)
    if novelty and labelled < _FEW_LABELS and not any(sample.is_open_table for sample in rows):
        found.append((0.5, None, "parts of the layout that you have not labelled show on {}", novelty))
    worth: Counter[Sample] = Counter()
    for weight, _, _, pages in found:
        most = max(pages.values())
        worth.update({sample: weight * (1 + count / most) / 2 for sample, count in pages.items()})
    top = max(novelty.values(), default=1)
    worth.update({sample: 0.3 * count / top for sample, count in novelty.items()})
    doubts = [
        (
            max(map(worth.__getitem__, pages)),
            weight,
            Doubt(
                reason.replace("{}", _count(len(pages), "page"), 1),
                tuple(s.name for s in sorted(pages, key=lambda s: -worth[s])),
                name,
            ),
        )
        for weight, name, reason, pages in found
    ]
    return [doubt for *_, doubt in sorted(doubts, key=lambda each: each[:2], reverse=True)]
