"""What a name, a caption or a class says, in any of the languages of `vocabulary.txt`."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|m2|[^\W\d_{_UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_TERM = 6
_SHORTEST_STEM = 4


class Concept(NamedTuple):
    looks: tuple[str, ...]
    related: frozenset[str]

    @property
    def usual_look(self) -> str:
        return next(look for look in self.looks if look not in ("heading", "many", "few"))


class Term(NamedTuple):
    """A few words that the vocabulary has, or one that it lacks."""

    words: tuple[str, ...]
    concepts: frozenset[str]


class Likeness(NamedTuple):
    """How a phrase bears on a name, each from 0 to 1."""

    says: float = 0
    """How much of the name it has, in the same or other words."""
    only: float = 0
    """The same, less for each further word."""
    related: float = 0
    other: float = 0
    """It names something else."""
    look_alike: float = 0
    """It names another field whose values look the same, as "Delivery" does beside a price."""


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=2**14)
def words_in(text: str) -> tuple[str, ...]:
    """`releaseDates` and `Release-date:` are the same two words."""
    text = unaccented(_HUMP.sub(" ", text))
    words = _WORD.findall(text.casefold().replace("(s)", "").replace("(es)", ""))
    return tuple(word[:-1] if len(word) > 3 and word[-1] == "s" else word for word in words)


@cache
def _vocabulary() -> tuple[dict[str, Concept], dict[tuple[str, ...], frozenset[str]]]:
    concepts = {}
    terms: dict[tuple[str, ...], frozenset[str]] = {}
    for line in files(__package__).joinpath("vocabulary.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, looks, related, spellings = map(str.strip, line.split("|"))
            concepts[name] = Concept(tuple(looks.split()), frozenset(related.split()))
            for words in map(words_in, spellings.split(",")):
                for spelling in {words, ("".join(words),)}:
                    terms[spelling] = terms.get(spelling, frozenset()) | {name}
    return concepts, terms


def concept(name: str) -> Concept:
    return _vocabulary()[0][name]


@lru_cache(maxsize=2**14)
def terms_in(text: str) -> tuple[Term, ...]:
    """The longest first, so that a "list price" is no price."""
    known, words = _vocabulary()[1], words_in(text)
    terms, at = [], 0
    while at < len(words):
        sizes = range(min(_LONGEST_TERM, len(words) - at), 1, -1)
        term = words[at : at + next((size for size in sizes if words[at : at + size] in known), 1)]
        if (concepts := known.get(term) or _compound(term[0])) or len(term[0]) > 2 or not term[0].isascii():
            terms.append(Term(term, concepts))
        at += len(term)
    return tuple(terms)


def _compound(word: str) -> frozenset[str]:
    """`ourprice` and `Verkaufspreis` are prices, and `Autoren` are authors."""
    known = _vocabulary()[1]
    endings = (word[at:] for at in range(3, len(word) - _SHORTEST_STEM))
    stems = (word[:-cut] for cut in (1, 2) if len(word) - cut > _SHORTEST_STEM)
    return next((known[part,] for part in (*stems, *endings) if (part,) in known), frozenset())


def _is_same(mine: Term, theirs: Term) -> bool:
    if mine.concepts and theirs.concepts:
        return not mine.concepts.isdisjoint(theirs.concepts)
    short, long = sorted(("".join(mine.words), "".join(theirs.words)), key=len)
    is_cognate = len(short) > 5 and long.startswith(short[:-1])
    return short == long or is_cognate or (len(short) >= _SHORTEST_STEM and short in long)


def likeness(name: tuple[Term, ...], phrase: tuple[Term, ...]) -> Likeness:
    if not name or not phrase:
        return Likeness()
    further = [theirs for theirs in phrase if not any(_is_same(mine, theirs) for mine in name)]
    says = sum(any(_is_same(mine, theirs) for theirs in phrase) for mine in name) / len(name)
    own = {each for term in name for each in term.concepts}
    near = own.union(*(concept(each).related for each in own))
    named = [term.concepts for term in further if term.concepts]
    related = [any(each in near or concept(each).related & own for each in concepts) for concepts in named]
    share = 1 - len(further) / len(phrase)
    looks = {concept(each).usual_look for each in own} - {"name"}
    others = [concepts for concepts, is_related in zip(named, related) if not is_related]
    alike = sum(any(concept(each).usual_look in looks for each in concepts) for concepts in others)
    return Likeness(
        says, says * share, *(count / len(phrase) for count in (sum(related), len(others), alike))
    )
