"""Landmarks: what tells a page of the template from an error page or a login form."""

from __future__ import annotations

from collections.abc import Iterator

from wrapind.labels.compare import fold
from wrapind.learning.examples import Sample
from wrapind.learning.proposers.template import BARE, Template
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.records import PageMatcher
from wrapind.pages.tree import START, TEXT
from wrapind.rules.model import Rule, choices
from wrapind.rules.notation import Tag, Words, escape, parse

_MOST = 3
_REACH = 250
# Every page of a site has these, its error pages too.
_SITE_WIDE = ("meta", "link", "title", "script", "body", "html")


def _is_telling(delimiter: str | None) -> bool:
    items = [item for segment in parse(delimiter or "") for item in segment]
    return any(
        (isinstance(item, Words) and sum(map(str.isalpha, item.text)) > (2 if item.text.isascii() else 0))
        or (
            isinstance(item, Tag)
            and item.name not in _SITE_WIDE
            and any(v and k != "href" for k, v in item.attributes)
        )
        for item in items
    )


def _own_delimiters(rule: Rule) -> Iterator[tuple[str, float]]:
    if rule.left and _is_telling(rule.left.rpartition(" * ")[2]):
        yield rule.left, 0.0
    for head in choices(rule.region.head) if rule.region else ():
        if _is_telling(head):
            yield head, 0.2 if not head.endswith('">') else 0.6
    if header := rule.column or rule.row:
        yield escape(header.rpartition(" > ")[2]), 0.3


def _template_marks(sample: Sample, position: int, template: Template) -> Iterator[tuple[str, float]]:
    tree = sample.tree
    values = {w.folded for record in sample.records or () for wanted in record.values() for w in wanted}
    middle = tree.index_at(position)
    indexes = [*range(max(middle - _REACH, 0), min(middle + _REACH, len(tree.tokens)))]
    for index in [*indexes, *range(max(len(tree.tokens) - 40, 0), len(tree.tokens))]:
        token = tree.tokens[index]
        mark = template.of_element(tree, token.element)[0] if token.kind == START else None
        if token.kind == TEXT and (mark := template.of_text(tree, token)):
            text = fold(mark.text)
            mark = None if any(map(str.isdigit, text)) or any(value in text for value in values) else mark
        if mark and mark.cost < BARE and _is_telling(mark.text) and len(mark.text) > 11:
            yield mark.text, 1 + 0.3 * mark.cost + min(abs(index - middle), _REACH) / 60


def choose(
    matcher: PageMatcher, labelled: list[Sample], unlabelled: list[Sample], template: Template
) -> tuple[str, ...]:
    """A page with any of them belongs. None are needed where every rule names something of the template."""
    spec = matcher.spec
    rules = [rule for rule in spec.rules if not rule.is_blank]
    frame = (
        [*choices(spec.record.open), *choices(spec.region.head if spec.region else None)]
        if spec.record
        else []
    )
    has_strays = any(not sample.records and matcher.records(sample.tape) for sample in labelled)
    if not has_strays and (
        any(map(_is_telling, frame))
        or all(any(cost < 0.5 for _, cost in _own_delimiters(rule)) for rule in rules)
    ):
        return ()
    found = {sample: matcher.records(sample.tape) for sample in [*labelled, *unlabelled]}
    fills = {
        s: max((sum(map(bool, record.values())) for _, record in rows), default=0)
        for s, rows in found.items()
    }
    usual = min((fills[sample] for sample in labelled if sample.records), default=0)
    wanted = {s for s in found if s.records or (s.records is None and fills[s] and 2 * fills[s] > usual)}
    costs: dict[str, float] = {}
    for sample in [sample for sample in labelled if sample.records and found[sample]][:2]:
        first = min(value.start for values in found[sample][0][1].values() for value in values)
        costs.update(_template_marks(sample, first, template))
    costs.update(pair for rule in rules for pair in _own_delimiters(rule))
    pages = {
        text: {s for s in found if left_delimiter(text).find(s.tape)}
        for text in sorted(costs, key=costs.__getitem__)[:40]
    }
    pages = {
        text: have for text, have in pages.items() if not any(s.records == [] and found[s] for s in have)
    }
    chosen: list[str] = []
    left = set(wanted)
    while pages and len(chosen) < _MOST and (left or len(chosen) < 2):
        best = max(
            pages,
            key=lambda text: (
                5 * len(pages[text] & (left or wanted)) / len(left or wanted or [0]) - costs[text]
            ),
        )
        if not left and 2 * len(pages[best] & wanted) < len(wanted):
            break
        chosen.append(best)
        left -= pages.pop(best)
    return () if any(sample.records for sample in left) else tuple(chosen)
