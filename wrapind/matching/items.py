"""A delimiter's items, each of which tests what stands at a cursor: a tag, some words, or white space."""

from __future__ import annotations

from itertools import groupby

from wrapind import buffers
from wrapind.errors import WrapindError
from wrapind.pages import codes, scanner, text
from wrapind.pages.tape import Tape
from wrapind.rules.notation import ANY_TAG, LITERAL_STAR, Class, Segment, Tag, Words, split_plurals

# Bytes that UTF-8 never has stand for `*` in an attribute's value, and for the endings `(s)` and `(es)`.
_STAR, _S, _ES = 0xFF, 0xFE, 0xFD
_SHORTEST_CLUE = 4
# Tags that a page may leave out, and that a browser adds when it saves the page, before these start tags.
_IMPLIED = {
    "td": ("/td", "/th"),
    "th": ("/td", "/th"),
    "tr": ("/td", "/th", "/tr", "tbody"),
    "dd": ("/dd", "/dt"),
    "dt": ("/dd", "/dt"),
    "li": ("/li",),
    "p": ("/p",),
    "option": ("/option",),
}


class Clue:
    """The pairs of letters of a literal. Looking at a few bytes rules out most stretches that lack it."""

    def __init__(self, literal: bytes) -> None:
        self.stride = len(literal) - 1
        self.memory = bytearray(1024)
        self.pairs = buffers.writable(self.memory, 0)
        for index in range(self.stride):
            self.pairs[(literal[index] & 31) << 5 | literal[index + 1] & 31] = 1

    def may_be_in(self, data: bytes, start: int, end: int) -> bool:
        position = start + self.stride
        while position < end:
            if self.pairs[(data[position - 1] & 31) << 5 | data[position] & 31]:
                return True
            position += self.stride
        return False


def _clue(texts: list[str]) -> Clue | None:
    runs = [
        "".join(run) for each in texts for is_plain, run in groupby(each, _is_written_plainly) if is_plain
    ]
    longest = max(runs, key=len, default="")
    return Clue(longest.encode()) if len(longest) >= _SHORTEST_CLUE else None


def _is_written_plainly(character: str) -> bool:
    """Pages do not write this character as a reference, and in a rule it stands for itself."""
    return character.isascii() and character not in "&<>\"' *"


class Item:
    def __init__(self) -> None:
        self.following: Item | None = None
        self.follows_gap = False
        """White space and comments before it do not count."""
        self.implied = b""
        """Nor do tags with these codes."""
        self.clue: Clue | None = None
        self.is_start_tag = False
        self.code = self.initial = 0
        """The code of the tag, or the first byte of the words, where there is just one."""

    def match(self, tape: Tape, cursor: int, limit: int) -> int:
        """The cursor after it, or 0."""
        raise NotImplementedError


class TagItem(Item):
    def __init__(self, tag: Tag) -> None:
        Item.__init__(self)
        self.name = tag.name.encode()
        self.is_any = tag.name == ANY_TAG
        self.code = 0 if self.is_any else _code(("/" if tag.closing else "") + tag.name)
        self.is_start_tag = not tag.closing
        self.implied = bytes(map(_code, () if tag.closing else _IMPLIED.get(tag.name, ())))
        attributes = () if tag.closing or self.is_any else tag.attributes
        self.tests = [AttributeTest(name, value) for name, value in attributes]
        self.clue = _clue([value or name for name, value in attributes])

    def match(self, tape: Tape, cursor: int, limit: int) -> int:
        token = cursor >> 32
        if tape.before(token) != cursor or tape.ends[token] > limit & 0x7FFFFFFF:
            return 0
        if self.is_any:
            if tape.codes[token] < (codes.OTHER if self.is_start_tag else codes.END):
                return 0
        elif not tape.is_named(token, self.code, self.name):
            return 0
        for test in self.tests:
            if not test.holds(tape, token):
                return 0
        return tape.after(token)


def _code(name: str) -> int:
    return codes.code_of(name.removeprefix("/")) + codes.END * name.startswith("/")


class AttributeTest:
    def __init__(self, name: str, value: str | None) -> None:
        self.name = name.encode()
        self.is_class = name == "class"
        wanted = [] if value is None else value.split() if self.is_class else [" ".join(value.split())]
        self.wanted = [
            each.encode().lower().replace(b"*", bytes([_STAR])).replace(LITERAL_STAR.encode(), b"*")
            for each in wanted
        ]

    def holds(self, tape: Tape, token: int) -> bool:
        value, data = tape.attribute(token, self.name), tape.view
        if not value:
            return False
        for wanted in self.wanted:
            start, end = value >> 32, value & 0x7FFFFFFF
            while end > start and codes.IS_SPACE[data[end - 1]]:
                end -= 1
            while True:
                while start < end and codes.IS_SPACE[data[start]]:
                    start += 1
                stop = start if self.is_class else end
                while stop < end and not codes.IS_SPACE[data[stop]]:
                    stop += 1
                if _fits(buffers.view(wanted), len(wanted), data, start, stop):
                    break
                if stop == end:
                    return False
                start = stop
        return True


def _fits(wanted: bytes, size: int, data: bytes, position: int, end: int) -> bool:
    """Is this stretch the wanted value? Only the last `*` is ever tried again."""
    index, after_star, retry = 0, 0, 0
    while position < end:
        step = _common_length(wanted, index, size, data, position, end)
        index, position, step = index + step, position + step, 0
        if position == end:
            break
        if index < size:
            if wanted[index] == _STAR:
                index = after_star = index + 1
                retry = position
                if index == size:
                    return True
                continue
            step = _step(wanted, index, size, data, position, end)
            while (
                step
                and wanted[index] == ord(" ")
                and position + 1 < end
                and codes.IS_SPACE[data[position + 1]]
            ):
                position += 1
        if step:
            index, position = index + (step >> 32), position + (step & 0x7FFFFFFF)
        elif after_star:
            index, retry = after_star, retry + 1
            position = retry
        else:
            return False
    while index < size and wanted[index] == _STAR:
        index += 1
    return index == size


def _common_length(wanted: bytes, index: int, size: int, data: bytes, position: int, end: int) -> int:
    """How many bytes are plainly the same, and so need no `_step` each."""
    length, most, lower = 0, min(size - index, end - position), codes.LOWER
    while length < most and ord("&") < wanted[index + length] == lower[data[position + length]] < _ES:
        length += 1
    return length


def _step(wanted: bytes, index: int, size: int, data: bytes, position: int, end: int) -> int:
    """How many wanted bytes, shifted by 32 bits, the next so many of the page stand for; 0 if they differ."""
    byte = wanted[index]
    if data[position] == ord("&") and (byte >= 128 or byte in b"&<>\"'"):
        reference = text.reference_at(data, position, end, False)
        if reference is not None and not (
            reference.size <= size - index and scanner.is_same(wanted, index, data, position, reference.size)
        ):
            is_meant = reference.meaning and scanner.is_at(wanted, index, size, reference.meaning)
            if is_meant:
                return buffers.widened(len(reference.meaning)) << 32 | reference.size
    if codes.LOWER[data[position]] == byte or (byte == ord(" ") and codes.IS_SPACE[data[position]]):
        return buffers.widened(1) << 32 | 1
    return 0


class WordsItem(Item):
    def __init__(self, words: str, is_first: bool, is_last: bool) -> None:
        Item.__init__(self)
        parts = split_plurals(words)
        self.wanted = b"".join(
            [bytes([_S + 1 - len(part)]) if i % 2 else part.encode().lower() for i, part in enumerate(parts)]
        )
        self.initial = self.wanted[0]
        self.clue = _clue([parts[0].split(" ")[0]])
        edge = words[len(words) - 1]
        self.starts_word = is_first and words[0].isascii() and words[0].isalnum()
        self.ends_word = is_last and ((edge.isascii() and edge.isalpha()) or not parts[len(parts) - 1])
        self.ends_number = is_last and edge.isdigit()

    def match(self, tape: Tape, cursor: int, limit: int) -> int:
        data, wanted, size, index = tape.view, buffers.view(self.wanted), len(self.wanted), 0
        position = cursor & 0x7FFFFFFF
        if (
            self.starts_word
            and position
            and (_is_letter(data[position - 1]) or _is_digit(data[position - 1]))
        ):
            return 0
        while index < size:
            position, end = cursor & 0x7FFFFFFF, min(tape.starts[cursor >> 32], limit & 0x7FFFFFFF)
            step = buffers.widened(1) << 32
            if wanted[index] == ord(" "):
                cursor = pass_gap(tape, cursor, limit, b"")
            elif wanted[index] == _S:
                step += scanner.is_at(data, position, end, b"s") + 3 * scanner.is_at(
                    data, position, end, b"(s)"
                )
            elif wanted[index] == _ES:
                step += 2 * scanner.is_at(data, position, end, b"es")
                step += 4 * scanner.is_at(data, position, end, b"(es)")
            else:
                step = _step(wanted, index, size, data, position, end) if position < end else 0
                if not step:
                    return 0
                length = _common_length(
                    wanted, index + (step >> 32), size, data, position + (step & 0x7FFFFFFF), end
                )
                step += length << 32 | length
            index, cursor = index + (step >> 32), cursor + (step & 0x7FFFFFFF)
        position = cursor & 0x7FFFFFFF
        if position < limit & 0x7FFFFFFF and (
            (self.ends_word and _is_letter(data[position]))
            or (self.ends_number and _is_digit(data[position]))
        ):
            return 0
        return cursor


def _is_letter(byte: int) -> bool:
    return ord("a") <= byte | 32 <= ord("z")


def _is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


class SpaceItem(Item):
    """The white space that matters in preformatted text: a line's end, or a gap of two spaces or a tab."""

    def __init__(self, name: str, is_first: bool) -> None:
        if name not in ("Newline", "Gap"):
            raise WrapindError(f"a delimiter takes {{Newline}} and {{Gap}}; {{{name}}} goes in `pattern`")
        Item.__init__(self)
        self.is_newline = name == "Newline"
        self.is_first = is_first

    def match(self, tape: Tape, cursor: int, limit: int) -> int:
        data, end = tape.view, min(tape.starts[cursor >> 32], limit & 0x7FFFFFFF)
        start = position = cursor & 0x7FFFFFFF
        if self.is_first and start and data[start - 1] in b" \t":
            return 0
        while position < end and data[position] in b" \t":
            position += 1
        if not self.is_newline:
            is_gap = position - start > 1 or (position > start and data[start] == ord("\t"))
            return cursor + position - start if is_gap else 0
        position += position < end and data[position] == ord("\r")
        return cursor + position + 1 - start if position < end and data[position] == ord("\n") else 0


def pass_gap(tape: Tape, cursor: int, limit: int, implied: bytes) -> int:
    """The cursor after white space, comments and the tags with these codes."""
    data, last = tape.view, limit & 0x7FFFFFFF
    while True:
        token, position = cursor >> 32, cursor & 0x7FFFFFFF
        end = min(tape.starts[token], last)
        while position < end:
            size = codes.IS_SPACE[data[position]]
            if not size and data[position] == 0xC2:
                size = 2 * (position + 1 < end and data[position + 1] == 0xA0)
            elif data[position] == ord("&"):
                reference = text.reference_at(data, position, end, False)
                size = reference.size if reference is not None and reference.meaning == b"\xc2\xa0" else 0
            if not size:
                return token << 32 | position
            position += size
        code = tape.codes[token]
        is_implied = buffers.find_byte(buffers.view(implied), code, 0, len(implied)) < len(implied)
        if position >= last or tape.ends[token] > last or not (code == codes.COMMENT or is_implied):
            return token << 32 | position
        cursor = tape.after(token)


def chained(segment: Segment) -> Item:
    """The first of a segment's items, each of which knows the next."""
    parts: list[Tag | Words | Class] = []
    for part in segment:
        implied = _IMPLIED.get(part.name, ()) if isinstance(part, Tag) and not part.closing else ()
        while len(parts) > 1 and _written(parts[len(parts) - 1]) in implied:
            parts.pop()
        parts.append(part)
    items: list[Item] = []
    for index, part in enumerate(parts):
        item: Item
        if isinstance(part, Tag):
            item = TagItem(part)
        elif isinstance(part, Words):
            item = WordsItem(part.text, index == 0, index == len(parts) - 1)
        else:
            item = SpaceItem(part.name, index == 0)
        if index:
            previous = items[index - 1]
            previous.following = item
            item.follows_gap = not isinstance(part, Class) and not isinstance(previous, SpaceItem)
        items.append(item)
    return items[0]


def _written(part: Tag | Words | Class) -> str:
    return "/" * part.closing + part.name if isinstance(part, Tag) and not part.attributes else ""
