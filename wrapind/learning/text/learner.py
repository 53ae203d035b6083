"""From labelled texts to a wrapper, by the method that was asked for or the one that does best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage, Span
from wrapind.labels.reading import check_pages, field_names
from wrapind.learning.induction import Induction, Options
from wrapind.learning.text.examples import Example, Tally, folds
from wrapind.learning.text.locate import examples_of
from wrapind.learning.text.rapier import rapier
from wrapind.learning.text.report import label_notes, label_problems, report_on
from wrapind.learning.text.settings import given_rules
from wrapind.learning.text.training import FOLDS, Learned, train, train_hmm, train_vote
from wrapind.learning.text.whisk import whisk
from wrapind.matching.text.classes import Classes
from wrapind.matching.text.tagger import TextTagger, settled
from wrapind.pages.page import Page
from wrapind.rules.model import Field, Spec
from wrapind.rules.text import TextRules
from wrapind.tagging.models import MODELS, passages

_PATTERN_LEARNERS = {"whisk": whisk, "rapier": rapier}
_MOST_UNLABELLED_CHARACTERS = 1_000_000
_FEW_VALUES = 40
"""Up to this many labelled values, `auto` tries patterns too: they need fewer examples than taggers do."""
_CLEAR_LEAD = 0.1
_TAGGER_FOLDS = 5


def induce_text(labelled: list[LabelledPage], unlabelled: list[Page], options: Options) -> Induction:
    check_pages(labelled)
    names = field_names(labelled)
    given = given_rules(options.text, names)
    many_rows = options.many or any(len(page.records) > 1 for page in labelled)
    problems: list[str] = []
    texts = examples_of(labelled, names, many_rows, problems)
    labelled_fields = {span.field for example in texts for span in example.spans}
    if not (fields := [name for name in names if name in labelled_fields]):
        raise WrapindError(problems[0] if problems else "the labels hold no value; label at least one")
    problems += label_problems(texts, names)
    examples = _filled_in([passage for text in texts for passage in text.passages()], fields, given)
    others = dict(_affordable(unlabelled, options.encoding))

    learned = _learn(
        options.method, examples, fields, replace(given, rows="many" if many_rows else "one"), others
    )
    if "threshold" in options.text:
        learned = _with_threshold(learned, given.threshold)
    if not (learned.rules.patterns or learned.rules.models):
        raise WrapindError(f"`{options.method}` found no pattern that fits the labels; leave out the method")
    repeating = _repeating(labelled, many_rows) - {*given.at_most_one, *given.exactly_one}
    columns = {name: Field(many=name in repeating) for name in names}
    report = report_on(learned, examples, names, others)
    report.problems[:0] = problems
    report.notes += label_notes(texts)
    spec = Spec(format=1, fields=columns, text=learned.rules, weights=tuple(learned.weights))
    return Induction(spec, report, learned.weights)


def induce_tagger(
    field: str, examples: list[tuple[str, list[tuple[int, int]]]], many: bool
) -> tuple[TextRules, dict[str, bytes], float, float]:
    """A CRF for one field, from a text and the field's places in it for each labelled page.

    Gives the rules, their weights, and precision and recall on left-out pages (0 where none can be left out).
    """
    texts = [
        Example(text, sorted(Span(start, end, field) for start, end in places)) for text, places in examples
    ]
    if not any(text.spans for text in texts):
        raise WrapindError(f"{field}: no example to learn from; label a page that has one")
    learn = partial(train, "crf", fields=[field], given=TextRules(at_most_one=() if many else (field,)))
    learned, tally = learn(texts), _left_out(learn, texts, _TAGGER_FOLDS)
    return learned.rules, learned.weights, tally.precision, tally.recall


def _learn(
    method: str, examples: list[Example], fields: list[str], given: TextRules, others: dict[str, str]
) -> Learned:
    if method in _PATTERN_LEARNERS:
        patterns = _PATTERN_LEARNERS[method](examples, fields, Classes(given.word_lists))
        return Learned(replace(given, patterns=patterns), {}, method)
    if method == "hmm" and others:
        return train_hmm(examples, fields, given, list(others.values()))
    if method in MODELS:
        return train(method, examples, fields, given)
    if method != "auto":
        raise WrapindError(
            f"`{method}` cannot learn from text; use auto, {', '.join([*_PATTERN_LEARNERS, *MODELS])}"
        )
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


def _left_out(learn: Callable[[list[Example]], Learned], examples: Sequence[Example], count: int) -> Tally:
    return Tally.summed(
        Tally.of(left, TextTagger(*learn(kept)[:2]).tag([example.text for example in left]))
        for kept, left in folds(examples, count)
    )


def _with_threshold(learned: Learned, threshold: float) -> Learned:
    patterns = tuple(rule for rule in learned.rules.patterns if rule.confidence >= threshold)
    return learned._replace(
        rules=replace(learned.rules, threshold=threshold, patterns=patterns), left_out=None
    )


def _filled_in(examples: list[Example], fields: list[str], given: TextRules) -> list[Example]:
    """A field left out of a record is unknown, not absent: there, a CRF from the other texts labels it."""
    for field in fields:
        known = [
            Example(example.text, [span for span in example.spans if span.field == field])
            for example in examples
            if field not in example.unknown
        ]
        gaps = [number for number, example in enumerate(examples) if field in example.unknown]
        if gaps and any(example.spans for example in known):
            tagger = TextTagger(*train("crf", known, [field], TextRules(word_lists=given.word_lists))[:2])
            for number, guesses in zip(gaps, tagger.tag([examples[number].text for number in gaps])):
                example = examples[number]
                values = settled([*((*span, 2.0) for span in example.spans), *guesses], len(example.text))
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
