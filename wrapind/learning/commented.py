"""Finds the comments in which a site keeps the labelled values."""

from __future__ import annotations

from wrapind.labels.locate import Locator
from wrapind.labels.model import LabelledPage, values_of
from wrapind.learning.examples import Sample
from wrapind.learning.proposers.template import Template
from wrapind.matching.comments import commented_markup
from wrapind.matching.delimiters import left_delimiter
from wrapind.pages.tree import START, Tree
from wrapind.rules.model import Choice

_MOST_LABELS = 30
_MOST = 4


def to_uncomment(pages: list[LabelledPage], samples: list[Sample]) -> Choice | None:
    """A tag from near the start of each comment that holds labels which its page lacks."""
    found: list[str] = []
    for page, sample in zip(pages, samples):
        values = [v.text for record in page.records for label in record.values() for v in values_of(label)]
        lost = [text for text in values[:_MOST_LABELS] if len(text) > 3 and not sample.locator.holds(text)]
        comments = [Locator(Tree(inside)) for _, _, inside in commented_markup(sample.tape)] if lost else []
        needed = [comment for comment in comments if any(map(comment.spots, lost))]
        others = [comment.tree for comment in comments if comment not in needed]
        for comment in needed:
            if not any(left_delimiter(text).find(comment.tree.tape) for text in found):
                found += _names(comment.tree, others, Template([each.whole for each in samples]))[:1]
    return None if not 0 < len(found) <= _MOST else tuple(found) if found[1:] else found[0]


def _names(comment: Tree, others: list[Tree], template: Template) -> list[str]:
    """Best first. Other comments may hold what the site has dropped, so the name should not open those."""
    tags = [token.element for token in comment.tokens[:8] if token.kind == START]
    ranks = {
        text: (any(left_delimiter(text).find(other.tape) for other in others), "=" not in text, cost)
        for element in tags
        for text, cost in template.of_element(comment, element)[:1]
    }
    return sorted(ranks, key=ranks.__getitem__)
