"""The options of the free-text learners, checked."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from wrapind.errors import WrapindError
from wrapind.matching.text.classes import check_list_names
from wrapind.pages.page import read_file
from wrapind.rules.text import TextRules

OPTIONS = ("word_lists", "at_most_one", "exactly_one", "threshold")


def given_rules(options: Mapping[str, object], fields: Collection[str]) -> TextRules:
    """The part of the rules that the user settles. A word list is its entries, or a file of them."""
    if unknown := [name for name in options if name not in OPTIONS]:
        raise WrapindError(f"there is no option {unknown[0]!r}; those for free text are {', '.join(OPTIONS)}")
    given = dict(options)
    if isinstance(lists := given.get("word_lists"), Mapping):
        given["word_lists"] = {name: _entries(source) for name, source in lists.items()}
    for name in ("at_most_one", "exactly_one"):
        if isinstance(given.get(name), str):
            given[name] = [given[name]]
    try:
        rules = msgspec.convert(given, TextRules)
    except msgspec.ValidationError as error:
        raise WrapindError(f"a free-text option is wrong: {error}; see docs/free-text.md") from None
    for field in (*rules.at_most_one, *rules.exactly_one):
        if field not in fields:
            raise WrapindError(f"the labels have no field {field!r}; they have {', '.join(fields)}")
    check_list_names(rules.word_lists)
    tidy = {
        name: tuple(sorted({" ".join(entry.split()) for entry in entries} - {""}))
        for name, entries in rules.word_lists.items()
    }
    if empty := [name for name, entries in tidy.items() if not entries]:
        raise WrapindError(f"the word list {empty[0]} is empty; give one word or phrase a line")
    return msgspec.structs.replace(rules, word_lists=tidy)


def _entries(source: object) -> object:
    return read_file(Path(source)).source().splitlines() if isinstance(source, (str, os.PathLike)) else source
