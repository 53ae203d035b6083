"""WordNet's kinds, FrameNet's frames and a list of given names, all through NLTK."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from wrapind.errors import WrapindError
from wrapind.text.extras import require
from wrapind.text.lexicon import WORD_CLASSES

_LEAST_DEPTH = 4
"""Kinds nearer the root, such as "physical entity", are too wide to tell words apart."""
_FUNCTION_WORDS = {
    word
    for name in ("determiner", "preposition", "conjunction", "pronoun", "auxiliary")
    for word in WORD_CLASSES[name].split()
}
_READING = Lock()
"""NLTK's readers share open files."""


@cache
def _corpus(attribute: str, package: str) -> Any:
    require("language")
    from nltk import corpus

    try:
        getattr(corpus, attribute).ensure_loaded()
    except LookupError:
        raise WrapindError(
            f"this needs NLTK's data {package!r}, in files that only their owner can write; "
            f"get it with: python -m nltk.downloader {package}"
        ) from None
    return getattr(corpus, attribute)


def _wordnet() -> Any:
    return _corpus("wordnet", "wordnet omw-1.4")


def _name(synset: Any) -> str:
    return str(synset.lemma_names()[0]).lower()


@lru_cache(maxsize=2**16)
def _ancestors(word: str) -> tuple[tuple[Any, ...], ...]:
    """For each sense of a noun, the commonest first: the sense, then all that it is a kind or case of."""
    if word in _FUNCTION_WORDS or len(word) < 3 or not word[0].isalpha():
        return ()
    with _READING:
        senses = _wordnet().synsets(word, "n")
        return tuple(
            tuple(dict.fromkeys(s for path in sense.hypernym_paths() for s in reversed(path)))
            for sense in senses
        )


@lru_cache(maxsize=2**16)
def kinds(word: str) -> frozenset[str]:
    """Every name for what the word, in lower case and in any of its senses, is a kind of."""
    return frozenset(
        name.lower() for line in _ancestors(word) for kind in line for name in kind.lemma_names()
    )


@lru_cache(maxsize=2**16)
def chief_kinds(word: str) -> tuple[str, ...]:
    """A few kinds of the word's commonest sense, from wide to narrow."""
    if not (senses := _ancestors(word)):
        return ()
    return (senses[0][0].lexname(), *map(_name, senses[0][::-1][_LEAST_DEPTH - 1 :][:5]))


def shared_kind(one: str, other: str) -> str | None:
    """The narrowest kind that two words are both of, in one of their commoner senses."""
    others = {kind for line in _ancestors(other)[:3] for kind in line}
    with _READING:
        shared = [
            (kind.min_depth(), _name(kind)) for line in _ancestors(one)[:3] for kind in line if kind in others
        ]
    depth, name = max(shared, default=(0, ""))
    return name if depth >= _LEAST_DEPTH else None


def is_kind(name: str) -> bool:
    with _READING:
        return any(name in map(str.lower, sense.lemma_names()) for sense in _wordnet().synsets(name, "n"))


@cache
def verb_frames() -> dict[str, tuple[str, ...]]:
    """Each verb's frames, and those that they inherit from: Commerce_buy is a Getting."""
    framenet = _corpus("framenet", "framenet_v17")
    parents, frames = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)

    def lineage(frame: str) -> Iterator[str]:
        yield frame.lower()
        for parent in parents[frame]:
            yield from lineage(parent)

    for link in framenet.xml("frRelation.xml").iterfind(
        "{*}frameRelationType[@name='Inheritance']/{*}frameRelation"
    ):
        parents[link.get("subFrameName")].append(link.get("superFrameName"))
    for unit in framenet.xml("luIndex.xml").iterfind("{*}lu"):
        lemma, _, part = unit.get("name").lower().rpartition(".")
        if part == "v":
            frames[lemma] += lineage(unit.get("frameName"))
    return {lemma: tuple(dict.fromkeys(own)) for lemma, own in frames.items()}


@cache
def given_names() -> dict[str, str]:
    """For each name in lower case: `he`, `she`, or both."""
    names, pronouns = _corpus("names", "names"), defaultdict[str, str](str)
    for file, pronoun in (("male.txt", "he"), ("female.txt", "she")):
        for name in {name.strip().lower() for name in names.words(file)}:
            pronouns[name] = "both" if pronouns[name] else pronoun
    return dict(pronouns)
