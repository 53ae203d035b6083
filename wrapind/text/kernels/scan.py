"""The one tokenizer, and each token's lexical classes. Columns are kept by name in `memory`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wrapind.text.characters import (
    DIGIT,
    FIRST,
    IDEOGRAPH,
    INDENTED,
    JOINED,
    LOWER,
    MARK,
    NEW_LINE,
    PARAGRAPH,
    SIGN,
    SPACE,
    UPPER,
    WIDE,
    classify,
)
from wrapind.text.kernels import buffers, lookup

_MOST_CHARACTERS = 2**30
# For each code point that has been met: 16 times its folded code point, plus 8, plus its kind.
_character_memory = np.zeros(0x110000, np.int32)
_characters = buffers.ints(_character_memory)


def _meet(code: int) -> int:
    kind, folded = classify(code)
    entry = 16 * folded + 8 + kind
    _characters[code] = entry
    return entry


def _character(code: int) -> int:
    return _characters[code] or _meet(code)


def _column(memory: dict[str, bytearray], name: str, count: int) -> buffers.Pointer:
    memory[name] = owner = buffers.room(count)
    return buffers.longs(owner)


def _key_column(memory: dict[str, bytearray], name: str, count: int) -> buffers.Pointer:
    memory[name] = owner = buffers.room(count)
    return buffers.keys(owner)


class Scan:
    """The tokens of several texts, and the spelling of each distinct word; see `tokens.Tokens`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [str(text) for text in texts]
        if (most := sum(map(len, self.texts))) > _MOST_CHARACTERS:
            raise MemoryError("too many characters for one batch of texts")
        memory: dict[str, bytearray] = {}
        self.memory = memory
        self.start, self.end = _column(memory, "start", most), _column(memory, "end", most)
        self.document, self.gap = _column(memory, "document", most), _column(memory, "gap", most)
        self.word, self.opens_sentence = (
            _column(memory, "word", most),
            _column(memory, "opens_sentence", most),
        )
        self.word_starts, self.word_sizes = (
            _column(memory, "word_starts", most),
            _column(memory, "word_sizes", most),
        )
        self.letters, self.letter_kinds = (
            _column(memory, "letters", most),
            _column(memory, "letter_kinds", most),
        )
        self.lower = _key_column(memory, "lower", most)
        self.size = self.word_count = self.letter_count = 0
        self.lengths = np.empty(len(self.texts), np.int64)
        self.length = buffers.longs(self.lengths)
        self._read_all(lookup.Numbering(most))

    def _read_all(self, words: lookup.Numbering) -> None:
        for document in range(len(self.texts)):
            low = self.size
            self._read(self.texts[document], document, words)
            self.length[document] = self.size - low
            for token in range(low, self.size):
                self.opens_sentence[token] = self.gap[token] >= PARAGRAPH or self._follows_stop(token)

    def _read(self, text: str, document: int, words: lookup.Numbering) -> None:
        at, length, low = 0, len(text), self.size
        while True:
            end, breaks, before = at, 0, 0
            while at < length and _character(ord(text[at])) & 7 == SPACE:
                before = ord(text[at])
                breaks += before == 10
                at += 1
            if at == length:
                return
            token, start, spelling = self.size, at, ord(text[at])
            group = min(_character(spelling) & 7, LOWER)
            stands_alone = group in (SIGN, IDEOGRAPH)
            at += 1
            while at < length:
                code = ord(text[at])
                kind = _character(code) & 7
                # A combining mark stays with the character before it.
                if (stands_alone or min(kind, LOWER) != group) and kind != MARK:
                    break
                spelling = lookup.mix(spelling, code)
                at += 1
            self.start[token], self.end[token], self.document[token] = start, at, document
            self.gap[token] = FIRST if token == low else _gap(start - end, breaks, before)
            self.word[token] = words.number(lookup.pair(spelling, at - start))
            if words.count > self.word_count:
                self._spell(text, start, at)
            self.size += 1

    def _spell(self, text: str, start: int, end: int) -> None:
        word, first = self.word_count, self.letter_count
        for place in range(end - start):
            entry = _character(ord(text[start + place]))
            self.letters[first + place], self.letter_kinds[first + place] = entry >> 4, entry & 7
        self.word_starts[word], self.word_sizes[word] = first, end - start
        self.lower[word] = lookup.run_key(
            buffers.as_keys(buffers.longs_past(self.letters, first)), end - start
        )
        self.word_count, self.letter_count = word + 1, first + end - start

    def _follows_stop(self, token: int) -> bool:
        """The stop after an initial or a short title ends no sentence. The token is not its text's first."""
        sign = self.letters[self.word_starts[self.word[token - 1]]]
        if sign in (ord("。"), ord("！"), ord("？")):
            return True
        if (
            sign not in (ord("."), ord("!"), ord("?"), ord("…"), ord("؟"), ord("।"))
            or self.gap[token] == JOINED
        ):
            return False
        if self.gap[token - 1] == JOINED:
            word = self.word[token - 2]
            if self.word_sizes[word] <= 2 and self.initial_kind(word) == UPPER:
                return False
        return bool(self.initial_kind(self.word[token]) != LOWER or self.gap[token] >= NEW_LINE)

    def placed(
        self, spans: Any, chosen: list[int], names: list[str]
    ) -> list[list[tuple[int, int, str, float]]]:
        """For each text, its chosen spans in characters, with the names of their fields."""
        found: list[list[tuple[int, int, str, float]]] = [[] for _ in self.texts]
        first, end, field = buffers.longs(spans[0]), buffers.longs(spans[1]), buffers.longs(spans[2])
        confidence = buffers.doubles(spans[3])
        for span in chosen:
            if not (0 <= first[span] < end[span] <= self.size and 0 <= field[span] < len(names)):
                raise ValueError("the span is not of these tokens and fields")
            found[self.document[first[span]]].append(
                (self.start[first[span]], self.end[end[span] - 1], names[field[span]], confidence[span])
            )
        return found

    def initial_kind(self, word: int) -> int:
        kind: int = self.letter_kinds[self.word_starts[word]]
        return kind


def _gap(spaces: int, breaks: int, last: int) -> int:
    if breaks:
        return PARAGRAPH if breaks > 1 else NEW_LINE if last == 10 else INDENTED
    return WIDE if last == 9 else min(spaces, WIDE)


class Lexicon:
    """The known words: each one's class, and each class's form or 0. `expression` matches a run of forms."""

    def __init__(
        self, keys: Any, classes: Sequence[int], forms: bytes, expression: Callable[..., Any]
    ) -> None:
        self.index, self.classes = lookup.KeyIndex(keys), bytes([*classes, 0])
        self.forms, self.expression = forms, expression


class Classes:
    """The lexical classes of a scan's tokens; see `words.Words`."""

    def __init__(self, scan: Scan, lexicon: Lexicon) -> None:
        memory: dict[str, bytearray] = {}
        self.memory, self.scan, self.size = memory, scan, scan.size
        self.word_class = _column(memory, "word_class", scan.word_count)
        self.word_form = _column(memory, "word_form", scan.word_count)
        self.lower, self.form = (
            _key_column(memory, "lower", self.size),
            _column(memory, "form", self.size),
        )
        self.kind, self.known = _column(memory, "kind", self.size), _column(memory, "known", self.size)
        self.expression = _column(memory, "expression", self.size)
        self._classify(self.scan, lexicon)

    def _classify(self, scan: Scan, lexicon: Lexicon) -> None:
        lexicon.index.rows(scan.lower, 1, scan.word_count, self.word_class)
        for word in range(scan.word_count):
            self.word_class[word] = lexicon.classes[self.word_class[word]]
            self.word_form[word] = lexicon.forms[self.word_class[word]] or _form(scan, word)
        forms = bytearray(self.size)
        for token in range(self.size):
            word = scan.word[token]
            self.lower[token], self.kind[token] = scan.lower[word], scan.initial_kind(word)
            self.form[token], self.known[token] = self.word_form[word], self.word_class[word]
            forms[token], self.expression[token] = self.word_form[word], 0
        high = 0
        for document in range(len(scan.texts)):
            token, high = high, high + scan.length[document]
            while token < high:
                if self._may_open(token, high) and (match := lexicon.expression(forms, token, high)):
                    token = self._mark(token, match.end(), match.lastindex)
                else:
                    token += 1

    def _may_open(self, token: int, high: int) -> bool:
        """Spares most tokens the search for an expression."""
        form = self.form[token]
        if form in (ord("M"), ord("W"), ord("H"), ord("$")):
            return True
        if form not in (ord("d"), ord("y"), ord("n")) or token + 1 == high:
            return False
        return form == ord("d") or self.form[token + 1] in (ord("-"), ord("/"))

    def _mark(self, first: int, end: int, kind: int) -> int:
        for token in range(first, end):
            self.expression[token] = 4 * kind + (token == first) + 2 * (token == end - 1)
        return end


def _form(scan: Scan, word: int) -> int:
    first, size = scan.word_starts[word], scan.word_sizes[word]
    kind, initial = scan.letter_kinds[first], scan.letters[first]
    if kind == DIGIT:
        is_year = (
            size == 4
            and initial in (ord("1"), ord("2"))
            and scan.letters[first + 1] in (ord("0"), ord("8"), ord("9"))
        )
        return ord("d") if size <= 2 else ord("y") if is_year else ord("n")
    if kind == UPPER:
        return (
            ord("I") if size == 1 else ord("U") if scan.letter_kinds[first + size - 1] == UPPER else ord("C")
        )
    if kind > SIGN:
        return ord("i") if kind == LOWER and size == 1 else ord("l")
    form: int = min(initial, ord("~"))
    return form
