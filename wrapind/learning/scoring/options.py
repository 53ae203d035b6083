"""The scorer. Every choice, of a field's rules, of a list's frame or of a group, is one among options."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from wrapind.learning.costs import Cost, feature, probability

Subject = TypeVar("Subject")


@dataclass(eq=False)
class Option(Generic[Subject]):
    """It costs what its own features do, and what the values or records that it finds unlabelled do."""

    subject: Subject
    cost: Cost
    finds: list[Cost] = field(default_factory=list)
    """For each find, the log odds against its being right."""
    kind: str = "values"
    scale: float = 1.0
    """How much one find counts."""
    score: float = 0.0

    def with_finds(self, weigh: Callable[[Cost], float]) -> Cost:
        right = sum([probability(weigh(find)) for find in self.finds])
        wrong = len(self.finds) - right
        gain = feature(f"right {self.kind}").times(self.scale * right)
        return self.cost + gain + feature(f"wrong {self.kind}").times(self.scale * wrong)


def shortlist(options: list[Option[Subject]], count: int) -> list[Option[Subject]]:
    """By the priors, so that what the fitting sees does not depend on an earlier fitting."""
    return sorted(options, key=lambda option: option.with_finds(float))[:count]


def ranked(options: list[Option[Subject]]) -> list[Option[Subject]]:
    """Best first. Each is left with its `score`, its fitted cost."""
    known: dict[int, float] = {}

    def weigh(find: Cost) -> float:
        if id(find) not in known:
            known[id(find)] = find.fitted()
        return known[id(find)]

    for option in options:
        option.score = option.with_finds(weigh).fitted()
    return sorted(options, key=lambda option: option.score)
