"""What a proposer is given, and what it hands to the scorer."""

from __future__ import annotations

from typing import NamedTuple

from wrapind.labels.locate import Spot
from wrapind.learning.costs import FREE, Cost
from wrapind.learning.examples import Context
from wrapind.learning.proposers.anchors import Anchors
from wrapind.rules.model import Choice, Rule


class Seed(NamedTuple):
    """One occurrence of a labelled value."""

    context: Context
    anchors: Anchors
    spot: Spot
    values: list[str] | None
    """All of the list that the spot begins, if the field repeats."""


class Cut(NamedTuple):
    """A way to get the value, or the values of a list, from a text."""

    pattern: str | None = None
    split: Choice | None = None
    cost: Cost = FREE
    has_caption: bool = False
    """The pattern holds a word of the template, and so tells this value from its neighbours."""
    goes_on: bool = True
    """It can find a list's later values too."""

    def plus(self, cost: Cost) -> Cut:
        return self._replace(cost=self.cost + cost) if cost.terms else self


UNCUT = [Cut()]


class Proposal(NamedTuple):
    """A rule that reaches a value's text, and the ways to cut the value from that text, cheapest first."""

    rule: Rule
    cost: Cost
    landmark: object = None
    """What it relies on. Rules that share this are not independent witnesses."""
    cuts: list[Cut] = UNCUT
    has_caption: bool = False
