"""The options of the free-text learners, checked."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, TypeVar, cast, get_args

import msgspec

from wrapind.documents.texts import column_name
from wrapind.errors import WrapindError
from wrapind.labels.sheets import NoHeaderError, read_csv, read_workbook
from wrapind.pages.page import read_file
from wrapind.rules.text import NEURAL_METHODS, Constraint, ConstraintRule, EntityType, TextRules
from wrapind.text.matching.classes import check_list_names

_RULE_OPTIONS = (
    "word_lists",
    "at_most_one",
    "exactly_one",
    "threshold",
    "spacy",
    "knowledge",
    "coreference",
    "entities",
    "entity_model",
)


class NetworkOptions(msgspec.Struct, frozen=True):
    encoder: str | None = None
    vectors: str | None = None
    fine_tune: bool = False
    epochs: Annotated[int, msgspec.Meta(ge=1)] | None = None
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0
    device: str | None = None


OPTIONS = (*_RULE_OPTIONS, "constraints", "soft_constraints", *NetworkOptions.__struct_fields__)
_ONLY_FOR = {"encoder": ("transformer-crf",), "fine_tune": ("transformer-crf",), "vectors": ("bilstm-crf",)}
_Options = TypeVar("_Options")


def network_options(options: Mapping[str, object], method: str) -> NetworkOptions:
    given = {name: value for name, value in options.items() if name in NetworkOptions.__struct_fields__}
    for name in given:
        if method not in (methods := _ONLY_FOR.get(name, NEURAL_METHODS)):
            raise WrapindError(f"--{name.replace('_', '-')} is for --method {' or '.join(methods)}; add that")
    return _converted(given, NetworkOptions)


def lasting_name(model: str) -> str:
    """A model's name as it is, or its folder as a path that holds wherever the wrapper is run from."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def _converted(given: Mapping[str, object], kind: type[_Options]) -> _Options:
    plain = {name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in given.items()}
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise WrapindError(f"a free-text option is wrong: {error}; see docs/free-text.md") from None


def given_rules(options: Mapping[str, object], fields: Collection[str]) -> TextRules:
    """The part of the rules that the user settles. A word list is its entries, or a file of them."""
    if unknown := [name for name in options if name not in OPTIONS]:
        raise WrapindError(f"there is no option {unknown[0]!r}; those for free text are {', '.join(OPTIONS)}")
    given = {name: value for name, value in options.items() if name in _RULE_OPTIONS}
    if isinstance(lists := given.get("word_lists"), Mapping):
        given["word_lists"] = {name: _entries(source) for name, source in lists.items()}
    for name in ("at_most_one", "exactly_one", "knowledge"):
        if isinstance(given.get(name), str):
            given[name] = [given[name]]
    if isinstance(entities := given.get("entities"), Mapping):
        for kind in entities.values():
            if kind not in (kinds := get_args(EntityType)):
                raise WrapindError(f"there is no entity type {kind!r}; choose from {', '.join(kinds)}")
    rules = _converted(given, TextRules)
    for field in (*rules.at_most_one, *rules.exactly_one):
        if field not in fields and field not in rules.entities:
            raise WrapindError(f"the labels have no field {field!r}; they have {', '.join(fields)}")
    constraints = _constraints(options.get("constraints"), [*fields, *rules.entities])
    if ("roles" in rules.knowledge or rules.coreference) and not rules.spacy:
        raise WrapindError("roles and coreference need a parser; add --spacy en_core_web_sm")
    check_list_names(rules.word_lists)
    tidy = {
        name: tuple(sorted({" ".join(entry.split()) for entry in entries} - {""}))
        for name, entries in rules.word_lists.items()
    }
    if empty := [name for name, entries in tidy.items() if not entries]:
        raise WrapindError(f"the word list {empty[0]} is empty; give one word or phrase a line")
    return msgspec.structs.replace(
        rules,
        word_lists=tidy,
        constraints=constraints,
        spacy=rules.spacy and lasting_name(rules.spacy),
        entity_model=lasting_name(rules.entity_model),
    )


def soft_constraints(options: Mapping[str, object], fields: Collection[str]) -> tuple[Constraint, ...]:
    """Those that are to get their weights from the labels."""
    return _constraints(options.get("soft_constraints"), fields)


def _constraints(given: object, fields: Collection[str]) -> tuple[Constraint, ...]:
    sentences = _converted({"": [given] if isinstance(given, str) else given or ()}, dict[str, list[str]])[""]
    rules = tuple(map(_constraint, sentences))
    for field in (field for rule in rules for field in rule.fields):
        if field not in fields:
            raise WrapindError(f"the labels have no field {field!r}; they have {', '.join(fields)}")
    return rules


def _constraint(sentence: str) -> Constraint:
    lexer = shlex.shlex(sentence, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""  # a path may hold \ or #
    try:
        words = list(lexer)
    except ValueError:
        words = []
    match words:
        case [first, "requires" | "excludes" | "before" as rule, second]:
            return Constraint(cast(ConstraintRule, rule), (first, second))
        case [first, "decides", second, "by", file]:
            return Constraint("decides", (first, second), table=_table(Path(file), first, second))
        case [relation, "links", head, "to", tail]:
            return Constraint("links", (head, tail), relation=relation)
        case [*names, "once" | "consistent" as rule] if names:
            return Constraint(cast(ConstraintRule, rule), tuple(names))
    raise WrapindError(
        f"cannot read the constraint {sentence!r}; write `A requires B`, `A excludes B`, `A before B`, "
        "`A decides B by FILE`, `RELATION links A to B`, `A once` or `A consistent`"
    )


def spelled(rule: Constraint) -> str:
    if rule.rule in ("once", "consistent"):
        return shlex.join([*rule.fields, rule.rule])
    return shlex.join([rule.fields[0], rule.rule, rule.fields[1]])


def _table(path: Path, first: str, second: str) -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {}
    read = read_workbook if path.suffix.lower() in (".xlsx", ".xlsm") else read_csv
    content = read_file(path).content
    try:
        entries = read(content.encode() if isinstance(content, str) else content, path, first)
    except NoHeaderError:
        entries = []
    for entry in entries:
        cells = (
            cell
            for record in entry.data["records"]
            for name, cell in record.items()
            if column_name(name) == column_name(second)
        )
        if values := tuple(
            dict.fromkeys(cell if isinstance(cell, str) else str(cell.value) for cell in cells)
        ):
            table[entry.data["text"]] = values
    if not table:
        raise WrapindError(
            f"{path} needs a header row with the columns {first} and {second}, and rows under it"
        )
    return table


def _entries(source: object) -> object:
    return read_file(Path(source)).source().splitlines() if isinstance(source, (str, os.PathLike)) else source
