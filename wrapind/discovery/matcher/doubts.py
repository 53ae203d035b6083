"""Second thoughts about what was found: look-alikes, fields that could be swapped, and shared values."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from statistics import mean

from wrapind.discovery.matcher.evidence import is_called_otherwise, is_named
from wrapind.discovery.matcher.memory import Memory
from wrapind.discovery.matcher.search import Match, Matching, differ
from wrapind.matching.fields import IN_ATTRIBUTE, IN_PIECES, IN_TEXT, Found
from wrapind.matching.records import Record
from wrapind.rules.model import Spec
from wrapind.types.shapes import as_example, resemblance, shape_of

_TELLING = {
    "known values": 1.0,
    "old rule": 1.0,
    "label": 2.6,
    "unit": 1.0,
    "heading": 0.5,
    "embedded data": 1.0,
}
"""The points from which a kind of evidence says more than that the values look right."""
_CIRCUMSTANTIAL = ("order", "classifier", "taken", "neighbour")
_SWAP_MARGIN = 1.0
_CLAIM_MARGIN = 0.25


def reconsider(matching: Matching, memories: list[Memory], broken: set[str]) -> set[str]:
    """Turns the unsafe matches of broken fields into doubts. Returns those that stay on little evidence."""
    is_rest_intact = 2 * len(broken) <= len(memories)
    doubts: dict[str, list[Match]] = {}
    unsure = set()
    for memory in memories:
        name = memory.name
        if name not in broken or not (match := matching.found.get(name)):
            continue
        is_told = any(match.points.get(kind, 0) >= least for kind, least in _TELLING.items())
        if rival := _swappable(name, matching) or (None if is_told else _better_known(name, matching)):
            doubts[name] = [match, rival]
        elif is_told or is_named(memory, match.candidate):
            is_proven = any(match.points.get(kind, 0) >= 1 for kind in ("known values", "old rule", "label"))
            if not is_proven and match.candidate.prefix and is_called_otherwise(memory, match.candidate):
                unsure.add(name)  # the same markup, but after "Last updated"
        elif is_rest_intact and is_called_otherwise(memory, match.candidate):
            # A redesign renames everything; where one field alone changes, it has more likely gone.
            doubts[name] = [match]
        else:
            unsure.add(name)
    matching.doubts |= doubts
    matching.found = {name: match for name, match in matching.found.items() if name not in doubts}
    return unsure


def _better_known(name: str, matching: Matching) -> Match | None:
    """Another column, which holds the remembered values."""
    known = (m for m in matching.ranked[name] if m.points.get("known values", 0) >= 2)
    free = (m for m in known if not any(_is_same(m, taken) for taken in matching.found.values()))
    return next((match for match in free if differ(match, matching.found[name])), None)


def _swappable(name: str, matching: Matching) -> Match | None:
    """Another field's column, if the two fields would do about as well the other way round."""
    mine = matching.found[name]
    for other, ranked in matching.ranked.items():
        for theirs in [matching.found[other]] if other in matching.found else matching.doubts.get(other, []):
            if other == name or not differ(mine, theirs):
                continue
            for_me = next((match for match in matching.ranked[name] if _is_same(match, theirs)), None)
            for_them = next((match for match in ranked if _is_same(match, mine)), None)
            if for_me and for_them:
                # Where both columns hold both fields' values, a few more of them in one is chance.
                are_twins = all(match.points.get("known values", 0) >= 2 for match in (for_me, for_them))
                ignored = _CIRCUMSTANTIAL + ("known values", "spelling") * are_twins
                lead = _merit(mine, ignored) - _merit(for_me, ignored)
                their_lead = _merit(theirs, ignored) - _merit(for_them, ignored)
                if lead + their_lead < _SWAP_MARGIN and lead < 2 * _SWAP_MARGIN:
                    return for_me
    return None


def _is_same(one: Match, other: Match) -> bool:
    return one.column.slot is other.column.slot and one.column.values == other.column.values


def _merit(match: Match, ignored: tuple[str, ...]) -> float:
    return sum(points for kind, points in match.points.items() if kind not in ignored)


def trespassers(old: Spec, new: Spec, records: list[Record]) -> Iterator[tuple[str, str]]:
    """Each field that now reads another's very values with no better claim to them, and that other."""
    known = old.profile.fields if old.profile else {}
    for pair in combinations(new.fields, 2):
        both = [(one, other) for r in records if (one := r[pair[0]]) and (other := r[pair[1]])]
        shared = [
            one[0].value for one, other in both if len(one) == len(other) and _is_one_place(one[0], other[0])
        ]
        if 2 * len(shared) <= len(both):
            continue
        profiles = [known[name] for name in pair if name in known and known[name].examples]
        if len(profiles) < 2:
            if old.fields[pair[0]] == old.fields[pair[1]] or all(
                old.fields[n] == new.fields[n] for n in pair
            ):
                continue
            claims = [0.0, 0.0]
        elif profiles[0].examples == profiles[1].examples:  # they always were one value
            continue
        else:
            claims = [
                mean(max(resemblance(v, shape_of(v), p), 3 * (as_example(v) in p.examples)) for v in shared)
                for p in profiles
            ]
        if claims[0] < claims[1] + _CLAIM_MARGIN:
            yield pair
        if claims[1] < claims[0] + _CLAIM_MARGIN:
            yield pair[1], pair[0]


def _is_one_place(one: Found, other: Found) -> bool:
    """Two rules may take in more or less of the markup around one text."""
    is_placed = one.kind == other.kind and one.kind in (IN_TEXT, IN_ATTRIBUTE, IN_PIECES)
    return is_placed and one.value == other.value and one.start < other.end and other.start < one.end
