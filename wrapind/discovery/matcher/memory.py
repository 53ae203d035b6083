"""What a wrapper knows of one field: from its profile, its name and its rule."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from wrapind.discovery.parts import DATE
from wrapind.drift.surroundings import words_of
from wrapind.rules.model import Field, choices
from wrapind.rules.notation import Tag, Words, parse
from wrapind.rules.profile import FieldProfile
from wrapind.types.shapes import IMAGE, URL

# Words that sites use for one another in labels, classes and the keys of embedded data.
_SYNONYMS = [
    frozenset(words.split())
    for words in (
        "title headline heading name h1 h2 h3",
        "author byline writer creator contributor user username poster",
        "date time timestamp published posted pubdate released release dateline",
        "price cost amount",
        "description desc summary synopsis plot excerpt abstract snippet teaser overview",
        "image img photo picture thumbnail thumb cover poster",
        "rating score stars",
        "location address city place locality",
        "phone telephone tel",
        "category genre section tag keyword topic",
        "company employer organization",
        "brand manufacturer maker",
        "sku code reference ref",
        "stock availability",
        "duration runtime length",
    )
]
_SHAPES_OF_TYPES = {"integer": ("9",), "number": ("9", "9.9", "9,9"), "url": (URL, IMAGE)}
_PRICE_SHAPE = re.compile(r"a?[$£€¥] ?9(?:[.,]9)?|9(?:[.,]9)? ?[$£€¥]")


def with_synonyms(words: Iterable[str]) -> set[str]:
    own = set(words)
    return own.union(*(family for family in _SYNONYMS if family & own))


def trigrams(values: Iterable[str]) -> Counter[str]:
    """With all digits alike, and with the ends of each value marked."""
    texts = (f"^{re.sub(r'[0-9]', '9', value.lower())}$" for value in values)
    return Counter(gram for text in texts for gram in {text[i : i + 3] for i in range(len(text) - 2)})


def style_of(values: list[str]) -> tuple[float, ...]:
    """The shares of the values that have a space, capitals, full stops and digits."""
    tests = [
        [" " in v, v[:1].isupper(), v.istitle(), v.endswith("."), "." in v[:-1], any(map(str.isdigit, v))]
        for v in values
    ]
    return tuple(sum(test) / len(values) for test in zip(*tests))


class Memory:
    def __init__(self, name: str, field: Field, profile: FieldProfile | None) -> None:
        self.name = name
        self.field = field
        self.has_profile = bool(profile and profile.shapes)
        self.profile = profile if profile and profile.shapes else FieldProfile()
        self.examples = list(self.profile.examples)
        self.name_words = set(words_of(name))

    @cached_property
    def _items(self) -> list[object]:
        field = self.field
        texts = [field.left, field.pattern, *choices(field.region.head if field.region else None)]
        return [item for text in texts for segment in parse(text or "") for item in segment]

    @cached_property
    def label(self) -> str | None:
        written = (item.text for item in self._items if isinstance(item, Words) and item.text.endswith(":"))
        return self.profile.label or self.field.column or self.field.row or next(written, None)

    @cached_property
    def words(self) -> set[str]:
        """What stood around its values, and what its rule names."""
        texts = [self.profile.near, self.field.json or "", self.field.css or ""]
        for item in self._items:
            if isinstance(item, Words):
                texts.append(item.text)
            elif isinstance(item, Tag):
                texts += [
                    value or "" for key, value in item.attributes if key not in ("href", "src", "style")
                ]
        return set(words_of(" ".join(texts))) | set(self.profile.near.split())

    @cached_property
    def mark(self) -> str | None:
        """The whole class of its own element, however short: `to`."""
        items = [item for segment in parse(self.field.left or "") for item in segment]
        if not items or not isinstance(items[-1], Tag):
            return None
        return (dict(items[-1].attributes).get("class") or "").casefold() or None

    @cached_property
    def is_date(self) -> bool:
        if not self.examples:
            return self.field.type == "date" or "date" in self.name_words
        return 2 * sum(map(is_a_date, self.examples)) > len(self.examples)

    @cached_property
    def shapes(self) -> dict[str, float]:
        """Empty where nothing is known."""
        if self.has_profile:
            return self.profile.shapes
        kind = "url" if self.field.attribute in ("href", "src") else self.field.type
        return dict.fromkeys(_SHAPES_OF_TYPES.get(kind, ()), 0.5)

    @cached_property
    def is_price(self) -> bool:
        if not self.has_profile:
            return self.field.type == "price" or "price" in self.name_words
        return any(is_price_shape(shape) for shape, share in self.shapes.items() if share > 0.4)


def is_a_date(value: str) -> bool:
    """Perhaps with a weekday before it and a time after it, but nothing else."""
    if re.fullmatch(r"(?:\d+|an?) \w+ ago|yesterday|today", value, re.IGNORECASE):
        return True
    match = DATE.search(value)
    if not match or match.start() > 12 or re.search(r"[\d:]", value[: match.start()]):
        return False
    before, after = value[: match.start()].strip(" ,."), value[match.end() :]
    is_weekday = not before or before[:3].lower() in ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
    return is_weekday and (
        not after or bool(re.fullmatch(r"\W{0,3}(?:at |T)?\d\d?[:.]\d\d[\w:.+ -]{0,16}", after))
    )


def is_price_shape(shape: str) -> bool:
    return bool(_PRICE_SHAPE.fullmatch(shape))
