"""How alike two nodes are, and the alignment of one list of siblings with another."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import TypeAlias

from wrapind.discovery.nodes import Node

Traits: TypeAlias = frozenset[str]
_NODES_LOOKED_AT = 60


def traits_of(node: Node) -> Traits:
    """The kinds of node in it, each with its parent's name, and whether its first text is a number."""
    if node.traits is None:
        inside = islice(node.walk(), 1, _NODES_LOOKED_AT)
        traits = {f"{each.parent.name if each.parent else ''}>{each.sign}" for each in inside}
        if node.texts:
            traits.add("9" if node.texts[0].value[0].isdigit() else "a")
        node.traits = frozenset(traits)
    return node.traits


def overlap(first: Traits, second: Traits) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if first or second else 1.0


def typical(all_traits: list[Traits]) -> Traits:
    counts = Counter(trait for traits in all_traits for trait in traits)
    return frozenset(trait for trait, count in counts.items() if 2 * count >= len(all_traits))


def aligned(known: list[Traits], new: list[Traits]) -> list[int | None]:
    """For each of `new`, its place among `known`, keeping their order (Needleman and Wunsch)."""
    best = [[0.0] * (len(new) + 1) for _ in range(len(known) + 1)]
    gains = [[overlap(mine, theirs) + 0.02 for theirs in new] for mine in known]
    for i in reversed(range(len(known))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j + 1] + gains[i][j], best[i + 1][j], best[i][j + 1])
    places: list[int | None] = []
    i = 0
    while (j := len(places)) < len(new):
        if i < len(known) and best[i][j] <= best[i + 1][j + 1] + gains[i][j] + 1e-9:
            places.append(i)
            i += 1
        elif i < len(known) and best[i][j] == best[i + 1][j]:
            i += 1
        else:
            places.append(None)
    return places
