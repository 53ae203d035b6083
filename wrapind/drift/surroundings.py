"""What stands around a value: its label, its unit and the words of its markup. Nothing here parses a page."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from wrapind.matching.fields import IN_ATTRIBUTE, IN_SCRIPT, IN_TEXT, Found
from wrapind.matching.places import byte_span
from wrapind.pages.tables import Grid, grid_around
from wrapind.pages.tape import Tape
from wrapind.pages.text import plain_text, visible_text

_REACH = 600
_LONGEST_LABEL = 40
_TEXT_RUN = re.compile(rb">([^<>]*[^<>\s][^<>]*)(?=<|\Z)")
_HEADING_END = re.compile(rb"</(?:th|dt|label)\b")
_ROW_BREAK = re.compile(rb"<(?:tr|li)\b")
_GROUPED = re.compile(r"(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,]*\d)")
_UNIT = re.compile(r"\s*([^\W\d_]{2,20})")
_NAMING = re.compile(
    rb"""\b(?:class|id|itemprop|property|name|rel|aria-label|data-[\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
)
_START_TAG = re.compile(rb"<([a-zA-Z][^\s/>]*)([^>]*)")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|[^\x00-\x7f\W\d]{2,}")
_STRIKING = re.compile(rb"<(?:del|s|strike)(?:\s[^<>]*)?>|line-through[^<>]*>")
_STRUCK = re.compile(rb"(?:%b)(?:[^<]|<[^/])*\Z" % _STRIKING.pattern)
_BLOCK_EDGE = re.compile(rb"</?(?:t[dhr]|li|[uo]l|div|p|br|h\d|d[dlt]|article|section|header|nav|main)\b")
_TELLING_TAGS = (b"h1", b"h2", b"h3", b"time", b"title", b"img", b"cite", b"address")


def words_of(text: str) -> list[str]:
    """`releaseDates` and `release-date` both give "release" and "date"."""
    words = (word.lower() for word in (_WORD.findall(text) if text.isascii() else _unicode_words(text)))
    return list(
        dict.fromkeys(w[:-1] if len(w) > 3 and w.endswith("s") and w[-2] != "s" else w for w in words)
    )


def _unicode_words(text: str) -> Iterator[str]:
    for word in re.findall(r"[^\W\d_]{2,}", text):
        yield from _WORD.findall(word) if word.isascii() else [word]


def _own_text(tape: Tape, found: Found) -> tuple[str, str]:
    """What comes before and after the value in the text that it was cut from."""
    if found.kind != IN_TEXT or found.end - found.start > 4 * _REACH:
        return "", ""
    text = visible_text(tape.data[found.start : found.end])
    return text[: found.offset].strip(), text[found.offset + len(found.value) :]


def text_before(tape: Tape, found: Found, floor: int = 0) -> tuple[str, bool]:
    """The nearest text before the value, and whether it is set off as a label."""
    text, is_heading = _own_text(tape, found)[0], False
    if not text and found.kind == IN_TEXT:
        start = max(found.start - _REACH, floor)
        for run in reversed(list(_TEXT_RUN.finditer(tape.folded, start, found.start))):
            if b"\x01" in run[1]:
                continue
            text = plain_text(tape.data[run.start(1) : run.end(1)]) + text
            if any(map(str.isalnum, text)):
                between = tape.folded[run.end(1) : found.start]
                is_heading = bool(_HEADING_END.search(between))
                if _ROW_BREAK.search(between) and not (b"<ul" in between or b"<ol" in between):
                    return "", False
                break
    is_label = is_heading or text.endswith((":", "："))
    return " ".join(text.rstrip(":： ").split()[-4:])[-_LONGEST_LABEL:], is_label


def is_struck(tape: Tape, found: Found) -> bool:
    """Crossed out, as an old price is."""
    if found.kind != IN_TEXT or not _STRIKING.search(tape.folded, max(found.start - 250, 0), found.end):
        return False
    start = (byte_span(tape, found) or (found.start,))[0]
    return bool(_STRUCK.search(tape.folded, max(start - 250, 0), start))


def prefix_of(tape: Tape, found: Found, floor: int) -> str | None:
    """A label, or words on the value's own line that may serve as one: "Last updated"."""
    text, is_label = text_before(tape, found, floor)
    if not words_of(text) or any(map(str.isdigit, text)):
        return None
    if is_label or _own_text(tape, found)[0]:
        return text
    runs = list(_TEXT_RUN.finditer(tape.folded, max(found.start - _REACH, floor), found.start))
    return text if runs and not _BLOCK_EDGE.search(tape.folded, runs[-1].end(), found.start) else None


def unit_after(tape: Tape, found: Found, limit: int) -> str | None:
    """The word that follows a number: "points", "bedrooms"."""
    if found.kind != IN_TEXT or not found.value[-1:].isdigit():
        return None
    text = _own_text(tape, found)[1]
    if not text.strip():
        source = tape.data[found.end : min(found.end + 120, limit)]
        text = visible_text(re.split(rb"(?i)</?(?:t[dhr]|li|div|p|br|h\d|d[dt])\b", source)[0])
    word = _UNIT.match(text)
    return word[1].lower() if word and not text[word.end() :].startswith(":") else None


def whole_number(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened where it cuts a number such as 2,058 at a thousands mark."""
    for number in _GROUPED.finditer(text):
        if number.start() <= start < end <= number.end():
            return number.span()
    return start, end


def cut_number(tape: Tape, found: Found) -> str | None:
    """The number that the value is only a part of, if it is."""
    if not found.value.isdigit() or found.kind != IN_TEXT:
        return None
    before, after = _own_text(tape, found)
    text = before + " " * (found.offset > len(before)) + found.value + after
    start, end = whole_number(text, found.offset, found.offset + len(found.value))
    return text[start:end] if end - start > len(found.value) else None


def header_above(tape: Tape, position: int) -> str | None:
    """The header of the table column that this position lies in."""
    grid = grid_around(tape, position)
    if grid and _header_line(grid) < 0 and len(grid.lines) < 3:  # a small table that lays out one cell
        position = tape.folded.rfind(b"<table", 0, grid.spans[0][0])
        grid = grid_around(tape, position)
    if not grid:
        return None
    line = bisect_right(grid.spans, (position, len(tape.data))) - 1
    cells = grid.lines[line] if line > 0 else []
    place = next((i for i, c in enumerate(cells) if c and c.start <= position <= c.inner_end), None)
    header = _header_line(grid)
    cell = grid.cell(header, place) if place is not None and 0 <= header < line else None
    return grid.text(cell).rstrip(": ")[:_LONGEST_LABEL] or None if cell else None


def _header_line(grid: Grid) -> int:
    """The last of the leading lines of `<th>`, or else a first line of words whose markup stands out."""
    key = (_header_line, grid.spans[0][0])
    if key not in grid.tape.cache:
        lines = [(i, cells) for i, line in enumerate(grid.lines[:4]) if len(cells := set(line) - {None}) > 1]
        headed = [i for i, cells in lines if 2 * sum(bool(c and c.is_heading) for c in cells) > len(cells)]
        if not headed and len(lines) > 1 and len(grid.lines) > 2:
            texts = [grid.text(cell) for cell in lines[0][1] if cell]
            first = grid.tape.folded[slice(*grid.spans[lines[0][0]])]
            is_plain = all(len(text) < 25 and not any(map(str.isdigit, text)) for text in texts)
            if is_plain and re.search(rb"<(?:b|strong)\b|head|bold|sort|bgcolor", first):
                headed = [lines[0][0]]
        grid.tape.cache[key] = headed[-1] if headed else -1
    line: int = grid.tape.cache[key]
    return line


def label_of(tape: Tape, found: Found, floor: int, is_list: bool) -> str | None:
    """What the page calls the value: the label before it or, in a list, the header above it."""
    text, is_label = text_before(tape, found, floor)
    if is_label and text:
        return text
    is_in_row = is_list and tape.folded.find(b"<td", floor, found.start) >= 0
    return header_above(tape, found.start) if is_in_row and found.kind in (IN_TEXT, IN_ATTRIBUTE) else None


def words_near(tape: Tape, found: Found, floor: int = 0) -> list[str]:
    """From the last few tags before the value, nearest first, and from the text on either side."""
    if found.kind not in (IN_TEXT, IN_ATTRIBUTE):
        at = (
            tape.data.find(found.value[:30].encode(), found.start, found.end)
            if found.kind == IN_SCRIPT
            else -1
        )
        key = re.search(rb"([\w-]+)\W{1,6}$", tape.data[max(at - 50, 0) : max(at, 0)])
        return words_of(key[1].decode()) if key else []
    end = found.start if found.kind == IN_TEXT else tape.folded.find(b">", found.end) + 1
    start = max(found.start - _REACH, floor)
    texts = [run.end() for run in _TEXT_RUN.finditer(tape.folded, start, found.start)]
    words: list[str] = []
    for tag in reversed(list(_START_TAG.finditer(tape.data, max([start, *texts[-2:-1]]), end))[-3:]):
        words += [tag[1].lower().decode()] if tag[1].lower() in _TELLING_TAGS else []
        names = b" ".join(b"".join(value) for value in _NAMING.findall(tag[2]) if len(b"".join(value)) < 80)
        words += words_of(names.decode(errors="replace"))[:5]
    before, after = text_before(tape, found, floor)[0], _own_text(tape, found)[1]
    return list(dict.fromkeys([*words_of(before)[-2:], *words_of(after[:30])[:2], *words]))
