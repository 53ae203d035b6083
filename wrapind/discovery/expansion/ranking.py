"""Ranking mentions (SEAL: Wang and Cohen 2007).

A wrapper is a context that brackets the seeds. SEAL learns one from the characters around the seeds on a
single page; ours is made of tags and labels, so it carries over to the other pages of a template, and seeds
that never share a page still meet in it. The best mentions then vouch for further wrappers.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

import numpy as np

from wrapind.discovery.expansion.collection import Bracketed, Collection
from wrapind.discovery.expansion.mentions import ITEM, UNCUT, Context

_RESTART = 0.3
_LISTS_A_CONTEXT = 5
_STEPS = 30
_PAGE_WEIGHT = 0.02
_VOUCHERS = 0.15
"""A mention vouches for other wrappers if it scores this share of what the best one does."""
_LEAST_VOUCHED = 0.18
_SHORT_LIST = 12
_ROUNDS = 2


def _joined(collection: Collection) -> dict[Context, Bracketed]:
    """Where few texts have a comma, it is part of a name. Where many do, they are lists, some of one item."""
    contexts = dict(collection.contexts)
    for context, uncut in collection.contexts.items():
        if context.cut == UNCUT and _is_of_pairs(context, len(uncut), contexts):
            contexts.pop(context._replace(cut=ITEM), None)
        if context.cut != UNCUT or not (alone := contexts.pop(context._replace(cut=""), None)):
            continue
        items = contexts.pop(context._replace(cut=ITEM), {})
        are_lists = 2 * len(uncut) > len(alone) or 3 * len(items.keys() & alone.keys()) > len(items)
        others = items if are_lists else contexts.pop(context)
        both = {key: alone.get(key, []) + others.get(key, []) for key in [*alone, *others]}
        contexts[context._replace(cut="")] = both
    return contexts


def _is_of_pairs(context: Context, count: int, contexts: dict[Context, Bracketed]) -> bool:
    """ "Akron, Ohio" is no list: there are always two pieces, and none is ever in the other's place."""
    first, second = (contexts.get(context._replace(cut=f"piece {n} of 2"), {}).keys() for n in (1, 2))
    items = contexts.get(context._replace(cut=ITEM), {})
    return count > 3 and first.isdisjoint(second) and len(first) + len(second) >= 0.8 * len(items)


def _on_single_pages(bracketed: Bracketed, seeds: list[str]) -> Iterator[Bracketed]:
    """A context may hold all sorts over a site, and yet be a clean list on one page."""
    counts = Counter(page for seed in seeds for page in set(bracketed.get(seed, ())))
    lists: dict[int, list[str]] = {page: [] for page, count in counts.items() if count > 1}
    for key, pages in bracketed.items() if lists else ():
        for page in lists.keys() & pages:
            lists[page].append(key)
    distinct = {tuple(keys): page for page, keys in lists.items() if len(keys) < 0.8 * len(bracketed)}
    yield from ({key: [page] for key in keys} for keys, page in list(distinct.items())[:_LISTS_A_CONTEXT])


def likeness(text: str, seeds: list[str]) -> float:
    """1 for a text that is written as some seed is; less for each way in which it is not."""

    def traits(each: str) -> tuple[bool, bool, bool]:
        return any(map(str.isdigit, each)), each[0].islower(), any(sign in each for sign in "/:()?!")

    usual = list(zip(*map(traits, seeds)))
    sizes = [len(seed.split()) for seed in seeds]
    oddities = sum(trait not in seen for trait, seen in zip(traits(text), usual))
    return float(0.5 ** (oddities + (not min(sizes) <= len(text.split()) <= max(sizes) + 1)))


def wrappers_of(collection: Collection) -> list[tuple[Bracketed, float]]:
    """Each with its weight."""
    seeds = collection.seeds
    contexts = list(_joined(collection).values())
    contexts += [each for bracketed in contexts for each in _on_single_pages(bracketed, seeds)]
    counts = [sum(seed in bracketed for seed in seeds) for bracketed in contexts]
    needed = min(2, max((n for n, bracketed in zip(counts, contexts) if len(bracketed) > n), default=0))
    if not needed:
        return []
    wrappers = [(b, (n / len(seeds)) ** 3) for n, b in zip(counts, contexts) if n >= needed and len(b) > n]
    others = [
        bracketed for count, bracketed in zip(counts, contexts) if count < needed and len(bracketed) > 2
    ]
    for _ in range(_ROUNDS):
        scores = walk(seeds, wrappers)
        best = max(score for key, score in scores.items() if key not in seeds)
        vouchers = {key for key, score in scores.items() if score >= _VOUCHERS * best}
        shares = [_vouched(each, vouchers) for each in others]
        wrappers += [(each, 0.3 * share**2) for each, share in zip(others, shares) if share >= _LEAST_VOUCHED]
        others = [each for each, share in zip(others, shares) if share < _LEAST_VOUCHED]
    return wrappers


def _vouched(bracketed: Bracketed, vouchers: set[str]) -> float:
    """The share of a list that is vouched for. Two members may be chance in any but a short one."""
    count = len(vouchers & bracketed.keys())
    return count / len(bracketed) if count >= (2 if len(bracketed) <= _SHORT_LIST else 3) else 0


def walk(seeds: list[str], wrappers: list[tuple[Bracketed, float]]) -> dict[str, float]:
    """A random walk with restart at the seeds, over the graph of mentions, wrappers and pages."""
    numbers: dict[object, int] = defaultdict(lambda: len(numbers))
    edges: list[tuple[int, int, float]] = []
    for index, (bracketed, weight) in enumerate(wrappers):
        wrapper = numbers["wrapper", index]
        edges += [(wrapper, numbers[key], weight * (1 + 0.2 * log(len(on)))) for key, on in bracketed.items()]
        pages = sorted({page for on in bracketed.values() for page in on})
        edges += [
            (wrapper, numbers[page], _PAGE_WEIGHT * weight * len(bracketed) / len(pages)) for page in pages
        ]
    first, second, weights = (np.array(column) for column in zip(*edges))
    sources, targets, weights = np.r_[first, second], np.r_[second, first], np.r_[weights, weights]
    chances = weights / np.bincount(sources, weights)[sources]
    start = np.zeros(len(numbers))
    start[[numbers[seed] for seed in seeds if seed in numbers]] = 1
    mass = start = start / start.sum()
    for _ in range(_STEPS):
        mass = _RESTART * start + (1 - _RESTART) * np.bincount(targets, mass[sources] * chances, len(numbers))
    return {key: float(mass[number]) for key, number in numbers.items() if isinstance(key, str)}


def mutual_information(collection: Collection, wrappers: list[tuple[Bracketed, float]]) -> dict[str, float]:
    """How much more often than by chance a mention shares a context with each seed, summed over the seeds."""
    found: dict[str, set[int]] = {key: set() for bracketed, _ in wrappers for key in bracketed}
    contexts = _joined(collection).values()
    for number, bracketed in enumerate(contexts):
        for key in found.keys() & bracketed.keys():
            found[key].add(number)
    seeds = [found[seed] for seed in collection.seeds if seed in found]

    def information(own: set[int], seed: set[int]) -> float:
        both = len(own & seed)
        discount = both / (both + 1)  # or whatever was seen once would win
        return discount * log(1 + both * len(contexts) / (len(own) * len(seed)))

    return {key: sum(information(own, seed) for seed in seeds) for key, own in found.items()}
