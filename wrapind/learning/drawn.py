"""Tells labels that a page draws, as stars or a button, from labels with a slip in them."""

from __future__ import annotations

from wrapind.labels.compare import fold
from wrapind.labels.locate import Locator, Spot
from wrapind.labels.model import LabelledPage, values_of
from wrapind.learning.examples import Sample
from wrapind.learning.proposers.counts import may_be_counts
from wrapind.learning.proposers.presence import is_truth_word, may_be_answers
from wrapind.matching.payloads import payload_at
from wrapind.pages.tree import SCRIPT


def may_be_drawn(name: str, pages: list[LabelledPage], samples: list[Sample]) -> bool:
    """Its labels are small numbers or a few words, and more are missing than a slip would explain."""
    labels = [
        (sample.locator, value.text)
        for page, sample in zip(pages, samples)
        for record in page.records
        for value in values_of(record.get(name))
        if fold(value.text)
    ]
    texts = [text for _, text in labels]
    if all(map(is_truth_word, texts)):
        return not all(
            is_written(on, text) or is_written(on, on.in_other_case(text) or text) for on, text in labels
        )
    if not may_be_counts(texts) and not may_be_answers(texts):
        return False
    lost = sum(not on.holds(text) and not on.in_other_case(text) for on, text in labels)
    return lost > (not may_be_counts(texts))


def is_written(locator: Locator, label: str) -> bool:
    return bool(meant(locator, locator.spots(label)))


def meant(locator: Locator, spots: list[Spot]) -> list[Spot]:
    """Any page has a "no" somewhere, which no label means."""
    return [spot for spot in spots if not is_truth_word(spot.value) or _is_an_answer(locator, spot)]


def _is_an_answer(locator: Locator, spot: Spot) -> bool:
    """It is data, or ends a text, or is a phrase of its own after a caption."""
    tree = locator.tree
    if spot.value in ("true", "false"):
        return True
    if spot.kind == SCRIPT:
        return chr(locator.data[spot.start - 1]) in "\"'" or bool(payload_at(tree.tape, spot.start))
    if spot.attribute and not spot.attribute.startswith(("data-", "alt", "title", "aria-label")):
        attributes = tree.attributes(tree.tokens[spot.first].element)
        return "itemprop" in attributes or "property" in attributes
    before, after = spot.text[: spot.cut[0]].rstrip(), spot.text[spot.cut[1] :].lstrip()
    return not after or (before[-1:] in ':：(?-–"' and not after[0].isalnum())
