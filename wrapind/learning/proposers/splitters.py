"""Proposes ways to cut a page into records, and ranks them by how well they fit the labelled records."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import log

from msgspec.structs import replace

from wrapind.labels.locate import Spot
from wrapind.learning.examples import Sample, WantedRecord
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.embedded import paths, script_starts, trails
from wrapind.learning.proposers.marks import BARE, Marks
from wrapind.learning.proposers.tables import is_data_table
from wrapind.learning.proposers.trees import css_of
from wrapind.learning.records.alignment import Layout, align, coverage, varying_fields
from wrapind.matching.embedded import json_at
from wrapind.pages.elements import VOID
from wrapind.pages.tables import grid_at
from wrapind.pages.tree import SCRIPT, START, Element
from wrapind.rules.model import Splitter, choices

OWN_END = "</*>"
_SCREENED_RECORDS = 14
_FINALISTS = 24


@dataclass
class Cutting:
    splitter: Splitter
    cost: float
    layouts: list[Layout]
    covered: dict[str, float]
    score: float

    @property
    def starts(self) -> tuple[int, ...]:
        return tuple(context.scope.start for layout in self.layouts for context, _ in layout.records())

    def unplaced(self) -> list[tuple[Sample, WantedRecord]]:
        return [
            (layout.sample, record)
            for layout in self.layouts
            for place, record in zip(layout.places, layout.sample.records or [])
            if place < 0
        ]


class SplitterSearch:
    def __init__(self, labelled: list[Sample], marks: Marks, method: str) -> None:
        self.labelled = labelled
        self.marks = marks
        self.method = method
        self.keys = varying_fields(labelled)

    def run(self) -> list[Cutting]:
        """The splitters that fit, best first."""
        seed = max(self.labelled, key=lambda sample: len(sample.records or []))
        records = seed.records or []
        ranked = self._rank(self._proposals(seed, [records[min(1, len(records) - 1)], records[0]]), seed)
        for _ in range(2):
            if not ranked or not (unplaced := ranked[0].unplaced()):
                break
            ranked = sorted(
                [*self._with_other_layout(ranked[0], *unplaced[0]), *ranked], key=lambda c: -c.score
            )
        return ranked

    def _with_other_layout(self, best: Cutting, sample: Sample, record: WantedRecord) -> list[Cutting]:
        proposals = self._proposals(sample, [record])
        for other, cost in list(proposals.items()):
            if other.open and best.splitter.open and not other.table and not best.splitter.table:
                opens = tuple(dict.fromkeys([*choices(best.splitter.open), *choices(other.open)]))
                close = (
                    best.splitter.close
                    and other.close
                    and (other.close if other.close == best.splitter.close else OWN_END)
                )
                if len(opens) > 1:
                    proposals[Splitter(opens, close)] = best.cost + 0.5 * cost
        return self._rank(proposals, sample, None)

    def _rank(
        self, proposals: dict[Splitter, float], seed: Sample, most: int | None = _SCREENED_RECORDS
    ) -> list[Cutting]:
        screened = [self._fit(splitter, cost, [seed], most) for splitter, cost in proposals.items()]
        screened.sort(key=lambda cutting: -cutting.score)
        close = [c for c in screened[:_FINALISTS] if c.score > screened[0].score - 8]
        ranked = [self._fit(cutting.splitter, cutting.cost, self.labelled, None) for cutting in close]
        return sorted((c for c in ranked if c.starts), key=lambda cutting: -cutting.score)

    def _fit(self, splitter: Splitter, cost: float, samples: list[Sample], most: int | None) -> Cutting:
        layouts = [align(sample, splitter, self.keys, most) for sample in samples]
        covered = coverage(layouts)
        # A group's heading lies in few of its records' scopes, if any, and that is no merit. A value that
        # often repeats may lie in most of them by chance, as the next record's.
        merits = [
            share if name in self.keys else 0.5 * share**4 * (share > 0.8) for name, share in covered.items()
        ]
        places = [[place for place in layout.places if place >= 0] for layout in layouts]
        count = sum(map(len, places)) or 1
        between = sum(found[-1] - found[0] + 1 - len(found) for found in places if found)
        outside = sum(
            len(lay.scopes) - len(lay.sample.records or []) for lay in layouts if lay.sample.complete
        )
        total = sum(len(sample.records or []) for sample in samples)
        placed = count / sum(len(layout.places) for layout in layouts)
        lone = all(len(layout.scopes) < 2 for layout in layouts)
        score = (
            12 * sum(merits)
            + 60 * placed
            - cost
            - 3 * log(1 + between / count)
            - log(1 + max(outside, 0) / total)
            - 5 * lone
        )
        return Cutting(splitter, cost, layouts, covered, score)

    def _proposals(self, sample: Sample, records: list[WantedRecord]) -> dict[Splitter, float]:
        anchors = Anchors(sample.whole, self.marks)
        proposals: dict[Splitter, float] = {}
        for spot in (spot for record in records for spot in self._key_spots(sample, record)):
            found = self._in_script(anchors, spot) if spot.kind == SCRIPT else self._around(anchors, spot)
            for splitter, cost in found:
                if allowed := self._as_method_allows(splitter):
                    proposals[allowed] = min(cost, proposals.get(allowed, cost))
        return proposals

    def _as_method_allows(self, splitter: Splitter) -> Splitter | None:
        if self.method in ("auto", "boundary"):
            return splitter
        if splitter.table or splitter.script or not isinstance(splitter.open, str):
            return None
        if self.method == "tree":
            css = css_of(splitter.open) if splitter.close and splitter.open.count("<") == 1 else None
            return Splitter(css=css) if css and splitter.open.endswith(">") else None
        return replace(splitter, close=None) if self.method in ("lr", "hlrt") else splitter

    def _key_spots(self, sample: Sample, record: WantedRecord) -> list[Spot]:
        """A few occurrences of the record's rarest values, and the first of all its values near them."""
        found = [
            spots for key in self.keys if record.get(key) and (spots := sample.whole.spots(record[key][0]))
        ]
        found = found or [
            spots for values in record.values() if values and (spots := sample.whole.spots(values[0]))
        ]
        found.sort(key=len)
        return [
            spot for spots in found[:3] for spot in sorted(spots, key=lambda s: (s.kind, not s.is_whole))[:3]
        ]

    def _around(self, anchors: Anchors, spot: Spot) -> Iterator[tuple[Splitter, float]]:
        token = anchors.tokens[spot.first]
        if token.element.name == "pre":
            yield Splitter("{Newline}", "</pre>"), BARE
        for element in islice(token.element.lineage(), 14):
            if element.name == "table":
                yield from self._tables(anchors, element)
            yield from self._opens(anchors, element, True)
            for sibling in self._earlier_siblings(anchors, element.parent, element.first):
                yield from self._opens(anchors, sibling, False)
        for sibling in self._earlier_siblings(anchors, token.element, spot.first):
            yield from self._opens(anchors, sibling, False)

    @staticmethod
    def _earlier_siblings(anchors: Anchors, parent: Element | None, index: int) -> list[Element]:
        before = reversed(anchors.tokens[max(index - 150, 0) : index])
        return list(islice((t.element for t in before if t.kind == START and t.element.parent is parent), 3))

    def _opens(
        self, anchors: Anchors, element: Element, holds_spot: bool
    ) -> Iterator[tuple[Splitter, float]]:
        marks = self.marks.of_element(anchors.tree, element)
        opens = dict([*self.marks.of_first_class(anchors.tree, element), *marks[:3], marks[-1]])
        for index in range(element.first + 1, min(element.first + 3, element.last)):
            leads = [
                a
                for a in anchors.adjacent(index)
                if a.landmark == element.first and "=" not in a.left.partition(">")[0]
            ]
            opens.update((a.left, min(a.cost, BARE) + 0.3) for a in sorted(leads, key=lambda a: a.cost)[:2])
        parent = element.parent.name if element.parent else ""
        for text, cost in opens.items():
            cost += 0.8 * (
                "href=" in text
            )  # where a link leads is data, and other records may lead elsewhere
            is_ambiguous = text.count(f"<{element.name}") > 1
            if holds_spot and element.name not in VOID and not is_ambiguous:
                yield Splitter(text, f"</{element.name}>"), cost
            outer = "table" if parent in ("tbody", "tr") else parent
            yield Splitter(text, f"</{outer}>" if outer in ("table", "ul", "ol", "dl") else None), cost + 0.8

    def _tables(self, anchors: Anchors, table: Element) -> Iterator[tuple[Splitter, float]]:
        grid = grid_at(anchors.tree.tape, table.tag)
        if is_data_table(grid):
            has_headings = any(cell.is_heading for line in grid.lines[:3] for cell in line if cell)
            marks = self.marks.of_element(anchors.tree, table)
            for text, cost in dict.fromkeys([*marks[:2], marks[-1]]):
                yield Splitter(text, table="rows"), 0.3 * cost - 0.5 if has_headings else 0.3 * cost + 1.5
                yield Splitter(text, table="columns"), 0.3 * cost + 1.5

    def _in_script(self, anchors: Anchors, spot: Spot) -> Iterator[tuple[Splitter, float]]:
        token = anchors.tokens[spot.first]
        for script, start, cost in script_starts(anchors, token, spot.start):
            for trail, _ in islice(trails(json_at(anchors.tree.tape, start, token.end), spot.value), 4):
                for depth in range(max(len(trail) - 4, 0), len(trail)):
                    if isinstance(trail[depth][1], dict):
                        for path, extra in paths(trail[:depth]):
                            yield Splitter(script=script, json=path), 4 + cost + extra
