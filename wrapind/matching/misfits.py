"""The likely reason why a page gave no rows."""

from __future__ import annotations

import re

from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.fields import rule_matcher
from wrapind.matching.scopes import whole
from wrapind.pages.tape import Tape
from wrapind.pages.text import visible_text
from wrapind.pages.tree import START, tree_of
from wrapind.rules.model import Rule

_ERROR = re.compile(r"\b(?:40[0-9]|410|429|50[0-9]|not found|error|forbidden|denied|unavailable)\b", re.I)
_CHALLENGE = re.compile(r"captcha|are you a (?:robot|human)|just a moment|verify", re.I)
_LITTLE_TEXT = 200
_HARDLY_ANY_TEXT = 40
# An empty element for a script to fill, or a word to those who run none.
_WAITS_FOR_SCRIPT = [
    *(f"<{name} id> </{name}>" for name in ("div", "main", "section", "ul", "tbody")),
    "<*> loading",
    "<noscript> * javascript",
]


def likely_cause(tape: Tape, has_landmark: bool, expects_many: bool) -> str:
    if not tape.data.strip():
        return "it is empty"
    titles = [rule_matcher(Rule(left=tag)).find(tape, whole(tape), False) for tag in ("<title>", "<h1>")]
    heading = " / ".join(found[0].value[:60] for found in titles if found)
    if _ERROR.search(heading):
        return f"it looks like an error page ({heading!r})"
    if _CHALLENGE.search(heading):
        return f"it looks like a check for robots ({heading!r})"
    if has_landmark and expects_many:
        return "it has no records; it may be an empty result"

    def has(delimiter: str) -> bool:
        return bool(left_delimiter(delimiter).find(tape))

    if has('<input type="password">') or re.search(r"\b(?:log|sign) ?(?:in|on)\b", heading, re.I):
        return "it looks like a login form"
    if has("<script>") and _is_a_shell(tape):
        return "it has almost no text, so it may need JavaScript; fetch it with --render"
    if expects_many:
        return "it has no records; it may be an empty result or another template"
    return "it is not of the wrapper's template"


def _is_a_shell(tape: Tape) -> bool:
    """A short page is not one just because it has a script."""
    size = len(visible_text(tape))
    if not _HARDLY_ANY_TEXT <= size < _LITTLE_TEXT:
        return size < _HARDLY_ANY_TEXT
    has_empty_component = any(
        token.kind == START and "-" in token.name and token.element.last == token.element.first + 1
        for token in tree_of(tape).tokens
    )
    return has_empty_component or any(left_delimiter(sign).find(tape) for sign in _WAITS_FOR_SCRIPT)
