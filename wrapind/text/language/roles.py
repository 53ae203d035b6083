"""Semantic roles in PropBank's terms: who did what to whom, when and where (Gildea and Jurafsky 2002).

A classifier judges each word that the dependency parse puts near a verb. benchmarks/text_roles.py fits its
weights to the Universal Propositions' development set.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from wrapind.rules.text import ARGUMENTS
from wrapind.text.arrays import sigmoid, unpacking
from wrapind.text.evidence import Evidence
from wrapind.text.grammar import Word, parser
from wrapind.text.language.lexicons import chief_kinds, verb_frames
from wrapind.text.memo import Memo
from wrapind.text.taggers.linear import Linear

_THRESHOLD = 0.3
_CLIMB = 3
_NO_ARGUMENTS = ("punct", "cc", "aux", "auxpass", "det", "mark", "neg", "prt", "conj", "case", "intj")
_SHARED = ("nsubj", "nsubjpass", "dobj", "csubj", "poss", "attr")
"""What a verb may borrow from the words above it, as in "Ada tried to leave"."""
_PREPOSITIONAL = ("prep", "agent", "dative")


class Argument(NamedTuple):
    role: str
    head: int
    """The index of its chief word."""
    start: int
    end: int
    confidence: float


class Proposition(NamedTuple):
    verb: Word
    arguments: list[Argument]


class Candidate(NamedTuple):
    verb: int
    top: int
    """The word that its phrase hangs from; for a preposition, its object."""
    head: int
    features: tuple[str, ...]


class Tree:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.children: list[list[int]] = [[] for _ in words]
        for index, word in enumerate(words):
            if word.head:
                self.children[index + word.head].append(index)

    def child(self, index: int, *deps: str) -> int | None:
        return next((child for child in self.children[index] if self.words[child].dep in deps), None)

    def candidates(self) -> Iterator[Candidate]:
        for verb, word in enumerate(self.words):
            if word.pos == "verb":
                about = self._about(verb)
                for index, path in self._near(verb):
                    yield self._candidate(verb, index, path, about)

    def _near(self, verb: int) -> Iterator[tuple[int, str]]:
        """The verb's dependents, and those that it may share with the words above it, each with its path."""
        words = self.words
        yield from (
            (child, words[child].dep)
            for child in self.children[verb]
            if words[child].dep not in _NO_ARGUMENTS
        )
        below, path = verb, ""
        for step in range(_CLIMB):
            if not words[below].head:
                return
            above, path = below + words[below].head, f"{path}{words[below].dep}<"
            if not step or words[above].pos in ("noun", "propn", "pron"):
                yield above, path
            for child in self.children[above]:
                if child != below and words[child].dep in _SHARED:
                    yield child, path + words[child].dep
            below = above

    def _about(self, verb: int) -> tuple[str, str, str]:
        """The verb's voice, the kinds of dependent that it has, and its lemma with any particle."""
        words, word = self.words, self.words[verb]
        deps = {words[child].dep for child in self.children[verb]}
        is_perfect = any(
            words[child].lemma == "have" and words[child].dep == "aux" for child in self.children[verb]
        )
        is_passive = bool(deps & {"auxpass", "nsubjpass", "agent"}) or (
            word.tag == "VBN" and not is_perfect and "dobj" not in deps
        )
        has = [
            name
            for name, own in (
                ("subject", {"nsubj", "nsubjpass"}),
                ("object", {"dobj"}),
                ("clause", {"ccomp", "xcomp"}),
            )
            if deps & own
        ]
        particle = self.child(verb, "prt")
        return (
            "passive" if is_passive else "active",
            " ".join(has),
            word.lemma + (f" {words[particle].lemma}" if particle is not None else ""),
        )

    def _candidate(self, verb: int, index: int, path: str, about: tuple[str, str, str]) -> Candidate:
        words, (voice, has, lemma), top, marker = self.words, about, index, ""
        while (
            words[top].dep in _PREPOSITIONAL
            and (inner := self.child(top, "pobj", "pcomp", "prep")) is not None
            and "<" not in path
        ):
            marker, top = marker or words[top].lemma, inner
        if (
            mark := self.child(top, "mark", "aux") if words[top].pos in ("verb", "aux") else None
        ) is not None and words[mark].pos != "aux":
            marker = marker or words[mark].lemma
        head = self._head(top)
        word, first = words[head], words[min([top, *self.children[top]])]
        slot, side = f"{path} {marker}", "before" if index < verb else "after"
        kind = chief_kinds(word.lemma)[:1] if word.pos in ("noun", "propn") else word.pos
        above = words[verb + words[verb].head]
        has_object = self.child(verb + words[verb].head, "dobj") is not None
        features = [
            *(
                f"slot {slot} {more}"
                for more in (
                    "",
                    voice,
                    lemma,
                    word.lemma,
                    kind,
                    word.tag,
                    f"{voice} {has}",
                    f"{voice} {has} {lemma}",
                    f"{voice} {kind} {has}",
                )
            ),
            *(f"path {path} {more}" for more in (side, word.pos, f"{first.lemma} {kind}", words[verb].tag)),
            *(
                f"word {more}"
                for more in (
                    word.lemma,
                    word.tag,
                    kind,
                    f"{word.lemma} {voice} {side}",
                    f"shape {word.lemma[:2].isdigit()} {len(word.lemma)}",
                )
            ),
            *(
                f"frame {frame} {words[index].dep} {marker} {voice} {'object' in has}"
                for frame in verb_frames().get(words[verb].lemma, ())[:8]
            ),
            f"verb {lemma} {words[index].dep} {voice}",
            f"marker {marker} {side}",
            f"distance {side} {min(abs(index - verb), 16).bit_length()}",
            f"borrowed {path.count('<')} {words[index].dep} {'subject' in has} {voice}",
            f"control {path} {has_object} {'subject' in has}",
            f"above {path} {above.lemma if '<' in path else ''}",
            f"opens {first.lemma}",
            *(f"wh {words[c].lemma}" for c in self.children[top] if words[c].tag == "WRB"),
        ]
        return Candidate(verb, top, head, tuple(dict.fromkeys(features)))

    def _head(self, top: int) -> int:
        """As Universal Dependencies has it: the head of a clause with a copula is what that links to."""
        words = self.words
        if words[top].lemma == "be" and (linked := self.child(top, "acomp", "attr")) is not None:
            return linked
        return top

    def extent(self, top: int, verb: int) -> tuple[int, int]:
        """The characters of a word's phrase, without the clause of the verb and without what is set off."""
        words, inside, waiting = self.words, [], [top]
        barred, at = {verb}, verb
        while words[at].head and (at := at + words[at].head) != top:
            barred.add(at)
        while waiting:
            inside.append(index := waiting.pop())
            for child in self.children[index]:
                is_set_off = (
                    index == top and words[child].dep in ("appos", "relcl") and words[top].pos == "propn"
                )
                if child not in barred and not is_set_off:
                    waiting.append(child)
        solid = [
            n for n in inside if words[n].pos not in ("punct", "space") and (n < verb) == (top < verb)
        ] or [top]
        return words[min(solid)].start, words[max(solid)].end


@cache
def _classifier() -> Linear:
    with unpacking(files(__package__).joinpath("roles.npz").read_bytes()) as arrays:
        return Linear.from_arrays(arrays, len(ARGUMENTS))


def propositions(words: Sequence[Word], classifier: Linear | None = None) -> list[Proposition]:
    """Each verb that has an argument. It has at most one of each numbered role."""
    tree = Tree(words)
    if not (candidates := list(tree.candidates())):
        return []
    evidence = Evidence.of_strings([[candidate.features for candidate in candidates]], 0)
    chances = sigmoid((classifier or _classifier()).scores(evidence))
    found: dict[int, list[Argument]] = defaultdict(list)
    likely = [(float(chances[row, role]), row, role) for row, role in zip(*(chances >= _THRESHOLD).nonzero())]
    for chance, row, number in sorted(likely, reverse=True):
        (verb, top, head, _), role = candidates[row], ARGUMENTS[number]
        if not any(
            other.head == head or (other.role == role and role.startswith("arg")) for other in found[verb]
        ):
            found[verb].append(Argument(role, head, *tree.extent(top, verb), round(chance, 3)))
    return [
        Proposition(words[verb], sorted(found[verb], key=lambda one: one.start)) for verb in sorted(found)
    ]


@lru_cache(maxsize=2)
def role_labeller(pipeline: str) -> Memo[list[Proposition]]:
    parse = parser(pipeline)
    return Memo(lambda texts: list(map(propositions, parse(texts))), 2_000_000, "Finding roles")
