"""Patterns that cut a value out of a longer text, and separators that split a list.

As in WHISK (Soderland 1999), a pattern is a class for the value with a few literals around it. We propose
the small ones from one example, and leave it to the scorer to test them on the rest.
"""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from wrapind.labels.compare import fold
from wrapind.learning.proposers.marks import Marks, joined
from wrapind.learning.proposers.plurals import counted
from wrapind.matching.fields import EVERY_TAG, LINE_BREAK
from wrapind.matching.patterns import compiled
from wrapind.rules.model import Choice
from wrapind.rules.notation import escape

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|\S")
_VALUE_CLASSES = {
    "{Number}": 0.0, "{Currency} {Number}": 0.0, "{Number} {Currency}": 0.0, "{Integer}": 0.6, "{Text}": 0.2,
    "{Word}": 0.6, "{Token}": 0.5, "{Number} {Word}": 0.4, "{Number} {Token}": 0.6,
}  # fmt: skip
_USUAL_SEPARATORS = {",": 0.45, "|": 0.9, "/": 1.0, ";": 1.0}
_MOST = 40


class Refinement(NamedTuple):
    pattern: str | None = None
    split: Choice | None = None
    cost: float = 0.0
    is_label: bool = False
    """The pattern holds a word of the template, and so tells this value from its neighbours."""
    goes_on: bool = True


AS_IT_IS = [Refinement()]


class _Side(NamedTuple):
    text: str
    cost: float
    is_label: bool = False


def _takes(pattern: str, text: str, start: int, end: int) -> bool:
    return compiled(pattern).take(text) == text[start:end]


def _literal(words: list[re.Match[str]], marks: Marks, before: str = "") -> _Side | None:
    """Consecutive words as part of a pattern: numbers become a class, and other data rules them out."""
    text, cost, is_label = "", 0.12 * len(words), False
    for previous, word in zip([None, *words], words):
        text += " " if previous and previous.end() < word.start() else ""
        text += (
            "{_Number}"
            if word[0][0].isdigit()
            else counted(previous[0] if previous else before, escape(word[0]))
        )
        if word[0].isalpha():
            share = (
                marks.share(word[0].encode())
                if word[0].isascii()
                else max(marks.share(word[0].encode()), 0.3)
            )
            if share == 0:
                return None
            cost += 0.7 * (1 - share) + marks.hint(word[0]) / 2
            is_label = True
    return _Side(text, cost - 0.15 * is_label, is_label)


def _lefts(before: str, marks: Marks) -> list[_Side]:
    words = list(_WORD.finditer(before))
    if not words:
        return [_Side("", 0), _Side("{Start}", 0.2)]
    sides = [
        _Side("", 0.5),
        *filter(None, (_literal(words[-count:], marks) for count in (1, 2, 3)[: len(words)])),
    ]
    last = words[-1][0]
    if not last[0].isalnum():
        if 1 < (count := before.count(last)) <= 6:
            sides.append(_Side(" * ".join([escape(last)] * count), 0.3 + 0.2 * count))
        if count > 1 or not any(map(str.isalpha, before[-3:])):
            sides.append(_Side(f"{{Last}} {escape(last)}", 0.7))
        for word in reversed(words[-9:-2]):
            if (
                (side := _literal([word], marks))
                and (side.is_label or word[0] != last)
                and not word[0][0].isdigit()
            ):
                sides.append(_Side(f"{side.text} * {escape(last)}", side.cost + 0.7, side.is_label))
                break
    for count in (1, 2):
        if len(before.split()) == count:
            sides.append(_Side(joined("{Start}", *["{_Token}"] * count), 0.6 + 0.2 * count))
    return list(dict.fromkeys(sides))


def _rights(value: str, after: str, marks: Marks) -> list[_Side]:
    words = list(_WORD.finditer(after))
    if not words:
        return [_Side("", 0), _Side("{End}", 0.3)]
    sides = [
        _Side("", 0.3),
        *filter(None, (_literal(words[:count], marks, value) for count in (1, 2, 3)[: len(words)])),
    ]
    if words[0][0].isalpha() and after[words[0].end() :].lstrip().startswith(":"):
        # The next value's label says nothing of this one, and other pages may lack it.
        sides = [side._replace(cost=side.cost + 0.9 * side.is_label, is_label=False) for side in sides]
    if len(words) <= 8 and (side := _literal(words, marks, value)):
        sides.append(_Side(f"{side.text} {{End}}", min(side.cost, 0.25), side.is_label))
    first = words[0][0]
    if not first[0].isalnum() and after.count(first) == 1:
        sides.append(_Side(f"{{Last}} {escape(first)}", 0.2 if first == "(" else 0.45))
    if len(after.split()) == 1:
        sides.append(_Side("{_Token} {End}", 0.9))
    return list(dict.fromkeys(sides))


def _sides_cost(left: _Side, right: _Side) -> float:
    """A number needs a word on one side only. Each further word is one more that other pages may lack."""
    for named, other in ((right, left), (left, right)):
        if named.is_label:
            return named.cost + (other.cost + 0.2 if other.text else 0.05)
    return left.cost + right.cost


def _guards(text: str, marks: Marks) -> list[Refinement]:
    """A value such as "2 bathrooms" holds its own label. A pattern that takes nothing only tests the text."""
    words = list(_WORD.finditer(text))
    if len(words) < 2 or len(words) > 3 or not words[0][0][0].isdigit() or not words[1][0].isalpha():
        return []
    side = _literal(words[:2], marks)
    return [Refinement(side.text, None, 0.9 + side.cost, True)] if side else []


def cutting(text: str, start: int, end: int, marks: Marks) -> list[Refinement]:
    """Patterns that take `text[start:end]` and nothing else from this text, cheapest first."""
    if (start, end) == (0, len(text)):
        return AS_IT_IS + _guards(text, marks)
    value = text[start:end]
    classes = [(name, cost) for name, cost in _VALUE_CLASSES.items() if _takes(name, value, 0, len(value))]
    rights = _rights(value, text[end : end + 200], marks)
    options = [
        Refinement(
            joined(left.text, name, right.text),
            None,
            0.7 + cost + (left.cost + right.cost if name == "{Text}" else _sides_cost(left, right)),
            left.is_label or right.is_label,
        )
        for left in _lefts(text[max(start - 200, 0) : start], marks)
        for right in rights
        for name, cost in classes
        if name != "{Text}"
        or (
            (left.text or not start)
            and left.text != "{Start}"
            and (right.text or end == len(text))
            and right.text != "{End}"
        )
    ]
    options.sort(key=lambda option: option.cost)
    fitting = (option for option in options[: 2 * _MOST] if _takes(option.pattern or "", text, start, end))
    return list(islice(fitting, _MOST))


def splitting(text: str, start: int, values: list[str], marks: Marks) -> list[Refinement]:
    """Ways to get a whole list out of one text in which its first value starts at `start`."""
    separators, end = [], start + len(values[0])
    for value in values[1:]:
        at = text.find(value, end)
        if at < 0 or at - end > 8:
            return []
        gap = text[end:at]
        is_word = not gap.strip() or any(map(str.isalpha, gap)) or "-" in gap
        separators.append(gap if is_word else gap.strip())
        end = at + len(value)
    splits: dict[Choice, float] = {}
    if all(not fold(separator) for separator in separators):
        splits[LINE_BREAK] = 0.5
    if distinct := tuple(dict.fromkeys(filter(None, separators))):
        splits[distinct[0] if len(distinct) == 1 else distinct] = 1.5 if " " in distinct else 0.5
    elif not separators:
        splits |= {mark: cost for mark, cost in _USUAL_SEPARATORS.items() if mark not in values[0]}
    if separators and not any(character.isalnum() for separator in separators for character in separator):
        splits[EVERY_TAG] = 1.5
    cuts = [cut for cut in cutting(text, start, end, marks) if cut.pattern is None or "{Text}" in cut.pattern]
    return [
        cut._replace(split=split, cost=cut.cost + cost) for cut in cuts[:6] for split, cost in splits.items()
    ]
