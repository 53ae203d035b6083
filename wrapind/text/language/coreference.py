"""Texts with each pronoun replaced by the name that it stands for, so that any tagger can find that name."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from wrapind.errors import WrapindError
from wrapind.rules.text import TextRules
from wrapind.text.grammar import parser
from wrapind.text.language.pronouns import SEXES, Discourse
from wrapind.text.passages import passages

_Change = tuple[int, int, str]


class Resolved:
    """`text` has names for pronouns; `written` is what it was made from."""

    def __init__(self, written: str, changes: Sequence[_Change], short_names: Sequence[_Change]) -> None:
        self.written = written
        self._short_names = {(start, end): name for start, end, name in short_names}
        self._edges: tuple[list[int], list[int]] = [0], [0]
        """In each of the two texts: 0, and then the start and end of each change."""
        old, new = self._edges
        pieces = []
        for start, end, name in changes:
            pieces += [written[old[-1] : start], name]
            new += [at := new[-1] + start - old[-1], at + len(name)]
            old += [start, end]
        self.text = "".join([*pieces, written[old[-1] :]])

    def as_written(self, start: int, end: int) -> tuple[int, int]:
        """A stretch of `text` in `written`. Any part of a name goes back to the whole pronoun."""
        return _carried(start, end, self._edges[1], self._edges[0])

    def as_resolved(self, start: int, end: int) -> tuple[int, int]:
        return _carried(start, end, *self._edges)

    def value(self, start: int, end: int) -> str:
        """A stretch of `text`; if that is a short name, the fullest one."""
        return self._short_names.get(self.as_written(start, end)) or self.text[start:end]


def _carried(start: int, end: int, source: list[int], target: list[int]) -> tuple[int, int]:
    first, last = bisect_right(source, start) - 1, max(bisect_left(source, end) - 1, 0)
    return (
        target[first] if first % 2 else start + target[first] - source[first],
        target[last + 1] if last % 2 else end + target[last] - source[last],
    )


def resolved(texts: Sequence[str], rules: TextRules) -> list[Resolved]:
    if not (rules.spacy and rules.coreference):
        raise WrapindError("`coreference` needs a parser; name a pipeline under `spacy`")
    places = [
        (number, start, text[start:end]) for number, text in enumerate(texts) for start, end in passages(text)
    ]
    changes: list[list[_Change]] = [[] for _ in texts]
    short_names: list[list[_Change]] = [[] for _ in texts]
    for (number, origin, passage), words in zip(
        places, parser(rules.spacy, entities=True)([place[2] for place in places])
    ):
        discourse = Discourse(passage, words)
        spelled = [passage[slice(*discourse.place(name))] for name in discourse.names]
        for pronoun, name in _antecedents(discourse, rules):
            word = words[pronoun]
            ending = "'s" * (word.tag == "PRP$" or discourse.spelled(pronoun).lower() in ("his", "hers"))
            changes[number].append((origin + word.start, origin + word.end, spelled[name] + ending))
        for mention, fullest in zip(discourse.names, discourse.fullest):
            start, end = discourse.place(mention)
            short_names[number].append((origin + start, origin + end, spelled[fullest]))
    return list(map(Resolved, texts, changes, short_names))


def _antecedents(discourse: Discourse, rules: TextRules) -> Iterator[tuple[int, int]]:
    known: dict[int, int] = {}
    for index, word in enumerate(discourse.words):
        name, spelled = None, discourse.spelled(index)
        if word.pos == "pron" and not spelled.isupper():
            if spelled.lower() in SEXES:
                name = discourse.person(index, rules.coreference or "plain")
            elif spelled.lower() in ("it", "its"):
                name = discourse.thing(index, known)
        if name is not None:
            known[index] = name
            yield index, name
