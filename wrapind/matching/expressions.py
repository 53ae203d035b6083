"""A delimiter's segment as a regular expression over a page's lower-cased UTF-8."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from html.entities import html5

from wrapind.errors import WrapindError
from wrapind.pages.syntax import NAME, NAME_END, VALUE
from wrapind.rules.notation import ANY_TAG, LITERAL_STAR, Class, Item, Segment, Tag, Words, split_plurals

# The white space that matters in preformatted text.
SPACES = {"Newline": rb"[ \t]*+\r?\n", "Gap": rb"(?:[ \t]{2}|\t)[ \t]*+"}

_GAP = rb"\s*+(?:(?:&nbsp;?|&#0*160;|&#x0*a0;|\xc2\xa0|<!--(?s:.{0,5000}?)(?<=--)>%b)\s*+)*+"
# End tags that a page may leave out, and that a browser adds when it saves the page, before these tags.
_IMPLIED = {
    "td": rb"</t[dh]>",
    "th": rb"</t[dh]>",
    "tr": rb"</t[dhr]>|<tbody>",
    "dd": rb"</d[dt]>",
    "dt": rb"</d[dt]>",
    "li": rb"</li>",
    "p": rb"</p>",
    "option": rb"</option>",
}
# Unlike a browser, stop at a bare `<`: that keeps the time linear where tags are never closed.
_REST = rb"""[^<>=]*+(?:=(?:"[^"]*+"|\s*+%b)[^<>=]*+)*+>""" % VALUE
_PLAIN_VALUE = re.compile(r"[\w :/.?=-]+\*?", re.ASCII)
_OTHER_ATTRIBUTES = (
    rb"""(?:(?> [a-z-]++="[^"]*+"|[\s/]*+[^\s/<>][^\s/<>=]*+(?:\s*+=\s*+%b)?+))*?[\s/]*+""" % VALUE
)


def expression(segment: Segment) -> bytes:
    """Its one group, if the segment has a start tag, holds the attributes of the last one."""
    items = _without_implied(segment)
    last_tag = max(
        (i for i, item in enumerate(items) if isinstance(item, Tag) and not item.closing), default=-1
    )
    source = b""
    for index, item in enumerate(items):
        if index and not isinstance(item, Class) and not isinstance(items[index - 1], Class):
            implied = _IMPLIED.get(item.name) if isinstance(item, Tag) and not item.closing else None
            source += _GAP % (b"|" + implied if implied else b"")
        if isinstance(item, Tag):
            source += _tag(item, index == last_tag)
        elif isinstance(item, Words):
            source += _words(item.text, index == 0, index == len(items) - 1)
        elif item.name in SPACES:
            source += (b"" if index else rb"(?<![ \t])") + SPACES[item.name]
        else:
            raise WrapindError(
                f"a delimiter takes {{Newline}} and {{Gap}}; {{{item.name}}} goes in `pattern`"
            )
    return source


def _without_implied(segment: Segment) -> list[Item]:
    items: list[Item] = []
    for item in segment:
        if isinstance(item, Tag) and not item.closing and item.name in _IMPLIED:
            while len(items) > 1 and _is_implied(items[-1], item):
                items.pop()
        items.append(item)
    return items


def _is_implied(item: Item, before: Tag) -> bool:
    if not isinstance(item, Tag) or item.attributes:
        return False
    return bool(re.fullmatch(_IMPLIED[before.name], f"<{'/' * item.closing}{item.name}>".encode()))


def _tag(tag: Tag, keep_attributes: bool) -> bytes:
    if tag.name == ANY_TAG:
        return (b"</" if tag.closing else b"</?") + NAME + (b"(%b)" if keep_attributes else b"%b") % _REST
    name = re.escape(tag.name.encode())
    if tag.closing:
        return b"</" + name + NAME_END + rb"[^<>]*+>"
    checks = b"".join(_attribute(*attribute) for attribute in tag.attributes)
    # The likeliest spelling comes first, since it is much quicker to check.
    usual = "".join(f' {key}="{value}"' for key, value in tag.attributes)
    is_plain = all(
        value and _PLAIN_VALUE.fullmatch(value) and (key != "class" or "*" not in value)
        for key, value in tag.attributes
    )
    quick = re.escape(usual.lower().encode()).replace(rb"\*", rb'[^"]*+') + b">|"
    rest = quick * is_plain + NAME_END + checks + _REST
    return b"<" + name + (b"(%b)" if keep_attributes else b"(?:%b)") % rest


@lru_cache(maxsize=256)
def attribute_value(name: str) -> re.Pattern[bytes]:
    """Matches from the end of a tag's name. Its last group is the value of this attribute."""
    value = rb"""(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+))|())"""
    return re.compile(_OTHER_ATTRIBUTES + re.escape(name.lower().encode()) + rb"(?![^\s/>=])" + value)


def _attribute(name: str, value: str | None) -> bytes:
    source = b"(?=" + _OTHER_ATTRIBUTES + re.escape(name.encode())
    if value is None or (name == "class" and not value.split()):
        return source + rb"[\s/=>])"
    spellings = []
    for quote in (b'"', b"'"):
        if name == "class":
            tokens = (_value(token, rb"[^\s%b]" % quote) for token in value.split())
            checks = (rb"(?=(?:[^\s%b]*+\s)*?%b[\s%b])" % (quote, token, quote) for token in tokens)
            spellings.append(quote + b"".join(checks))
        else:
            spellings.append(rb"%b\s*+%b\s*+%b" % (quote, _value(value, b"[^%b]" % quote), quote))
    if " " not in value:
        spellings.append(rb"""(?!["'])%b[\s>]""" % _value(value, rb"[^\s>]"))
    return source + rb"\s*+=\s*+(?:%b))" % b"|".join(spellings)


def _value(value: str, wildcard: bytes) -> bytes:
    first, *others = (rb"\s++".join(map(_literal, part.split(" "))) for part in value.split("*"))
    middle = b"".join(b"(?>%b*?%b)" % (wildcard, part) for part in others[:-1])
    last = b"" if not others else b"%b*?%b" % (wildcard, others[-1]) if others[-1] else wildcard + b"*+"
    return first + middle + last


def _words(text: str, is_first: bool, is_last: bool) -> bytes:
    source = (_GAP % b"").join(map(_word, text.split()))
    if is_first and text[0].isascii() and text[0].isalnum():
        source = rb"(?<![a-z0-9])" + source
    if is_last and ((text[-1].isascii() and text[-1].isalpha()) or not split_plurals(text)[-1]):
        source += rb"(?![a-z])"
    if is_last and text[-1].isdigit():
        source += rb"(?![0-9])"
    return source


def _word(word: str) -> bytes:
    parts = map(_literal, split_plurals(word))
    return b"".join(rb"(?:%b|\(%b\))?" % (part, part) if i % 2 else part for i, part in enumerate(parts))


def _literal(text: str) -> bytes:
    return b"".join(map(_character, text.replace(LITERAL_STAR, "*")))


def is_written_plainly(character: str) -> bool:
    """Pages do not write this character as an entity."""
    return character.isascii() and character not in "&<>\"' "


@lru_cache(maxsize=4096)
def _character(character: str) -> bytes:
    plain = re.escape(character.encode().lower())
    if is_written_plainly(character):
        return plain
    entities = [b"#0*%d" % ord(character), b"#x0*%x" % ord(character), *_entity_names().get(character, ())]
    return b"(?:&(?:%b);?|%b)" % (b"|".join(entities), plain)


@cache
def _entity_names() -> dict[str, list[bytes]]:
    by_character: dict[str, set[bytes]] = {}
    for name, character in html5.items():
        by_character.setdefault(character, set()).add(name.rstrip(";").lower().encode())
    return {c: sorted(found, key=lambda name: (-len(name), name)) for c, found in by_character.items()}
