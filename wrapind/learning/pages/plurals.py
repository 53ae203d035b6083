"""A rule's words in the other number. Pages write "Director" or "Directors", "1 point" or "2 points"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from wrapind.rules.model import Rule

_LAST_WORD = re.compile(r"(?<![^\s>])([^\W\d_]{3,})(?=\s*:?\s*(?:[<{]|$))(?![^<]*>)")
_COUNTED_WORD = re.compile(r"(?:(?<=Number\} )|(?<=Integer\} )|(?<=> ))([^\W\d_]{3,})(?![^<]*>)(?![\w(])")


def _spellings(word: str) -> list[str]:
    if word.endswith("ies"):
        return [word[:-3] + "y"]
    if word.endswith("y") and word[-2] not in "aeiou":
        return [word[:-1] + "ies"]
    if word.endswith("es"):
        return [f"{word[:-1]}(s)", f"{word[:-2]}(es)"]
    return [f"{word[:-1]}(s)"] if word.endswith("s") else [f"{word}(s)", f"{word}(es)"]


def _respelled(text: object, finder: re.Pattern[str]) -> Iterator[str]:
    if isinstance(text, str) and (word := finder.search(text)):
        yield from (text[: word.start()] + spelling + text[word.end() :] for spelling in _spellings(word[1]))


def respellings(rule: Rule, many: bool) -> list[tuple[Rule, bool]]:
    """Each with whether it is likely enough to take before any page has shown it."""
    found: list[tuple[Rule, bool]] = []
    for text in _respelled(rule.pattern, _COUNTED_WORD):
        found.append((replace(rule, pattern=text), True))
    for text in _respelled(rule.right, _COUNTED_WORD):
        found.append((replace(rule, right=text), True))
    if region := rule.region:
        for text in _respelled(region.head, _LAST_WORD):
            found.append((replace(rule, region=replace(region, head=text)), many))
    found += [(replace(rule, left=text), many) for text in _respelled(rule.left, _LAST_WORD)]
    return found + [(replace(rule, pattern=text), many) for text in _respelled(rule.pattern, _LAST_WORD)]
