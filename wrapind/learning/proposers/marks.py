"""The ways to name a tag or a text in a delimiter, each with a cost: the lower, the likelier to last."""

from __future__ import annotations

import re
from typing import NamedTuple

from stringzilla import find

from wrapind.labels.compare import fold
from wrapind.learning.examples import Context, spread
from wrapind.pages.text import plain_text
from wrapind.pages.tree import END, START, TEXT, Element, Token, Tree
from wrapind.rules.notation import escape, write_tag

BARE = 3.0
_BARE_COSTS = {
    "h1": 1.0, "title": 1.6, "main": 1.6, "time": 1.8, "cite": 1.8, "address": 1.8, "article": 2.0,
    "caption": 2.0, "h2": 2.2, "h3": 2.2, "blockquote": 2.2, "h4": 2.4, "pre": 2.4, "ol": 2.4, "dl": 2.6,
}  # fmt: skip
_ATTRIBUTE_COSTS = {
    "itemprop": 0.6, "property": 0.8, "id": 0.9, "headers": 1.0, "slot": 1.0, "name": 1.2, "rel": 1.4,
    "itemtype": 1.4, "for": 1.6, "aria-label": 1.6, "role": 2.0, "title": 2.0, "alt": 2.0, "type": 2.4,
}  # fmt: skip
_TEST_HOOK = re.compile(r"data-(?:test|qa|cy|automation|field|label|th|stat|component|attr|col)|ng-bind")
_ADDRESSES = ("href", "src")
_HOST = re.compile(r"(?:https?:)?//[^/]+/")
_TAG_NAME = re.compile(r"[\w:-]+")
_NEVER = re.compile(r"on[a-z]+$|content$|value$|srcset$|d$|datetime$|data-react|data-v-|xmlns")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|ember|yui|ng-tns|ext-gen|makeStyles)[-_\d]|^_|\d{3}|\d[a-zA-Z]+\d|[a-z]\d[a-z]"
    r"|^(?=[a-zA-Z]{5,7}$)[a-z]*[A-Z][a-z]?[A-Z]|__(?=[\w-]*[A-Z\d])[\w-]{5}$"
)
_HASHED_END = re.compile(r"(.{5,}?(?:__|--|-sc-|[_-]))(?=[\w-]*\d|[a-z]*[A-Z])[a-zA-Z\d]{4,}(?:[-_]\w{1,6})?")
_LAYOUT = re.compile(
    r"^(?:col|row|span\d|grid|flex|[mp][trblxy]?-|[whd]-|text-|font-|bg-|pull|float|clear|is-|has-|hidden|visible|btn)"
    r"|^(?:left|right|center|bold|small|large|container|wrapper|inline|block)$|:|\["
)
_STATE = re.compile(r"odd|even|first|last|active|selected|current|alt$", re.IGNORECASE)
_LABEL_TAGS = {"th", "dt", "label", "b", "strong", "h2", "h3", "h4", "h5", "h6", "caption", "legend"}
_LONGEST_LABEL = 60


class Mark(NamedTuple):
    text: str
    cost: float


def _name_cost(name: str) -> float:
    if _GENERATED.search(name):
        return 2.9
    if _STATE.search(name):
        return 1.6
    return 1.1 if _LAYOUT.search(name) else 0.5 if any(map(str.isdigit, name)) else 0.0


def _attribute_marks(name: str, value: str) -> list[tuple[str | None, float]]:
    if name == "class":
        classes = value.split()[:8]
        marks: list[tuple[str | None, float]] = [(each, 1.0 + _name_cost(each)) for each in classes]
        if any(
            each.startswith("sc-") for each in classes
        ):  # styled-components adds short hashes beside these
            marks = [
                (each, 3.9 if re.fullmatch("[a-zA-Z]{5,7}", each or "") else cost) for each, cost in marks
            ]
        marks += [
            (stem[1] + "*", 1.5)
            for each in classes
            if _name_cost(each) > 2 and (stem := _HASHED_END.fullmatch(each))
        ]
        if len(classes) > 1:
            marks.append((" ".join(classes), 1.4 + max(map(_name_cost, classes)) * 0.8))
        return marks
    if name in _ADDRESSES:
        stems = [m.end() for m in re.finditer(r"(?<=[a-zA-Z])(?:[/?=:]|\.\w+\?)", value[:80])]
        stems = [end for end in stems if not value.startswith("//", end)][:3]
        return [
            (value[:end] + "*", 2.7 if _HOST.fullmatch(value[:end]) else 1.7 + 0.1 * count)
            for count, end in enumerate(stems)
        ]
    if _NEVER.match(name) or len(value) > 80 or not re.fullmatch(r"[\w:.-]+", name):
        return []
    cost = 0.6 if _TEST_HOOK.match(name) else _ATTRIBUTE_COSTS.get(name, 1.8 if "-" in name else 2.6)
    marks = [(value, cost + (_name_cost(value) if cost < 2 else 0))] if value else []
    if stem := re.fullmatch(r"(\D{3,}?)\d[\w-]*", value):
        marks.append((stem[1] + "*", cost + 0.7))
    return marks + ([(None, 2.5)] if "-" in name or name in ("rowspan", "colspan", "title") else [])


class Marks:
    """`peers` are scopes of one kind; what most of them share is template, and the rest is data."""

    def __init__(self, peers: list[Context], field: str = "") -> None:
        self.peers = spread(peers, 40)
        self.hints = [word for word in re.findall(r"[a-z]+", field.lower()) if len(word) > 2]
        records = (record for sample in {peer.sample for peer in peers} for record in sample.records or ())
        self._values = {w.folded for record in records for values in record.values() for w in values}
        self._shares: dict[bytes, float] = {}
        self._marks: dict[Element, list[Mark]] = {}

    def share(self, source: bytes) -> float:
        """The share of the other scopes that hold these bytes; a half where there are no others."""
        if source not in self._shares:
            count = sum(find(s.tape.data, source, at.start, at.end) >= 0 for s, at in self.peers)
            self._shares[source] = max(count - 1, 0) / (len(self.peers) - 1) if len(self.peers) > 1 else 0.5
        return self._shares[source]

    def page_share(self, source: bytes) -> float:
        """The share of the pages that hold these bytes anywhere."""
        pages = {context.sample for context in self.peers}
        return sum(find(page.tape.data, source) >= 0 for page in pages) / len(pages)

    def hint(self, text: str) -> float:
        """People tend to call a field what the page calls it."""
        text = text.lower()
        return -0.6 if any(word.removesuffix("s") in text for word in self.hints) else 0.0

    def of_element(self, tree: Tree, element: Element) -> list[Mark]:
        """Cheapest first; the bare tag is always among them."""
        if not _TAG_NAME.fullmatch(element.name):
            return [Mark("<*>", 2 * BARE)]  # broken markup, such as `<span<b>`
        if element not in self._marks:
            marks = []
            for name, whole in tree.attributes(element).items():
                for value, cost in _attribute_marks(name, whole):
                    literal = max(re.split(r"[ *&\"'<>]", value or name), key=len).encode()
                    rarity = 1.5 if (share := self.share(literal)) == 0 else 0.4 if share < 0.5 else 0
                    tag = write_tag(element.name, (name, value))
                    marks.append(Mark(tag, cost + rarity + self.hint(value or name)))
            bare = Mark(
                write_tag(element.name), _BARE_COSTS.get(element.name, 1.5 if "-" in element.name else BARE)
            )
            self._marks[element] = sorted([*sorted(marks, key=_cost)[:5], bare], key=_cost)
        return self._marks[element]

    def of_first_class(self, tree: Tree, element: Element) -> list[Mark]:
        """Of many classes, the first tends to tell an element from its neighbours, even if it is dear."""
        classes = tree.attributes(element).get("class", "").split()
        if len(classes) < 3 or not _TAG_NAME.fullmatch(element.name):
            return []
        return [Mark(write_tag(element.name, ("class", classes[0])), 1.0 + _name_cost(classes[0]))]

    def of_text(self, tree: Tree, token: Token) -> Mark | None:
        """The text as a label, unless it seems to be data."""
        source = tree.tape.data[token.start : token.end].strip()
        text = plain_text(tree.tape, token.start, token.end)
        if len(text) > _LONGEST_LABEL or (fold(text) in self._values and any(map(str.isalnum, text))):
            return None
        cost = self.words_cost(text, source, token.element.name in _LABEL_TAGS)
        return None if cost is None else Mark(escape(text), cost + (0.8 if token.element.name == "a" else 0))

    def words_cost(self, text: str, source: bytes, is_set_off: bool = False) -> float | None:
        if not any(map(str.isalnum, text)):
            return BARE
        share, has_colon = self.share(source), text.endswith((":", "："))
        if share == 0 and not has_colon and not (is_set_off and len(self.peers) < 6):
            return None
        cost = 0.4 if has_colon else 0.7 if is_set_off else 1.2
        cost += 1.5 * (share == 0 and not has_colon and len(self.peers) > 2)
        cost += 0.5 * (not has_colon and text.count(" ") > 1)  # a phrase that runs on into the value
        return (
            cost + (0.3 if has_colon else 1.0) * (1 - share) + any(map(str.isdigit, text)) + self.hint(text)
        )

    def plain(self, tree: Tree, token: Token) -> str | None:
        """The token in the middle of a delimiter; None where it cannot stand there."""
        if token.kind in (START, END):
            return f"<{'/' * (token.kind == END)}{token.name}>" if _TAG_NAME.fullmatch(token.name) else None
        mark = self.of_text(tree, token) if token.kind == TEXT else None
        return mark.text if mark else None


def _cost(mark: Mark) -> float:
    return mark.cost


def joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
