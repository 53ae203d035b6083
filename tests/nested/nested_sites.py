"""Invented sites with child records. Each function makes a page and its records from a seeded generator."""

import json
from random import Random

WORDS = ["amber", "brisk", "cedar", "dusky", "ember", "floral", "grassy", "honey", "ivory", "jade", "keen"]
WORDS += [
    "lively",
    "malty",
    "nutty",
    "oaken",
    "peachy",
    "quiet",
    "rosy",
    "smoky",
    "toasty",
    "umber",
    "velvet",
]
FACTS = [
    "Origin",
    "Weight",
    "Harvest",
    "Leaf grade",
    "Caffeine",
    "Steeping time",
    "Estate",
    "Altitude",
    "Sold by",
]


def name(random, count=2):
    return " ".join(random.sample(WORDS, count)).capitalize()


def price(random):
    return f"£{random.randint(2, 90)}.{random.randint(10, 99)}"


def facts(random):
    values = [
        name,
        price,
        lambda r: f"{r.randint(5, 900)} g",
        lambda r: f"Ratio {r.randint(1, 9)}:{r.randint(10, 40)}",
    ]
    return {key: random.choice(values)(random) for key in random.sample(FACTS, random.randint(3, 6))}


def reviews(random, least=0):
    return [
        {
            "by": name(random),
            "stars": str(random.randint(1, 5)) if random.random() < 0.8 else None,
            "text": name(random, 6),
        }
        for _ in range(random.randint(least, 4))
    ]


def each(template, items):
    return "".join(template(item) for item in items or ())


def page(body):
    return (
        '<html><head><title>Teas</title></head><body><ul class="menu"><li><a href="/">Home</a></li>'
        f'<li><a href="/sale">Sale</a></li></ul>\n{body}\n<footer>'
        "<table><tr><th>Phone</th><td>0123 456</td></tr></table><dl><dt>Open</dt><dd>9 to 5</dd></dl>"
        "<ul><li><b>Terms</b> <i>of sale</i></li></ul></footer></body></html>\n"
    )


def review_html(review):
    stars = f'<span class="stars">{review["stars"]}</span>' if review["stars"] else ""
    return f'<div class="review"><b>{review["by"]}</b>{stars}<p>{review["text"]}</p></div>'


def definitions(pairs):
    return f"<dl>{each(lambda pair: f'<dt>{pair[0]}<dd>{pair[1]}', pairs.items())}</dl>"


def open_table(layout, row):
    def make(random):
        record = {"title": name(random), "facts": facts(random)}
        rows = each(lambda pair: row.format(*pair), record["facts"].items())
        return page(f"<h1>{record['title']}</h1><p>Note: {name(random, 5)}</p>{layout.format(rows)}"), [
            record
        ]

    return make


def two_pairs_a_row(random):
    record = {"title": name(random), "facts": facts(random)}
    cells = [f"<th>{key}</th><td>{value}</td>" for key, value in record["facts"].items()]
    rows = each(lambda i: f"<tr>{''.join(cells[i : i + 2])}</tr>", range(0, len(cells), 2))
    return page(f'<h1>{record["title"]}</h1><table class="facts">{rows}</table>'), [record]


def keys_as_headers(random):
    record = {"title": name(random), "facts": facts(random)}
    keys, values = (
        each("<th>{}</th>".format, record["facts"]),
        each("<td>{}</td>".format, record["facts"].values()),
    )
    return page(f'<h1>{record["title"]}</h1><table class="facts"><tr>{keys}</tr><tr>{values}</tr></table>'), [
        record
    ]


def tables_under_headings(random):
    record = {"title": name(random), "facts": facts(random)}
    rows = [f"<tr><td>{key}</td><td>{value}</td></tr>" for key, value in record["facts"].items()]
    tables = each(
        lambda part: (
            f'<table class="facts"><tr><th colspan="2">{name(random, 1)}</th></tr>{"".join(part)}</table>'
        ),
        [rows[:2], rows[2:]],
    )
    return page(f"<h1>{record['title']}</h1>{tables}"), [record]


def sections_of_facts(random):
    record = {
        "title": name(random),
        "facts": {key: facts(random) for key in random.sample(["Leaf", "Cup", "Tin"], 2)},
    }
    tables = each(
        lambda part: f"<section><h3>{part[0]}</h3>{definitions(part[1])}</section>",
        record["facts"].items(),
    )
    return page(f"<h1>{record['title']}</h1>{tables}"), [record]


def keys_with_several_values(random):
    several = {key: [name(random) for _ in range(random.randint(1, 3))] for key in facts(random)}
    rows = each(lambda pair: f"<dt>{pair[0]}</dt>{each('<dd>{}</dd>'.format, pair[1])}", several.items())
    title = name(random)
    return page(f'<h1>{title}</h1><dl class="facts">{rows}</dl>'), [{"title": title, "facts": several}]


def two_lists_that_look_alike(random):
    record = {"title": name(random)}
    body = f"<h1>{record['title']}</h1>"
    for field in ("sizes", "extras"):
        record[field] = [{"name": name(random), "price": price(random)} for _ in range(random.randint(0, 4))]
        items = each(lambda item: f"<li><b>{item['name']}</b> <i>{item['price']}</i></li>", record[field])
        body += f"<h2>{field.title()}</h2><ul>{items}</ul>" if items else ""
    return page(body), [record]


def only_children(random):
    found = reviews(random, 2)
    return page(each(review_html, found)), [{"reviews": found}]


def lists_in_a_list(random):
    records = [{"title": name(random), "reviews": reviews(random), "facts": facts(random)} for _ in range(4)]
    return page(
        each(
            lambda r: (
                f"<article><h2>{r['title']}</h2>{definitions(r['facts'])}"
                f"{each(review_html, r['reviews'])}</article>"
            ),
            records,
        )
    ), records


def parents_without_fields(random):
    records = [{"reviews": reviews(random, 1)} for _ in range(3)]
    return page(each(lambda r: f"<section>{each(review_html, r['reviews'])}</section>", records)), records


def children_of_the_page(random):
    shared = facts(random)
    records = [{"title": name(random), "facts": shared} for _ in range(3)]
    rows = each(lambda pair: f"<dt>{pair[0]}<dd>{pair[1]}", shared.items())
    return page(
        f'<dl class="facts">{rows}</dl>'
        + each(lambda r: f"<article><h2>{r['title']}</h2></article>", records)
    ), records


def menu(random):
    def dishes():
        return [{"dish": name(random), "price": price(random)} for _ in range(random.randint(1, 3))]

    def courses():
        return [{"course": name(random), "dishes": dishes()} for _ in range(random.randint(1, 3))]

    return [{"day": name(random), "courses": courses()} for _ in range(3)]


def three_deep_by_headings(random):
    def course(c):
        return f"<h3>{c['course']}</h3>" + each(
            lambda d: f"<p><b>{d['dish']}</b> <i>{d['price']}</i></p>", c["dishes"]
        )

    records = menu(random)
    return page(each(lambda r: f"<h2>{r['day']}</h2>{each(course, r['courses'])}", records)), records


def three_deep_in_bare_lists(random):
    def course(c):
        dishes = each(lambda d: f"<li><span>{d['dish']}</span> <i>{d['price']}</i></li>", c["dishes"])
        return f"<li><span>{c['course']}</span><ul>{dishes}</ul></li>"

    records = menu(random)
    days = each(lambda r: f"<li><span>{r['day']}</span><ul>{each(course, r['courses'])}</ul></li>", records)
    return page(f'<ul id="week">{days}</ul>'), records


def replies_like_their_comments(random):
    def comment(c):
        replies = f'<div class="replies">{each(comment, c["replies"])}</div>' if c.get("replies") else ""
        return f'<div class="comment"><b>{c["by"]}</b><p>{c["text"]}</p>{replies}</div>'

    def said():
        return {"by": name(random), "text": name(random, 5)}

    comments = [said() | {"replies": [said() for _ in range(random.randint(0, 3))]} for _ in range(4)]
    title = name(random)
    return page(f"<h1>{title}</h1><section>{each(comment, comments)}</section>"), [
        {"title": title, "comments": comments}
    ]


def rows_under_a_spanning_cell(random):
    records = [
        {
            "title": name(random),
            "sizes": [{"size": f"{n}00 g", "price": price(random)} for n in range(1, random.randint(2, 4))],
        }
        for _ in range(4)
    ]

    def rows(r):
        lead = [f'<td rowspan="{len(r["sizes"])}" class="tea">{r["title"]}</td>', "", "", ""]
        return each(
            lambda p: f"<tr>{p[0]}<td>{p[1]['size']}</td><td>{p[1]['price']}</td></tr>", zip(lead, r["sizes"])
        )

    return page(f'<table id="teas"><tr><th>Tea<th>Size<th>Price</tr>{each(rows, records)}</table>'), records


def ingredients_in_words(random):
    items = [
        {
            "amount": str(random.randint(1, 400)),
            "unit": random.choice(["g", "ml", "tsp"]),
            "name": name(random).lower(),
        }
        for _ in range(random.randint(3, 6))
    ]
    title, lines = name(random), each(lambda i: f"<li>{i['amount']} {i['unit']} {i['name']}</li>", items)
    return page(f'<h1>{title}</h1><ul class="ingredients">{lines}</ul>'), [
        {"title": title, "ingredients": items}
    ]


def children_in_a_script(random):
    record = {"title": name(random), "reviews": reviews(random, 1), "facts": facts(random)}
    return page(f"<h1>{record['title']}</h1><script>window.state = {json.dumps({'tea': record})}</script>"), [
        record
    ]


def a_list_in_a_script(random):
    records = [{"title": name(random), "reviews": reviews(random), "facts": facts(random)} for _ in range(3)]
    return page(f"<script>window.state = {json.dumps({'teas': records})}</script>"), records


SITES = {
    "table rows": open_table('<table class="facts">{}</table>', "<tr><th>{}</th><td>{}</td></tr>"),
    "plain cells": open_table("<h2>Facts</h2><table>{}</table>", "<tr><td>{}:<td>{}"),
    "definition list": open_table('<dl class="facts">{}</dl>', "<dt>{}</dt>\n<dd>{}</dd>"),
    "bold keys": open_table('<div class="facts">{}</div>', "<b>{}:</b> {}<br>\n"),
    "keys in items": open_table('<ul class="facts">{}</ul>', "<li><strong>{}</strong>: {}</li>"),
    "plain items": open_table('<ul class="facts">{}</ul>', "<li>{}: {}</li>"),
    "plain lines": open_table('<p class="facts">{}</p>', "{}: {}<br>"),
    "preformatted lines": open_table("<pre>{}</pre>", "{}: {}\n"),
    "sibling blocks": open_table("<section>{}</section>", '<div class="k">{}</div><div class="v">{}</div>'),
    "sibling blocks without names": open_table(
        "<section>{}</section>", "<div><div>{}</div><div>{}</div></div>"
    ),
} | {
    make.__name__.replace("_", " "): make
    for make in (
        two_pairs_a_row,
        keys_as_headers,
        tables_under_headings,
        sections_of_facts,
        keys_with_several_values,
        two_lists_that_look_alike,
        only_children,
        lists_in_a_list,
        parents_without_fields,
        children_of_the_page,
        three_deep_by_headings,
        three_deep_in_bare_lists,
        replies_like_their_comments,
        rows_under_a_spanning_cell,
        ingredients_in_words,
        children_in_a_script,
        a_list_in_a_script,
    )
}


def site(kind, count=14, seed=0):
    random = Random(f"{kind} {seed}")
    return [SITES[kind](random) for _ in range(count)]


def as_rows(labels):
    """An empty list is absent."""
    if isinstance(labels, dict):
        return {key: as_rows(value) for key, value in labels.items()}
    return [as_rows(item) for item in labels] or None if isinstance(labels, list) else labels


def first_two(labels):
    """What a person in a hurry gives: two of every list of records, and of every open table."""
    if isinstance(labels, list):
        return (
            [{k: first_two(v) for k, v in record.items()} for record in labels[:2]]
            if labels and isinstance(labels[0], dict)
            else labels
        )
    return (
        {key: first_two(value) for key, value in list(labels.items())[:2]}
        if isinstance(labels, dict)
        else labels
    )
