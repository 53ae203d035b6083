"""The terms of language that patterns can name and models can learn from, with their characters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wrapind.errors import WrapindError
from wrapind.rules.text import ARGUMENTS, Knowledge

Term = tuple[str, int, int]
GRAMMAR = "grammar"
SOURCES: dict[str, str] = {
    **dict.fromkeys(("chunk", "pos", "dep", "lemma", "path"), GRAMMAR),
    **dict.fromkeys(("role", "frame"), "roles"),
    "kind": "wordnet",
    **dict.fromkeys(("phrase", "link"), "link-grammar"),
}
"""Where the terms of each aspect come from."""
TERM = re.compile(rf"(?:{'|'.join(SOURCES)}):[\w/:-]+")
_WORD = re.compile(r"[^\W\d_]+")
_CLOSED = {
    "pos": "adj adp adv aux cconj det intj noun num part pron propn punct sconj space sym verb x",
    "chunk": "noun",
    "role": " ".join(ARGUMENTS),
    "phrase": "adjp advp np pp prt qp s sbar vp whadvp whnp whpp",
}


def source_of(term: str) -> str:
    return SOURCES[term.partition(":")[0]]


def check(term: str, pipeline: str | None) -> None:
    aspect, _, value = term.partition(":")
    if source_of(term) in (GRAMMAR, "roles") and not pipeline:
        raise WrapindError(f"{{{term}}} needs a parser; name a pipeline under `spacy`")
    if aspect in _CLOSED and value.partition("/")[0] not in (known := _CLOSED[aspect].split()):
        raise WrapindError(f"there is no {{{term}}}; after `{aspect}:` comes one of {', '.join(known)}")
    if aspect == "link" and not re.fullmatch("[a-z]+/(left|right)", value):
        raise WrapindError(f"there is no {{{term}}}; write a link's type and its end, as in link:s/left")
    if aspect == "kind":
        from wrapind.text.language.lexicons import is_kind

        if not is_kind(value):
            raise WrapindError(f"there is no {{{term}}}; name a noun of WordNet, as in kind:motor_vehicle")
    if "frame:" in term:
        from wrapind.text.language.lexicons import verb_frames

        if not any(term.partition("frame:")[2] in frames for frames in verb_frames().values()):
            raise WrapindError(f"there is no {{{term}}}; name a FrameNet frame of verbs, as in frame:getting")


def terms_in(texts: Sequence[str], source: str, pipeline: str | None) -> list[list[Term]]:
    if source == "wordnet":
        return [list(_kinds(text)) for text in texts]
    if source == "link-grammar":
        from wrapind.text.language.link_grammar import link_parser

        return link_parser()(texts)
    assert pipeline
    if source == GRAMMAR:
        from wrapind.text.grammar import parser, terms_of

        return [list(terms_of(words)) for words in parser(pipeline)(texts)]
    from wrapind.text.language.lexicons import verb_frames
    from wrapind.text.language.roles import role_labeller

    found: list[list[Term]] = [[] for _ in texts]
    for terms, propositions in zip(found, role_labeller(pipeline)(texts)):
        for verb, arguments in propositions:
            frames = [f"frame:{frame}" for frame in verb_frames().get(verb.lemma, ())]
            terms += [(frame, verb.start, verb.end) for frame in frames]
            endings = ["", *(f"/{name}" for name in (verb.lemma, *frames))]
            terms += [
                (f"role:{one.role}{ending}", one.start, one.end) for one in arguments for ending in endings
            ]
    return found


def features_in(texts: Sequence[str], source: Knowledge, pipeline: str | None) -> list[list[Term]]:
    """What a model learns from: the terms, but of a word's many kinds only the chief ones."""
    if source != "wordnet":
        return terms_in(texts, source, pipeline)
    from wrapind.text.language.lexicons import chief_kinds

    return [
        [(kind, *word.span()) for word in _WORD.finditer(text) for kind in chief_kinds(word[0].lower())]
        for text in texts
    ]


def _kinds(text: str) -> Iterator[Term]:
    """Of each word, and of two words that WordNet has as one, such as "fire engine"."""
    from wrapind.text.language.lexicons import kinds

    words = list(_WORD.finditer(text))
    for word in words:
        yield from ((f"kind:{kind}", *word.span()) for kind in sorted(kinds(word[0].lower())))
    for one, other in pairwise(words):
        if text[one.end() : other.start()] == " ":
            found = kinds(f"{one[0]}_{other[0]}".lower())
            yield from ((f"kind:{kind}", one.start(), other.end()) for kind in sorted(found))


def outermost(places: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Where one term's stretches overlap, the first and longest counts."""
    reached = 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if start >= reached:
            yield start, (reached := end)
