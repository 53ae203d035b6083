"""The options for a list's frame: its splitter, its region, its required fields and its exceptions."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from wrapind.learning.costs import FREE, Cost, feature, probability
from wrapind.learning.examples import Context, Sample, are_only_children, overlaps
from wrapind.learning.proposers import regions
from wrapind.learning.proposers.anchors import Anchors
from wrapind.learning.proposers.splitters import Cutting
from wrapind.learning.proposers.template import BARE, Template
from wrapind.learning.records.alignment import Layout, holds
from wrapind.learning.records.likeness import Contents, Likeness, Reader
from wrapind.learning.scoring.options import Option, shortlist
from wrapind.matching.delimiters import left_delimiter
from wrapind.matching.scopes import Scope, cutter, region_finder, stretch
from wrapind.pages.tree import START, TEXT
from wrapind.rules.model import Region, Splitter

_UNLABELLED_PAGES = 8
_UNLABELLED_PARENTS = 40
_MOST_SCOPES = 400
_KEPT = 6
_LIKELY = -1.5
_UNREAD = Contents(frozenset(["any"]))


class Frame(NamedTuple):
    splitter: Splitter
    region: Region | None
    required: tuple[str, ...]

    def admits(self, fields: frozenset[str]) -> bool:
        return bool(fields) and fields.issuperset(self.required)

    def scopes(self, sample: Sample) -> list[Scope]:
        if not self.region:
            return cutter(self.splitter).cut(sample.tape, sample.whole.scope)
        bounds = _bounds(self.region, sample)
        return cutter(self.splitter).cut(sample.tape, stretch(sample.tape, *bounds)) if any(bounds) else []


class Row(NamedTuple):
    """A scope that would give a row, if the frame let it through."""

    context: Context
    fields: frozenset[str]
    is_record: bool | None
    """None where the labels do not say."""
    cost: Cost
    """Where they do not, the log odds against it; else what letting it through adds to the frame's cost."""

    @property
    def loss(self) -> float:
        """What letting it through adds to the frame's cost, by the priors."""
        if self.is_record is not None:
            return self.cost
        chance = probability(self.cost)
        return chance * feature("right records") + (1 - chance) * feature("wrong records")


Rows = dict[Sample, list[Row]]


def _bounds(region: Region | None, sample: Sample) -> tuple[int, int]:
    if not region:
        return sample.whole.scope.start, sample.whole.scope.end
    if region not in sample.regions:
        found = region_finder(region).find(sample.tape, sample.whole.scope)
        sample.regions[region] = (found[0].start, found[0].end) if found else (0, 0)
    return sample.regions[region]


class FrameSearch:
    def __init__(
        self, unlabelled: list[Sample], childless: list[Sample], template: Template, method: str
    ) -> None:
        self.childless = childless[:_UNLABELLED_PAGES]
        """Parents that the labels show to have none of these records."""
        self.template = template
        self.method = method
        is_small = all(sample.is_part and sample.whole.scope.start for sample in unlabelled)
        most = _UNLABELLED_PARENTS if is_small else _UNLABELLED_PAGES
        self.unlabelled = unlabelled[:: max(len(unlabelled) // most, 1)][:most]
        self._likenesses: dict[Splitter, Likeness] = {}
        self.rows: dict[tuple[Splitter, Reader | None], Rows] = {}
        self._regions: dict[object, list[dict[Region, Cost]]] = {}

    def likeness(self, cutting: Cutting) -> Likeness:
        if cutting.splitter not in self._likenesses:
            records = [context for layout in cutting.layouts for context, _ in layout.records()]
            junk = [Context(sample, scope) for sample in self.childless for scope in _cut(cutting, sample)]
            self._likenesses[cutting.splitter] = Likeness(records, cutting.junk() + junk)
        return self._likenesses[cutting.splitter]

    def options(
        self, cutting: Cutting, read: Reader | None = None, usual: tuple[str, ...] = ()
    ) -> list[Option[Frame]]:
        """Before the fields are learned there is no `read`, and only their looks tell the records."""
        pages = self._rows(cutting, read)
        needs: list[tuple[str, ...]] = [()]
        if self.method in ("auto", "tree"):
            lacking = {
                name for rows in pages.values() for row in rows for name in usual if name not in row.fields
            }
            needed = tuple(name for name in usual if name in lacking)
            needs += [(name,) for name in needed] + [needed] * (len(needed) > 1)
        proposals = self._region_proposals(cutting, pages)
        frames = (
            each for required in needs for each in self._with_regions(cutting, pages, required, proposals)
        )
        options = [
            _option(frame, cost, _let_through(frame, pages))
            for _, frame, cost in sorted(frames, key=lambda each: each[0])[: _KEPT if read else 1]
        ]
        for option in shortlist(options, 3) if read and self.method == "auto" else ():
            options += self._with_exceptions(option, pages)
        return options

    def _rows(self, cutting: Cutting, read: Reader | None) -> Rows:
        if (cutting.splitter, read) in self.rows:
            return self.rows[cutting.splitter, read]
        likeness = self.likeness(cutting)

        def rows(
            sample: Sample, scopes: list[Scope], known: dict[int, bool], first: int = 0
        ) -> Iterator[Row]:
            for index, scope in enumerate(scopes):
                context = Context(sample, scope)
                contents = read(context) if read else _UNREAD
                if not contents.fields:
                    continue
                is_record = known.get(index, False if _is_struck(context) else None)
                if is_record:
                    cost = feature("labelled record", 1 - contents.share_missing)
                elif is_record is None:
                    cost = likeness.by_looks(context) + feature("before the labelled records", index < first)
                    cost += likeness.by_contents(context, read) if read else FREE
                else:
                    cost = feature("labelled junk" if read else "junk that may give no row")
                yield Row(context, contents.fields, is_record, cost)

        pages: Rows = {}
        for layout in cutting.layouts:
            known = dict.fromkeys(layout.others()[0], False) | dict.fromkeys(layout.places, True)
            pages[layout.sample] = list(rows(layout.sample, layout.scopes, known, min(layout.places)))
        for sample in self.childless:
            scopes = _cut(cutting, sample)
            pages[sample] = list(rows(sample, scopes, dict.fromkeys(range(len(scopes)), False)))
        for sample in self.unlabelled:
            scopes = _cut(cutting, sample)
            if len(scopes) <= _MOST_SCOPES or len(pages) < 3:
                pages[sample] = list(rows(sample, scopes, {}))
            else:
                self.unlabelled = [other for other in self.unlabelled if other is not sample]
        usual = max(min(len(layout.places) for layout in cutting.layouts), 1)
        moved = [
            sample
            for sample in self.unlabelled
            if len(pages[sample]) >= 0.6 * usual
            and not any(likeness.is_in_place(r.context) for r in pages[sample])
        ]
        # On only a few pages, they are likelier to be suggestions under an empty result.
        for sample in moved if 3 * len(moved) >= len(self.unlabelled) else ():
            pages[sample] = [
                row._replace(cost=row.cost + feature("the list has moved")) for row in pages[sample]
            ]
        self.rows[cutting.splitter, read] = pages
        return pages

    def unlabelled_rows(self, cutting: Cutting, frame: Frame, read: Reader) -> list[Row]:
        return [row for row in _let_through(frame, self._rows(cutting, read)) if row.is_record is None]

    def doubtful(
        self, frame: Frame, cuttings: list[Cutting], read: Reader
    ) -> tuple[list[Context], list[Context]]:
        """Where the labels say nothing: what looks like a record but gives no row, and unlikely rows."""
        taken = {
            sample: [
                scope for scope in frame.scopes(sample) if frame.admits(read(Context(sample, scope)).fields)
            ]
            for sample in self._rows(cuttings[0], read)
        }
        left_out: dict[tuple[Sample, int], Context] = {}
        unlike: list[Context] = []
        for cutting in cuttings:
            pages = self._rows(cutting, read)
            # The wholly labelled pages show how many look-alikes are normal.
            known = (pages[layout.sample] for layout in cutting.layouts if layout.sample.complete)
            normal = max((sum(row.is_record is False for row in rows) for rows in known), default=0)
            for sample, scopes in taken.items():
                starts = {scope.start for scope in scopes}
                rows = [(r.context, r.cost.fitted()) for r in pages.get(sample, ()) if r.is_record is None]
                lost = [
                    c
                    for c, cost in rows
                    if cost < _LIKELY and c.scope.start not in starts and not overlaps(c.scope, scopes)
                ]
                left_out |= {(sample, context.scope.start): context for context in lost if len(lost) > normal}
                if cutting is cuttings[0]:
                    unlike += [
                        context for context, cost in rows if cost > 0 and context.scope.start in starts
                    ]
        return list(left_out.values()), unlike

    def _region_proposals(self, cutting: Cutting, pages: Rows) -> list[dict[Region, Cost]]:
        """Whole regions, heads alone and tails alone."""
        proposals: list[dict[Region, Cost]] = [{}, {}, {}]
        if self.method in ("lr", "oclr") or cutting.splitter.json is not None:
            return proposals
        for layout in cutting.layouts[:2]:
            rows = pages[layout.sample]
            if wanted := [row.context.scope for row in rows if row.loss < 0]:
                start, end = _extent(layout, wanted, bool(cutting.splitter.table))
                # What lies in a record's look-alike is its data.
                data = [(r.context.scope.start, r.context.scope.end) for r in rows if cutting.splitter.close]
                key = (layout.sample, start, end, *data)
                if key not in self._regions:
                    self._regions[key] = regions.propose(
                        Anchors(layout.sample.whole, self.template), start, end, data
                    )
                proposals = [known | new for known, new in zip(proposals, self._regions[key])]
        if are_only_children([layout.sample for layout in cutting.layouts]):
            # An element close around it may be a part of it. They come innermost first.
            count = len(proposals[0])
            proposals[0] = {
                region: cost + feature("region around an only child", 1 - 0.5 * rank / count)
                for rank, (region, cost) in enumerate(proposals[0].items())
            }
        return proposals

    def _with_regions(
        self, cutting: Cutting, pages: Rows, required: tuple[str, ...], proposals: list[dict[Region, Cost]]
    ) -> list[tuple[float, Frame, Cost]]:
        """The best few frames by the priors, each after its loss."""
        splitter = cutting.splitter
        totals = {
            sample: (
                [row.context.scope.start for row in rows],
                [0, *accumulate(row.loss * row.fields.issuperset(required) for row in rows)],
            )
            for sample, rows in pages.items()
        }
        labelled = {
            lay.sample: [context.scope.start for context, _ in lay.records()] for lay in cutting.layouts
        }

        def frame(region: Region | None, cost: Cost) -> tuple[float, Frame, Cost]:
            loss = 0.0
            for sample, (starts, sums) in totals.items():
                start, end = _bounds(region, sample)
                loss += sums[bisect_left(starts, end)] - sums[bisect_left(starts, start)]
                if (known := labelled.get(sample)) and not start <= min(known) <= max(known) < end:
                    loss = inf  # no guess about other pages makes up for a labelled record
            # A vague open is the safer for a good region, and a good one needs none.
            is_element = region and not region.tail
            cost += cutting.cost.secondary() if is_element else cutting.cost
            is_open_ended = splitter.open and not splitter.close and not splitter.table
            cost += feature("list region", bool(region)) + feature("required field", len(required))
            cost += feature(
                "list without end", bool(is_open_ended and (not region or region.tail == regions.NEVER))
            )
            if region and region.head:
                cost += feature(
                    "head of another list too", any(_leads_to_junk(region, *page) for page in pages.items())
                )
            return loss + float(cost), Frame(splitter, region, required), cost

        _, heads, tails = proposals
        frames = {region: frame(region, cost) for part in proposals for region, cost in part.items()}
        for head in sorted(heads, key=lambda region: frames[region][0])[:4]:
            for tail in sorted(tails, key=lambda region: frames[region][0])[:8]:
                both = Region(head.head, tail.tail)
                frames[both] = frame(both, (heads[head] + tails[tail]).times(0.5) + feature("head and tail"))
        best = sorted(frames.values(), key=lambda each: each[0])[:_KEPT]
        return [frame(None, FREE), *(each for each in best if each[0] < inf)]

    def _with_exceptions(self, option: Option[Frame], pages: Rows) -> list[Option[Frame]]:
        """Rows that nothing else keeps out, such as adverts, go by a delimiter that no record has."""
        frame, rows = option.subject, _let_through(option.subject, pages)
        cost = sum((row.cost.times(-1) for row in rows if row.is_record is not None), option.cost)
        exceptions: list[str] = []
        options = []
        hidden = [row for row in rows if _is_hidden(row.context)] if frame.splitter.json is None else []
        if hidden and not any(row.is_record for row in hidden):
            visible = frame._replace(splitter=replace(frame.splitter, visible=True))
            options.append(
                _option(visible, cost + feature("visible records"), [r for r in rows if r not in hidden])
            )
        while len(exceptions) < 3 and (junk := [row for row in rows if row.is_record is False]):
            trials = []
            for text, extra in dict(
                each for row in junk[:4] for each in self._delimiters_in(row.context)
            ).items():
                hit = [row for row in rows if _has(row.context, text)]
                if hit and not any(row.is_record for row in hit):
                    # A tag that only an advert has will rightly catch a few that nobody labelled.
                    is_likely = text.endswith(">") and extra <= BARE and 3 * len(hit) <= len(rows)
                    spared = sum(max(row.loss, 0) if is_likely else row.loss for row in hit)
                    trials.append((float(extra) - spared, text, extra, hit, is_likely))
            if not trials:
                break
            _, text, extra, hit, is_likely = min(trials, key=lambda each: each[0])
            exceptions.append(text)
            cost += extra + feature("exception")
            cost += feature(
                "unlabelled junk caught", is_likely * sum(r.is_record is None and r.loss < 0 for r in hit)
            )
            rows = [row for row in rows if not _has(row.context, text)]
            splitter = replace(frame.splitter, unless=tuple(exceptions) if exceptions[1:] else exceptions[0])
            options.append(_option(frame._replace(splitter=splitter), cost, rows))
        return options

    def _delimiters_in(self, context: Context) -> Iterator[tuple[str, Cost]]:
        tree, start, end = context.sample.tree, context.scope.start, context.scope.end
        first = tree.index_at(start)
        for token in (token for token in tree.tokens[first : first + 25] if token.start < end):
            if token.kind == START:
                yield from self.template.of_element(tree, token.element)
            elif token.kind == TEXT and (words := self.template.of_text(tree, token)) and words.cost < BARE:
                before = tree.tokens[tree.index_at(token.start) - 1]
                lead = self.template.plain(tree, before) if before.start >= start else None
                yield f"{lead or ''} {words.text}".strip(), words.cost + feature("exception by words")


def _let_through(frame: Frame, pages: Rows) -> list[Row]:
    return [
        row
        for sample, rows in pages.items()
        for start, end in [_bounds(frame.region, sample)]
        for row in rows
        if start <= row.context.scope.start < end and frame.admits(row.fields)
    ]


def _option(frame: Frame, cost: Cost, rows: list[Row]) -> Option[Frame]:
    known: dict[str, float] = {}
    for name, amount in (term for row in rows if row.is_record is not None for term in row.cost.terms):
        known[name] = known.get(name, 0) + amount
    cost = sum((feature(name, amount) for name, amount in known.items()), cost)
    return Option(frame, cost, [row.cost for row in rows if row.is_record is None], "records")


def _extent(layout: Layout, records: list[Scope], is_table: bool) -> tuple[int, int]:
    """Where the list starts and ends on a labelled page."""
    tree, start, last_start, end = layout.sample.tree, records[0].start, records[-1].start, records[-1].end
    last = tree.tokens[tree.index_at(last_start)].element
    longest = max((scope.end - scope.start for scope in records[:-1]), default=0)
    if end - last_start > longest and last.name != "pre":  # it has no end of its own, and runs on
        end = last.inner_end
        for context, record in layout.records()[-1:]:
            values = record.values() if context.scope == records[-1] else ()
            end = max([end, *(spots[0].end for v in values if v and (spots := context.spots(v[-1])))])
    if is_table:
        start = next(
            (e.start for e in tree.tokens[tree.index_at(start)].element.lineage() if e.name == "table"), start
        )
    return start, max(end, start + 1)


def _cut(cutting: Cutting, sample: Sample) -> list[Scope]:
    return cutter(cutting.splitter).cut(sample.tape, sample.whole.scope)


def _leads_to_junk(region: Region, sample: Sample, rows: list[Row]) -> bool:
    """A parent may have no children, and the region is then the next that its head opens."""
    junk = [row.context.scope for row in rows if row.is_record is False] if sample.is_part else []
    later = region_finder(Region(region.head)).find(sample.tape, sample.whole.scope, 5)[1:] if junk else []
    return any(overlaps(each, junk) for each in later)


def _is_struck(context: Context) -> bool:
    """The user struck a whole row here, and not just one wrong value of it."""
    sample, scope = context
    struck = sum(any(holds(sample, scope, value) for value in values) for values in sample.rejects.values())
    return struck > 1 or (struck == 1 and sample.field_count == 1)


def _is_hidden(context: Context) -> bool:
    tape = context.sample.tape
    return tape.is_hidden(tape.tag_at(context.scope.start))


def _has(context: Context, delimiter: str) -> bool:
    return bool(left_delimiter(delimiter).find(context.sample.tape, context.scope.start, context.scope.end))
