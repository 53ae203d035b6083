"""From labelled pages to a wrapper: learn the fields, add the models, and replay the labels."""

from __future__ import annotations

from functools import partial

from msgspec.structs import replace

from wrapind.errors import PageError, WrapindError
from wrapind.labels.model import LabelledPage
from wrapind.learning import doubts, fallback, landmarks, reporting
from wrapind.learning.examples import Example, Sample, Task
from wrapind.learning.induction import Induction, Options, Report
from wrapind.learning.preparing import Labels
from wrapind.learning.proposers.marks import Marks
from wrapind.learning.records.lists import Draft, ListLearner
from wrapind.learning.scoring.apart import keep_apart
from wrapind.learning.scoring.candidates import WRONG
from wrapind.learning.scoring.choosing import Choice, Ranking
from wrapind.matching.records import PageMatcher
from wrapind.pages.page import Page
from wrapind.rules.model import Field, Spec
from wrapind.rules.weights import weights_name


def induce_pages(pages: list[LabelledPage], unlabelled: list[Page], options: Options) -> Induction:
    return _Learner(pages, unlabelled, options).learn()


class _Learner:
    def __init__(self, pages: list[LabelledPage], unlabelled: list[Page], options: Options) -> None:
        self.options = options
        self.method = "auto" if options.method == "boundary" else options.method
        labels = Labels(pages, options.encoding)
        self.fields = labels.fields
        self.report = Report("", problems=labels.problems)
        if not options.encoding and (
            guess := next((own.name for p in pages if (own := p.page.charset()).is_guess), None)
        ):
            self.report.notes.append(
                f"the pages name no encoding, and the guess is {guess}. Guessing is slow and can be wrong: "
                "pass --encoding with the right one"
            )
        self.weights: dict[str, bytes] = {}
        self.labelled = [sample for sample in labels.samples if sample.records is not None]
        self.unlabelled = [sample for sample in labels.samples if sample.records is None]
        for page in unlabelled:
            try:
                self.unlabelled.append(Sample(page, options.encoding))
            except PageError as error:
                self.report.problems.append(f"{page.name}: skipped: {error}")
        if not any(sample.records for sample in self.labelled):
            raise WrapindError(
                "\n".join(
                    ["no label was found on its page, so there is nothing to learn from", *labels.problems]
                )
            )
        self.marks = Marks([sample.whole for sample in [*self.labelled, *self.unlabelled]])
        self.is_list = options.many or any(len(page.records) > 1 for page in pages)

    def learn(self) -> Induction:
        draft = self._list() if self.is_list else self._detail()
        classifier = (
            self._classifier(draft) if self.options.classifier or self.options.method == "boundary" else None
        )
        spec = replace(draft.spec(), encoding=self.options.encoding)
        spec = replace(spec, landmarks=landmarks.choose(spec, self.labelled, self.unlabelled, self.marks))
        spec = self._with_fallbacks(spec, draft)
        if all(field.is_blank for field in spec.fields.values()):
            hint = (
                ""
                if self.options.method == "auto"
                else f" `{self.options.method}` may be too simple for these pages: leave out --method."
            )
            raise WrapindError(
                "\n".join([f"no rule fits the labels of any field.{hint}", *self.report.problems])
            )
        if classifier:
            spec = self._with_classifier(spec, draft, classifier)
        spec = replace(spec, weights=tuple(self.weights))
        matcher = PageMatcher(spec, self.weights)
        rows = {
            s: matcher.records(s.tape) if matcher.belongs(s.tape) else []
            for s in [*self.labelled, *self.unlabelled]
        }
        report = reporting.replay(spec, rows)
        report.notes, report.problems = self.report.notes, self.report.problems + report.problems
        report.doubts = doubts.collect(draft, rows, self.is_list)
        if not self.is_list:
            report.notes += reporting.list_hints({sample: rows[sample] for sample in self.labelled})
        return Induction(spec, report, self.weights)

    def _detail(self) -> Draft:
        choices = {}
        for name, many in self.fields.items():
            records = [(sample, sample.records[0]) for sample in self.labelled if sample.records]
            examples = [Example(sample.whole, record[name]) for sample, record in records if name in record]
            left_out = [sample for sample, record in records if name not in record]
            unknown = [sample.whole for sample in [*left_out, *self.unlabelled]]
            foreign = [sample.whole for sample in self.labelled if not sample.records]
            task = Task(name, many, examples, unknown, foreign, len(left_out))
            choices[name] = Ranking(task, self.method).choose()
        keep_apart(choices)
        return Draft(choices)

    def _list(self) -> Draft:
        draft = ListLearner(self.fields, self.labelled, self.unlabelled, self.marks, self.method).learn()
        if not draft:
            raise WrapindError(
                "found no way to cut the pages into the labelled records. Give the records in page order, "
                "with none left out between the first and the last"
            )
        return draft

    def _classifier(self, draft: Draft) -> bytes | None:
        """Train it on what the rules so far read, then let it rank the rules again."""
        from wrapind.learning.classifier import train

        classifier = train(draft.choices, self.is_list, self.options.method == "boundary")
        if not classifier:
            return None
        for name, choice in draft.choices.items():
            if choice.ranking and choice.rules:
                draft.choices[name] = choice.ranking.choose(
                    partial(classifier.scores, name), choice.rules[0].spot
                )
        return classifier.model.to_bytes()

    def _with_classifier(self, spec: Spec, draft: Draft, classifier: bytes) -> Spec:
        name = weights_name(classifier, ".npz")
        self.weights[name] = classifier
        if self.options.method == "boundary":
            fields = {
                name: Field(
                    boundary=True, attribute=f.attribute, many=f.many, required=f.required, level=f.level
                )
                for name, f in spec.fields.items()
            }
            spec = replace(spec, fields=fields, taggers={})
        return replace(spec, boundary=name)

    def _with_fallbacks(self, spec: Spec, draft: Draft) -> Spec:
        fields, taggers = dict(spec.fields), {}
        for name, choice in draft.choices.items():
            if not fallback.is_unfit(choice) and choice.rules:
                continue
            tagged = fallback.tag(choice.task) if self.options.method == "auto" else None
            if (
                tagged
                and tagged.precision >= fallback.LEAST_PRECISION
                and tagged.recall >= _share_right(choice) - 0.25 * (len(choice.rules) > 1)
            ):
                fields[name], taggers[name] = replace(tagged.field, level=fields[name].level), tagged.rules
                self.weights |= tagged.weights
                draft.choices[name] = Choice(
                    choice.task, choice.rules, ranking=choice.ranking
                )  # their doubts go
                self.report.notes.append(
                    f"{name}: no rule fits, so a CRF reads it from the text around it "
                    f"(on left-out pages: precision {tagged.precision:.2f}, recall {tagged.recall:.2f})"
                )
            elif not _is_trusted(choice):
                fields[name], choice.rules = Field(many=choice.task.many), []
                self.report.problems.append(f"{name}: {_why_blank(choice, tagged)}")
        return replace(spec, fields=fields, taggers=taggers)


def _share_right(choice: Choice) -> float:
    return 1 - choice.errors / max(len(choice.task.examples), 1)


def _is_trusted(choice: Choice) -> bool:
    """Rules that miss some labels stay, if they are seldom wrong and are not mere lists of wordings."""
    wrong = sum(choice.verdict(index) == WRONG for index in range(len(choice.task.examples)))
    patterns = sum(candidate.rule.pattern is not None for candidate in choice.rules)
    return (
        bool(choice.rules)
        and wrong <= max(len(choice.task.examples) // 4, 1)
        and _share_right(choice) >= 0.5
        and patterns < 3
    )


def _why_blank(choice: Choice, tagged: fallback.Tagged | None) -> str:
    if not any(example.wanted for example in choice.task.examples):
        return "no value of it is labelled, so it stays blank. Label a page that has one"
    tried = (
        f", and a CRF has precision {tagged.precision:.2f} on left-out pages "
        f"({fallback.LEAST_PRECISION} is needed)"
        if tagged and tagged.precision < fallback.LEAST_PRECISION
        else ""
    )
    return f"no rule fits its labels{tried}, so it stays blank. Check its labels, and label more pages"
