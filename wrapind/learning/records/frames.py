"""Choosing the frame of a list: its splitter, its region, the fields that a record needs, and exceptions."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate
from math import inf
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from wrapind.learning.examples import Context, Sample, overlaps
from wrapind.learning.proposers import regions
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.marks import BARE, Marks
from wrapind.learning.proposers.splitters import Cutting
from wrapind.learning.records.alignment import Layout, holds
from wrapind.learning.records.likeness import Likeness, classes_of
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.scopes import Scope, cutter, region_finder, stretch
from wrapind.pages.tree import START, TEXT
from wrapind.rules.model import Region, Splitter

Filled: TypeAlias = Callable[[Context], tuple[frozenset[str], float]]
"""For a scope: the fields that have a value there, and the share of the usual fields that look right."""

_LABELLED = 3.0
_ELSEWHERE = -0.3
"""The worth of what looks like a record, but stands where no labelled one does."""
_COST_WEIGHT = 0.3
_UNLABELLED_PAGES = 8
_MOST_SCOPES = 400


class Frame(NamedTuple):
    splitter: Splitter
    region: Region | None
    required: tuple[str, ...]
    score: float

    def admits(self, fields: frozenset[str]) -> bool:
        return bool(fields) and fields.issuperset(self.required)

    def scopes(self, sample: Sample) -> list[Scope]:
        start, end = _bounds(self.region, sample)
        return cutter(self.splitter).cut(sample.tape, stretch(sample.tape, start, end)) if start < end else []


class _Row(NamedTuple):
    context: Context
    worth: float
    """What is gained, or lost, if it gives a row."""
    fields: frozenset[str]


def _bounds(region: Region | None, sample: Sample) -> tuple[int, int]:
    size = len(sample.tape.data)
    if not region:
        return 0, size
    found = region_finder(region).find(sample.tape, sample.whole.scope)
    return (found[0].start, found[0].end) if found else (0, 0)


class FrameSearch:
    """A frame earns for each record that it lets through and pays for each other row."""

    def __init__(self, best: Cutting, unlabelled: list[Sample], marks: Marks, method: str) -> None:
        self.marks = marks
        self.method = method
        self.unlabelled = unlabelled[:: max(len(unlabelled) // _UNLABELLED_PAGES, 1)][:_UNLABELLED_PAGES]
        self.likeness = Likeness([context for layout in best.layouts for context, _ in layout.records()])
        junk = [Context(lay.sample, lay.scopes[index]) for lay in best.layouts for index in lay.others()[0]]
        self._junk = Likeness(junk) if junk else None

    def best(self, cutting: Cutting, filled: Filled | None = None, usual: tuple[str, ...] = ()) -> Frame:
        """Before the fields are learned there is no `filled`, and only likeness tells the records."""
        pages = self._rows(cutting, filled)
        needs = [
            (),
            *(
                [(name,) for name in usual] + [usual] * (len(usual) > 1)
                if self.method in ("auto", "tree", "boundary")
                else []
            ),
        ]
        proposals = self._regions(cutting, pages)
        frames = [self._with_region(cutting, pages, required, proposals) for required in needs]
        frame = max(frames, key=lambda frame: frame.score)
        return self._with_exceptions(frame, pages) if filled and self.method == "auto" else frame

    def _rows(self, cutting: Cutting, filled: Filled | None) -> dict[Sample, list[_Row]]:
        def row(context: Context, worth: float | None) -> _Row:
            fields, fit = filled(context) if filled else (frozenset(["any"]), None)
            if worth is None:
                worth = self.presumed(context, fit) if fields else 0.0
            elif worth > 0 and fit is not None:
                worth *= min(fit + 0.2, 1)
            return _Row(context, worth, fields)

        pages = {}
        for layout in cutting.layouts:
            worths: dict[int, float] = dict.fromkeys(layout.others()[0], -_LABELLED if filled else -0.5)
            worths |= dict.fromkeys(layout.places, _LABELLED)
            pages[layout.sample] = [
                row(Context(layout.sample, s), worths.get(i)) for i, s in enumerate(layout.scopes)
            ]
        for sample in self.unlabelled:
            scopes = cutter(cutting.splitter).cut(sample.tape, sample.whole.scope)
            if len(scopes) <= _MOST_SCOPES or len(pages) < 3:
                pages[sample] = [row(Context(sample, scope), None) for scope in scopes]
            else:
                self.unlabelled = [other for other in self.unlabelled if other is not sample]
        self._heed_the_junk(pages)
        usual = min(sum(each.worth > 0 for each in pages[layout.sample]) for layout in cutting.layouts)
        moved = [sample for sample in self.unlabelled if _has_moved(pages[sample], max(usual, 1))]
        # On only a few pages, they are likelier to be suggestions under an empty result.
        for sample in moved if 3 * len(moved) >= len(self.unlabelled) else ():
            pages[sample] = [r._replace(worth=0.7) if r.worth == _ELSEWHERE else r for r in pages[sample]]
        return pages

    def _heed_the_junk(self, pages: dict[Sample, list[_Row]]) -> None:
        """What the labels show to be no record is none on the other pages either, however well it fits."""
        known = [row for rows in pages.values() for row in rows if row.fields and abs(row.worth) > 1]
        records, junk = [r for r in known if r.worth > 0], [r for r in known if r.worth < 0]
        always = frozenset.intersection(*(row.fields for row in records)) if records else frozenset()

        def kind(row: _Row) -> tuple[str, frozenset[str]]:
            return classes_of(row.context), always - row.fields

        kinds = set(map(kind, records))
        junk = [
            r for r in junk[:: len(junk) // 60 + 1] if kind(r) not in kinds and self.likeness.of(r.context)[0]
        ]
        if not junk or not records:
            return
        junk_kinds, junk_likeness = set(map(kind, junk)), Likeness([row.context for row in junk])
        class_tells = any(not missing for _, missing in junk_kinds)
        record_classes = {classes for classes, _ in kinds}

        def worth(row: _Row) -> float:
            if not 0 < row.worth <= 1 or (its_kind := kind(row)) in kinds:
                return row.worth
            classes, missing = its_kind
            if its_kind in junk_kinds:
                is_nearer = junk_likeness.of(row.context)[1] >= self.likeness.of(row.context)[1]
                return -1.0 if is_nearer or not missing else row.worth
            return 0.0 if class_tells and classes not in record_classes else row.worth

        for sample in self.unlabelled:
            pages[sample] = [row._replace(worth=worth(row)) for row in pages[sample]]

    def doubtful(
        self, frame: Frame, cuttings: list[Cutting], filled: Filled
    ) -> tuple[list[Context], list[Context]]:
        """On the unlabelled pages: what looks like a record but gives no row, and unlikely rows."""
        taken = {
            sample: [s for s in frame.scopes(sample) if frame.admits(filled(Context(sample, s))[0])]
            for sample in self.unlabelled
        }
        left_out: dict[tuple[Sample, int], Context] = {}
        unlike: list[Context] = []
        for cutting in cuttings:
            pages = self._rows(cutting, filled)
            # The wholly labelled pages show how many look-alikes are normal.
            known = (pages[layout.sample] for layout in cutting.layouts if layout.sample.complete)
            normal = max((sum(bool(r.fields) and r.worth < 0 for r in rows) for rows in known), default=0)
            for sample in self.unlabelled:
                rows, scopes = pages[sample], taken[sample]
                lost = [r.context for r in rows if r.worth > 0 and not overlaps(r.context.scope, scopes)]
                left_out |= {(sample, context.scope.start): context for context in lost if len(lost) > normal}
                if cutting is cuttings[0]:
                    unlike += [row.context for row in rows if row.worth < 0 and row.context.scope in scopes]
        return list(left_out.values()), unlike

    def presumed(self, context: Context, fit: float | None) -> float:
        if _is_struck(context):
            return -_LABELLED
        if context.scope.node is not None:
            return 1.0
        is_in_place, overlap = self.likeness.of(context)
        if fit is None and self._junk and overlap < 1 and self._junk.of(context) == (True, 1.0):
            return -0.1  # it has just the tags of what the labels show to be no record
        if fit is None:
            return 1.0 if is_in_place and overlap >= 0.5 else -0.2 if overlap >= 0.5 else -0.1
        if not is_in_place:
            return _ELSEWHERE if fit > 0.99 and overlap >= 0.7 else -1.0
        if fit > 0.99:
            return 1.0
        if fit >= 0.5 and overlap >= 0.45:
            return 0.7
        # A record that lacks much, such as a sold-out product, still has the records' class.
        return 0.4 if fit and self.likeness.is_marked_alike(context) else -1.0

    def _regions(self, cutting: Cutting, pages: dict[Sample, list[_Row]]) -> list[dict[Region, float]]:
        """Whole regions, heads alone and tails alone."""
        proposals: list[dict[Region, float]] = [{}, {}, {}]
        if self.method in ("lr", "oclr") or cutting.splitter.script:
            return proposals
        for layout in cutting.layouts[:2]:
            if wanted := [row.context.scope for row in pages[layout.sample] if row.worth > 0]:
                start, end = _extent(layout, wanted, bool(cutting.splitter.table))
                elements, heads, tails = regions.propose(Anchors(layout.sample.whole, self.marks), start, end)
                proposals[0] |= elements
                proposals[1] |= {Region(head, regions.NEVER): cost for head, cost in heads.items()}
                proposals[2] |= {Region(None, tail): cost for tail, cost in tails.items()}
        return proposals

    def _with_region(
        self,
        cutting: Cutting,
        pages: dict[Sample, list[_Row]],
        required: tuple[str, ...],
        proposals: list[dict[Region, float]],
    ) -> Frame:
        totals = {
            sample: (
                [row.context.scope.start for row in rows],
                [
                    0,
                    *accumulate(
                        row.worth * bool(row.fields and row.fields.issuperset(required)) for row in rows
                    ),
                ],
            )
            for sample, rows in pages.items()
        }

        labelled = {
            lay.sample: [context.scope.start for context, _ in lay.records()] for lay in cutting.layouts
        }

        def score(region: Region | None, cost: float) -> float:
            total = 0.0
            for sample, (starts, sums) in totals.items():
                start, end = _bounds(region, sample)
                total += sums[bisect_left(starts, end)] - sums[bisect_left(starts, start)]
                if (known := labelled.get(sample)) and not start <= min(known) <= max(known) < end:
                    return -inf  # no guess about other pages makes up for a labelled record
            # A vague open is the safer for a good region, and a good one needs none.
            cost = cost + 0.3 * cutting.cost + 0.3 if region else cutting.cost
            is_unbounded = (
                not cutting.splitter.close
                and cutting.splitter.open
                and not cutting.splitter.table
                and (not region or region.tail == regions.NEVER)
            )
            return total - _COST_WEIGHT * (cost + 0.4 * len(required) + 1.5 * bool(is_unbounded))

        elements, heads, tails = proposals
        scores: dict[Region | None, float] = {None: score(None, 0)}
        scores |= {
            region: score(region, cost + cutting.cost * 0.4)
            for part in (heads, tails)
            for region, cost in part.items()
        }
        scores |= {region: score(region, cost) for region, cost in elements.items()}
        for head in sorted(heads, key=scores.__getitem__, reverse=True)[:4]:
            for tail, cost in tails.items():
                both = Region(head.head, tail.tail)
                scores[both] = score(both, 0.7 * (heads[head] + cost))
        region = max(scores, key=scores.__getitem__)
        return Frame(cutting.splitter, region, required, scores[region])

    def _with_exceptions(self, frame: Frame, pages: dict[Sample, list[_Row]]) -> Frame:
        """Rows that nothing else keeps out, such as adverts, go by a mark that no record has."""
        rows = [
            row
            for sample, all_rows in pages.items()
            for start, end in [_bounds(frame.region, sample)]
            for row in all_rows
            if start <= row.context.scope.start < end and row.fields and row.fields.issuperset(frame.required)
        ]
        exceptions: list[str] = []
        score = frame.score
        while len(exceptions) < 3 and (junk := [row for row in rows if row.worth <= -_LABELLED]):
            gains = {}
            for text, cost in dict(mark for row in junk[:4] for mark in self._marks_in(row.context)).items():
                hit = [row for row in rows if _has(row.context, text)]
                if not any(row.worth > 1 for row in hit):
                    # A tag that only an advert has will rightly catch a few that nobody labelled.
                    is_likely = text.endswith(">") and 3 * len(hit) <= len(rows)
                    lost = sum(min(row.worth, 0) if is_likely else row.worth for row in hit)
                    gains[text] = -lost - _COST_WEIGHT * (cost + 1)
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or gains[best] <= 0:
                break
            exceptions.append(best)
            score += gains[best]
            rows = [row for row in rows if not _has(row.context, best)]
        unless = exceptions[0] if len(exceptions) == 1 else tuple(exceptions) or None
        return frame._replace(splitter=replace(frame.splitter, unless=unless), score=score)

    def _marks_in(self, context: Context) -> Iterator[tuple[str, float]]:
        tree, start, end = context.sample.tree, context.scope.start, context.scope.end
        first = tree.index_at(start)
        for token in (token for token in tree.tokens[first : first + 25] if token.start < end):
            if token.kind == START:
                yield from self.marks.of_element(tree, token.element)
            elif token.kind == TEXT and (mark := self.marks.of_text(tree, token)) and mark.cost < BARE:
                before = tree.tokens[tree.index_at(token.start) - 1]
                lead = self.marks.plain(tree, before) if before.start >= start else None
                yield f"{lead or ''} {mark.text}".strip(), mark.cost + 2


def _extent(layout: Layout, records: list[Scope], is_table: bool) -> tuple[int, int]:
    """Where the list starts and ends on a labelled page."""
    tree, last_start, end = layout.sample.tree, records[-1].start, records[-1].end
    last = tree.tokens[tree.index_at(last_start)].element
    longest = max((scope.end - scope.start for scope in records[:-1]), default=0)
    if end - last_start > longest and last.name != "pre":  # it has no end of its own, and runs on
        end = last.inner_end
        for context, record in layout.records()[-1:]:
            values = record.values() if context.scope == records[-1] else ()
            end = max([end, *(spots[0].end for v in values if v and (spots := context.spots(v[-1])))])
    start = records[0].start
    if is_table:
        holders = tree.tokens[tree.index_at(start)].element.lineage()
        start = next((holder.start for holder in holders if holder.name == "table"), start)
    return start, max(end, start + 1)


def _has_moved(rows: list[_Row], usual_count: float) -> bool:
    """The page has no records in their usual place, but about as many look-alikes in another."""
    return (
        all(row.worth <= 0 for row in rows)
        and sum(row.worth == _ELSEWHERE for row in rows) >= 0.6 * usual_count
    )


def _is_struck(context: Context) -> bool:
    """The user struck a whole row here, and not just one wrong value of it."""
    sample, scope = context
    struck = sum(any(holds(sample, scope, value) for value in values) for values in sample.rejects.values())
    return struck > 1 or (struck == 1 and sample.field_count == 1)


def _has(context: Context, delimiter: str) -> bool:
    return bool(left_delimiter(delimiter).find(context.sample.tape, context.scope.start, context.scope.end))
