"""An invented tea shop, in the layouts that it might go through."""

import json
import random

import wrapind
from wrapind.pages.page import Page

LEAVES = [
    "Silver Needle",
    "Iron Goddess",
    "Dragon Well",
    "Golden Monkey",
    "Jade Ring",
    "Red Robe",
    "Cloud Mist",
]
GRADES = ["Reserve", "First Flush", "Autumn Harvest", "Classic", "Imperial Grade", "Garden Blend"]
ORIGINS = ["China", "Japan", "India", "Kenya", "Nepal", "Taiwan"]
TASTES = ["malty", "floral", "grassy", "smoky", "nutty", "sweet", "brisk"]
MENU = '<nav><a href="/">Home</a> <a href="/help">Help</a> <a href="/basket">Basket</a></nav>'


def tea(number):
    dice = random.Random(number)
    return {
        "name": f"{LEAVES[number % 7]} {GRADES[number // 7 % 6]}",
        "url": f"/tea/{1000 + number}",
        "origin": dice.choice(ORIGINS),
        "price": f"£{dice.randint(10, 49)}.{dice.randint(10, 99)}",
        "postage": f"£{dice.randint(10, 19)}.{dice.randint(10, 99)}",
        "stock": str(dice.randint(2, 90)),
        "tastes": dice.sample(TASTES, dice.randint(2, 4)),
    }


def document(title, body):
    return f"<html><head><title>{title}</title></head><body>{MENU}{body}<footer>Tea Chest Ltd</footer></body>"


def table(teas, columns=("name", "origin", "price", "stock"), headers=True):
    def cell(t, column):
        return (
            f'<td><a href="{t["url"]}">{t["name"]}</a></td>' if column == "name" else f"<td>{t[column]}</td>"
        )

    head = "<tr>" + "".join(f"<th>{column.title()}</th>" for column in columns) + "</tr>" if headers else ""
    rows = "".join('<tr class="tea">' + "".join(cell(t, c) for c in columns) + "</tr>" for t in teas)
    return document("Teas", f'<table id="teas">{head}{rows}</table>')


def cards(teas, price=lambda t: f'<span class="amount">{t["price"]}</span>', kind=lambda t: "card"):
    items = "".join(
        f'<article class="{kind(t)}"><h3><a href="{t["url"]}">{t["name"]}</a></h3>{price(t)}'
        f'<p class="meta"><em>{t["origin"]}</em></p><p class="left">{t["stock"]} tins left</p></article>'
        for t in teas
    )
    return document("Teas", f"<main>{items}</main>")


def shell(teas):
    items = [
        {"title": t["name"], "country": t["origin"], "cost": t["price"], "stock": t["stock"]} for t in teas
    ]
    state = json.dumps({"catalogue": {"items": items}})
    script = f'<script type="application/json" id="state">{state}</script>'
    return document("Teas", f'<div id="app"></div>{script}')


def old_detail(t):
    tastes = "".join(f'<li class="taste">{taste}</li>' for taste in t["tastes"])
    return document(
        t["name"],
        f'<div id="tea"><h2 class="name">{t["name"]}</h2><p>Price: <b class="p">{t["price"]}</b></p>'
        f'<p>Postage: <b class="q">{t["postage"]}</b></p><p>Origin: <i>{t["origin"]}</i></p>'
        f"<ul>{tastes}</ul></div>",
    )


def new_detail(t, facts=("postage", "origin", "price")):
    rows = "".join(f"<tr><th>{fact.title()}</th><td>{t[fact]}</td></tr>" for fact in facts)
    tastes = "".join(f'<a href="/taste/{taste}">{taste}</a> ' for taste in t["tastes"])
    other = tea(int(t["url"][5:]) + 3)
    return document(
        f"{t['name']} | Tea Chest",
        f'<main><h1>{t["name"]}</h1><table class="x1">{rows}</table><div class="x2">{tastes}</div></main>'
        f'<aside class="related"><h4>{other["name"]}</h4></aside>',
    )


def batch(number):
    return [tea(8 * number + offset) for offset in range(8)]


def lists(layout, numbers=range(4, 8), **options):
    return [Page(layout(batch(number), **options), f"list-{number}.html") for number in numbers]


def details(layout, numbers=range(20, 28), **options):
    return [Page(layout(tea(number), **options), f"tea-{number}.html") for number in numbers]


def only(teas, *names):
    return [{name: t[name] for name in names} for t in teas]


def written(folder, text):
    path = folder / "by-hand.yaml"
    path.write_text(f"format: 1\n{text}\n", "utf-8")
    return wrapind.load(path)


def saved(folder, pages):
    folder.mkdir(exist_ok=True)
    for page in pages:
        (folder / page.name).write_text(page.content, "utf-8")
    return folder


def run(*words, status=0):
    from click.testing import CliRunner

    from wrapind.cli import main

    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
