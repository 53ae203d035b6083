"""The one feature set of the text learners.

A feature belongs to a distinct word (spelling, class), to a run of tokens (a chunk between spaces, a
capitalised name, a clause, a line), to a word's mentions in one text or, where it must, to one token. It is
computed and looked up once for each of those. Features of long runs can tell one training sentence from
another without saying anything general, so their channels are weighed with more caution.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from wrapind.text.arrays import Array
from wrapind.text.evidence import Channel, Evidence, combine, grouped, keys_of
from wrapind.text.lexicon import WORD_CLASSES
from wrapind.text.tokens import (
    DIGIT,
    FIRST,
    JOINED,
    LOWER,
    NEW_LINE,
    PARAGRAPH,
    SIGN,
    UPPER,
    WIDE,
    run_keys,
)
from wrapind.text.words import Words

VERSION = 1
"""Saved with the weights, which mean nothing under other features. Raise it with any change here."""

_CLAUSE_ENDS = [*b',;:.?!()[]"']
_NAME_JOINERS = [*b".-'"]
_TELLING_CLASSES = 2 ** (list(WORD_CLASSES).index("determiner") + 1) - 2
"""A bit for each class that comes before those of function words."""
_BUCKETS = np.searchsorted([1, 2, 3, 4, 6, 9, 14, 22, 40], np.arange(42))


class Runs:
    """A division of the tokens into runs."""

    def __init__(self, words: Words, opens: Array) -> None:
        self.first = np.flatnonzero(opens)
        self.size = np.diff(self.first, append=len(opens))
        self.last = self.first + self.size - 1
        self.of_token = np.repeat(np.arange(len(self.first)), self.size)
        tokens = words.tokens
        self.order = Evidence(np.bincount(tokens.document[self.first], minlength=len(tokens.lengths)))
        self.number = np.arange(len(self.first)) - self.order.starts[self.order.sequence]

    def union(self, values: Array) -> Array:
        """For each run, a bit for each of the small numbers that occur in it."""
        union: Array = np.bitwise_or.reduceat(1 << values, self.first)
        return union


class Features(Words):
    """Everything that the models see of a batch of texts."""

    @cached_property
    def evidence(self) -> Evidence:
        gap, near = self.tokens.gap, self.order.shifted
        around = {offset: near(self.lower, offset) for offset in range(-2, 3)}
        capital = self.kind == UPPER
        named = capital | (
            near(capital, -1) & (gap == JOINED) & _among(self.form, _NAME_JOINERS) & near(capital, 1)
        )
        chunks, lines = Runs(self, gap > JOINED), Runs(self, gap >= NEW_LINE)
        names = Runs(self, (named != near(named, -1)) | (gap >= WIDE))
        clauses = Runs(
            self, (near(_among(self.form, _CLAUSE_ENDS), -1) & (gap > JOINED)) | (gap >= PARAGRAPH)
        )
        word = _columns(self.tokens.lower, self.word_form, self.word_class)
        channels = [
            Channel("spelling", self._spelling(), self.tokens.word, caution=0.5),
            Channel("word", word, self.tokens.word, range(-2, 3)),
            *self._of_tokens(around, names, named),
            Channel("chunk", self._of_chunks(chunks), chunks.of_token, caution=2),
            self._of_names(around, names, named),
            Channel("clause", self._of_stretches(around, clauses), clauses.of_token, caution=5),
            Channel("line", self._of_stretches(around, lines), lines.of_token, caution=5),
            self._of_mentions(around, chunks, names, named, lines),
        ]
        if self.word_lists:
            anywhere = keys_of(self.word_lists) * (self.listed > 0)
            channels.append(_shared("lists", [*self.listed.T, *anywhere.T], range(-1, 2), caution=0.2))
        if self.grammar:
            channels += self.grammar.channels()
        return Evidence(self.tokens.lengths, channels)

    def _spelling(self) -> Array:
        tokens = self.tokens
        sizes, starts = tokens.word_sizes, tokens.word_starts
        affixes = []
        for edge, step in ((starts, 1), (starts + sizes - 1, -1)):
            key = np.zeros(len(sizes), np.uint64)
            for count in range(4):
                key = combine(key, tokens.letters.take(edge + step * count, mode="clip") * (count < sizes))
                affixes.append(key)
        # The shape is the kinds of character without repeats: "McKay" is upper, lower, upper, lower.
        changes = np.diff(tokens.letter_kinds, prepend=0) != 0
        changes[starts] = True
        shape = run_keys(tokens.letter_kinds[changes], np.add.reduceat(changes, starts, dtype=np.intp))
        sized = combine(self.word_form, np.minimum(sizes, 8))
        return _columns(*affixes[1:], shape, sized, combine(tokens.lower, tokens.initial_kind))

    def _of_tokens(self, around: dict[int, Array], names: Runs, named: Array) -> list[Channel]:
        """Forms and gaps have few combinations, so tokens that agree in them share a row."""
        tokens, near, form = self.tokens, self.order.shifted, self.form
        gap, gap_after = tokens.gap, near(tokens.gap, 1, FIRST)
        far_before, before, after, far_after = (near(form, offset) for offset in (-2, -1, 1, 2))
        index = np.arange(len(tokens))
        into, left = index - names.first[names.of_token], names.last[names.of_token] - index
        in_name = named * (1 + np.minimum(into, 2) + 3 * np.minimum(left, 2))
        eighth = 8 * (index - self.order.starts[tokens.document]) // tokens.lengths[tokens.document]
        expression = _bytes(self.expression, near(self.expression, -2) // 4)
        leftwards = [
            _bytes(gap, form, tokens.opens_sentence),
            _bytes(before, form, gap),
            _bytes(far_before, before, form),
        ]
        rightwards = [_bytes(gap_after, form), _bytes(form, after, gap_after), _bytes(form, after, far_after)]
        pairs = [combine(around[-1], around[0]), combine(around[0], around[1])]
        return [
            _shared("leftwards", leftwards),
            _shared("rightwards", rightwards),
            _shared("place", [expression, in_name, eighth]),
            Channel(
                "token", _columns(*pairs, around[-1] + form, around[1] + form, _bytes(before, form, after))
            ),
        ]

    def _of_chunks(self, chunks: Runs) -> Array:
        near = chunks.order.shifted
        shape, head = run_keys(self.form, chunks.size), self.lower[chunks.first]
        heads = [near(head, offset) for offset in (-2, -1, 1, 2)]
        return _columns(run_keys(self.lower, chunks.size), shape, near(shape, -1), near(shape, 1), *heads)

    def _of_names(self, around: dict[int, Array], names: Runs, named: Array) -> Channel:
        is_name = named[names.first]
        first, last, gap = names.first[is_name], names.last[is_name], self.tokens.gap
        before, after = [around[-n][first] for n in range(3)], [around[n][last] for n in range(3)]
        columns = _columns(
            *before,
            *after,
            combine(*before[1:]),
            combine(*after[1:]),
            run_keys(self.form, names.size)[is_name],
            self.known[first],
            self.known[last],
            _bytes(gap[first], self.order.shifted(gap, 1)[last]),
        )
        return Channel("name", _after_blank(columns), named * np.cumsum(is_name)[names.of_token])

    def _of_stretches(self, around: dict[int, Array], runs: Runs) -> Array:
        near, first, last, form = runs.order.shifted, runs.first, runs.last, self.form
        first_word = self.lower[first]
        last_word = np.where(self.kind[last] == SIGN, around[-1][last], self.lower[last])
        plain = np.add.reduceat((form == ord("l")) & (self.known == 0), first, dtype=np.intp)
        expressions = runs.union(self.expression // 4)
        to_come = runs.order.lengths[runs.order.sequence] - runs.number
        classes = runs.union(self.known) & _TELLING_CLASSES
        return _columns(
            *(near(first_word, offset) for offset in (-1, 0, 1)),
            *(near(last_word, offset) for offset in (-1, 0)),
            *(near(expressions, offset) for offset in (-1, 1)),
            *map(_bucket, (runs.size, plain, runs.number, to_come)),
            _bytes(runs.union(self.kind), expressions),
            _bytes(form[first], form[last]),
            run_keys(form, runs.size),
            classes & -classes,  # the first of its word classes, and the last
            np.frexp(classes)[1],
        )

    def _of_mentions(
        self, around: dict[int, Array], chunks: Runs, names: Runs, named: Array, lines: Runs
    ) -> Channel:
        """How a name or number is used elsewhere in the text: when first met, and in its longest name."""
        tokens, lower, form, near = self.tokens, self.lower, self.form, self.order.shifted
        chunk_head = chunks.first[chunks.of_token]
        keyed = combine(np.where(self.kind[chunk_head] == DIGIT, lower[chunk_head], lower), tokens.document)
        notable = np.flatnonzero((self.kind == UPPER) | (self.kind == DIGIT) | (self.expression > 0))
        keys, group, counts = np.unique(keyed[notable], return_inverse=True, return_counts=True)

        def earliest(rank: Array | int) -> Array:
            """For each word, its first mention among those of the lowest rank."""
            best = np.full(len(keys), np.iinfo(np.intp).max)
            np.minimum.at(best, group, rank * len(tokens) + notable)
            mention: Array = best % len(tokens)
            return mention

        first = earliest(0)
        fullest = earliest(4 - np.minimum(names.size[names.of_token[notable]] * named[notable], 4))
        head, tail = names.first[names.of_token[fullest]], names.last[names.of_token[fullest]]
        plain = np.append(np.sort(keyed[self.kind == LOWER]), np.uint64(2**64 - 1))
        amid = np.bincount(group, ~(tokens.opens_sentence | (tokens.gap >= NEW_LINE))[notable]) > 0
        line = lines.of_token[first]
        columns = _columns(
            _bytes(plain[np.searchsorted(plain, keys)] == keys, amid, form[first]),
            _bytes(_bucket(counts), form[first]),
            combine(lower[lines.first[line]], self.expression[first] // 4),
            _bucket(lines.number[line]),
            _bytes(near(form, -1)[first], form[first], near(form, 1)[first]),
            *(around[offset][token] for offset, token in ((-1, first), (1, first), (-1, head), (1, tail))),
            lower[head],
            lower[tail],
            _bytes(self.known[head], self.known[tail]),
            _bytes(np.minimum(fullest - head, 2), np.minimum(tail - fullest, 2), form[first]),
        )
        kinds = np.zeros(len(tokens), np.intp)
        kinds[notable] = group + 1
        return Channel("mentions", _after_blank(columns), kinds, caution=0.5)


def _bucket(counts: Array) -> Array:
    return _BUCKETS.take(counts, mode="clip")


def _among(forms: Array, wanted: list[int]) -> Array:
    return np.isin(np.arange(256), wanted).take(forms)


def _bytes(*small: Array) -> Array:
    """Numbers under 256, side by side in one."""
    joined = np.zeros(len(small[0]), np.int32)
    for part in small:
        joined <<= 8
        joined += part
    return joined


def _columns(*columns: Array) -> Array:
    """Features side by side, each kept apart from the same value in another column."""
    stacked = np.stack(columns, dtype=np.uint64, casting="unsafe")
    stacked += combine(np.arange(len(columns)), 1)[:, None]
    return stacked.T


def _after_blank(keys: Array) -> Array:
    """Row 0 is for the tokens that have none of these features."""
    return np.pad(keys, ((1, 0), (0, 0)))


def _shared(name: str, columns: list[Array], offsets: range = range(1), caution: float = 1) -> Channel:
    """A channel with a row for each distinct combination of the tokens' values."""
    kinds, sample = grouped(combine(*columns))
    return Channel(name, _columns(*(column[sample] for column in columns)), kinds, offsets, caution)
