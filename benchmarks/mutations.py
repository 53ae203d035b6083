"""How often an odd page gives a wrong value, or loses records, and is not named.

    python benchmarks/mutations.py CORPUS [--only TEXT] [--max SHARE]

Each site is learned as usual. Pages that were not offered for learning, and that the wrapper reads rightly,
are then changed in the ways that real pages vary. A page counts as silent if `examine` gives a value that the
page does not mean, or fewer records than it has, with no note and no misfit.
"""

import random
import re
import sys
from collections import Counter
from typing import NamedTuple

import corpus

from wrapind import Page
from wrapind.errors import PageError
from wrapind.matching.reading import IN_TEXT
from wrapind.matching.records import PageMatcher
from wrapind.pages.tape import Tape
from wrapind.pages.tree import tree_of

PAGES, FIELDS = 4, 3
_LARGEST_BLOCK = 6000


class Value(NamedTuple):
    field: str
    text: str
    element: object


class Original:
    """A page, with the elements that hold its values and its records."""

    def __init__(self, wrapper, path):
        self.data = Page(path.read_bytes()).utf8(wrapper.spec.encoding)
        tape = Tape(self.data)
        self.tree = tree_of(tape)
        self.records = PageMatcher(wrapper.spec, wrapper.weights).records(tape)
        self.rows = wrapper.extract(self.data)

    def values(self, record=0):
        """Those that are the text of one small element in the body."""
        for name, found in self.records[record][1].items():
            if len(found) == 1 and found[0].kind == IN_TEXT:
                element = self.tree.around(found[0].start, found[0].end)
                is_small = element.parent and element.inner_end - element.start < 1500
                if is_small and element.name != "title" and found[0].value.encode() in self.source(element):
                    yield Value(name, found[0].value, element)

    def end(self, element):
        closer = self.tree.tokens[min(element.last, len(self.tree.tokens) - 1)]
        return (
            closer.end
            if closer.element is element and closer.start == element.inner_end
            else element.inner_end
        )

    def source(self, element):
        return self.data[element.start : self.end(element)]

    def changed(self, element, new):
        return self.data[: element.start] + new + self.data[self.end(element) :]

    def block(self, value):
        """The value's element with up to two around it, as a card or a banner would repeat it."""
        holders = [e for e in list(value.element.lineage())[:3] if e.inner_end - e.start < _LARGEST_BLOCK]
        return [e for e in holders if e.name not in ("td", "th", "tr", "tbody")][-1:] or [value.element]


def other(text):
    """A value like it."""
    if re.search(r"\d", text):
        return re.sub(r"\d", lambda digit: str(int(digit[0]) % 9 + 1), text)
    return "Another thing altogether"


def twin(page, value, element):
    return page.source(element).replace(value.text.encode(), other(value.text).encode())


def with_attribute(source, attribute):
    return re.sub(rb"^<[^\s>]+", lambda tag: tag[0] + b" " + attribute, source)


def at_the_end(data, block):
    head, found, tail = data.rpartition(b"</body>")
    return head + block + found + tail if found else data + block


def is_figure(value):
    return len(value.text) < 16 and 2 * sum(map(str.isdigit, value.text)) >= len(value.text)


def old_price(page, value):
    if is_figure(value) and value.element.name not in ("td", "th", "li", "dd"):
        source, old = page.source(value.element), twin(page, value, value.element)
        yield "struck before it", page.changed(value.element, b"<del>%b</del> %b" % (old, source))
        if b'class="' in old.partition(b">")[0]:
            marked = old.replace(b'class="', b'class="old-price ', 1)
            yield "old by its class", page.changed(value.element, marked + source)
    if is_figure(value):
        sale = b"<s>%b</s> %b" % (other(value.text).encode(), value.text.encode())
        inner = page.data[value.element.inner_start : value.element.inner_end]
        opener = page.data[value.element.start : value.element.inner_start]
        closer = page.data[value.element.inner_end : page.end(value.element)]
        for kind, text in (("struck inside it", sale), ("a notice in its place", b"Log in to see this")):
            yield (
                kind,
                page.changed(value.element, opener + inner.replace(value.text.encode(), text, 1) + closer),
            )


def hidden_twin(page, value):
    hidden = with_attribute(twin(page, value, value.element), b'style="display:none"')
    yield "hidden twin", page.changed(value.element, hidden + page.source(value.element))


def of_a_detail_page(page, values):
    for value in values:
        yield from old_price(page, value)
        yield from hidden_twin(page, value)
        card = twin(page, value, page.block(value)[0])
        related = (
            b'<aside class="suggestions"><h3>You may also like</h3><div class="tile">%b</div></aside>' % card
        )
        yield "gone, with a related item", at_the_end(page.changed(value.element, b""), related)
        banner = b'<div class="consent" role="dialog">%b<button>Accept</button></div>' % card
        if body := re.search(rb"<body[^>]*>", page.data, re.IGNORECASE):
            yield "banner", page.data[: body.end()] + banner + page.data[body.end() :]
    everything = list(page.values())
    if len(everything) > 1:
        main = page.tree.around(
            min(v.element.start for v in everything), max(v.element.inner_end for v in everything)
        )
        if main.parent:
            data = page.data[: main.inner_start] + b"<h1>Page not found</h1>" + page.data[main.inner_end :]
            yield (
                "soft 404",
                re.sub(rb"(?is)<title>.*?</title>", b"<title>Page not found</title>", data, count=1),
            )


def of_a_list(page, values, number):
    for value in values:
        yield from old_price(page, value)
        yield from hidden_twin(page, value)
    scope = page.records[number][0]
    record = page.tree.tokens[page.tree.index_at(scope.start)].element
    source = page.source(record)
    if record.start == scope.start and record.inner_end >= scope.end and values:
        if re.match(rb'<[^>]*class="', source):
            yield (
                "second layout",
                page.changed(record, re.sub(rb'class="[^"]*', b'class="variant-b', source, count=1)),
            )
        hidden = with_attribute(twin(page, values[0], record), b'style="display:none"')
        yield "hidden record", page.changed(record, hidden + source)
        if record.name != "tr":
            related = b'<aside class="suggestions">%b</aside>' % twin(page, values[0], record)
            yield "related record", at_the_end(page.data, related)


def cells(rows):
    return Counter(
        (name, value)
        for row in rows
        for name, cell in row.items()
        for value in (cell if isinstance(cell, list) else [cell])
        if value is not None
    )


def verdict(wrapper, page, kind, data):
    try:
        outcome = wrapper.examine(data)
    except PageError:
        return "named"
    if outcome.notes or outcome.misfit:
        return "named"
    has_lost = len(outcome.rows) < len(page.rows)
    is_wrong = kind == "soft 404" or has_lost or cells(outcome.rows).keys() - cells(page.rows).keys()
    return "silent" if is_wrong else "right"


def tally(wrapper, kind, lines):
    pick, counts = random.Random(0), Counter()
    for line in lines[len(lines) // 2 :][:PAGES]:
        page = Original(wrapper, line["page"])
        if not page.rows or wrapper.examine(page.data).notes or cells(page.rows) != cells(line["records"]):
            continue
        number = pick.randrange(len(page.records))
        values = list(page.values(number))
        values = pick.sample(values, min(FIELDS, len(values)))
        for name, data in (
            of_a_list(page, values, number) if kind == "list" else of_a_detail_page(page, values)
        ):
            counts[name, verdict(wrapper, page, name, data)] += 1
    return counts


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--only", default="", help="sites whose name holds this")
    parser.add_argument("--max", type=float, default=1, help="exit with 1 if a greater share is silent")
    given, counts = parser.parse_args(), Counter()
    for kind in ("detail", "list"):
        for site in corpus.sites(given.corpus, kind, given.only):
            wrapper, rest = corpus.learn(kind, corpus.truth(site))
            own = tally(wrapper, kind, rest)
            counts += own
            if silent := {name: count for (name, result), count in own.items() if result == "silent"}:
                print(f"  {kind}/{site.name}: {silent}", flush=True)
    for name in dict.fromkeys(name for name, _ in counts):
        print(
            f"{name:28}", *(f"{result} {counts[name, result]:4}" for result in ("right", "named", "silent"))
        )
    silent = sum(count for (_, result), count in counts.items() if result == "silent")
    print(f"silent on {silent} of {counts.total()} changed pages: {silent / counts.total():.4f}")
    sys.exit(silent > given.max * counts.total())


if __name__ == "__main__":
    main()
