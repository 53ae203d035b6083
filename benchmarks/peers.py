"""Hand-written extraction on four parsers. In a selector, `@name` takes an attribute and `[]` a list."""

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
