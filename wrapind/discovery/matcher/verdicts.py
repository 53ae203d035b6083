"""What became of each field that was looked for, in words: why it has its rule, or why it has none."""

from __future__ import annotations

from typing import Literal, NamedTuple

from wrapind.discovery.matcher.assignment import Match
from wrapind.discovery.matcher.search import Matching
from wrapind.matching.records import PageMatcher
from wrapind.types.shapes import as_example
from wrapind.wrapper import Wrapper

CERTAIN = 0.6
"""A less probable field gets its rule, but is named."""
_FAINT = 0.05
_LEAST_AGREEMENT = 0.7
_CONFIRMING = {
    "known value": "the known records have its values",
    "old rule": "the old rule reads it",
    "remembered values": "it has remembered values",
    "old name": "it has its old label or class",
    "twin of the heading, for a heading": "it is the page's heading",
    "subheading, for a heading": "it is a heading",
    "subheading, for a link": "it is the link of a heading",
}
_PLACES = {
    "caption": "its caption is",
    "before": "it stands after",
    "after": "it stands before",
    "key": "the page's data calls it",
    "mark": "its class is",
    "link": "it links to",
}


class Verdict(NamedTuple):
    state: Literal["sure", "unsure", "blank"]
    reason: str
    page: str
    """One that shows it, to compare or to label."""

    def warning(self, name: str, samples: list[str]) -> str:
        shown = ", ".join(repr(as_example(value)) for value in samples)
        advice = f"Compare {shown} with {self.page}, and label that page if need be"
        return f"{name} is unsure: {self.reason}. {advice}"


def verdicts(
    names: list[str], matching: Matching | None, learned: Wrapper | None, page: str
) -> dict[str, Verdict]:
    """`page` is named for a field that nothing resembles."""
    result = {}
    given = _given(matching, learned) if matching and learned else set()
    for name in names:
        match = matching.matches.get(name) if matching else None
        if not matching or not match or match.probability < _FAINT:
            result[name] = Verdict("blank", "nothing on the pages resembles it", page)
            continue
        column, units = match.column, matching.reading.units
        where = units[next(iter(column.cells))].sample.name
        example = repr(as_example(column.first.value))
        agreeing = [(name, units[i].sample.name, values) in given for i, values in column.values.items()]
        if name not in matching.found and match.rival:
            result[name] = Verdict(
                "blank", f"it could be {example} or {as_example(match.rival.first.value)!r}", where
            )
        elif name not in matching.found:
            result[name] = Verdict("blank", f"it may be {example}, but too little speaks for that", where)
        elif sum(agreeing) < _LEAST_AGREEMENT * len(agreeing):
            result[name] = Verdict("blank", f"it may be {example}, but no rule reads it", where)
        else:
            result[name] = Verdict(*judged(match), where)
    return result


def _given(matching: Matching, learned: Wrapper) -> set[tuple[str, str, tuple[str, ...]]]:
    """What the rules read, on the pages that they were not shown too."""
    matcher = PageMatcher(learned.spec, learned.weights)
    return {
        (name, sample.name, tuple(each.value for each in found))
        for sample in dict.fromkeys(unit.sample for unit in matching.reading.units)
        if matcher.belongs(sample.tape)
        for _, record in matcher.records(sample.tape)
        for name, found in record.items()
    }


def judged(match: Match) -> tuple[Literal["sure", "unsure"], str]:
    features, naming = match.features, match.naming
    if not (reasons := "; ".join(_reasons(match))):
        return "unsure", "only its look and place speak for it"
    is_proven = max(features.get(name, 0) for name in ("known value", "old rule", "old name")) > 0.5
    said = (*naming.caption, *naming.before, *naming.key, *naming.mark)
    if features["named as a related field"] > 0.4 and features["a twin is named"] < 0.4 and not is_proven:
        return "unsure", f"{reasons}; but the page calls it {as_example(said[0])!r}" if said else reasons
    if match.probability < CERTAIN:
        rival = match.rival and as_example(match.rival.first.value)
        return "unsure", f"{reasons}; but {f'it could be {rival!r}' if rival else 'that is little'}"
    return "sure", reasons


def _reasons(match: Match) -> list[str]:
    """The evidence that says more than that the values look right."""
    features = match.features
    reasons = [text for name, text in _CONFIRMING.items() if features.get(name, 0) > 0.3]
    reasons = reasons[:1] if features.get("known value", 0) > 0.3 else reasons[:2]
    places = [
        place for place in _PLACES if features[f"named by its {place}"] > (0.6 if place == "link" else 0.4)
    ]
    reasons += [
        f"{_PLACES[place]} {as_example(' '.join(getattr(match.naming, place)))!r}" for place in places[:2]
    ]
    if not places and features["a twin is marked"] > 0.4:
        reasons.append("the page names the same values so elsewhere")
    return reasons
