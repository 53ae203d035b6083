"""Labels that are written into the text itself: inline tags and CoNLL columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby
from pathlib import Path

from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage, Span
from wrapind.pages.page import Page, read_file

INLINE_SUFFIXES = (".txt", ".xml", ".sgml")
_TAG = re.compile(r"<(/?)([^\W\d][\w.-]*+)(?:\s++[\w:-]++\s*+=\s*+(?:\"[^\"<]*+\"|'[^'<]*+'))*\s*+>")
_DOCUMENT = re.compile(r"<(doc|document)(?:\s[^<>]*+)?>", re.IGNORECASE)
_PROLOGUE = re.compile(r"\A\s*+<\?xml[^<>]*+>\s*+")
_CONLL_TAG = re.compile(r"O|([BIESLU])[-_](.+)")
_CONLL_DOCUMENT = "-DOCSTART-"


def read_inline(path: Path) -> list[LabelledPage]:
    """Texts such as `<speaker>Ada</speaker> at <time>noon</time>`, from a file or a folder of files.

    A file is one text, or holds several in `<doc>` elements. A name that is never closed, like `<BR>`, is
    text. Entities are decoded in .xml and .sgml files only.
    """
    files = inline_files(path) if path.is_dir() else [path]
    sources = {file: _without_root(_PROLOGUE.sub("", _read(file))) for file in files}
    fields = {tag[2] for source in sources.values() for tag in _TAG.finditer(source) if tag[1]}
    pages = [page for file, source in sources.items() for page in _inline_pages(file, source, fields)]
    if not any(page.spans for page in pages):
        raise WrapindError(
            f"{path} has no labels; put tags around each value, as in <speaker>Ada</speaker>. "
            "If it holds your pages, name the labels file in its place and the pages after that."
        )
    return pages


def inline_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix.lower() in INLINE_SUFFIXES)


def _read(path: Path) -> str:
    return read_file(path).source()


def _without_root(source: str) -> str:
    """An element around the whole text and its values is no value itself."""
    root = _TAG.match(source)
    if not root or _DOCUMENT.match(source):
        return source
    inner, closed, rest = source[root.end() :].partition(f"</{root[2]}>")
    return inner if closed and not rest.strip() and "</" in inner else source


def _inline_pages(path: Path, source: str, fields: set[str]) -> Iterator[LabelledPage]:
    openings = list(_DOCUMENT.finditer(source))
    if not openings:
        yield _untagged(path, str(path), source, 1, fields)
    line, counted = 1, 0
    for number, opening in enumerate(openings, 1):
        line, counted = line + source.count("\n", counted, opening.end()), opening.end()
        limit = openings[number].start() if number < len(openings) else len(source)
        if (end := source.find(f"</{opening[1]}>", counted, limit)) < 0:
            raise WrapindError(f"{path}, line {line}: <{opening[1]}> is not closed; add </{opening[1]}>")
        yield _untagged(path, f"{path}#{number}", source[counted:end], line, fields)


def _untagged(path: Path, name: str, source: str, line: int, fields: set[str]) -> LabelledPage:
    def fault(tag: re.Match[str], problem: str) -> WrapindError:
        at = line + source.count("\n", 0, tag.start())
        return WrapindError(f"{path}, line {at}: {problem}")

    decode = str if path.suffix.lower() == ".txt" else unescape
    parts, spans = [], []
    length = position = start = 0
    opened: re.Match[str] | None = None
    for tag in (tag for tag in _TAG.finditer(source) if tag[2] in fields):
        parts.append(decode(source[position : tag.start()]))
        length, position = length + len(parts[-1]), tag.end()
        if opened and tag[1] and tag[2] == opened[2]:
            spans.append(Span(start, length, tag[2]))
            opened = None
        elif opened:
            raise fault(tag, f"{tag[0]} comes inside {opened[0]}; values cannot overlap, so close it first")
        elif tag[1]:
            raise fault(tag, f"{tag[0]} closes nothing; put <{tag[2]}> before the value")
        else:
            opened, start = tag, length
    if opened:
        raise fault(opened, f"{opened[0]} is not closed; put </{opened[2]}> after the value")
    return _labelled("".join([*parts, decode(source[position:])]), spans, name, f"{path}, line {line}")


def _labelled(text: str, spans: list[Span], name: str, where: str) -> LabelledPage:
    return LabelledPage(Page(text, name, is_text=True), complete=True, spans=spans, where=where)


def read_conll(path: Path) -> list[LabelledPage]:
    """A token a line with its tag (IOB1, BIO, BIOES or BILOU) in the last column; blank lines end sentences.

    Each sentence is a text, unless `-DOCSTART-` lines group them. Tokens are joined by spaces.
    """
    lines = [(number, line.split()) for number, line in enumerate(re.split(r"\r\n?|\n", _read(path)), 1)]
    lines = [line for line in lines if not _is_comment(line[1])]
    grouped = any(columns[:1] == [_CONLL_DOCUMENT] for _, columns in lines)
    pages = []
    for between, document in groupby(
        lines, lambda line: line[1][:1] == [_CONLL_DOCUMENT] if grouped else not line[1]
    ):
        if not between and (page := _conll_page(path, list(document))):
            pages.append(page)
    if not any(page.spans for page in pages):
        raise WrapindError(
            f"{path} has no labels; write a token and its tag on each line, as in `Ada B-speaker`"
        )
    return pages


def _is_comment(columns: list[str]) -> bool:
    return bool(columns) and columns[0].startswith("#") and not _CONLL_TAG.fullmatch(columns[-1])


def _conll_page(path: Path, lines: list[tuple[int, list[str]]]) -> LabelledPage | None:
    text, gap, going_on = "", "", None
    spans: list[Span] = []
    for number, columns in lines:
        if not columns:
            gap, going_on = "\n" if text else "", None
            continue
        if len(columns) < 2 or not (tag := _CONLL_TAG.fullmatch(columns[-1])):
            raise WrapindError(
                f"{path}, line {number}: {' '.join(columns)[:60]!r} is not a token and its tag. "
                "Put spaces or a tab between the columns, and O, B-name or I-name in the last."
            )
        start = len(text) + len(gap)
        text += gap + columns[0]
        role, field = tag.groups()
        if field:
            if field == going_on and role in "IEL":
                start = spans.pop().start
            spans.append(Span(start, len(text), field))
        gap, going_on = " ", field if role in ("B", "I") else None
    if not text:
        return None
    first = next(number for number, columns in lines if columns)
    return _labelled(text, spans, f"{path}:{first}", f"{path}, line {first}")
