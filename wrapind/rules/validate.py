"""What a wrapper must satisfy beyond its schema."""

from __future__ import annotations

from wrapind.errors import WrapindError
from wrapind.pages.encoding import resolved
from wrapind.rules.model import PAGE_LEVEL, Field, Rule, Spec, Splitter

RESERVED_NAMES = ("_page", "_row", "_source", "_run")


def check_field_names(names: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not name.strip() or not name.isprintable():
            raise WrapindError(f"{name!r} cannot be a field's name; use visible characters")
        if name.lower() in RESERVED_NAMES:
            raise WrapindError(f"the name {name!r} is kept for a column that wrapind adds; rename the field")
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise WrapindError(f"the fields {other!r} and {name!r} differ only in letter case; rename one")


def validate(spec: Spec) -> None:
    if not spec.fields:
        raise WrapindError("it has no `fields`; give at least one, such as title: {left: '<h1>'}")
    check_field_names(list(spec.fields))
    if spec.encoding:
        check_encoding(spec.encoding)
    if spec.region and spec.region.every:
        raise WrapindError("`every` is for a field's region; for records in several places, use `groups`")
    if PAGE_LEVEL in spec.groups:
        raise WrapindError(f"`level: {PAGE_LEVEL}` means the whole page; give the group another name")
    if spec.groups and not spec.record:
        raise WrapindError("`groups` hold records: add a `record`")
    for name, splitter in [("record", spec.record), *spec.groups.items()]:
        if splitter:
            _check_splitter(name, splitter)
    for name, field in spec.fields.items():
        try:
            _check_field(field, spec)
        except WrapindError as error:
            raise WrapindError(f"field {name!r}: {error}") from None


def check_encoding(label: str) -> None:
    if not resolved(label):
        raise WrapindError(f"there is no encoding {label!r}; try utf-8, windows-1252, gbk or shift_jis")


def _check_splitter(name: str, splitter: Splitter) -> None:
    ways = [way for way in (splitter.open, splitter.css, splitter.xpath, splitter.script) if way]
    if len(ways) > 1 or not (ways or splitter.table):
        raise WrapindError(f"{name}: give one of `open`, `css`, `xpath` and `script`, or `table`")
    if (splitter.close and (splitter.table or not splitter.open)) or (splitter.json and not splitter.script):
        raise WrapindError(f"{name}: `close` goes with `open` and no `table`, and `json` with `script`")
    if splitter.table and (splitter.css or splitter.xpath or splitter.script):
        raise WrapindError(f"{name}: name the table with `open`")
    if splitter.table == "columns" and splitter.unless:
        raise WrapindError(f"{name}: `unless` cannot test a column; make a field `required` instead")
    if splitter.script and splitter.json is None:
        raise WrapindError(f"{name}: `script` needs the `json` path of the records")


def _check_field(field: Field, spec: Spec) -> None:
    if field.level not in (None, PAGE_LEVEL, *spec.groups):
        raise WrapindError(f"`level` is {PAGE_LEVEL!r} or the name of a group, not {field.level!r}")
    rule: Rule
    for rule in (field, *field.otherwise):
        if rule.nth == 0:
            raise WrapindError("`nth` counts from 1, or from -1 for the last")
        if sum(map(bool, [rule.css, rule.xpath, rule.script, rule.row or rule.column])) > 1:
            raise WrapindError("give only one of `css`, `xpath`, `script`, and `row` with `column`")
        if rule.script and (rule.left or rule.right or rule.attribute or rule.without):
            raise WrapindError("a script holds no tags; cut its value with `json` or `pattern`")
        if rule.tagger and rule.tagger not in spec.taggers:
            raise WrapindError(f"there is no tagger {rule.tagger!r} under `taggers`")
        if rule.boundary and not spec.boundary:
            raise WrapindError("`boundary` needs the classifier that `induce --method boundary` saves")
