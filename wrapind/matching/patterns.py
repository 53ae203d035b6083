"""WHISK-style patterns over a text: `* ({Number})` finds the year in "Vertigo (1958)".

A pattern is found anywhere in the text, whatever the letter case and the white space between its items.
A skip goes to the first place where the next segment fits and is never undone, so time stays linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from wrapind.errors import WrapindError
from wrapind.rules.notation import Class, Item, Segment, Tag, Words, parse, split_plurals

TEXT = "Text"
CLASSES = {
    "Digit": r"(?<!\d)\d(?!\d)",
    "Integer": r"(?<!\d)\d++",
    "Number": r"(?<!\d)(?<!\d[.,])\d++(?:[.,]\d++)*+",
    "Word": r"(?<![^\W\d_])[^\W\d_]++",
    "Token": r"(?<!\S)\S++",
    "Currency": r"(?:(?<![a-z])[a-z]{0,2}\$|[£¥€₹₩₽₺₪₫₴฿¢元円]"
    r"|(?<![a-z])(?:usd|eur|gbp|chf|zł|kr|rs\.?)(?![a-z]))",
    "Start": r"\A",
    "End": r"\Z",
}
# In a page's value, a part of a number would pass for the whole. So these take all of it.
_SIGN = r"(?:(?<![^\W_])[-−])?"
_SPACED = r"(?<![$£])\d{1,3}+(?:[ '’]\d{3}(?![\d/:]))++(?:[.,]\d++)?+"
_RANGE = r"(?:[-–/]\d++(?:[.,]\d++)*+)*+"
_WHOLE_CLASSES = {
    "Integer": r"(?<!\d)(?!(?<=\d[.,])\d{3}(?!\d))\d++(?:[.,]\d{3}(?!\d))*+",
    "Currency": _SIGN + CLASSES["Currency"],
}
_ANCHORS = ("Start", "End")
_LAST = Class("Last")
"""Holds the item after it to its last occurrence."""
_GAP = r"\s*+"

Slots = tuple[tuple[int, int], ...]


class Pattern:
    """A compiled pattern. `classes` adds classes by name, as regular expressions without groups."""

    def __init__(self, text: str, classes: Mapping[str, str] | None = None) -> None:
        self.text = text
        self._classes = {**CLASSES, **(_WHOLE_CLASSES if classes is None else classes)}
        self._is_for_pages = classes is None
        source = "".join(self._segment(segment) for segment in parse(text) if segment)
        self.regex = re.compile(source, re.DOTALL | re.IGNORECASE)
        self.slots = self.regex.groups

    def find(self, text: str, start: int = 0) -> Slots | None:
        """Where each taken class lies, in the first match from `start` on."""
        match = self.regex.match(text, start)
        return match.regs[1:] if match else None

    def bounds(self, text: str) -> tuple[int, int] | None:
        """Where the value lies: from the first taken class to the last, or all of the text if none is."""
        match = self.regex.match(text)
        if not match:
            return None
        return (match.start(1), match.end(self.slots)) if self.slots else (0, len(text))

    def take(self, text: str) -> str | None:
        bounds = self.bounds(text)
        return text[bounds[0] : bounds[1]].strip() if bounds else None

    def find_all(self, text: str) -> Iterator[Slots]:
        position = 0
        while position < len(text) and (match := self.regex.match(text, position)):
            yield match.regs[1:]
            position = max(match.end(), position + 1)

    def _segment(self, segment: Segment) -> str:
        """`{Text}` is a skip that is kept, so it too ends a run of items for good."""
        source, lead, run = "", ".*?", []
        for index, item in enumerate(segment):
            if item == _LAST and index + 1 < len(segment):
                after = segment[index + 1]
                following = self._item(after._replace(taken=False) if isinstance(after, Class) else after)
                run.append(f"(?={following}(?!.*?{following}))")
            elif isinstance(item, Class) and item.name == TEXT:
                if run:
                    source += f"(?>{lead}{_GAP.join(run)})"
                elif index:
                    raise WrapindError(f"pattern {self.text!r}: put words between two {{Text}}")
                body = r".*?\S" if index + 1 < len(segment) else r".*\S"
                lead, run = _GAP + (f"({body})" if item.taken else body) + _GAP, []
            elif self._is_for_pages and isinstance(item, Class) and item.name == "Number":
                run.append(f"({'' if item.taken else '?:'}{_number(segment[:index], segment[index + 1 :])})")
            else:
                run.append(self._item(item))
        return f"{source}(?>{lead}{_GAP.join(run)})"

    def _item(self, item: Item) -> str:
        if isinstance(item, Tag):
            return rf"<{'/' * item.closing}{re.escape(item.name)}\b[^<>]*+>"
        if isinstance(item, Class):
            if item.name not in self._classes:
                known = ", ".join([TEXT, *self._classes])
                raise WrapindError(f"pattern {self.text!r}: no class {{{item.name}}}; there are {known}")
            taken = item.taken and item.name not in _ANCHORS
            return f"({'' if taken else '?:'}{self._classes[item.name]})"
        words = item.text
        source = _GAP.join(map(_word, words.split()))
        # Scripts that put no spaces between words have no word edges to hold to.
        if words[0].isalpha() and words[0] < "\u0e00":
            source = rf"(?<![^\W\d_]){source}"
        if (words[-1].isalpha() and words[-1] < "\u0e00") or not split_plurals(words)[-1]:
            source += r"(?![^\W\d_])"
        return source


def _number(before: Segment, after: Segment) -> str:
    """With its sign, its groups and the rest of a range or fraction, unless the pattern spells those out."""
    neighbours = [*before[-1:], *after[:1]]
    is_beside_number = any(
        isinstance(item, Class) and item.name in ("Number", "Integer") for item in neighbours
    )
    spaced = "" if is_beside_number else rf"(?<![\d.,]){_SPACED}|"
    stops = bool(after) and isinstance(after[0], Words) and after[0].text[0] in "-–/"
    # The look ahead spares most places the slower tests after it.
    return rf"(?=[-−.\d]){_SIGN}(?>{spaced}{CLASSES['Number']}|(?<![\w.])\.\d++){'' if stops else _RANGE}"


def _word(word: str) -> str:
    parts = map(re.escape, split_plurals(word))
    return "".join(rf"(?:{part}|\({part}\))?" if i % 2 else part for i, part in enumerate(parts))


@lru_cache(maxsize=8192)
def compiled(text: str) -> Pattern:
    return Pattern(text)
