"""Hand-written extraction on five parsers. In a selector, `@name` takes an attribute and `[]` a list."""

import frostwork
import lxml.html
import soupsieve
import turbohtml
from bs4 import BeautifulSoup
from lxml.cssselect import CSSSelector
from selectolax.lexbor import LexborHTMLParser

# For each site: the selector of its records, if it has several a page, and those of its fields.
SELECTORS = {
    ("detail", "goodreads-2021"): (None, {
        "title": "#bookTitle", "author": "a.authorName", "format": "[itemprop=bookFormat]",
        "top_genre": "a.bookPageGenreLink",
    }),
    ("detail", "estantevirtual-blog"): (None, {
        "title": "h1.entry-title", "date": "time.entry-date", "tags": ".tag-links a[]",
        "author": "section[itemprop=author] [itemprop=name]",
    }),
    ("detail", "tvguide"): (None, {
        "title": ".tvobject-masthead-head-link", "description": ".tvobject-masthead-description-text",
        "metascore": ".tvobject-metascore-container > span",
    }),
    ("detail", "books-toscrape"): (None, {
        "title": "h1", "price": ".price_color", "upc": "table.table td",
        "description": "#product_description + p", "image": ".item img@src",
    }),
    ("list", "books-toscrape"): ("article.product_pod", {
        "title": "img@alt", "url": "a@href", "image": "img@src", "price": ".price_color",
        "availability": ".availability",
    }),
    ("list", "quotes-toscrape"): ("div.quote", {
        "text": ".text", "author": ".author", "author_url": "span a@href", "tags": "a.tag[]",
    }),
    ("list", "clustvx-currys"): ("article.productCompare", {
        "name": "header.productTitle", "url": "a.imgC@href", "features": ".productDescription li[]",
    }),
    ("list", "mypapershop"): ("div.product-wrapper", {
        "name": "a.product-image-link", "url": "a.product-link@href",
    }),
}  # fmt: skip

# The same for frostwork, which has no nodes: each selector names the text or attribute, and how many to take.
FROSTWORK_SELECTORS = {
    ("detail", "goodreads-2021"): (None, {
        "title": "#bookTitle::text", "author": "a.authorName span::text",
        "format": "[itemprop=bookFormat]::text", "top_genre": "a.bookPageGenreLink::text",
    }),
    ("detail", "estantevirtual-blog"): (None, {
        "title": "h1.entry-title::text", "date": "time.entry-date::text",
        "tags": (".tag-links a::text", "all"), "author": "section[itemprop=author] [itemprop=name]::text",
    }),
    ("detail", "tvguide"): (None, {
        "title": ".tvobject-masthead-head-link::text",
        "description": ".tvobject-masthead-description-text::text",
        "metascore": ".tvobject-metascore-container > span::text",
    }),
    ("detail", "books-toscrape"): (None, {
        "title": "h1::text", "price": ".price_color::text", "upc": "table.table td::text",
        "description": "#product_description + p::text", "image": ".item img::attr(src)",
    }),
    ("list", "books-toscrape"): ("article.product_pod", {
        "title": "img::attr(alt)", "url": "a::attr(href)", "image": "img::attr(src)",
        "price": ".price_color::text", "availability": (".availability::text", "join", ""),
    }),
    ("list", "quotes-toscrape"): ("div.quote", {
        "text": ".text::text", "author": ".author::text", "author_url": "span a::attr(href)",
        "tags": ("a.tag::text", "all"),
    }),
    ("list", "clustvx-currys"): ("article.productCompare", {
        "name": ("header.productTitle ::text", "join", ""), "url": "a.imgC::attr(href)",
        "features": (".productDescription li::text", "all"),
    }),
    ("list", "mypapershop"): ("div.product-wrapper", {
        "name": ("a.product-image-link ::text", "join", ""), "url": "a.product-link::attr(href)",
    }),
}  # fmt: skip


class Selectolax:
    parse = LexborHTMLParser
    compile = staticmethod(str)
    first = staticmethod(lambda node, css: node.css_first(css))
    every = staticmethod(lambda node, css: node.css(css))
    text = staticmethod(lambda node: node.text())
    attribute = staticmethod(lambda node, name: node.attrs.get(name))


class Turbohtml:
    parse = staticmethod(lambda page: turbohtml.parse(page, positions=False))
    compile = staticmethod(str)
    first = staticmethod(lambda node, css: node.select_one(css))
    every = staticmethod(lambda node, css: node.select(css))
    text = staticmethod(lambda node: node.text)
    attribute = staticmethod(lambda node, name: node.attr(name))


class Lxml:
    parse = staticmethod(lxml.html.document_fromstring)
    compile = staticmethod(lambda css: CSSSelector(css, translator="html"))
    first = staticmethod(lambda node, path: next(iter(path(node)), None))
    every = staticmethod(lambda node, path: path(node))
    text = staticmethod(lambda node: node.text_content())
    attribute = staticmethod(lambda node, name: node.get(name))


class Soup(Lxml):
    parse = staticmethod(lambda page: BeautifulSoup(page, "lxml"))
    compile = staticmethod(soupsieve.compile)
    first = staticmethod(lambda node, path: path.select_one(node))
    every = staticmethod(lambda node, path: path.select(node))
    text = staticmethod(lambda node: node.get_text())


PEERS = {"selectolax": Selectolax, "turbohtml": Turbohtml, "lxml": Lxml, "BeautifulSoup": Soup}


def extractor(peer, records, fields):
    """A function from a page's bytes to its rows."""
    first, every, text, attribute = peer.first, peer.every, peer.text, peer.attribute
    records = records and peer.compile(records)
    plan = [
        (
            name,
            peer.compile(css.removesuffix("[]").partition("@")[0]),
            css.partition("@")[2],
            css.endswith("[]"),
        )
        for name, css in fields.items()
    ]

    def extract(page):
        root, rows = peer.parse(page), []
        for record in every(root, records) if records else [root]:
            rows.append(row := {})
            for name, selector, key, many in plan:
                if many:
                    row[name] = [" ".join(text(node).split()) for node in every(record, selector)] or None
                elif (node := first(record, selector)) is None:
                    row[name] = None
                else:
                    row[name] = attribute(node, key) if key else " ".join(text(node).split())
        return rows

    return extract


def frostwork_extractor(records, fields):
    schema = frostwork.Page()
    if records:
        schema = schema.many("rows", records, fields)
    for name, rule in () if records else fields.items():
        schema = schema.field(name, rule) if isinstance(rule, str) else schema.field_all(name, rule[0])
    texts = [name for name, rule in fields.items() if "::attr" not in rule and "all" not in rule[1:]]
    lists = [name for name, rule in fields.items() if "all" in rule[1:]]

    def extract(page):
        item = schema.extract(page)
        rows = item.value("rows") if records else [item.to_dict()]
        for row in rows:
            for name in texts:
                row[name] = " ".join(row[name].split()) if row[name] else None
            for name in lists:
                row[name] = [" ".join(text.split()) for text in row[name]] or None
        return rows

    return extract
