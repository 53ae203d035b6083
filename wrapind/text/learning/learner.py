"""From labelled texts to a wrapper, by the method that was asked for or the one that does best."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage, Span
from wrapind.labels.reading import check_pages, field_names
from wrapind.learning.induction import Induction, Options
from wrapind.pages.page import Page
from wrapind.rules.model import FORMAT, Field, Spec
from wrapind.rules.text import NEURAL_METHODS, RECORD, Constraint, TextRules
from wrapind.text.learning.constraints import helpful, weighed
from wrapind.text.learning.examples import Example, Tally, folds
from wrapind.text.learning.links import (
    anchor_of,
    is_in_every_record,
    labelled_links,
    link_problems,
    relation_names,
    with_links,
    with_roles,
)
from wrapind.text.learning.locate import examples_of
from wrapind.text.learning.networks import train_network
from wrapind.text.learning.rapier import rapier
from wrapind.text.learning.report import label_notes, label_problems, report_on
from wrapind.text.learning.settings import given_rules, network_options, soft_constraints, spelled
from wrapind.text.learning.training import FOLDS, Learned, train, train_hmm, train_vote
from wrapind.text.learning.whisk import whisk
from wrapind.text.matching.classes import Classes
from wrapind.text.matching.joint import plain_words
from wrapind.text.matching.tagger import TextTagger, settled
from wrapind.text.passages import passages
from wrapind.text.progress import showing_progress
from wrapind.text.taggers.models import MODELS

_PATTERN_LEARNERS = {"whisk": whisk, "rapier": rapier}
_MOST_UNLABELLED_CHARACTERS = 1_000_000
_FEW_VALUES = 40
"""Up to this many labelled values, `auto` tries patterns too: they need fewer examples than taggers do."""
_CLEAR_LEAD = 0.1
_AMOUNT = re.compile(r"\W*\d[^:]*")


def induce_text(labelled: list[LabelledPage], unlabelled: list[Page], options: Options) -> Induction:
    with showing_progress():
        return _induce(labelled, unlabelled, options)


def _induce(labelled: list[LabelledPage], unlabelled: list[Page], options: Options) -> Induction:
    check_pages(labelled)
    names, method = field_names(labelled), options.method
    given, network = given_rules(options.text, names), network_options(options.text, method)
    if coreference := given.coreference:
        from wrapind.text.learning.pronouns import with_names

        labelled, given = with_names(labelled, given), replace(given, coreference=None)
    many_rows = options.many or any(len(page.records) > 1 for page in labelled)
    lists = (_repeating(labelled, many_rows) | set(given.entities)) - {*given.at_most_one, *given.exactly_one}
    problems: list[str] = []
    texts = examples_of(labelled, names, many_rows, problems)
    labelled_fields = {span.field for example in texts for span in example.spans}
    if not (fields := [name for name in names if name in labelled_fields]):
        raise WrapindError(problems[0] if problems else "the labels hold no value; label at least one")
    problems += label_problems(texts, names)
    relations = relation_names(texts)
    if anchor := anchor_of(texts, fields, lists) if many_rows else None:
        texts = [with_roles(text, anchor) for text in texts]
    given = replace(given, rows="many" if many_rows else "one")
    examples = _filled_in([passage for text in texts for passage in text.passages()], fields, given)
    soft = [weighed(rule, examples) for rule in soft_constraints(options.text, [*names, *given.entities])]
    given = replace(given, constraints=(*given.constraints, *soft))
    others = dict(_affordable(unlabelled, options.encoding))

    roles = [RECORD] if anchor else []
    # A network reads its links and its values from the same texts.
    linked = [e for e in examples if e.links or e.unknown.isdisjoint(relations) or method in NEURAL_METHODS]
    links = classified = labelled_links(linked, fields, given, relations + roles)
    if method in _PATTERN_LEARNERS and relations:  # whoever asks for patterns gets relations by pattern alone
        classified = labelled_links(examples, fields, given, roles)
    problems += link_problems(texts, links)
    for rule in given.constraints:
        if rule.relation and rule.relation not in relations:
            raise WrapindError(
                f"the labels have no relation {rule.relation!r}; mend the constraint, or label one"
            )
    TextTagger(given, {})  # a faulty entity model is reported before the training, not after it
    if method in NEURAL_METHODS:
        learned = train_network(method, examples, fields, given, network, links)
    else:
        learned = _learn(method, examples, fields, replace(given, entities={}), others)
    if proposed := helpful(learned.readings, fields, learned.rules):
        learned = _with_constraints(learned, proposed)
    if "threshold" in options.text:
        learned = _with_threshold(learned, given.threshold)
    if not (learned.rules.patterns or learned.rules.models):
        raise WrapindError(f"`{method}` found no pattern that fits the labels; leave out the method")
    rules = replace(
        learned.rules, anchor=anchor, entities=given.entities, distinct=_mentioned(labelled, texts, lists)
    )
    learned = with_links(learned._replace(rules=rules), links, classified)
    columns = {name: Field(many=name in lists) for name in (*names, *given.entities)}
    if learned.rules.anchor and anchor and is_in_every_record(texts, anchor):
        columns[anchor] = replace(columns[anchor], required=True)
    spec = Spec(format=FORMAT, fields=columns, text=learned.rules, weights=tuple(learned.weights))
    report = report_on(learned, spec, examples, names, others)
    report.problems[:0] = problems
    report.notes += label_notes(texts)
    spec = replace(spec, text=replace(learned.rules, coreference=coreference))
    return Induction(spec, report, learned.weights)


def _learn(
    method: str, examples: list[Example], fields: list[str], given: TextRules, others: dict[str, str]
) -> Learned:
    if method in _PATTERN_LEARNERS:
        patterns = _PATTERN_LEARNERS[method](examples, fields, Classes(given.word_lists, given.language))
        return Learned(replace(given, patterns=patterns), {}, method)
    if method == "hmm" and others:
        return train_hmm(examples, fields, given, list(others.values()))
    if method in MODELS:
        return train(method, examples, fields, given)
    if method != "auto":
        known = ", ".join([*_PATTERN_LEARNERS, *MODELS, *NEURAL_METHODS])
        raise WrapindError(f"`{method}` cannot learn from text; use auto, {known}")
    taggers = train_vote(examples, fields, given)
    if (
        taggers.left_out
        and taggers.left_out.f1 < 1 - _CLEAR_LEAD
        and taggers.left_out.labelled <= _FEW_VALUES
    ):
        learn = partial(_learn, "whisk", fields=fields, given=given, others=others)
        if (tally := _left_out(learn, examples, FOLDS)).f1 > taggers.left_out.f1 + _CLEAR_LEAD:
            return learn(examples)._replace(left_out=tally)
    return taggers


def _left_out(
    learn: Callable[[list[Example]], Learned],
    examples: Sequence[Example],
    count: int,
    field: str | None = None,
) -> Tally:
    return Tally.summed(
        Tally.of(left, TextTagger(*learn(kept)[:2]).tag([example.text for example in left]), field)
        for kept, left in folds(examples, count)
    )


def _with_constraints(learned: Learned, proposed: Sequence[Constraint]) -> Learned:
    notes = [f"a constraint helped on left-out labels: {spelled(rule)}" for rule in proposed]
    rules = replace(learned.rules, constraints=(*learned.rules.constraints, *proposed))
    return learned._replace(rules=rules, notes=[*learned.notes, *notes])


def _with_threshold(learned: Learned, threshold: float) -> Learned:
    patterns = tuple(rule for rule in learned.rules.patterns if rule.confidence >= threshold)
    return learned._replace(
        rules=replace(learned.rules, threshold=threshold, patterns=patterns), left_out=None
    )


def _filled_in(examples: list[Example], fields: list[str], given: TextRules) -> list[Example]:
    """A field left out of a record is unknown, not absent: there, a CRF from the other texts labels it."""
    for field in fields:
        own = [Example(each.text, [span for span in each.spans if span.field == field]) for each in examples]
        known = [only for only, example in zip(own, examples) if field not in example.unknown]
        if not any(example.spans for example in known):
            known += [only for only in own if only.spans]
        gaps = [number for number, example in enumerate(examples) if field in example.unknown]
        if gaps and any(example.spans for example in known):
            tagger = TextTagger(
                *train(
                    "crf",
                    known,
                    [field],
                    TextRules(word_lists=given.word_lists, spacy=given.spacy, knowledge=given.knowledge),
                )[:2]
            )
            for number, guesses in zip(gaps, tagger.tag([examples[number].text for number in gaps])):
                example = examples[number]
                kept = (guess for guess in guesses if guess[:3] not in example.struck)
                values = settled([*((*span, 2.0) for span in example.spans), *kept], len(example.text))
                examples[number] = example._replace(spans=[Span(*value[:3]) for value in values])
    return examples


def _affordable(pages: Sequence[Page], encoding: str | None) -> Iterator[tuple[str, str]]:
    """The name and first passage of unlabelled texts, until there is as much as is worth reading."""
    room = _MOST_UNLABELLED_CHARACTERS
    for page in pages:
        text = page.source(encoding)
        if text := text[: next(passages(text))[1]].strip():
            yield page.name, text
        if (room := room - len(text)) < 0:
            return


def _mentioned(
    labelled: Sequence[LabelledPage], texts: Sequence[Example], lists: set[str]
) -> tuple[str, ...]:
    """The lists whose repeats are further mentions: not those of amounts, nor those typed with a repeat."""
    values = [(span.field, text.text[span.start : span.end]) for text in texts for span in text.spans]
    counted = {field for field, _ in values} - {
        field for field, value in values if not _AMOUNT.fullmatch(value)
    }
    for record in (record for page in labelled for record in page.records):
        for name, label in record.items():
            if isinstance(label, list) and len({plain_words(value.text) for value in label}) < len(label):
                counted.add(name)
    return tuple(sorted(lists - counted))


def _repeating(labelled: Sequence[LabelledPage], many_rows: bool) -> set[str]:
    """The fields labelled with a list and, where a text is one record, those with several spans in a text."""
    repeating = set()
    for page in labelled:
        repeating |= {
            name for record in page.records for name, label in record.items() if isinstance(label, list)
        }
        if not many_rows:
            repeating |= {
                name for name, count in Counter(s.field for s in page.spans or ()).items() if count > 1
            }
    return repeating
