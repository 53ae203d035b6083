"""The matcher never parses, yet it has to see what a browser sees. turbohtml is the browser here."""

import random
import re

import pytest
import turbohtml

BLOCKS = {"div", "section", "p", "ul", "li", "table", "tbody", "tr", "td", "dl", "dt", "dd", "h2", "br"}
UNSEEN = {"script", "style", "template", "iframe", "noframes"}
TARGETS = ["div", "span", "p", "li", "td", "dd", "b", "h2", "section"]
WORDS = [
    "tea",
    "Thé",
    "a &amp; b",
    "&lt;p&gt;",
    "1 < 2",
    "3 > 2",
    "it's",
    'say "hi"',
    "x=y",
    "\n",
    "&nbsp;",
    "茶",
]


class Writer:
    """Writes pages with decoys, odd spellings and end tags left out."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def decoy(self):
        name = self.random.choice(TARGETS)
        fake = self.random.choice([f"<{name} class=v>decoy</{name}>", f"</{name}>", f"<{name} class=v>"])
        return self.random.choice(
            [
                f"<!-- {fake} -->",
                f"<script>if (a<b) write('{fake}')</script>",
                f"<script><!-- <script>{fake}</script> --></script>",
                f"<style>/* {fake} */</style>",
                f'<img alt="{fake}">',
                f"<img alt = '> {fake}'>",
                '<img alt="<!--"><img alt="<script>">',
                "<template><div class='v inert'>decoy</div></template>",
                f"<noframes>{fake}</noframes>",
                f"<textarea>{fake}</textarea>",
            ]
        )

    def element(self, name, content, may_stay_open=False):
        pick = self.random.choice
        marks = [
            "",
            "",
            ' class="vv"',
            ' class="v"',
            " CLASS='w v'",
            " id=a class=v",
            ' title="a<b" class = "v"',
        ]
        end = "" if may_stay_open and self.random.random() < 0.5 else f"</{pick([name, name.upper()])}>"
        return f"<{pick([name, name.upper()])}{pick(marks)}>{content}{end}"

    def inline(self, depth):
        parts = []
        for _ in range(self.random.randint(1, 3)):
            roll = self.random.random()
            if roll < 0.25 and depth:
                parts.append(self.element(self.random.choice(["span", "b", "i"]), self.inline(depth - 1)))
            else:
                parts.append(self.decoy() if roll > 0.8 else self.random.choice([*WORDS, "<br>"]))
        return " ".join(parts)

    def flow(self, depth):
        if not depth:
            return self.inline(1)

        def items(*names):
            return "".join(self.element(name, self.flow(depth - 1), True) for name in names)

        makers = [
            lambda: self.inline(2),
            lambda: self.element(self.random.choice(["div", "section"]), self.flow(depth - 1)),
            lambda: self.element("p", self.inline(1), True) + "<div></div>",
            lambda: self.element("h2", self.inline(1)),
            lambda: f"<ul>{items('li', 'li')}</ul>",
            lambda: f"<dl>{items('dt', 'dd', 'dd')}</dl>",
            lambda: f"<table><tr>{items('td', 'td')}<tr>{items('td')}</tr></table>",
        ]
        return "".join(self.random.choice(makers)() for _ in range(self.random.randint(1, 3)))


def seen(node):
    if isinstance(node, turbohtml.Text):
        return node.text
    if not isinstance(node, turbohtml.Element) or node.tag in UNSEEN:
        return ""
    text = "".join(map(seen, node.children))
    return f" {text} " if node.tag in BLOCKS else text + " " * (node.tag == "textarea")


def marked(root, name):
    """Unlike a browser's, turbohtml's queries go into templates, so those decoys are marked."""
    return [node for node in root.select(f"{name}.v") if not node.has_class("inert")]


def outermost(root, name):
    found = marked(root, name)
    return [node for node in found if not any(ancestor in found for ancestor in node.ancestors)]


def text(node):
    return " ".join(seen(node).split())


@pytest.mark.parametrize("mark", ["v", "valuable"], ids=["found by its tag", "found by its class"])
@pytest.mark.parametrize("name", TARGETS)
def test_values_are_those_of_a_browsers_parse(written, name, mark):
    wrapper = written(f"fields: {{v: {{left: '<{name} class=\"{mark}\">', many: true}}}}")
    compared = 0
    for seed in range(150):
        html = "<!doctype html>" + Writer(seed).flow(3)
        expected = list(filter(None, map(text, outermost(turbohtml.parse(html), name))))
        html, *expected = (re.sub(r"\bv", mark, each) for each in (html, *expected))
        assert wrapper.extract(html) == ([{"v": expected}] if expected else []), (seed, html)
        compared += len(expected)
    assert compared > 30


@pytest.mark.parametrize("padding", [0, 1500], ids=["small records", "large records"])
def test_records_are_those_of_a_browsers_parse(written, padding):
    fields = {name: {"left": f'<{name} class="v">'} for name in TARGETS}
    wrapper = written(f"record: {{open: '<article class=\"r\">', close: </article>}}\nfields: {fields}")
    for seed in range(80):
        writer = Writer(seed)
        between = "<!-- <article class=r> --><img alt='<article class=r>'>"
        parts = (
            f"<article class=r>{writer.flow(2)}{' ' * padding}</article>{writer.flow(1)}{between}"
            for _ in range(6)
        )
        html = "<!doctype html>" + "".join(parts)
        rows = [
            {name: next((text(node) or None for node in marked(record, name)), None) for name in TARGETS}
            for record in turbohtml.parse(html).select("article.r")
        ]
        assert wrapper.extract(html) == [row for row in rows if any(row.values())], (seed, html)
