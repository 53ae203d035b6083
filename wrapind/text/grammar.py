"""What a spaCy pipeline says of a text: parts of speech, lemmas, noun chunks and dependency paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wrapind.errors import WrapindError
from wrapind.text.arrays import Array
from wrapind.text.evidence import Channel, keys_of, table_of_strings
from wrapind.text.extras import encodable, first_line, require
from wrapind.text.kernels.lookup import Table
from wrapind.text.memo import Memo
from wrapind.text.tokens import Tokens

_REMEMBERED_CHARACTERS = 2_000_000
_SPEECH, _SYNTAX = Channel("speech", range(-1, 2)), Channel("syntax")
_PASSED_THROUGH = ("conj", "appos")


class Word(NamedTuple):
    """One of spaCy's words. `head` counts from this word, and is 0 at a root."""

    start: int
    end: int
    pos: str
    tag: str
    lemma: str
    dep: str
    head: int
    chunk: str
    """B where a noun chunk begins, I further in, else empty."""
    path: str
    """The role of its phrase, and what governs that: `nsubj/buy`, or `pobj/by/acquire` past a preposition."""
    entity: str
    """The type of the name that it is in, if the parser was asked for those."""


@lru_cache(maxsize=2)
def parser(name: str, entities: bool = False) -> Memo[list[Word]]:
    """The words of each text, by an installed pipeline or the one in a folder."""
    require("spacy")
    import spacy

    # spaCy would import any package of this name, and a wrapper must not run code.
    if name not in spacy.util.get_installed_models() and not (Path(name) / "config.cfg").is_file():
        raise WrapindError(
            f"there is no spaCy pipeline {name!r}; give its folder, or run: python -m spacy download {name}"
        )
    try:
        pipeline = spacy.load(
            name if name in spacy.util.get_installed_models() else Path(name),
            exclude=[] if entities else ["ner"],
        )
    except (OSError, ValueError, LookupError) as error:
        raise WrapindError(f"cannot load the spaCy pipeline {name!r}: {first_line(error)}") from None

    def parse(texts: list[str]) -> list[list[Word]]:
        return list(map(_words, pipeline.pipe(map(encodable, texts))))

    return Memo(parse, _REMEMBERED_CHARACTERS, "Parsing")


def _words(document: Any) -> list[Word]:
    chunks, roots = [""] * len(document), list(document)
    if document.has_annotation("DEP") and document.noun_chunks_iterator:
        for chunk in document.noun_chunks:
            chunks[chunk.start : chunk.end] = "B" + "I" * (len(chunk) - 1)
            roots[chunk.start : chunk.end] = [chunk.root] * len(chunk)
    return [
        Word(
            word.idx,
            word.idx + len(word),
            word.pos_.lower(),
            word.tag_,
            _lemma(word),
            word.dep_.lower(),
            word.head.i - word.i,
            chunk,
            _path(root),
            word.ent_type_,
        )
        for word, chunk, root in zip(document, chunks, roots)
    ]


def _lemma(word: Any) -> str:
    return str(word.lemma_ or word.text).lower()


def _path(word: Any) -> str:
    for _ in range(4):  # in "bought A and B", B is an object too
        word = word.head if word.dep_ in _PASSED_THROUGH else word
    governors = [word.head, word.head.head] if word.head.pos_ == "ADP" else [word.head]
    return "/".join([word.dep_.lower(), *map(_lemma, governors)])


def terms_of(words: Sequence[Word]) -> Iterator[tuple[str, int, int]]:
    """The terms of grammar that patterns can name, each with the characters that it covers."""
    opened = 0
    for index, word in enumerate(words):
        for aspect in ("pos", "lemma", "dep", "path"):
            yield f"{aspect}:{getattr(word, aspect)}", word.start, word.end
        opened = word.start if word.chunk == "B" else opened
        if word.chunk and (index + 1 == len(words) or words[index + 1].chunk != "I"):
            yield "chunk:noun", opened, word.end


class Grammar:
    """The words of a batch of texts, end to end, and the word in which each token starts."""

    def __init__(self, tokens: Tokens, pipeline: str) -> None:
        self.words: list[Word] = []
        owners, token = [np.zeros(0, np.intp)], 0
        for words, length in zip(parser(pipeline)(tokens.texts), tokens.lengths.tolist()):
            starts = [word.start for word in words]
            owners.append(np.searchsorted(starts, tokens.start[token : token + length], "right") - 1)
            owners[-1] += len(self.words)
            self.words += words
            token += length
        self.of_token = np.concatenate(owners)

    def keys(self, aspect: str) -> Array:
        """For each token, the key of one aspect of its word."""
        keys: Array = keys_of(getattr(word, aspect) for word in self.words)[self.of_token]
        return keys

    def tables(self) -> list[Table]:
        words = self.words
        near = [(f"p{w.pos}", f"t{w.tag}", f"c{w.chunk}", f"d{w.dep}") for w in words]
        own = [
            (
                f"l{word.lemma}",
                f"p{word.path}",
                f"r{word.path.rpartition('/')[0]}",
                f"h{word.dep} {words[index + word.head].lemma}",
                f"g{word.dep} {word.pos} {words[index + word.head].pos} {words[index + word.head].dep}",
            )
            for index, word in enumerate(words)
        ]
        return [self._table(_SPEECH, near), self._table(_SYNTAX, own)]

    def _table(self, channel: Channel, rows: Sequence[tuple[str, ...]]) -> Table:
        return table_of_strings(channel, [rows[word] for word in self.of_token.tolist()])

    def route(self, first: int, second: int) -> tuple[list[Word], Word, list[Word]] | None:
        """The words up from one token's word, the top, and those down to another's; None across sentences."""
        up, down = (self._ancestors(int(self.of_token[token])) for token in (first, second))
        if (top := next((index for index in up if index in down), None)) is None:
            return None
        rising, falling = up[: up.index(top)], down[: down.index(top)][::-1]
        return [self.words[i] for i in rising], self.words[top], [self.words[i] for i in falling]

    def _ancestors(self, index: int) -> list[int]:
        line = [index]
        while step := self.words[line[-1]].head:
            line.append(line[-1] + step)
        return line
