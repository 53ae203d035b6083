"""What a person sees: the one place where a stretch of the tape becomes text."""

from __future__ import annotations

from html import unescape
from html.entities import html5

from wrapind import buffers
from wrapind.pages import codes
from wrapind.pages.tape import Tape

ONE_LINE, PARAGRAPHS, PIECES = _ONE_LINE, _PARAGRAPHS, _PIECES = range(3)  # private: as C variables
"""Where a text has line breaks: nowhere, between blocks, or at every tag."""
_ONES = int.from_bytes(b"\1" * 8, "little")
_MOST_REFERENCES = 20_000
_LONGEST_REFERENCE = 40
_LONGEST_UNENDED_NAME = 6

# For each byte: 0 is copied, 1 is white space, and 2 may start something that is not shown as it is written.
_kinds = bytes(
    2 if byte in (ord("&"), 0, 0xC2, 0xE1, 0xE2, 0xE3, 0xEF) else byte < 128 and chr(byte).isspace()
    for byte in range(256)
)
_KINDS = buffers.view(_kinds)
_shown = bytes(32 if _kinds[byte] == 1 else byte for byte in range(256))
_SHOWN = buffers.view(_shown)
_alphanumeric = bytes(bytes([byte]).isalnum() for byte in range(256))
_IS_ALPHANUMERIC = buffers.view(_alphanumeric)


class Reference:
    """A character reference such as `&amp;`: how many bytes it takes, and its meaning as UTF-8."""

    def __init__(self, size: int, meaning: str) -> None:
        self.size = size
        self.meaning = meaning.encode()


_references: dict[bytes, Reference | None] = {}


def reference_at(data: bytes, start: int, end: int, in_attribute: bool) -> Reference | None:
    """The reference that starts at this `&`. In an attribute, `&copy=1` is part of an address and none."""
    is_number = start + 1 < end and data[start + 1] == ord("#")
    position = start + 1 + is_number
    while position < end and _IS_ALPHANUMERIC[data[position]]:
        position += 1
    following = data[position] if position < end else 0
    if position == start + 1 or (in_attribute and following == ord("=") and not is_number):
        return None
    position += following == ord(";")
    source = buffers.copy(data, start, position)
    reference = _references.get(source)
    if reference is None and source not in _references:
        reference = _read_reference(source.decode())
        if len(source) < _LONGEST_REFERENCE and len(_references) < _MOST_REFERENCES:
            _references[source] = reference
    if in_attribute and not is_number and reference is not None and reference.size < position - start:
        return None
    return reference


def _read_reference(source: str) -> Reference | None:
    if source[1] != "#":
        names = [source[1:], *(source[1 : 1 + size] for size in range(_LONGEST_UNENDED_NAME, 1, -1))]
        known = [name for name in names if name in html5]
        return Reference(1 + len(known[0]), html5[known[0]]) if known else None
    prefix = source[:3] if source[2:3] in ("x", "X") else "&#"
    rest = source[len(prefix) :].lstrip("0123456789" if prefix == "&#" else "0123456789abcdefABCDEF")
    digits = source[len(prefix) : len(source) - len(rest)]
    meaning = unescape(prefix + (digits.lstrip("0")[:9] or "0"))  # `int` refuses thousands of digits
    return Reference(len(source) - len(rest.removeprefix(";")), meaning) if digits else None


class Writer:
    """Builds one text after another in its buffer: `add` stretches, then `take` the text."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.length = self.capacity = 0
        self.is_spaced = 1
        self.memory, self.buffer = _NO_MEMORY, buffers.writable(_NO_MEMORY, 0)
        self.omits = 0
        """Elements with these looks, such as `HIDDEN`, are dropped too."""
        self.places: list[tuple[int, int]] | None = None
        """On request, where each character starts and ends in the source."""

    def add(self, cursor: int, limit: int, breaks: int) -> None:
        """Entities decoded, tags and unseen content dropped, white space collapsed."""
        tape, end = self.tape, limit & 0x7FFFFFFF
        first = cursor
        while cursor & 0x7FFFFFFF < end:
            token, position = cursor >> 32, cursor & 0x7FFFFFFF
            start = tape.starts[token]
            if position < start:
                if self.length and self._follows_a_digit(position, min(start, end)):
                    tape.has_parted_digits = True
                self.add_source(position, min(start, end), False)
            if start >= end:
                break
            if tape.codes[token] == codes.CONTENT and tape.before(token) == first:
                self.add_source(start, min(tape.ends[token], end), False)  # a rule asked for just this
            elif self._is_omitted(token) or tape.is_unseen(token):
                cursor = tape.past(token, limit)
                continue
            elif breaks == _PIECES or tape.is_break(token):
                self._add_break(token, breaks)
            cursor = tape.after(token)

    def _is_omitted(self, token: int) -> bool:
        is_start_tag = codes.OTHER <= self.tape.codes[token] < codes.END
        return self.omits != 0 and is_start_tag and self.tape.looks(token, self.omits) != 0

    def add_source(self, start: int, end: int, in_attribute: bool) -> None:
        """A stretch in which nothing is a tag."""
        self._reserve(2 * (end - start))  # no reference means twice its own length
        data = self.tape.view
        if self.places is None:
            self._copy(data, start, end, True, in_attribute)
            return
        while start < end:
            reference = reference_at(data, start, end, in_attribute) if data[start] == ord("&") else None
            position, length = start + (1 if reference is None else reference.size), self.length
            while reference is None and data[start] >= 0xC0 and position < end and data[position] >> 6 == 2:
                position += 1
            self._copy(data, start, position, reference is not None, in_attribute)
            self.places += [(start, position)] * len(buffers.decode(self.buffer, length, self.length))
            start = position

    def _follows_a_digit(self, start: int, end: int) -> bool:
        """Does this stretch begin with a digit, and the text so far end with one?"""
        if not ord("0") <= self.buffer[self.length - 1 - (self.is_spaced and self.length > 1)] <= ord("9"):
            return False
        while start < end and codes.IS_SPACE[self.tape.view[start]]:
            start += 1
        return start < end and ord("0") <= self.tape.view[start] <= ord("9")

    def _reserve(self, size: int) -> None:
        if self.length + size > self.capacity:
            self.capacity = 2 * self.length + size + 400
            memory = buffers.allocate(self.capacity)
            if self.length:
                memory[: self.length] = self.memory[: self.length]
            self.memory, self.buffer = memory, buffers.writable(memory, 0)

    def _copy(self, data: bytes, position: int, end: int, has_references: bool, in_attribute: bool) -> None:
        buffer, length, is_spaced = self.buffer, self.length, self.is_spaced
        kinds, shown = _KINDS, _SHOWN
        plain_from = position
        while position < end:
            if position >= plain_from and position + 8 <= end:
                word = buffers.word(data, position)
                if _is_plain(word, is_spaced):
                    buffers.move(data, position, buffer, length, 8)
                    position, length, is_spaced = position + 8, length + 8, data[position + 7] == ord(" ")
                    continue
                if is_spaced and word == 32 * _ONES:
                    position += 8
                    continue
                plain_from = position + 8
            byte = data[position]
            kind = kinds[byte]
            position += 1
            if kind == 2:
                reference = None
                if byte == ord("&") and has_references:
                    reference = reference_at(data, position - 1, end, in_attribute)
                if reference is not None:
                    self.length, self.is_spaced = length, is_spaced
                    self._copy(buffers.view(reference.meaning), 0, len(reference.meaning), False, False)
                    position, length, is_spaced = position - 1 + reference.size, self.length, self.is_spaced
                    continue
                size = 2 if byte == 0xC2 else 3 if byte > 0xC2 else 1
                character = _character(data, position - 1, size) if position - 1 + size <= end else 0xFFFD
                if character in (0, 0xFEFF):
                    position += size - 1
                    continue
                kind = 0
                if _is_space(character):
                    byte, kind, position = 32, 1, position + size - 1
            buffer[length] = shown[byte]
            length += 1 - (kind & is_spaced)  # no branch: words are too short to predict their ends
            is_spaced = kind
        self.length, self.is_spaced = length, is_spaced

    def _add_break(self, token: int, breaks: int) -> None:
        self._reserve(2)
        code = self.tape.codes[token] % codes.END
        if breaks == _ONE_LINE or (breaks == _PARAGRAPHS and code in (codes.TD, codes.TH)):
            if not self.is_spaced:
                self.buffer[self.length] = ord(" ")
                self.length += 1
                if self.places is not None:
                    self.places.append((self.tape.starts[token], self.tape.starts[token]))
        else:
            before = self._trim()
            is_line = codes.FLAGS[code] & codes.LINE and (before == 0 or (before == 1 and code != codes.BR))
            if self.length:
                self.buffer[self.length] = self.buffer[self.length + 1] = ord("\n")
                self.length += 1 if is_line or breaks == _PIECES else 2
        self.is_spaced = True

    def _trim(self) -> int:
        """Drop the white space at the end; returns how many line breaks it had."""
        count = 0
        while self.length and self.buffer[self.length - 1] in b" \n":
            self.length -= 1
            count += self.buffer[self.length] == ord("\n")
        return count

    def take(self) -> str:
        self._trim()
        length, self.length, self.is_spaced = self.length, 0, True
        return buffers.decode(self.buffer, 0, length) if length else ""


_NO_MEMORY = bytearray()


def _is_plain(word: int, is_spaced: int) -> bool:
    """Are these eight bytes shown as they are: ASCII, with no control, no `&` and no space after a space?"""
    high, low = 128 * _ONES, 127 * _ONES
    spaces = ~(((word ^ 32 * _ONES) & low) + low) & high
    others = word | word - 32 * _ONES | (word ^ ord("&") * _ONES) - _ONES
    return not (others & high | spaces & (spaces << 8 | is_spaced << 7))


def _character(data: bytes, start: int, size: int) -> int:
    """The character of a UTF-8 sequence of up to three bytes."""
    character = data[start] & (0x7F if size == 1 else 0x7F >> size)
    for position in range(start + 1, start + size):
        if data[position] >> 6 != 2:
            return 0xFFFD
        character = character << 6 | data[position] & 0x3F
    return character


def _is_space(character: int) -> bool:
    """As `str.isspace`, beyond ASCII."""
    return 0x2000 <= character <= 0x200A or character in (
        0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000,
    )  # fmt: skip


def visible_text(tape: Tape, start: int = 0, end: int | None = None, breaks: int = ONE_LINE) -> str:
    """The text between two offsets, of which the first lies in no tag."""
    writer = Writer(tape)
    writer.add(tape.cursor(start), tape.end if end is None else tape.cursor(end), breaks)
    return writer.take()


def plain_text(tape: Tape, start: int, end: int, in_attribute: bool = False) -> str:
    """The text of a stretch in which nothing is a tag."""
    writer = Writer(tape)
    writer.add_source(min(max(start, 0), tape.size), max(min(end, tape.size), 0), in_attribute)
    return writer.take()


def attribute_text(tape: Tape, start: int, end: int) -> str:
    return plain_text(tape, start, end, True)


def text_places(tape: Tape, start: int, end: int, in_attribute: bool = False) -> tuple[list[int], list[int]]:
    """For each character of the text between two offsets, where it starts and where it ends in the source."""
    known = tape.cache.places
    if (start, end, in_attribute) not in known:
        writer = Writer(tape)
        places: list[tuple[int, int]] = []
        writer.places = places
        if in_attribute:
            writer.add_source(min(max(start, 0), tape.size), max(min(end, tape.size), 0), True)
        else:
            writer.add(tape.cursor(start), tape.cursor(end), ONE_LINE)
        del places[len(writer.take()) :]
        known[start, end, in_attribute] = [place[0] for place in places], [place[1] for place in places]
    return known[start, end, in_attribute]
