"""Labelled texts as a wrapper with `coreference` will read them: with names in place of pronouns."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from wrapind.labels.model import Label, LabelledPage, Span, Value
from wrapind.rules.text import TextRules
from wrapind.text.language.coreference import Resolved, resolved


def with_names(labelled: Sequence[LabelledPage], rules: TextRules) -> list[LabelledPage]:
    return list(map(_carried, labelled, resolved([each.page.source() for each in labelled], rules)))


def _carried(labelled: LabelledPage, text: Resolved) -> LabelledPage:
    def value(old: Value) -> Value:
        """A label may be typed as the name, or as the words that are written."""
        at = old.at
        if not at and old.text not in text.text and (start := text.written.find(old.text)) >= 0:
            at = start, start + len(old.text)
        if not at or text.written[slice(*at)].split() != old.text.split():
            return Value(old.text)
        at = text.as_resolved(*at)
        return Value(text.text[slice(*at)], at)

    def label(old: Label) -> Label:
        return (
            value(old) if isinstance(old, Value) else list(map(value, old)) if isinstance(old, list) else old
        )

    return replace(
        labelled,
        page=replace(labelled.page, content=text.text),
        records=[{field: label(old) for field, old in record.items()} for record in labelled.records],
        reject=[(field, value(old)) for field, old in labelled.reject],
        spans=labelled.spans and [Span(*text.as_resolved(*span[:2]), span.field) for span in labelled.spans],
    )
