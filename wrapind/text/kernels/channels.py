"""The one feature set of the text learners, written into a table for each channel of `features.CHANNELS`.

A feature belongs to a distinct word (spelling, class), to a run of tokens (a chunk between spaces, a
capitalised name, a clause, a line), to a word's mentions in one text or, where it must, to one token. It is
computed and looked up once for each of those. Saved weights depend on every key and column here.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Any

from wrapind.text.characters import DIGIT, FIRST, JOINED, LOWER, NEW_LINE, PARAGRAPH, SIGN, UPPER, WIDE
from wrapind.text.kernels import buffers, lookup, scan
from wrapind.text.lexicon import WORD_CLASSES

ALL_BITS = 0xFFFFFFFFFFFFFFFF
# A bit for each class that comes before those of function words.
_TELLING_CLASSES = (2 << list(WORD_CLASSES).index("determiner")) - 2
_BUCKETS = bytes([bisect_left([1, 2, 3, 4, 6, 9, 14, 22, 40], count) for count in range(42)])


class Description:
    """Describes one text after another: those tokens from `low` to `high`."""

    def __init__(self, classes: scan.Classes) -> None:
        self.classes = classes
        self.scan, self.size = self.classes.scan, self.classes.size
        self.gap, self.form, self.lower = self.scan.gap, self.classes.form, self.classes.lower
        self.kind, self.known, self.expression = (
            self.classes.kind,
            self.classes.known,
            self.classes.expression,
        )
        self._memory = buffers.room(11 * self.size + self.scan.letter_count)
        self._free = buffers.longs(self._memory)
        # By token:
        self.named, self.name_first, self.name_last = self._column(), self._column(), self._column()
        self.line_first, self.line_number = self._column(), self._column()
        # By word that is mentioned:
        self.first, self.fullest, self.count = self._column(), self._column(), self._column()
        self.amid, self.plain, self.group = self._column(), self._column(), self._column()

    def _column(self) -> buffers.Pointer:
        column, self._free = self._free, buffers.longs_past(self._free, self.size)
        return column

    def tables(self, channels: tuple[Any, ...]) -> list[lookup.Table]:
        words, word_kinds = self.scan.word_count, self.scan.memory["word"]
        spelling = lookup.Table(channels[0], buffers.room(10 * words), word_kinds, 10, 0)
        word = lookup.Table(channels[1], buffers.room(3 * words), word_kinds, 3, 0)
        self._of_words(spelling, word)
        left, right, place = (
            self._table(channels[2], 3),
            self._table(channels[3], 3),
            self._table(channels[4], 3),
        )
        token = lookup.Table(channels[5], buffers.room(5 * self.size), None, 5, 0)
        chunk, name, clause = (
            self._table(channels[6], 8),
            self._table(channels[7], 12),
            self._table(channels[8], 16),
        )
        line, mentions = self._table(channels[9], 16), self._table(channels[10], 13)
        name.new_row()  # for the tokens that have none of these features
        mentions.new_row()
        lefts, rights, places = (
            lookup.Numbering(self.size),
            lookup.Numbering(self.size),
            lookup.Numbering(self.size),
        )
        self.high = 0
        for document in range(len(self.scan.texts)):
            self.low, self.high = self.high, self.high + self.scan.length[document]
            if self.low < self.high:
                self._of_names(name)
                self._of_forms(left, lefts, right, rights)
                self._of_tokens(token, place, places)
                self._of_chunks(chunk)
                self._of_stretches(clause, False)
                self._of_stretches(line, True)
                self._of_mentions(mentions)
        tables = [spelling, word, left, right, place, token, chunk, name, clause, line, mentions]
        for table in tables:
            _part_columns(table, table is name or table is mentions)
        return tables

    def _table(self, channel: Any, width: int) -> lookup.Table:
        return lookup.Table(channel, buffers.room(width * (self.size + 1)), buffers.room(self.size), width, 0)

    def _lower_at(self, token: int) -> int:
        return self.lower[token] if self.low <= token < self.high else 0

    def _form_at(self, token: int) -> int:
        return self.form[token] if self.low <= token < self.high else 0

    def _shape(self, first: int, end: int) -> int:
        return lookup.run_key(buffers.as_keys(buffers.longs_past(self.form, first)), end - first)

    def _of_words(self, spelling: lookup.Table, classes: lookup.Table) -> None:
        scan, shape = self.scan, buffers.as_keys(self._free)
        for word in range(scan.word_count):
            letters, size = buffers.longs_past(scan.letters, scan.word_starts[word]), scan.word_sizes[word]
            kinds, form = (
                buffers.longs_past(scan.letter_kinds, scan.word_starts[word]),
                self.classes.word_form[word],
            )
            row, prefix, suffix = spelling.new_row(), 0, 0
            for count in range(4):
                prefix = lookup.pair(prefix, letters[count] if count < size else 0)
                suffix = lookup.pair(suffix, letters[size - 1 - count] if count < size else 0)
                row[count - 1 if count else 0], row[3 + count] = prefix, suffix
            # The shape is the kinds of character without repeats: "McKay" is upper, lower, upper, lower.
            shape[0], changes = kinds[0], 1
            for count in range(1, size):
                shape[changes] = kinds[count]
                changes += kinds[count] != kinds[count - 1]
            row[7], row[8] = lookup.run_key(shape, changes), lookup.pair(form, min(size, 8))
            row[9] = lookup.pair(scan.lower[word], kinds[0])
            row = classes.new_row()
            row[0], row[1], row[2] = scan.lower[word], form, self.classes.word_class[word]

    def _of_forms(
        self, left: lookup.Table, lefts: lookup.Numbering, right: lookup.Table, rights: lookup.Numbering
    ) -> None:
        left_kinds, right_kinds = buffers.longs(left.kinds), buffers.longs(right.kinds)
        for token in range(self.low, self.high):
            form, before, after = self.form[token], self._form_at(token - 1), self._form_at(token + 1)
            gap, gap_after = self.gap[token], self.gap[token + 1] if token + 1 < self.high else FIRST
            own, far = (
                _bytes(gap, form, self.scan.opens_sentence[token]),
                _bytes(self._form_at(token - 2), before, form),
            )
            left_kinds[token] = _shared(left, lefts, own, _bytes(before, form, gap), far)
            own, far = _bytes(0, gap_after, form), _bytes(form, after, self._form_at(token + 2))
            right_kinds[token] = _shared(right, rights, own, _bytes(form, after, gap_after), far)

    def _of_tokens(self, table: lookup.Table, place: lookup.Table, places: lookup.Numbering) -> None:
        kinds, eighth = buffers.longs(place.kinds), 0
        for token in range(self.low, self.high):
            before, lower, after = self._lower_at(token - 1), self.lower[token], self._lower_at(token + 1)
            row, form = table.new_row(), self.form[token]
            row[0], row[1] = lookup.pair(before, lower), lookup.pair(lower, after)
            row[2], row[3] = before + form & ALL_BITS, after + form & ALL_BITS
            row[4] = _bytes(self._form_at(token - 1), form, self._form_at(token + 1))
            into, left = token - self.name_first[token], self.name_last[token] - token
            in_name = self.named[token] * (1 + min(into, 2) + 3 * min(left, 2))
            earlier = self.expression[token - 2] >> 2 if token - 2 >= self.low else 0
            while 8 * (token - self.low) >= (eighth + 1) * (self.high - self.low):
                eighth += 1
            kinds[token] = _shared(place, places, _bytes(0, self.expression[token], earlier), in_name, eighth)

    def _is_named(self, token: int) -> bool:
        """It is capitalised, or a sign that joins two such words."""
        if self.form[token] in (ord("."), ord("-"), ord("'")):
            return bool(
                self.gap[token] == JOINED
                and token + 1 < self.high
                and self.kind[token - 1] == UPPER
                and self.kind[token + 1] == UPPER
            )
        return bool(self.kind[token] == UPPER)

    def _of_names(self, table: lookup.Table) -> None:
        kinds, first = buffers.longs(table.kinds), self.low
        for token in range(self.low, self.high):
            self.named[token] = self._is_named(token)
        for end in range(self.low + 1, self.high + 1):
            if end < self.high and self.named[end] == self.named[first] and self.gap[end] < WIDE:
                continue
            last, kind = end - 1, table.rows * self.named[first]
            for token in range(first, end):
                self.name_first[token], self.name_last[token], kinds[token] = first, last, kind
            if kind:
                row = table.new_row()
                for step in range(3):
                    row[step], row[3 + step] = self._lower_at(first - step), self._lower_at(last + step)
                row[6], row[7] = lookup.pair(row[1], row[2]), lookup.pair(row[4], row[5])
                row[8] = self._shape(first, end)
                row[9], row[10] = self.known[first], self.known[last]
                row[11] = _bytes(0, self.gap[first], self.gap[end] if end < self.high else 0)
            first = end

    def _of_chunks(self, table: lookup.Table) -> None:
        kinds, first, opening = buffers.longs(table.kinds), self.low, table.rows
        heads = buffers.as_keys(self.first)  # free until the mentions are counted
        for end in range(self.low + 1, self.high + 1):
            kinds[end - 1] = table.rows
            if end == self.high or self.gap[end] > JOINED:
                heads[table.rows - opening] = self.lower[first]
                row = table.new_row()
                row[0] = lookup.run_key(buffers.keys_past(self.lower, first), end - first)
                row[1], first = self._shape(first, end), end
        rows, count = buffers.keys_past(table.key, 8 * opening), table.rows - opening
        shapes = buffers.keys_past(rows, 1)
        for run in range(count):
            row = buffers.keys_past(rows, 8 * run)
            row[2], row[3] = _of_run(shapes, 8, run - 1, count), _of_run(shapes, 8, run + 1, count)
            row[4], row[5] = _of_run(heads, 1, run - 2, count), _of_run(heads, 1, run - 1, count)
            row[6], row[7] = _of_run(heads, 1, run + 1, count), _of_run(heads, 1, run + 2, count)

    def _opens_clause(self, token: int) -> bool:
        ends = self.form[token - 1] in (44, 59, 58, 46, 63, 33, 40, 41, 91, 93, 34)  # ,;:.?!()[]"
        return bool((ends and self.gap[token] > JOINED) or self.gap[token] >= PARAGRAPH)

    def _of_stretches(self, table: lookup.Table, are_lines: bool) -> None:
        kinds, first, opening = buffers.longs(table.kinds), self.low, table.rows
        expressions = buffers.as_keys(self.first)
        for end in range(self.low + 1, self.high + 1):
            kinds[end - 1] = table.rows
            self.line_first[end - 1], self.line_number[end - 1] = (
                first,
                table.rows - opening,
            )  # lines come last
            if end == self.high or (self.gap[end] >= NEW_LINE if are_lines else self._opens_clause(end)):
                run = table.rows - opening
                expressions[run], first = self._of_stretch(table.new_row(), first, end), end
        rows, count = buffers.keys_past(table.key, 16 * opening), table.rows - opening
        first_words, last_words = buffers.keys_past(rows, 1), buffers.keys_past(rows, 4)
        for run in range(count):
            row = buffers.keys_past(rows, 16 * run)
            row[0], row[2] = (
                _of_run(first_words, 16, run - 1, count),
                _of_run(first_words, 16, run + 1, count),
            )
            row[3] = _of_run(last_words, 16, run - 1, count)
            row[5], row[6] = _of_run(expressions, 1, run - 1, count), _of_run(expressions, 1, run + 1, count)
            row[9], row[10] = _bucket(run), _bucket(count - run)

    def _of_stretch(self, row: buffers.Pointer, first: int, end: int) -> int:
        """What a clause or line shows by itself. Gives a bit for each kind of expression in it."""
        last, plain, kinds, classes, expressions = end - 1, 0, 0, 0, 0
        for token in range(first, end):
            plain += (self.form[token] == ord("l")) & (self.known[token] == 0)
            kinds |= 1 << self.kind[token]
            classes |= 1 << self.known[token]
            expressions |= 1 << (self.expression[token] >> 2)
        classes &= _TELLING_CLASSES
        row[1], row[4] = self.lower[first], self._lower_at(last - (self.kind[last] == SIGN))
        row[7], row[8] = _bucket(end - first), _bucket(plain)
        row[11], row[12] = _bytes(0, kinds, expressions), _bytes(0, self.form[first], self.form[last])
        row[13] = self._shape(first, end)
        row[14], row[15] = classes & -classes, 0  # the first of its word classes, and the last
        while classes >> row[15]:
            row[15] += 1
        return expressions

    def _fullness(self, token: int) -> int:
        fullness: int = min((self.name_last[token] - self.name_first[token] + 1) * self.named[token], 4)
        return fullness

    def _count_mentions(self) -> int:
        """Groups the names and numbers by their word; the parts of "3:30" all count as "3"."""
        words, head, spelled = lookup.Numbering(self.high - self.low), self.low, buffers.as_keys(self.group)
        for token in range(self.low, self.high):
            head = token if self.gap[token] > JOINED else head
            spelled[token] = self.lower[head if self.kind[head] == DIGIT else token]
            if self._is_notable(token):
                known, word = words.count, words.number(spelled[token])
                if word == known:
                    self.first[word] = self.fullest[word] = token
                    self.count[word] = self.amid[word] = self.plain[word] = 0
                elif self._fullness(token) > self._fullness(self.fullest[word]):
                    self.fullest[word] = token
                self.count[word] += 1
                self.amid[word] |= not (self.scan.opens_sentence[token] or self.gap[token] >= NEW_LINE)
        for token in range(self.low, self.high):
            word = words.known(spelled[token])
            if word >= 0 and self.kind[token] == LOWER:
                self.plain[word] = 1
            self.group[token] = word if self._is_notable(token) else -1
        return words.count

    def _is_notable(self, token: int) -> bool:
        return bool((self.kind[token] == UPPER) | (self.kind[token] == DIGIT) | (self.expression[token] > 0))

    def _of_mentions(self, table: lookup.Table) -> None:
        """How a name or number is used elsewhere in the text: when first met, and in its longest name."""
        kinds, words = buffers.longs(table.kinds), self._count_mentions()
        for token in range(self.low, self.high):
            kinds[token] = table.rows + self.group[token] if self.group[token] >= 0 else 0
        for word in range(words):
            row, first, fullest = table.new_row(), self.first[word], self.fullest[word]
            head, tail, form = self.name_first[fullest], self.name_last[fullest], self.form[first]
            row[0] = _bytes(self.plain[word], self.amid[word], form)
            row[1] = _bytes(0, _bucket(self.count[word]), form)
            row[2] = lookup.pair(self.lower[self.line_first[first]], self.expression[first] >> 2)
            row[3] = _bucket(self.line_number[first])
            row[4] = _bytes(self._form_at(first - 1), form, self._form_at(first + 1))
            row[5], row[6] = self._lower_at(first - 1), self._lower_at(first + 1)
            row[7], row[8] = self._lower_at(head - 1), self._lower_at(tail + 1)
            row[9], row[10] = self.lower[head], self.lower[tail]
            row[11] = _bytes(0, self.known[head], self.known[tail])
            row[12] = _bytes(min(fullest - head, 2), min(tail - fullest, 2), form)


def _bucket(count: int) -> int:
    return _BUCKETS[min(count, 41)]


def _bytes(high: int, middle: int, low: int) -> int:
    """Numbers under 256, side by side in one."""
    return (high << 16) + (middle << 8) + low


def _of_run(column: buffers.Pointer, stride: int, run: int, count: int) -> int:
    return column[run * stride] if 0 <= run < count else 0


def _shared(table: lookup.Table, rows: lookup.Numbering, first: int, second: int, third: int) -> int:
    """Forms and gaps have few combinations, so tokens that agree in them share a row."""
    kind = rows.number(lookup.pair(first, (second << 24) + third))
    if kind == table.rows:
        row = table.new_row()
        row[0], row[1], row[2] = first, second, third
    return kind


def _part_columns(table: lookup.Table, has_blank: bool) -> None:
    """Keeps each feature apart from the same value in another column. A blank first row has none."""
    key, width = table.key, table.width
    for column in range(width):
        seed = lookup.pair(column, 1)
        for row in range(table.rows):
            key[row * width + column] = (
                key[row * width + column] + seed & ALL_BITS if row or not has_blank else 0
            )
