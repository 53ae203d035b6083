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
    template = Template([sample.whole for sample in samples])
    found: list[str] = []
    for page, sample in zip(pages, samples):
        values = [v.text for record in page.records for label in record.values() for v in values_of(label)]
        lost = [text for text in values[:_MOST_LABELS] if len(text) > 3 and not sample.locator.holds(text)]
        for _, _, inside in commented_markup(sample.tape) if lost else ():
            locator = Locator(tree := Tree(inside))
            rest = [text for text in lost if not locator.spots(text)]
            if rest != lost and not any(left_delimiter(text).find(inside) for text in found):
                tags = [token.element for token in tree.tokens[:8] if token.kind == START]
                names = [template.of_element(tree, element)[0] for element in tags]
                found += (
                    [min(names, key=lambda name: ("=" not in name.text, name.cost)).text] if names else []
                )
            lost = rest
    return None if not 0 < len(found) <= _MOST else tuple(found) if found[1:] else found[0]
