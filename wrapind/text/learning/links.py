"""Learning how a text's values are linked: relations between two, and the roles of each record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.rules.text import RECORD, PairModel, TextRules
from wrapind.rules.weights import weights_name
from wrapind.text.features import Features
from wrapind.text.learning.examples import Example, token_spans
from wrapind.text.learning.relations import relation_patterns
from wrapind.text.learning.training import Learned
from wrapind.text.matching.records import in_turn
from wrapind.text.taggers.pairs import MOST_TOKENS_APART, MOST_VALUES_APART, Links, PairClassifier, Pairs

_THRESHOLD = 0.4


def relation_names(examples: Sequence[Example]) -> list[str]:
    names = sorted({name for example in examples for _, _, name in example.links})
    for name in names:
        if name == RECORD or not name.strip() or not name.isprintable():
            raise WrapindError(f"{name!r} cannot be a relation's name; use a word such as works_for")
    return names


def anchor_of(examples: Sequence[Example], fields: Sequence[str], lists: Collection[str]) -> str | None:
    """The field that most records have once and to themselves; None where order alone tells them apart."""
    owned: Counter[str] = Counter()
    in_order = True
    for example in examples:
        uses = Counter(span for record in example.records for span in record)
        in_order &= in_turn(sorted(uses), lists) == sorted(map(list, example.records))
        for record in example.records:
            counts = Counter(span.field for span in record)
            owned.update(span.field for span in record if counts[span.field] == uses[span] == 1)
    return None if in_order or not owned else max(fields, key=lambda field: owned[field])


def is_in_every_record(examples: Sequence[Example], field: str) -> bool:
    return all(any(span.field == field for span in record) for text in examples for record in text.records)


def with_roles(example: Example, anchor: str) -> Example:
    """The example with a link from each record's anchor to each of its other values."""
    roles = [
        (head, span, RECORD)
        for record in example.records
        for head in record
        for span in record
        if head.field == anchor != span.field
    ]
    return example._replace(links=[*example.links, *roles])


def labelled_links(
    examples: Sequence[Example], fields: Sequence[str], given: TextRules, names: Sequence[str]
) -> Links | None:
    """The pairs to learn the links of these names from, if any of them is linked."""
    if not names:
        return None
    features = Features([example.text for example in examples], given.word_lists, given.language)
    truth, origins = token_spans(features.tokens, examples, fields)
    numbers = {key: n for n, key in enumerate(zip(features.tokens.document[truth.first].tolist(), origins))}
    links = [
        (numbers[text, head], numbers[text, tail], name)
        for text, example in enumerate(examples)
        for head, tail, name in example.links
        if name in names and (text, head) in numbers and (text, tail) in numbers
    ]
    labelled = Links.of(Pairs(features, truth, fields), links, names)
    return labelled if len(labelled.pairs) else None


def with_links(learned: Learned, links: Links | None, classified: Links | None) -> Learned:
    """Adds patterns for the relations among `links`, and a classifier for those among `classified`."""
    rules, weights = learned.rules, dict(learned.weights)
    if links:
        rules = replace(rules, relations=relation_patterns(links, alone=links is not classified))
    if classified:
        content = PairClassifier.fit(classified).to_bytes()
        weights[name := weights_name(content, ".npz")] = content
        rules = replace(rules, pairs=PairModel(name, _THRESHOLD))
    if not (classified and classified.has(RECORD)):
        rules = replace(rules, anchor=None)
    return learned._replace(rules=rules, weights=weights)


def link_problems(texts: Sequence[Example], links: Links | None) -> Iterator[str]:
    labelled = sum(len(set(text.links)) for text in texts)
    if lost := labelled - (int(links.targets.sum()) if links else 0):
        yield (
            f"{lost} of {labelled} labelled relations or roles cannot be learned: their two values must be "
            f"at most {MOST_TOKENS_APART} tokens and {MOST_VALUES_APART} values apart"
        )
