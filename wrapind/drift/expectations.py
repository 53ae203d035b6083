"""Learning the checks of each value from pages on which a wrapper is right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import NamedTuple

from msgspec.structs import replace

from wrapind.documents.kinds import XML_START
from wrapind.drift.observations import Sight, evenly
from wrapind.matching.checks import (
    DISPLACED,
    HOLDS_UNSEEN,
    LOOK_ALIKE,
    MOST_UNDER,
    NO_DEEPER,
    Checker,
    like_elements,
)
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.doubts import disagreement, loosened
from wrapind.matching.fields import rule_matcher
from wrapind.matching.reading import IN_SCRIPT, NOWHERE, Found
from wrapind.matching.rows import Child, FieldMatcher
from wrapind.matching.scopes import Scope, whole
from wrapind.pages.tape import HIDDEN, OLD, STRUCK, Tape
from wrapind.pages.tree import Element, tree_of
from wrapind.rules.model import VALUE, Check, Oddity, Rule, Splitter, checksum
from wrapind.rules.notation import write_tag
from wrapind.rules.profile import FieldProfile
from wrapind.types.shapes import URL, is_figure, shape_of

_RECORDS = 60
_HEIGHT = 30
_RIVALS = 6
_LONGEST_NAME = 40
_TELLING_TAGS = ("main", "article", "aside", "nav", "header", "footer", "form", "table", "dl", "h1")
_MAY_HOLD_HTML = ("description", "content:encoded", "content", "summary")
_FEW, _MANY = 3, 8
_LONGEST_FIGURES, _SHORTEST_PROSE = 32, 50
_AMOUNT = re.compile(r"[^a9]*9(?:[.,]9)?[^9]*")  # of a shape; the month of a date is no unit
_UNIT = re.compile(r"[^\W\d]+|[^\w\s.,:()/+-]")
_FURTHER = 4000
_SELDOM = 0.2


class _Seen(NamedTuple):
    """A field's values in one record."""

    tape: Tape
    scope: Scope
    values: list[Found]
    neighbours: list[Found]
    """Those of the other fields."""
    is_labelled: bool


def value_checks(
    sights: list[Sight], seconds: Mapping[str, Rule], profiles: Mapping[str, FieldProfile]
) -> dict[str, Check]:
    """By the path of each field. Of the `seconds`, those stay that never disagree with its rule."""
    checks = {}
    open_values = {f"{path}.{VALUE}" for path, field in sights[0].matcher.spec.paths.items() if field.pairs}
    for path, field, seen in _fields(sights):
        if seen and not field.field.uses_model:
            check, second = _check(field, seen), seconds.get(path)
            if path in open_values:  # the next page may have a key whose value is like none of these
                check = replace(check, shape=None, unit=None, but=(), longest=None, single=False)
            has_header = path in profiles and profiles[path].label  # which tells better than a count
            checks[path] = replace(
                check,
                matches=None if has_header else check.matches,
                always="." not in path and _FEW <= len(seen) == sum(len(sight.records) for sight in sights),
                second=second if second and _agrees(second, field, sights) else None,
                of=checksum(field.field),
            )
    return checks


def _agrees(second: Rule, field: FieldMatcher, sights: list[Sight]) -> bool:
    found = (
        (record[field.name], rule_matcher(second).find(sight.tape, scope, field.field.many))
        for sight in sights
        for scope, record in sight.records
    )
    pairs = list(found)
    # A page is scanned only as far as its rules need, and a check must not undo that.
    reach = max((v[-1].end for sight in sights for _, r in sight.records for v in r.values() if v), default=0)
    if any(its[-1].end > reach + _FURTHER for _, its in pairs if its):
        return False
    texts = [([each.value for each in own], [each.value for each in its]) for own, its in pairs if its]
    return bool(texts) and not any(disagreement(own or None, its) for own, its in texts)


def _fields(sights: list[Sight]) -> Iterator[tuple[str, FieldMatcher, list[_Seen]]]:
    def walk(
        prefix: str, fields: list[FieldMatcher], records: list[tuple[int, Scope, dict[str, list[Found]]]]
    ) -> Iterator[tuple[str, FieldMatcher, list[_Seen]]]:
        for field in fields:
            if field.children is not None:
                children = [
                    (page, child.scope, child.record)
                    for page, _, record in records
                    for child in record[field.name]
                    if isinstance(child, Child)
                ]
                yield from walk(f"{prefix}{field.name}.", field.children.fields, children)
            else:
                seen = [
                    _Seen(
                        sights[page].tape,
                        whole(sights[page].tape) if field.level else scope,
                        record[field.name],
                        [values[0] for name, values in record.items() if values and name != field.name],
                        sights[page].is_labelled,
                    )
                    for page, scope, record in records
                    if record[field.name]
                ]
                yield prefix + field.name, field, seen

    records = [(page, *each) for page, sight in enumerate(sights) for each in sight.records]
    return walk("", list(sights[0].matcher.fields.values()), records)


def _check(field: FieldMatcher, seen: list[_Seen]) -> Check:
    placed_ones = [each for each in seen if each.values[0].kind not in (IN_SCRIPT, NOWHERE)]
    sample = [] if field.level else evenly(placed_ones, _RECORDS)
    places = [_marks(each, each.values) for each in sample]
    outside = _look_alikes_place(field, sample, places)
    elsewhere = Checker(Check(outside=outside))
    strays = {id(each): each for each in seen if outside and _faults(elsewhere, each) & LOOK_ALIKE}
    if len(strays) > _SELDOM * len(seen) or any(each.is_labelled for each in strays.values()):
        outside, strays = None, {}
    seen = [each for each in seen if id(each) not in strays]
    placed = [pair for pair in zip(sample, places) if id(pair[0]) not in strays]
    values = [] if field.field.many or field.field.ditto else [each.values[0].value for each in seen]
    check = replace(_shape(values), outside=outside, longest=_longest(values))
    # What the pages show to be usual must raise no doubt on them.
    faults = reduce(or_, (_faults(Checker(check), each) for each in seen))
    oddities: list[Oddity] = ["be hidden"] if faults & HIDDEN else []
    if faults & HOLDS_UNSEEN:
        unstruck = Checker(replace(check, may=("be struck",)))
        oddities += ["hold hidden"] if any(_faults(unstruck, each) & HOLDS_UNSEEN for each in seen) else []
    striking = Checker(replace(check, may=("be hidden", "hold hidden")))
    struck = [each for each in seen if faults and _faults(striking, each) & (STRUCK | OLD | HOLDS_UNSEEN)]
    # A few struck values on pages that nobody labelled are the very fault that the check is for.
    is_vouched = any(each.is_labelled for each in struck) or not any(each.is_labelled for each in seen)
    oddities += ["be struck"] if struck and (is_vouched or len(struck) > 0.5 * len(seen)) else []
    # An advert may split an article's body into two like elements.
    is_prose = not seen[0].scope.start and min(map(len, values), default=0) >= _SHORTEST_PROSE
    is_single = (check.shape == "figures" or is_prose) and len(field.rules) == 1
    is_single = is_single and not (field.level or field.field.nth)
    is_counted = field.field.nth and len(field.rules) == 1 and not (field.level or field.field.many)
    counts = {field.count_matches(each.tape, each.scope) for each in seen} if is_counted else set()
    check = replace(
        check,
        inside=tuple(home for home in _homes(field, placed) if _holds_all(Check(inside=(home,)), seen)),
        under=_under([each for each, _ in placed], seen)
        if not seen[0].scope.start
        else _way_down(sample, seen),
        matches=counts.pop() if len(counts) == 1 and len(seen) >= _MANY else None,
        may=tuple(oddities),
        single=is_single
        and not any(
            field.has_rival(each.tape, Checker(replace(check, may=tuple(oddities))), each.scope)
            for each in seen
        ),
    )
    loose = None if field.field.many or not field.rules else loosened(field.rules[0].rule)
    is_same = loose and all(rule_matcher(loose).find(e.tape, e.scope, False) == e.values for e in sample)
    # Words stand in too many kinds of element for the first of one kind to tell anything.
    first = _first_of_its_kind(field, check, placed, seen) if check.shape == "figures" else None
    return replace(check, first=first, loose=bool(sample and is_same))


def _first_of_its_kind(
    field: FieldMatcher, check: Check, placed: list[tuple[_Seen, dict[str, Element]]], seen: list[_Seen]
) -> str | None:
    """An element whose first holds the value, where later matches of the rule would pass every other test."""
    checker = Checker(check)
    rivalled = (
        (marks, rival)
        for each, marks in placed[:_RIVALS]
        for rival in _rivals(field, each)
        if not _faults(checker, each._replace(values=[rival]))
    )
    marks, rival = next(rivalled, ({}, None))
    apart = (mark for mark, element in reversed(marks.items()) if rival and element.inner_end < rival.start)
    return next((mark for mark in apart if _holds_all(Check(first=mark), seen)), None)


def _rivals(field: FieldMatcher, seen: _Seen) -> list[Found]:
    if field.field.many or field.field.nth or not field.rules:
        return []
    matches = field.rules[0].every(seen.tape, seen.scope, _RIVALS, True)
    return [found for found in matches if found.value not in ("", seen.values[0].value)]


def _holds_all(check: Check, seen: list[_Seen]) -> bool:
    checker = Checker(check)
    return not any(_faults(checker, each) & DISPLACED for each in seen)


def _under(sample: list[_Seen], seen: list[_Seen]) -> str | None:
    """The outermost elements, as far as they are always the same. One page can vouch for the first alone."""
    if not sample:
        return None
    names = [holder.name for holder in reversed(_holders(sample[0], sample[0].values[0]))]
    sizes = range(min(len(names), MOST_UNDER if len(sample) >= _FEW else 1), 0, -1)
    paths = (" ".join(names[:size]) for size in sizes)
    return next((path for path in paths if path.isprintable() and _holds_all(Check(under=path), seen)), None)


def _way_down(sample: list[_Seen], seen: list[_Seen]) -> str | None:
    """In XML, the elements from the record to the value: the title of an item's image is not its own."""
    is_xml = seen[0].tape.data.startswith(XML_START)
    names = (_under(sample, seen) or "").split() if is_xml else []
    for size, name in enumerate(names, 1):
        if name in _MAY_HOLD_HTML:
            return " ".join(names[:size])
    exact = " ".join([*names, NO_DEEPER])
    return exact if names and _holds_all(Check(under=exact), seen) else " ".join(names) or None


def _faults(checker: Checker, seen: _Seen) -> int:
    faults = 0
    for found in seen.values:
        start = None if found.kind in (IN_SCRIPT, NOWHERE) else found.start
        faults |= checker.faults_of(seen.tape, seen.scope, found.value, start, found.end)
    return faults


def _shape(values: list[str]) -> Check:
    distinct = set(values)
    others = {value for value in distinct if not any(map(str.isnumeric, value))}
    figures = distinct - others
    shapes = set(map(shape_of, figures))
    is_regular = len(figures) >= _MANY and URL not in shapes and max(map(len, figures)) <= _LONGEST_FIGURES
    is_regular |= len(figures) >= _FEW and len(shapes) == 1 and "9" in min(shapes)
    has_few_others = not others or (len(others) <= 2 and len(figures) >= _MANY and max(map(len, others)) < 20)
    if figures and has_few_others and (is_regular or all(map(is_figure, shapes))):
        is_amount = len(figures) >= _FEW and all(_AMOUNT.fullmatch(shape) for shape in shapes)
        units = (unit.removesuffix("s") for unit in _UNIT.findall(min(figures)) if is_amount)
        unit = next(
            (
                unit
                for unit in units
                if unit
                and (len(figures) >= _MANY or not unit.isalpha())
                and all(unit in value for value in figures)
            ),
            None,
        )
        return Check(shape="figures", unit=unit, but=tuple(sorted(others)))
    is_words = len(distinct) > _FEW and all(sum(map(str.isalpha, value)) > _FEW for value in distinct)
    return Check(shape="words" if is_words and not figures else None)


def _longest(values: list[str]) -> int | None:
    """With much room to spare: it is there to catch a value that runs on."""
    longest = max(map(len, values), default=0)
    return 5 * longest + 100 if 0 < longest < 100 else None


def _holders(seen: _Seen, found: Found) -> list[Element]:
    tree = tree_of(seen.tape)
    opener = tree.tokens[tree.index_at(found.start)].element
    inner = (
        opener if opener.start < found.start < opener.inner_start else tree.around(found.start, found.start)
    )
    return list(takewhile(lambda e: e.start >= seen.scope.start, inner.lineage()))


def _marks(seen: _Seen, values: list[Found]) -> dict[str, Element]:
    """The ways to name the elements that hold all these values, innermost first."""
    tree = tree_of(seen.tape)
    marks: dict[str, Element] = {}
    for element in _holders(seen, values[0])[:_HEIGHT]:
        if element.inner_end < values[-1].start or (element.start == seen.scope.start and seen.scope.start):
            continue
        attributes = tree.attributes(element)
        names = [
            ("id", attributes.get("id", "")),
            *(("class", c) for c in attributes.get("class", "").split()[:3]),
        ]
        for key, value in names:
            is_plain = value.replace("-", "").replace("_", "").isalpha() and value.isascii()
            if is_plain and len(value) <= _LONGEST_NAME and element.name.replace("-", "").isalnum():
                marks.setdefault(write_tag(element.name, (key, value)), element)
        if element.name in _TELLING_TAGS:
            marks.setdefault(write_tag(element.name), element)
    return marks


def _look_alikes_place(
    field: FieldMatcher, sample: list[_Seen], places: list[dict[str, Element]]
) -> str | None:
    """The element in which the rule matches other values after the right one, such as related products."""
    rivalled: Counter[str] = Counter()
    for seen, own in zip(sample, places):
        rivals = _rivals(field, seen)
        marks = (mark for found in rivals for mark in reversed(_marks(seen, [found])) if mark not in own)
        rivalled.update(dict.fromkeys(marks, 1))
    taken = Counter(mark for marks in places for mark in marks)
    labelled = {mark for seen, marks in zip(sample, places) if seen.is_labelled for mark in marks}
    for mark, count in rivalled.most_common():
        is_mostly_rival = 2 * count >= len(sample) and taken[mark] <= _SELDOM * count
        if is_mostly_rival and mark not in labelled and (labelled or not taken[mark]):
            return mark
    return None


def _homes(field: FieldMatcher, placed: list[tuple[_Seen, dict[str, Element]]]) -> tuple[str, ...]:
    """Of the elements that are one of their kind and hold every value: the innermost, and one with others."""
    if not placed:
        return ()
    seen, marks = placed[0]
    rules = repr([rule.rule for rule in field.rules])
    usable = [
        mark
        for mark in marks
        if mark not in rules
        and all(mark in others for _, others in placed)
        and all(_is_unique(mark, each.tape, each.scope) for each, _ in placed)
    ]
    above = [mark for mark in usable if marks[mark] is not _holders(seen, seen.values[0])[0]]
    shared = (
        mark
        for mark in above
        if any(marks[mark].start <= other.start < marks[mark].inner_end for other in seen.neighbours)
    )
    outer = next(shared, above[-1] if above else None)
    # One page cannot tell which of the nearer elements belong to the template.
    inner = above[:1] if len(placed) >= _FEW else []
    return tuple(dict.fromkeys([*([outer] if outer else []), *inner]))


def _is_unique(mark: str, tape: Tape, scope: Scope) -> bool:
    tag = left_delimiter(mark)
    first = tag.find(tape, scope.start, scope.end)
    return bool(first and not tag.find(tape, first[1], scope.end))


def records_place(sights: list[Sight], splitter: Splitter) -> Check:
    """Where the first and the last record of every page stand."""
    seen = []
    for sight in sights:
        tree = tree_of(sight.tape)
        tokens = [tree.tokens[max(tree.index_at(sight.records[i][0].start), 0)] for i in (0, -1)]
        edges = [Found("", token.end, token.end) for token in tokens]
        seen.append(_Seen(sight.tape, whole(sight.tape), edges, [], False))
    marks = (mark for mark in _marks(seen[0], seen[0].values) if _holds_all(Check(inside=(mark,)), seen))
    home = next((mark for mark in marks if all(_is_unique(mark, e.tape, e.scope) for e in seen)), None)
    place = Check(inside=(home,) if home else (), under=_under(seen, seen), of=checksum(splitter))

    def is_sound(check: Check) -> bool:
        return not any(Checker(check).stray_record(s.tape, [scope for scope, _ in s.records]) for s in sights)

    place = place if is_sound(place) else replace(place, may=("be hidden", "be struck"))
    is_table = tree_of(seen[0].tape).around(*seen[0].values[0][1:3]).name == "tr"
    return replace(place, full=is_table and is_sound(replace(place, full=True)))


def elements_beside(sights: list[Sight]) -> int:
    """How many elements beside the records may look like them: with room to spare, where that varies."""
    counts = [len(like_elements(sight.tape, [scope for scope, _ in sight.records])) for sight in sights]
    usual = max((count for count, sight in zip(counts, sights) if sight.is_labelled), default=0)
    if usual == 0 and sum(map(bool, counts)) <= _SELDOM * len(counts):
        return 0  # the few pages that have some may well be losing records
    return counts[0] if len(set(counts)) == 1 < len(counts) else 2 * max(counts) + 1
