"""HTML's lexical grammar, as pieces of regular expressions over lower-cased UTF-8, and its kinds of tag."""

from __future__ import annotations

import re


def names(words: str) -> frozenset[bytes]:
    return frozenset(words.encode().split())


def any_of(tags: frozenset[bytes]) -> bytes:
    return b"(?:" + b"|".join(sorted(tags)) + b")"


VOID = names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
HEADINGS = names("h1 h2 h3 h4 h5 h6")
TABLE_PARTS = names("caption colgroup tbody td tfoot th thead tr")
CLOSES_PARAGRAPH = HEADINGS | names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form header hgroup hr li listing main menu nav ol p pre search section summary table ul"
)
BLOCKS = CLOSES_PARAGRAPH | TABLE_PARTS | names("body br head html legend optgroup option select title")
"""A person sees a break at these."""
UNSEEN = names("iframe noembed noframes script style template")
"""What these hold is neither markup nor visible text."""
LITERAL = names("textarea title xmp")
"""What these hold is text, even where it looks like markup."""
RAW = UNSEEN | LITERAL

NAME = rb"[a-z][^\s/>]*+"
NAME_END = rb"(?![^\s/>])"
VALUE = rb"""(?:"[^"]*+"|'[^']*+'|[^\s>]*+)"""
# A quote counts only after an equals sign. An unfinished tag runs to the end, so a match never fails late.
REST_OF_TAG = rb"[^>=]*+(?:=\s*+" + VALUE + rb"[^>=]*+)*+>?"
COMMENT = rb"<!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>)?)"
DECLARATION = rb"<(?:[!?]|/(?![a-z]))[^>]*+>?"

TAG = re.compile(rb"<(/?)(" + NAME + rb")" + REST_OF_TAG)
ATTRIBUTE = re.compile(rb"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
NOT_A_TAG = re.compile(COMMENT + b"|" + DECLARATION)
