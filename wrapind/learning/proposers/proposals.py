"""What a family of rules hands to the scorer."""

from __future__ import annotations

from typing import NamedTuple

from wrapind.learning.proposers.patterns import AS_IT_IS, Refinement
from wrapind.rules.model import Rule


class Proposal(NamedTuple):
    """A rule that reaches a value's text, and the ways to cut the value from that text."""

    rule: Rule
    cost: float
    landmark: object
    """What it relies on. Rules that share this are not independent witnesses."""
    refinements: list[Refinement] = AS_IT_IS
    is_label: bool = False
    place_cost: float = 0.0
    """How unlikely it is that the label means the occurrence that this reads."""
