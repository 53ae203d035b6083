"""Proposes JSON paths, and patterns in code, for a value in a script or in an attribute that holds JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from math import log10
from typing import Any

from wrapind.labels.locate import Spot
from wrapind.learning.examples import Context
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.delimiters import refinements
from wrapind.learning.proposers.marks import BARE
from wrapind.learning.proposers.proposals import Proposal
from wrapind.matching.embedded import PLAIN_KEY, json_at, json_text, read_json
from wrapind.pages.tree import SCRIPT, Token
from wrapind.rules.model import Rule
from wrapind.rules.notation import escape

_BASE_COST = 2.2
_ASSIGNMENT = re.compile(
    rb"(?<![\w$.])([\w$.]{3,60}+(?:\[[\"'][\w$-]+[\"']\])?\s*[=(])\s*(?=[{\[]|JSON\.parse)"
)
_KEY = re.compile(rb"""(["']?[A-Za-z_$@][\w$.:-]{0,50}["']?\s*[:=,(])\s*$""")
_OPENER = re.compile(rb"""("[A-Za-z_$@][\w$-]{0,50}"\s*:)\s*(?=[{\[])""")
_NAMING_KEYS = ("@type", "__typename", "type", "name", "key", "label", "id")

Step = tuple[str | int, Any]
"""A key or an index, and the object or list that it goes into."""


def trails(node: Any, value: str, trail: tuple[Step, ...] = ()) -> Iterator[tuple[tuple[Step, ...], str]]:
    """Each way down to a text that holds the value."""
    if isinstance(node, (dict, list)) and len(trail) < 40:
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from trails(child, value, (*trail, (key, node)))
    elif isinstance(node, str) and len(node) < 2 * len(value) + 100 and value in (text := json_text(node)):
        yield trail, text


def paths(trail: tuple[Step, ...]) -> Iterator[tuple[str, float]]:
    """The path that goes through every item of a list, and those that pick an item by name or place."""
    if trail and trail[0][0] == "@graph" and isinstance(trail[0][1]["@graph"], list):
        trail = trail[2:]
    loose = named = placed = ""
    places = 0
    for position, (key, holder) in enumerate(trail):
        if isinstance(key, str):
            if not position and isinstance(holder.get("@type"), str):
                named = _test(holder, None)
            is_data = len(key) > 2 and sum(map(str.isdigit, key)) > 2
            step = (
                ".*"
                if is_data
                else f".{key}"
                if PLAIN_KEY.fullmatch(key)
                else f"[{json.dumps(key, ensure_ascii=False)}]"
            )
            loose, named, placed = loose + step, named + step, placed + step
        else:
            following = trail[position + 1][0] if position + 1 < len(trail) else None
            named += _test(holder[key], following) if isinstance(holder[key], dict) else ""
            placed += f"[{key}]"
            places += key > 0
    is_typed = "@type" in named
    yield from {
        placed.removeprefix("."): 0.5 + 2 * places,
        named.removeprefix("."): 0.3 if is_typed else 0.6,
        loose.removeprefix("."): 0.2,
    }.items()


def _test(node: dict[str, Any], wanted: object) -> str:
    key = next((k for k in _NAMING_KEYS if k != wanted and isinstance(node.get(k), str)), None)
    if key is None or len(node[key]) > 40:
        return ""
    expected = node[key] if PLAIN_KEY.fullmatch(node[key]) else json.dumps(node[key], ensure_ascii=False)
    return f"[{key}={expected}]"


def script_starts(anchors: Anchors, token: Token, position: int) -> Iterator[tuple[str, int, float]]:
    """Ways to name the start of JSON that may hold this position: the `script`, the start and a cost."""
    data = anchors.tree.tape.data
    for mark in anchors.marks.of_element(anchors.tree, token.element)[:2]:
        yield mark.text, token.start, 0 if mark.cost < BARE else 1
    for assignment in list(_ASSIGNMENT.finditer(data, token.start, position))[-2:]:
        yield assignment[1].decode(), assignment.end(), 0.3
    for opener in list(_OPENER.finditer(data, max(token.start, position - 600), position))[-3:]:
        yield opener[1].decode(), opener.end(), 0.8


def propose(context: Context, anchors: Anchors, spot: Spot, values: list[str] | None) -> Iterator[Proposal]:
    def through(root: Any) -> Iterator[tuple[str, float, Any]]:
        found = sorted(islice(trails(root, spot.value), 60), key=lambda each: (len(each[1]), len(each[0])))
        for trail, text in found[:6]:
            options = refinements(anchors, spot, text, text.index(spot.value), values)
            for path, cost in paths(trail) if options else ():
                yield path, cost + 0.05 * len(trail) + anchors.marks.hint(path[-30:]), options

    token = anchors.tokens[spot.first]
    if context.scope.node is not None:
        yield from (
            Proposal(Rule(json=path), 1 + cost, path, options)
            for path, cost, options in through(context.scope.node)
        )
    elif spot.attribute and spot.text[:1] in "{[":
        for path, cost, options in through(read_json(spot.text)):
            for anchor in sorted(anchors.to(spot.first), key=lambda anchor: anchor.cost)[:4]:
                rule = Rule(region=anchor.region, left=anchor.left, attribute=spot.attribute, json=path)
                yield Proposal(rule, 1 + cost + anchor.cost, path, options)
    elif token.kind == SCRIPT:
        for script, start, script_cost in script_starts(anchors, token, spot.start):
            slowness = 0 if script.startswith('"') else max(log10(token.end - start) - 4, 0)
            for path, cost, options in through(json_at(anchors.tree.tape, start, token.end)):
                yield Proposal(
                    Rule(script=script, json=path), _BASE_COST + script_cost + slowness + cost, path, options
                )
        yield from _after_key(anchors, spot, token)


def _after_key(anchors: Anchors, spot: Spot, token: Token) -> Iterator[Proposal]:
    """`sku: "A-1"` in code that is no JSON as a whole."""
    data = anchors.tree.tape.data
    before = data[max(token.start, spot.start - 80) : spot.start]
    if key := _KEY.search(before[:-1] if before[-1:] in (b'"', b"'") else before):
        code = key[1].decode()
        yield Proposal(Rule(script=code, json=""), _BASE_COST + 1.2 + anchors.marks.hint(code), code)
    elif (lead := re.search(rb"[A-Za-z][\w$-]{2,}[^\w\s]{1,3}$", before)) and spot.end < token.end:
        closer = data[spot.end : spot.end + 1].decode("latin-1")
        if closer.strip() and closer.isascii() and not closer.isalnum():
            yield Proposal(
                Rule(script=lead[0].decode(errors="replace"), pattern=f"{{Text}} {escape(closer)}"),
                _BASE_COST + 2.5,
                lead[0],
            )
