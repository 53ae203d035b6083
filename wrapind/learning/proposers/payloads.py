"""Proposes paths into the data that Next.js or Nuxt sends with a page."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from wrapind.labels.locate import Spot
from wrapind.learning.costs import Cost, feature
from wrapind.learning.examples import Sample
from wrapind.learning.proposers.delimiters import in_text
from wrapind.learning.proposers.embedded import Trail, holders, paths, trails
from wrapind.learning.proposers.proposals import Proposal, Seed
from wrapind.matching.payloads import payload_at
from wrapind.rules.model import Framework, Rule, Splitter

_MOST_KEYS = 3
_TRAILS = 6


def _paths(framework: Framework, trail: Trail) -> Iterator[tuple[str, Cost]]:
    """The way down to the data leads through components and cache keys, which differ from page to page."""
    if framework == "nuxt":
        yield from ((path, cost + feature("payload")) for path, cost in paths(trail))
    keys = [index for index, (key, _) in enumerate(trail) if isinstance(key, str) and index]
    for count, index in enumerate(reversed(keys[-_MOST_KEYS:]), 1):
        if any(isinstance(a[0], int) and isinstance(b[0], int) for a, b in pairwise(trail[index:])):
            return  # a list of lists is React's tree
        if trail[index][0] == "children" and count > 1:
            return
        cost = feature("payload") + feature("end of a path") + feature("path of one key", count == 1)
        yield from ((f"..{path}", cost + own) for path, own in paths(trail[index:]) if path[0] != "*")


def propose(seed: Seed) -> Iterator[Proposal]:
    context, anchors, spot, values = seed
    payload = payload_at(context.sample.tape, spot.start) if context.scope.node is None else None
    if not payload:
        return
    found = trails(context.sample, payload.root, spot.value, sum(map(len, (values or [])[1:])))
    for trail, text in sorted(found, key=lambda each: (len(each[1]), len(each[0])))[:_TRAILS]:
        cuts = in_text(anchors, spot, text, text.index(spot.value), values)
        for path, cost in _paths(payload.framework, trail) if cuts else ():
            cost += anchors.template.hint(path.rpartition(".")[2])
            yield Proposal(Rule(payload=payload.framework, json=path), cost, path, cuts)


def splitters(sample: Sample, spot: Spot) -> Iterator[tuple[Splitter, Cost]]:
    if payload := payload_at(sample.tape, spot.start):
        for trail in holders(sample, payload.root, spot.value):
            for path, cost in _paths(payload.framework, trail):
                yield Splitter(payload=payload.framework, json=path), feature("records in a script") + cost
