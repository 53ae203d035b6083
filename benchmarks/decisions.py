"""The learner's decisions on a corpus, each option with its features and with how right it turns out to be.

A site gives many tasks: other pages or rows are the labels, with more or fewer unlabelled pages beside them.
"""

import random
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

import corpus

from wrapind import WrapindError
from wrapind.labels.reading import read_labels
from wrapind.learning import costs
from wrapind.learning.examples import Context, Sample
from wrapind.learning.features import PRIORS
from wrapind.learning.induction import Options
from wrapind.learning.learner import Learner
from wrapind.learning.scoring.choosing import Choice
from wrapind.pages.page import Page
from wrapind.pages.text import visible_text
from wrapind.pages.tree import TEXT

KINDS = ("detail", "list", "courts", "recipes", "reports", "cases", "drift")
MOST_TESTED = 24
MOST_RECORDS = 200


class Decision(NamedTuple):
    site: str
    task: str
    subject: str
    kind: str
    """"values" for a field's rules, "records" for a list's frame."""
    options: list
    """Each as its features, the indexes of its finds, their scale, its F1 on other pages, and its rules."""
    finds: list
    """Each as its features, and whether it is right (None: not known)."""


class Known:
    """A page with all its records. `optional` fields were taken out of it, but may still stand elsewhere."""

    def __init__(self, name, content, line, optional=()):
        self.page, self.line, self.optional = Page(content, name), line, optional
        self.records = [{name: texts(value) for name, value in record.items()} for record in line["records"]]
        self.sample = Sample(self.page, None)

    def wanted(self, record, name, got):
        is_allowed = got in map(texts, self.line.get("also", {}).get(name, ()))
        return got if is_allowed or (name in self.optional and not got) else record.get(name, ())


def texts(value):
    values = value if isinstance(value, list) else [value]
    return tuple(text for each in values if each is not None and (text := " ".join(str(each).split())))


def first(answers):
    return next(filter(None, answers), ())


def f1(want, got):
    return 2 * (want & got).total() / (want.total() + got.total()) if want or got else 1.0


def fact(known, name):
    """The largest element that holds the field's value, a caption, and little else."""
    value, tree = known.records[0][name][0], known.sample.tree
    others = [each[0] for other, each in known.records[0].items() if each and other != name]
    spot = next((s for s in known.sample.locator.spots(value) if s.kind == TEXT and s.is_whole), None)
    best = None
    for element in islice(tree.around(spot.start, spot.end).lineage(), 4) if spot else ():
        text = visible_text(tree.tape, element.inner_start, element.inner_end)
        if element.name == "h1":
            return None  # no page lacks its heading
        if len(text) > len(value) + 30 or any(other in text for other in others):
            break
        best = element
    return best and (best.start, tree.tokens[min(best.last, len(tree.tokens) - 1)].end)


def mutated(known, other, dice):
    """The page without one of its facts, and sometimes with another page's beside it, as a related item's."""
    names = [name for name, values in known.records[0].items() if len(values) == 1]
    name = dice.choice(names) if names else None
    if not name or not (place := fact(known, name)):
        return None
    data = known.sample.tape.data
    data = data[: place[0]] + data[place[1] :]
    if dice.random() < 0.5 and other.records[0].get(name) and (theirs := fact(other, name)):
        data += b'<aside class="related">' + other.sample.tape.data[slice(*theirs)] + b"</aside>"
    return Known(f"{known.page.name} without {name}", data.decode(errors="replace"), known.line, (name,))


def tasks(pages, dice):
    """Each as its name, its labels, the unlabelled pages, and the pages to test on."""

    def label(known, rows=None):
        records = known.line["records"]
        return {"page": known.page.name, "records": records[rows] if rows else records, "complete": not rows}

    filled = [known for known in pages if known.records]
    is_list = any(len(known.records) > 1 for known in pages)
    if len(pages) == 1:
        count = len(pages[0].records)
        for start in dict.fromkeys([0, count // 3, 2 * count // 3] if count > 8 else [0]):
            yield (
                "three rows" if not start else "later rows",
                [label(pages[0], slice(start, start + 3))],
                [],
                pages,
            )
        return
    settings = (
        [(1, 0), (1, 4), (1, 4), (2, 3)] if is_list else [(1, 0), (1, 0), (1, 12), (1, 5), (2, 6), (3, 18)]
    )
    for turn, (labelled, unlabelled) in enumerate(settings if len(pages) > 4 else [(1, 0)] * len(filled)):
        order = (
            filled[turn:] + filled[:turn] if len(pages) <= 4 or not turn else dice.sample(filled, len(filled))
        )
        rest = [known for known in dice.sample(pages, len(pages)) if known not in order[:labelled]]
        rest = rest[: 6 if is_list else MOST_TESTED]
        unlabelled = min(unlabelled, len(rest) * 3 // 4)
        rows = slice(3) if is_list and labelled == 1 and len(order[0].records) > 1 else None
        if not is_list and len(pages) > 4:
            changed = (mutated(*dice.sample(filled, 2), dice) for _ in range(len(rest) // 6 + 1))
            for known in filter(None, changed):
                rest.insert(dice.randint(unlabelled // 2, len(rest)), known)
        name = f"{labelled} labelled" + (", some unlabelled" if unlabelled else "")
        yield name, [label(known, rows) for known in order[:labelled]], rest[:unlabelled], rest


class Judge:
    """Holds one task's options to the truth."""

    def __init__(self, draft, pages):
        self.draft = draft
        self.pages = {known.page.name: known for known in pages}
        self.own = {name: choice for name, choice in draft.choices.items() if name not in draft.levels}
        self._cells, self._indexes = {}, {}

    def cells(self, context):
        key = (context.sample.name, context.scope.start, context.scope.end, context.scope.line)
        if key not in self._cells or context.scope.node is not None:
            self._cells[key] = {(name, f.value) for name, c in self.own.items() for f in c.find(context)}
        return self._cells[key]

    def record(self, context):
        """The true record that this scope is, if any."""
        known = self.pages[context.sample.name]
        if not self.draft.frame:
            return known.records[0] if known.records else {}
        if known not in self._indexes:
            self._indexes[known] = defaultdict(list)
            for number, record in enumerate(known.records):
                for cell in {(name, value) for name in self.own for value in record.get(name, ())}:
                    self._indexes[known][cell].append(number)
        cells = self.cells(context)
        shared = Counter(number for cell in cells for number in self._indexes[known].get(cell, ()))
        for number, count in shared.most_common(1):
            record = known.records[number]
            if 4 * count >= len(cells) + sum(len(record.get(name, ())) for name in self.own):
                return record
        return None

    def contexts(self, frame, sample):
        return [Context(sample, scope) for scope in frame.scopes(sample)] if frame else [sample.whole]

    def fields(self, tested):
        contexts = [c for known in tested for c in self.contexts(self.draft.frame, known.sample)]
        contexts = contexts[:: len(contexts) // MOST_RECORDS + 1]
        truth = [(context, record) for context in contexts if (record := self.record(context)) is not None]
        unlabelled = {}
        for name, choice in self.own.items():
            if choice.options and truth:
                yield name, "values", *self._field(name, choice, truth, unlabelled)

    def _field(self, name, choice, truth, records):
        outputs, scores, places, finds, options = {}, {}, {}, [], []
        for option in choice.options:
            for rule in (rule for rule in option.subject if rule not in outputs):
                outputs[rule] = [tuple(f.value for f in rule.find(c, choice.task.many)) for c, _ in truth]
            given = tuple(map(first, zip(*(outputs[rule] for rule in option.subject))))
            if given not in scores:
                want, got = Counter(), Counter()
                for index, ((context, record), values) in enumerate(zip(truth, given)):
                    got.update((index, value) for value in values)
                    wanted = self.pages[context.sample.name].wanted(record, name, values)
                    want.update((index, value) for value in wanted)
                scores[given] = f1(want, got)
            answers = [each for each in enumerate(choice.ranking.answers(option.subject)) if each[1]]
            for (index, values), cost in zip(answers, option.finds):
                if places.setdefault((index, values), len(finds)) == len(finds):
                    context = choice.task.unlabelled[index]
                    if context not in records:
                        records[context] = self.record(context)
                    known, record = self.pages[context.sample.name], records[context]
                    is_right = (
                        None
                        if record is None
                        else sorted(values) == sorted(known.wanted(record, name, values))
                    )
                    finds.append((cost.terms, is_right))
            text = repr(Choice(choice.task, option.subject).as_field())
            options.append(
                (option.cost.terms, [places[each] for each in answers], option.scale, scores[given], text)
            )
        return options, finds

    def frames(self, tested):
        rows = {
            id(r.cost): r
            for pages in self.draft.search.rows.values()
            for each in pages.values()
            for r in each
        }
        want = Counter(
            (known.page.name, name, value)
            for known in tested
            for record in known.records
            for name in self.own
            for value in record.get(name, ())
        )
        places, finds, options = {}, [], []
        for option in self.draft.frames:
            got = Counter()
            for context in (c for known in tested for c in self.contexts(option.subject, known.sample)):
                if option.subject.admits(frozenset(name for name, _ in self.cells(context))):
                    got.update((context.sample.name, *cell) for cell in self.cells(context))
            for cost in option.finds:
                if places.setdefault(id(cost), len(finds)) == len(finds):
                    finds.append((cost.terms, self.record(rows[id(cost)].context) is not None))
            options.append(
                (
                    option.cost.terms,
                    [places[id(cost)] for cost in option.finds],
                    1.0,
                    f1(want, got),
                    repr(option.subject),
                )
            )
        return "frame", "records", options, finds


def of_site(name, folder):
    costs.WEIGHTS.update(PRIORS)  # an earlier fitting must not decide which options there are
    lines = corpus.truth(folder)
    pages = [Known(str(line["page"]), line["page"].read_bytes(), line) for line in lines[: 2 * MOST_TESTED]]
    for task, labels, unlabelled, tested in tasks(pages, random.Random(name)):
        try:
            draft = Learner(read_labels(labels), [known.page for known in unlabelled], Options()).draft()
        except WrapindError:
            continue
        judge = Judge(draft, [*pages, *tested])
        decisions = [*judge.fields(tested), *([judge.frames(tested)] if draft.frames else [])]
        yield from (Decision(name, task, *decision) for decision in decisions)


def sites(root, only=""):
    """Each name with its folder. The two ages of a site that has drifted share their name."""
    for kind in KINDS:
        for folder in corpus.sites(root, kind, only):
            for each in [folder / "before", folder / "after"] if kind == "drift" else [folder]:
                yield f"{kind}/{folder.name}", each
