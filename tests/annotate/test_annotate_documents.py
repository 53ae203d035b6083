"""Documents that are not HTML are labelled by clicking too."""

import json
from io import BytesIO

import docx
import pytest

TEAS = [('Thé "vert" <3', "4.50"), ("Mint tea", "3.25"), ("Assam", "7.10"), ("Oolong", "9.00")]
ITEMS = "".join(
    f"<item><title><![CDATA[{name}]]></title><link>/{price}</link></item>" for name, price in TEAS
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"items": [{"name": name, "link": f"/{price}"} for name, price in TEAS]})),
        ("a.xml", f"<rss><channel><title>Teas</title>{ITEMS}</channel></rss>"),
    ],
    ids=["json", "xml"],
)
def test_clicks_give_rows(site, serve, visit, name, content):
    site({name: content})
    person = visit(serve().url)
    person.label("vert", "name")
    person.label("4.50", "link")
    person.label("Mint", "name", "New record")
    assert [(row["name"], row["link"]) for row in person.download()] == [(n, f"/{p}") for n, p in TEAS]


def test_a_word_document(site, serve, visit):
    files = {}
    for number, (name, price) in enumerate(TEAS[1:]):
        document, saved = docx.Document(), BytesIO()
        document.add_paragraph(f"R&D <b>\nTea: {name}\nTotal: {price}")
        document.save(saved)
        files[f"{number}.docx"] = saved.getvalue()
    site(files)
    person = visit(serve().url)
    person.drag("Mint tea")
    person.name("name")
    assert [row["name"] for row in person.download()] == [name for name, _ in TEAS[1:]]
