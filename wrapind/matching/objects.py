"""Records that are JSON objects: in a script, in an attribute, or in a framework's payload."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from wrapind.matching.embedded import JsonPath, Scripts
from wrapind.matching.fields import RuleMatcher
from wrapind.matching.payloads import payload_of
from wrapind.matching.scopes import Scope
from wrapind.pages.tape import Tape
from wrapind.rules.model import Rule, Splitter, choices


class Objects:
    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self.path = JsonPath(splitter.json or "")
        self.scripts = Scripts(splitter.script) if splitter.script else None
        self.holders = [
            RuleMatcher(Rule(left=left, attribute=splitter.attribute)) for left in choices(splitter.open)
        ]

    def find(self, tape: Tape, within: Scope) -> Iterator[tuple[int, int, list[Any]]]:
        """Each stretch that holds JSON, and what the path leads to in it."""
        if not (
            self.scripts or self.splitter.payload or self.holders
        ):  # the children of a record that is one
            yield within.start, within.end, self.path.follow(within.node)
        for first, last in self.scripts.find(tape, within.start, within.end) if self.scripts else ():
            yield first, last, self.path.follow_at(tape, first, last)
        if self.splitter.payload and (payload := payload_of(tape, self.splitter.payload)):
            # A list that two components show is sent once, and gives its records once.
            nodes = {id(node): node for node in self.path.follow(payload.root)}
            yield payload.start, payload.end, list(nodes.values())
        values = [found for rule in self.holders for found in rule.every(tape, within)]
        for found in sorted(values, key=lambda each: each.start):
            yield found.start, found.end, self.path.follow_in(found.value)
