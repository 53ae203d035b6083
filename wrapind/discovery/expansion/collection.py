"""What the pages hold: for each context, the mentions that it brackets and the pages that they are on."""

from __future__ import annotations

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, TypeAlias

from wrapind.discovery.expansion.mentions import Context, key_of, mentions_of
from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.pages.tape import Tape
from wrapind.pages.tree import Tree

Bracketed: TypeAlias = dict[str, list[int]]
"""The key of each mention, and the numbers of its pages."""
_COMPANIONS = 15


class Collection:
    """Only pages with a seed are parsed at first; the others wait on disk until the contexts are known."""

    def __init__(self, seeds: list[str], problems: list[str]) -> None:
        self.seeds = list(dict.fromkeys(map(key_of, seeds)))
        self.problems = problems
        self.names: list[str] = []
        self.contexts: dict[Context, Bracketed] = defaultdict(dict)
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._hints = list(map(_hint, seeds))

    def read(self, pages: Iterable[Page]) -> None:
        with TemporaryFile() as waiting:
            for page in pages:
                try:
                    tape = Tape(_as_html(page))
                except PageError as error:
                    self.problems.append(f"{page.name}: skipped: {error}")
                    continue
                self.names.append(page.name)
                if any(map(tape.data.lower().__contains__, self._hints)):
                    self._add(len(self.names) - 1, tape, None)
                else:
                    pickle.dump((len(self.names) - 1, tape.data), waiting)
            wanted = {context: context.literals() for context in self._spread_over_pages()}
            begun = set()
            for number, data in _stored(waiting) if wanted else ():
                if any(words and all(word in data for word in words) for words in wanted.values()):
                    self._add(number, Tape(data), wanted.__contains__)
                    begun.add(number)
            companions = self._companions()
            for number, data in _stored(waiting) if companions else ():
                if any(map(data.lower().__contains__, companions)):
                    is_new = (lambda context: context not in wanted) if number in begun else None
                    self._add(number, Tape(data), is_new)

    def _companions(self) -> list[bytes]:
        """Hints of the likeliest members, whose pages may have lists that they can vouch for."""
        votes: Counter[str] = Counter()
        for bracketed in self.contexts.values():
            if (count := sum(seed in bracketed for seed in self.seeds)) > 1:
                votes.update(dict.fromkeys(bracketed, 1000 * count // len(bracketed)))
        best = [key for key, _ in votes.most_common(_COMPANIONS) if key not in self.seeds]
        return [hint for key in best if len(hint := _hint(next(iter(self.spellings[key])))) > 3]

    def _spread_over_pages(self) -> Iterator[Context]:
        """The contexts that hold other members on other pages, as a template's field does."""
        for context, bracketed in self.contexts.items():
            pages = {frozenset(bracketed[seed]) for seed in self.seeds if seed in bracketed}
            is_menu = len(set(map(tuple, bracketed.values()))) == 1 and len(bracketed) > 3
            if pages and not is_menu:
                yield context

    def _add(self, number: int, tape: Tape, only: Callable[[Context], bool] | None) -> None:
        for context, text in mentions_of(Tree(tape)):
            if only is None or only(context):
                pages = self.contexts[context].setdefault(key := key_of(text), [])
                if number not in pages[-1:]:
                    pages.append(number)
                    self.spellings[key][text] += 1


def _hint(text: str) -> bytes:
    """Entities and accents spell a name in many ways, but leave its longest plain word alone."""
    word: bytes = max(re.findall(rb"[a-z0-9]*", text.lower().encode()), key=len)
    return word


def _as_html(page: Page) -> bytes:
    """Each line of a plain text counts as a paragraph."""
    data = page.utf8()
    if not page.is_text:
        return data
    return b"<p>" + data.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b"\n", b"<p>")


def _stored(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)
