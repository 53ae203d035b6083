"""A label is found however the page spells it."""

import pytest

import wrapind


def learned(pages, labels):
    wrapper = wrapind.induce([{"html": page, "records": [{"v": v}]} for page, v in zip(pages, labels)], pages)
    assert wrapper.report.problems == []
    return [wrapper.extract(page)[0]["v"] for page in pages]


@pytest.mark.parametrize(
    ("written", "typed", "value"),
    [
        ("2 cups  flour", "2 cups flour", "2 cups flour"),
        ("2 cups\\n\\tflour", "2 cups flour", "2 cups flour"),
        ("2\\u00a0cups", "2 cups", "2 cups"),
        ("half &amp; half", "half & half", "half & half"),
        ("half \\u0026amp; half", "half & half", "half & half"),
        ("baker&#39;s yeast", "baker's yeast", "baker's yeast"),
        ("baker\\u2019s yeast", "baker's yeast", "baker’s yeast"),
        ("Cr\\u00E8me 1\\/2", "crème 1/2", "Crème 1/2"),
        ("\\x41 b", "A b", "A b"),
        ("/a?b&copy=1&notit;", "/a?b&copy=1&notit;", "/a?b&copy=1&notit;"),
    ],
)
def test_in_json(written, typed, value):
    page = '<script type="application/ld+json">{"@type": "Recipe", "name": "%s"}</script><h1>Cake</h1>'
    assert learned([page % written, page % "salt"], [typed]) == [value, "salt"]


def book(category):
    slug = category.lower().replace(" ", "-")
    return f'<ul><li><a href="/category/{slug}/">{category}</a></li></ul><h1>Book</h1><p>No poetry.</p>'


@pytest.mark.parametrize("labels", [["history"], ["history", "poetry"], ["HISTORY", "POETRY"]])
def test_in_other_letter_case(labels):
    names = ["History", "Poetry", "Science Fiction"]
    assert learned(list(map(book, names)), labels) == names


def test_a_part_of_a_link_can_still_be_labelled():
    pages = list(map(book, ["History", "Science Fiction", "True Crime"]))
    assert learned(pages, ["history", "science-fiction"]) == ["history", "science-fiction", "true-crime"]


@pytest.mark.parametrize("reading", ["<rt>{}</rt>", "<rp>(</rp><rt>{}</rt><rp>)</rp>"])
def test_beginning_with_ruby(reading):
    def page(*parts):
        text = "".join(f"<ruby>{word}{reading.format(sound)}</ruby>{rest}" for word, sound, rest in parts)
        return f"<nav>新聞</nav><h1>{text}</h1><p>1月</p>"

    pages = [
        page(("駅", "えき", "で"), ("手", "て", "て")),
        page(("山", "やま", "の"), ("祭", "まつ", "り")),
        page(("港", "みなと", "へ"), ("行", "い", "く")),
    ]
    assert learned(pages, ["駅で手て", "山の祭り"]) == ["駅で手て", "山の祭り", "港へ行く"]
