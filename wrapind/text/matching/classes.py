"""The classes of text patterns, and the way to put several of them in one pair of braces.

`{Honorific .? Initial|Capitalised+ LineEnd}` is one value: items in a row, `|` between alternatives, `?`
for an optional item and `+` for a repeated one. An item never gives back what it took, and every repeat is
bounded, so no pattern can take more than linear time.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from wrapind.errors import WrapindError
from wrapind.matching.patterns import ALPHANUMERIC, CLASSES, LETTER, TEXT, Pattern, has_word_edges
from wrapind.rules.notation import Class, parse
from wrapind.rules.text import LIST_NAME, Language
from wrapind.text.language.terms import TERM, check
from wrapind.text.lexicon import WORD_CLASSES
from wrapind.text.matching.layers import LayeredPattern, look_back

LINE_START, LINE_END = "LineStart", "LineEnd"
MOST_REPEATS = 12

_EDGE = rf"(?<!{LETTER})"
_BLANK = r"[^\S\n]"
_CAPITAL = r"(?-i:\p{Lu})"
_NAME_PART = rf"{_CAPITAL}(?:\.|{LETTER}*+(?:['’-]{LETTER}++){{0,2}}+)"


def any_of(entries: Sequence[str]) -> str:
    """Whole words or phrases, the longest first."""
    by_initial: dict[str, list[str]] = {}
    for entry in sorted(set(entries), key=lambda entry: (-len(entry), entry)):
        if entry := entry.strip():
            rest = re.sub(r"(?:\\\s)+", lambda _: r"\s++", re.escape(entry[1:]))
            ending = r"(?!\d)" if entry[-1].isdecimal() else f"(?!{LETTER})" * has_word_edges(entry[-1])
            by_initial.setdefault(entry[0].lower(), []).append(rest + ending)
    branches = [
        (r"(?<!\d)" if initial.isdecimal() else _EDGE * has_word_edges(initial))
        + f"{re.escape(initial)}(?:{'|'.join(rests)})"
        for initial, rests in by_initial.items()
    ]
    return f"(?>{'|'.join(branches) or '(?!)'})"


def _classes() -> dict[str, str]:
    words = {name.title(): any_of(entries.split()) for name, entries in WORD_CLASSES.items()}
    month, number = words["Month"] + r"\.?+", CLASSES["Number"]
    half_day = rf"{_BLANK}?[ap](?:m|\.m\.?+)(?!{LETTER})"
    day, year = r"\d\d?+(?!\d)(?:st|nd|rd|th)?+", r"(?:,?\s{1,3}\d{4}(?!\d))"
    codes = "usd eur gbp chf jpy cny inr cad aud"
    sign = rf"(?:{_EDGE}(?:us|[ac]|hk|nz)?\$|[$£€¥₹]|{any_of(codes.split())})"
    unit = any_of(f"{codes} dollar dollars euro euros pounds yen yuan francs rupees cents".split())
    scale = rf"(?:\s{words['Scale']}|{_BLANK}?(?:bn|mn)(?!{LETTER})|[mk](?!{LETTER}))?+"
    return words | {
        "Capitalised": rf"{_EDGE}{_CAPITAL}{LETTER}*+",
        "Lower": rf"{_EDGE}(?!{_CAPITAL}){LETTER}++",
        "Initial": rf"{_EDGE}{_CAPITAL}(?!{LETTER})\.?+",
        "Name": rf"{_EDGE}(?:{words['Honorific']}\.?+\s{{1,2}})?{_NAME_PART}(?:{_BLANK}{_NAME_PART}){{0,5}}+",
        "Sign": rf"[^{ALPHANUMERIC}\s]",
        "Year": r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)",
        "Time": rf"(?:(?<![\d:.])\d\d?+(?::\d\d(?::\d\d)?+(?!\d)(?:{half_day})?+"
        rf"|(?:\.\d\d)?{half_day})|{words['Hour']})",
        "Date": rf"(?>{month}\s{{1,3}}{day}{year}?|{month}{year}|(?<!\d){day}\s{month}{year}?"
        rf"|(?<!\d)\d{{1,4}}+[-/.](?:\d\d?+|{month})[-/.]\d{{2,4}}+(?!\d))",
        "Amount": rf"[$£€¥₹]\s?{number}(?:\s{words['Scale']})?+",
        "Money": rf"(?>{sign}{_BLANK}?{number}{scale}(?:{_BLANK}{unit})?+"
        rf"|{number}{scale}{_BLANK}?(?:{unit}|[£€](?!\d)))",
        "Line": r"(?<!\S)\S(?:[^\n]{0,300}\S)?+",
        "Clause": rf"(?<![{ALPHANUMERIC}_])[{ALPHANUMERIC}_](?:{_BLANK}{{0,2}}+[^\s,;()]){{0,150}}+",
        "Sentence": r"(?<!\S)(?>.{1,400}?(?<!\b\w)[.?!,][\"'’”)]{0,2}+(?!\S))",
    }


TEXT_CLASSES = _classes()
_LINE_EDGES = {LINE_START: rf"(?<![^\n]){_BLANK}*+(?=\S)", LINE_END: rf"(?={_BLANK}*+(?:\n|\Z))"}


def check_list_names(names: Iterable[str]) -> None:
    kept = [TEXT, *CLASSES, *_LINE_EDGES]
    for name in names:
        if not LIST_NAME.fullmatch(name) or name in kept:
            raise WrapindError(
                f"{name!r} cannot name a word list; use a capital and then letters or digits, as in "
                f"Town, and none of {', '.join(kept)}"
            )


class Classes:
    """The built-in classes and a wrapper's word lists."""

    def __init__(self, word_lists: Mapping[str, Sequence[str]], language: Language) -> None:
        check_list_names(word_lists)
        self.language = language
        self.named = CLASSES | TEXT_CLASSES | {name: any_of(entries) for name, entries in word_lists.items()}
        self.compile = lru_cache(maxsize=None)(self._compile)

    def _compile(self, pattern: str) -> Pattern:
        names = {item.name for segment in parse(pattern) for item in segment if isinstance(item, Class)}
        terms = sorted({term.lower() for name in names for term in TERM.findall(name)})
        for term in terms:
            check(term, self.language.spacy)
        sources = {name: self._source(name, terms) for name in sorted(names - {TEXT})}
        return (
            LayeredPattern(pattern, sources, terms, self.language.spacy)
            if terms
            else Pattern(pattern, sources)
        )

    def _source(self, braces: str, terms: Sequence[str]) -> str:
        """The regular expression for what a pair of braces holds."""
        source, gap = "", ""
        for item in braces.split():
            if item in _LINE_EDGES:
                source += _LINE_EDGES[item]
                continue
            repeat = item[-1] if len(item) > 1 and item[-1] in "?+" else ""
            choices = item.removesuffix(repeat).split("|") if len(item) > 1 else [item]
            one = f"(?>{'|'.join(self._choice(choice, terms) for choice in choices)})"
            more = rf"(?:{_BLANK}*+{one}){{0,{MOST_REPEATS - 1}}}+" * (repeat == "+")
            source += f"(?:{gap}{one})?+" if repeat == "?" else gap + one + more
            gap = r"\s*+"
        return source

    def _choice(self, choice: str, terms: Sequence[str]) -> str:
        if choice in self.named:
            return self.named[choice]
        rest, joined, term = choice.rpartition("&")
        if TERM.fullmatch(term):
            source = look_back(term.lower(), terms)
            return f"(?={source}){self._choice(rest, terms)}" if joined else source
        if not choice or LIST_NAME.fullmatch(choice):
            raise WrapindError(
                f"there is no class {{{choice}}}; write words in lower case, or use one of "
                f"{', '.join([TEXT, *self.named, *_LINE_EDGES])}"
            )
        return any_of([choice])
