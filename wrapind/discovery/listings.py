"""Finding the lists on pages: nodes of one kind, each with the siblings that go with it, as records."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median

from wrapind.discovery.columns import Unit
from wrapind.discovery.likeness import overlap, traits_of, typical
from wrapind.discovery.nodes import RUN, Node, run_of
from wrapind.drift.observations import evenly
from wrapind.pages.elements import BLOCKS

_CANDIDATES = 40
_FIXED_TEXT = 0.08
"""What a text that every page has is worth, beside one that varies."""
_FRAME = {"nav", "footer", "aside"}
_LONGEST_GAP = 40


@dataclass(eq=False)
class Listing:
    records: list[Unit]
    share: float
    """Of all the text that varies, how much lies in the records."""
    depth: int
    headings: dict[Node, Node] = field(default_factory=dict)
    """For a record's node: the last sibling before it that belongs to no record."""

    @cached_property
    def evenness(self) -> float:
        """How alike the records are."""
        traits = [traits_of(unit.node) for unit in evenly(self.records, 15)]
        centre = typical(traits)
        return sum(overlap(each, centre) for each in traits) / len(traits)

    @property
    def is_of_facts(self) -> bool:
        """Rows of a label and a value are one record, not many."""
        firsts = [(unit.node.parent, unit.node.texts[0].value) for unit in self.records]
        holders = Counter(text for _, text in set(firsts))
        is_each_once = len(set(firsts)) > 0.9 * len(firsts)
        labels = sum(text.endswith(":") or (holders[text] > 1 and text[0].isalpha()) for _, text in firsts)
        has_links = 2 * sum(bool(_link_stem(unit.node)) for unit in evenly(self.records, 9)) > 9
        return is_each_once and labels > 0.7 * len(firsts) and self.richness <= 3 and not has_links

    @cached_property
    def merit(self) -> float:
        """A menu is a list too, but its records are poor; two halves of a page are rich, but unlike."""
        counts = Counter(unit.sample for unit in self.records).values()
        is_layout = max(counts) <= 4 and len(set(counts)) == 1
        usual = self.richness
        sizes = [_richness(unit.node) for unit in evenly(self.records, 60)]
        return (
            self.share
            * (sum(size > 0.5 * usual for size in sizes) / len(sizes)) ** 2
            * (0.5 if self.richness < 2 else 0.85 if self.richness < 3 else 1)
            * (0.5 if is_layout else 0.75 if max(counts) < 5 else 1)
            * (0.4 if self.is_of_facts else 1)
            * min(self.evenness + 0.15, 1)
            * (1 - 0.001 * self.depth)
        )

    @cached_property
    def richness(self) -> float:
        """How many texts, links and images a record usually has."""
        return median(_richness(unit.node) for unit in evenly(self.records, 15))


def _richness(record: Node) -> int:
    texts = sum(any(map(str.isalnum, text.value)) for text in record.texts)
    return texts + len(
        {name for node in record.walk() for name in ("href", "src") if name in node.attributes}
    )


class Lists:
    """The lists of some pages of one template."""

    def __init__(self, pages: list[Unit]) -> None:
        self.pages = pages
        self.weights: dict[Node, float] = {}
        counts = Counter(text for page in pages for text in {each.value for each in page.node.texts})
        for page in pages:
            for node in reversed(list(page.node.walk())):
                weight = sum(self.weights[child] for child in node.children)
                if node.found and any(map(str.isalnum, node.found.value)):
                    is_fixed = len(pages) > 1 and counts[node.found.value] > 0.7 * len(pages)
                    weight = min(len(node.found.value), 200) ** 0.5 * (_FIXED_TEXT if is_fixed else 1)
                self.weights[node] = weight
            for node in (each for frame in page.node.walk() if frame.name in _FRAME for each in frame.walk()):
                self.weights[node] *= 0.2
        self.total = sum(self.weights[page.node] for page in pages) or 1

    def ranked(self) -> list[Listing]:
        """The likeliest to be the pages' own list comes first."""
        listings: dict[tuple[int, ...], Listing] = {}
        kinds = sorted(self._kinds(), key=lambda kind: -self._promise(kind[1]))
        for depth, units in kinds[:_CANDIDATES]:
            for members in self._clusters(units):
                listing = self._listing(members, depth)
                key = tuple(id(unit.node.texts[0]) for unit in listing.records)
                if key and (key not in listings or listing.merit > listings[key].merit + 0.02):
                    listings[key] = listing
        found = sorted(listings.values(), key=lambda listing: -listing.merit)
        if found:
            best = found[0]
            for inner in sorted(found, key=lambda listing: (len(listing.records), -listing.merit)):
                if inner.merit >= 0.5 * found[0].merit and _is_finer(inner, best):
                    best = inner
            found.remove(best)
            found.insert(0, best)
        return found

    def _weight(self, node: Node) -> float:
        return self.weights[node] if node in self.weights else sum(map(self._weight, node.children))

    def _promise(self, units: list[Unit]) -> float:
        return sum(self._weight(unit.node) for unit in units)

    def _kinds(self) -> Iterator[tuple[int, list[Unit]]]:
        """Nodes, or lines, with the same path, if some page has several."""
        level = [self.pages]
        depth = 0
        while level:
            depth += 1
            below: list[list[Unit]] = []
            for units in level:
                by_sign: dict[str, list[Unit]] = defaultdict(list)
                by_name: dict[str, list[Unit]] = defaultdict(list)
                for sample, node in units:
                    for child in (child for child in node.children if child.texts and child.name):
                        by_sign[child.sign].append(Unit(sample, child))
                        by_name[child.name].append(Unit(sample, child))
                below += by_sign.values()
                mixed = [kind for kind in by_name.values() if len(kind) > len(by_sign[kind[0].node.sign])]
                lines = [Unit(sample, line) for sample, node in units for line in _lines(node)]
                for kind in [*by_sign.values(), *mixed, lines]:
                    if len(kind) > len({unit.sample for unit in kind}):
                        yield depth, kind
            level = below

    def _clusters(self, units: list[Unit]) -> Iterator[list[Unit]]:
        """The two weightiest sets of like nodes; headers and adverts fall away."""
        traits = {unit.node: traits_of(unit.node) for unit in units}
        for _ in range(2):
            weights: dict[frozenset[str], float] = defaultdict(float)
            for unit in units:
                weights[traits[unit.node]] += self._weight(unit.node)
            kinds = sorted(weights, key=weights.__getitem__, reverse=True)[:40]
            if not kinds:
                return
            centre = max(kinds[:12], key=lambda mine: sum(weights[k] * overlap(mine, k) ** 2 for k in kinds))
            centre = typical([traits[u.node] for u in units if overlap(traits[u.node], centre) >= 0.6])
            likeness = {unit.node: _likeness(traits[unit.node], centre) for unit in units}
            members = [unit for unit in units if likeness[unit.node] >= 0.45]
            units = [unit for unit in units if likeness[unit.node] < 0.45]
            members = self._without_headers(members, likeness)
            if len(members) > len({unit.sample for unit in members}):
                yield members

    def _without_headers(self, members: list[Unit], likeness: dict[Node, float]) -> list[Unit]:
        """A header row says the same on every page, or is made of `<th>`."""
        kept = []
        for _, group in groupby(members, lambda unit: unit.node.parent):
            row = list(group)
            is_list = any(not self._is_fixed(unit.node) for unit in row) or len(row) > 2
            for index, (_, node) in enumerate(row):
                is_unusual = likeness[node] < 0.7 or not any("href" in n.attributes for n in node.walk())
                is_edge = index in (0, len(row) - 1) or likeness[node] < 0.7
                is_header = all(child.name == "th" for child in node.children)
                if is_list and not is_header and not (is_edge and is_unusual and self._is_fixed(node)):
                    kept.append(row[index])
        return kept

    def _is_fixed(self, node: Node) -> bool:
        plain = sum(min(len(text.value), 200) ** 0.5 for text in node.texts)
        return self._weight(node) <= 1.01 * _FIXED_TEXT * plain

    def _listing(self, members: list[Unit], depth: int) -> Listing:
        listing = Listing([], 0, depth)
        if members[0].node.name == RUN:
            listing.records = members
        else:
            members = self._with_other_pages(members)
            rows = [list(row) for _, row in groupby(members, lambda unit: unit.node.parent)]
            runs = _Runs([[unit.node for unit in row] for row in rows])
            for row in rows:
                for nodes, heading in runs.records([unit.node for unit in row]):
                    listing.records.append(Unit(row[0].sample, record := run_of(nodes)))
                    if heading:
                        listing.headings[record] = heading
        listing.share = self._promise(listing.records) / self.total
        return listing

    def _with_other_pages(self, members: list[Unit]) -> list[Unit]:
        """A page may hold the same list at the end of another path."""
        by_page = {sample: list(units) for sample, units in groupby(members, lambda unit: unit.sample)}
        signs = {unit.node.sign for unit in members if unit.node.classes}
        if len(by_page) == len(self.pages) or not signs:
            return members
        centre = typical([traits_of(unit.node) for unit in evenly(members, 20)])
        for sample, page in (page for page in self.pages if page.sample not in by_page):
            like = (node for node in page.walk() if node.sign in signs and node.texts)
            by_page[sample] = [Unit(sample, node) for node in like if overlap(traits_of(node), centre) > 0.5]
        return [unit for page in self.pages for unit in by_page[page.sample]]


def _likeness(traits: frozenset[str], centre: frozenset[str]) -> float:
    """A record may have much that the others lack, such as words in bold, but must lack little itself."""
    traits, centre = traits - {"a", "9"} or traits, centre - {"a", "9"} or centre
    return (overlap(traits, centre) + overlap(traits & centre, centre)) / 2


def _lines(node: Node) -> list[Node]:
    if sum(child.name == "br" for child in node.children) < 2:
        return []
    runs = groupby(node.children, lambda child: child.name in BLOCKS)
    return [line for is_break, run in runs if not is_break and (line := run_of(list(run))).texts]


def _link_stem(record: Node) -> str | None:
    links = (node.attributes["href"].value for node in record.walk() if "href" in node.attributes)
    return next((re.sub(r"[^/?=]*$|\d+", "", link) for link in links), None)


def _is_finer(inner: Listing, outer: Listing) -> bool:
    """Are the outer records only rows of a grid, or groups, of the inner ones?"""
    if len(inner.records) < 1.2 * len(outer.records) or inner.richness < 2:
        return False
    owners = {id(text): index for index, unit in enumerate(outer.records) for text in unit.node.texts}
    counts = Counter(owners.get(id(unit.node.texts[0])) for unit in inner.records)
    if counts.pop(None, 0) > 0.4 * len(inner.records):
        return False
    if max(counts.values()) > 12:
        return True
    stem, count = Counter(_link_stem(unit.node) for unit in inner.records).most_common(1)[0]
    is_steady = Counter(counts.values()).most_common(1)[0][1] >= 0.7 * len(counts)
    is_whole = inner.richness >= (4 if is_steady else 3) or (bool(stem) and count > 0.95 * len(inner.records))
    return inner.share >= 0.75 * outer.share and inner.evenness > 0.65 and is_whole


class _Runs:
    """What usually stands between two members, and which of them it belongs to."""

    def __init__(self, rows: list[list[Node]]) -> None:
        self.places = {n: i for row in rows if row[0].parent for i, n in enumerate(row[0].parent.children)}
        gaps = [self._between(first, second) for row in rows for first, second in pairwise(row)]
        counts = Counter(sign for gap in gaps for sign in {node.sign for node in gap})
        self.usual = {sign for sign, count in counts.items() if count >= 0.45 * len(gaps)}
        self.is_inline = "" in self.usual
        patterns = Counter(tuple(node.sign for node in gap) for gap in gaps)
        pattern = patterns.most_common(1)[0][0] if gaps else ()
        self.reach = min(sorted(map(len, gaps))[len(gaps) * 3 // 4] if gaps else 0, _LONGEST_GAP)
        leads = Counter(self._lead(row, pattern) for row in rows if len(row) > 1)
        self.lead = leads.most_common(1)[0][0] if leads else 0

    def _between(self, first: Node, second: Node) -> list[Node]:
        return first.parent.children[self.places[first] + 1 : self.places[second]] if first.parent else []

    def _lead(self, row: list[Node], pattern: tuple[str, ...]) -> int:
        """How many siblings before a member are its own: those that the first has and the last lacks."""
        siblings = row[0].parent.children if row[0].parent else []
        gap = self._between(row[0], row[1])
        before = _agreeing(siblings[: self.places[row[0]]][::-1], gap[::-1])
        after = _agreeing(siblings[self.places[row[-1]] + 1 :], gap)
        return max(min(before, len(pattern) - after), 0)

    def records(self, row: list[Node]) -> Iterator[tuple[list[Node], Node | None]]:
        siblings = row[0].parent.children if row[0].parent else []
        places = [self.places[node] for node in row]
        starts = [max(place - self.lead, before + 1) for before, place in zip([-1, *places], places)]
        done, heading = 0, None
        for start, place, limit in zip(starts, places, [*starts[1:], len(siblings)]):
            heading = next((node for node in reversed(siblings[done:start]) if node.texts), heading)
            done = place + 1
            reach = self.reach - self.lead + (_LONGEST_GAP * self.is_inline if limit < len(siblings) else 0)
            while done < min(limit, place + 1 + reach) and self._goes_on(siblings[done]):
                done += 1
            yield siblings[start:done], heading

    def _goes_on(self, node: Node) -> bool:
        is_in_line = self.is_inline and node.name in ("a", "b", "i", "em", "strong", "font", "span")
        return node.sign in self.usual or not node.texts or is_in_line


def _agreeing(nodes: list[Node], others: list[Node]) -> int:
    count = 0
    for node, other in zip(nodes, others):
        if node.sign != other.sign or (node.name and overlap(traits_of(node), traits_of(other)) < 0.5):
            break
        count += 1
    return count
