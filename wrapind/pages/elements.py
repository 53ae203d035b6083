"""The kinds of HTML element, as far as they bear on nesting and on what a person sees."""

from __future__ import annotations


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


VOID = _names("area base basefont br col embed frame hr img input keygen link meta param source track wbr")
HEADINGS = _names("h1 h2 h3 h4 h5 h6")
TABLE_PARTS = _names("caption colgroup tbody td tfoot th thead tr")
CLOSES_PARAGRAPH = HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form header hgroup hr li listing main menu nav ol p pre search section summary table ul"
)
SPECIAL = (CLOSES_PARAGRAPH | TABLE_PARTS | _names("button object select")) - VOID
"""The end tag of an inline element does not reach past these."""
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
"""These may end while a block that they hold stays open."""
FRAME = _names("body head html")
"""Pages leave these out or repeat them, so they are nobody's parent."""
BLOCKS = CLOSES_PARAGRAPH | TABLE_PARTS | FRAME | _names("br legend optgroup option select title")
"""A person sees a break at these."""
LINES = _names("br dd dt li tr")
"""The break at these is a new line, not a new paragraph."""
UNSEEN = _names("iframe noembed noframes script style template")
"""What these hold is neither markup nor visible text."""
LITERAL = _names("textarea title xmp")
"""What these hold is text, even where it looks like markup."""
STRIKING = _names("del s strike")
KNOWN = VOID | SPECIAL | FORMATTING | BLOCKS | UNSEEN | LITERAL | STRIKING
KNOWN |= _names("cite label math noscript path span sup svg time")
