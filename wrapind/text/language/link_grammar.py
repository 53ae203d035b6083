"""The links and constituents of a sentence, from the Link Grammar library (Sleator and Temperley 1993)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from ctypes import CDLL, c_char_p, c_int, c_size_t, c_void_p, string_at
from ctypes.util import find_library
from functools import cache
from typing import Any

import numpy as np

from wrapind.errors import WrapindError
from wrapind.text.extras import encodable
from wrapind.text.memo import Memo
from wrapind.text.tokens import Tokens

_LONGEST_SENTENCE = 60
"""Tokens. Parsing takes the cube of the length in time, so a longer sentence gets no terms."""
_OPTIONS = {
    "verbosity": 0,
    "linkage_limit": 100,
    "max_null_count": 3,
    "short_length": 12,
    "max_parse_time": 2,
    "spell_guess": 0,
}
_BRACKETS = 2
_LINK_TYPE = re.compile("[A-Z]+")
_NEEDED = (
    "this needs the Link Grammar library and its English dictionary; on Debian: apt install link-grammar"
)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "lg_error_set_handler": (c_void_p, c_void_p, c_void_p),
    "lg_error_clearall": (c_int,),
    "dictionary_create_lang": (c_void_p, c_char_p),
    "parse_options_create": (c_void_p,),
    **{f"parse_options_set_{name}": (None, c_void_p, c_int) for name in _OPTIONS},
    "sentence_create": (c_void_p, c_char_p, c_void_p),
    "sentence_parse": (c_int, c_void_p, c_void_p),
    "sentence_delete": (None, c_void_p),
    "linkage_create": (c_void_p, c_size_t, c_void_p, c_void_p),
    "linkage_delete": (None, c_void_p),
    "linkage_get_num_words": (c_size_t, c_void_p),
    "linkage_get_num_links": (c_size_t, c_void_p),
    **{
        f"linkage_get_{name}": (c_size_t, c_void_p, c_size_t)
        for name in ("word_char_start", "word_char_end", "link_lword", "link_rword")
    },
    "linkage_get_link_label": (c_char_p, c_void_p, c_size_t),
    "linkage_print_constituent_tree": (c_void_p, c_void_p, c_int),
    "linkage_free_constituent_tree_str": (None, c_void_p),
}
Term = tuple[str, int, int]


class _Parser:
    def __init__(self) -> None:
        if not (path := find_library("link-grammar")):
            raise WrapindError(_NEEDED)
        self._library = library = CDLL(path)
        for name, (result, *arguments) in _SIGNATURES.items():
            getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
        library.lg_error_set_handler(None, None)  # its remarks are then queued, not printed
        self._dictionary, self._options = (
            library.dictionary_create_lang(b"en"),
            library.parse_options_create(),
        )
        if not self._dictionary:
            raise WrapindError(_NEEDED)
        for name, value in _OPTIONS.items():
            getattr(library, f"parse_options_set_{name}")(self._options, value)

    def terms(self, text: str) -> list[Term]:
        self._library.lg_error_set_handler(None, None)  # each thread has its own
        tokens, terms = Tokens([text]), []
        firsts = np.flatnonzero(tokens.opens_sentence).tolist()
        for first, end in zip(firsts, [*firsts[1:], len(tokens)]):
            if end - first <= _LONGEST_SENTENCE:
                start, stop = int(tokens.start[first]), int(tokens.end[end - 1])
                terms += [
                    (term, start + a, start + b)
                    for term, a, b in self._of_sentence(text[start:stop])
                    if a < b
                ]
        return terms

    def _of_sentence(self, text: str) -> list[Term]:
        library, plain = self._library, re.sub(r"[\s\0-\x1f]", " ", encodable(text))
        sentence, linkage = library.sentence_create(plain.encode(), self._dictionary), None
        try:
            if library.sentence_parse(sentence, self._options) > 0:
                linkage = library.linkage_create(0, sentence, self._options)
            return list(self._of_linkage(linkage)) if linkage else []
        finally:
            if linkage:
                library.linkage_delete(linkage)
            library.sentence_delete(sentence)
            library.lg_error_clearall()

    def _of_linkage(self, linkage: int) -> Iterator[Term]:
        library = self._library
        words: list[tuple[int, int]] = [
            (
                library.linkage_get_word_char_start(linkage, word),
                library.linkage_get_word_char_end(linkage, word),
            )
            for word in range(library.linkage_get_num_words(linkage))
        ]
        for link in range(library.linkage_get_num_links(linkage)):
            if kind := _LINK_TYPE.match(library.linkage_get_link_label(linkage, link).decode()):
                for side, find in (
                    ("left", library.linkage_get_link_lword),
                    ("right", library.linkage_get_link_rword),
                ):
                    start, end = words[find(linkage, link)]
                    yield f"link:{kind[0].lower()}/{side}", start, end
        if not (tree := library.linkage_print_constituent_tree(linkage, _BRACKETS)):
            return
        pieces, opened, word = string_at(tree).decode(errors="replace").split(), [], 1  # word 0 is the wall
        library.linkage_free_constituent_tree_str(tree)
        for piece in pieces:
            if piece[0] == "[" and piece[1:].isupper():
                opened.append(word)
            elif piece[-1] == "]" and piece[:-1].isupper() and opened:
                if (first := opened.pop()) < word <= len(words):
                    yield f"phrase:{piece[:-1].lower()}", words[first][0], words[word - 1][1]
            else:
                word += 1


@cache
def link_parser() -> Memo[list[Term]]:
    parser = _Parser()
    return Memo(lambda texts: list(map(parser.terms, texts)), 500_000, "Finding links")
