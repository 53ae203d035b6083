"""Constraints across fields, and the semi-Markov CRF."""

import random
from itertools import product

import pytest
from click.testing import CliRunner

import wrapind
from wrapind import WrapindError
from wrapind.cli import main
from wrapind.labels.model import Span
from wrapind.rules.file import parse_spec
from wrapind.rules.text import Constraint, PairModel, TextRules
from wrapind.text.learning.constraints import helpful, weighed
from wrapind.text.learning.examples import Example
from wrapind.text.matching.joint import Clause, Joint, Reading, solve

PATTERNS = """[{pattern: '{Integer}', fields: [zip], confidence: 0.95},
  {pattern: 'in {Word}', fields: [city], confidence: 0.8},
  {pattern: 'near {Word}', fields: [city], confidence: 0.6}]"""
ADDRESSES = [
    {"text": f"{city} {code}", "records": [{"city": city, "zip": code}]}
    for city, code in [("Ely", "01234"), ("Wells", "55501"), ("Ripon", "70002"), ("Truro", "31313")]
]


def rows(constraint, text, more=""):
    rules = f"{{patterns: {PATTERNS}, constraints: [{constraint}]{more}}}"
    spec = parse_spec(f"format: 2\nfields: {{zip: {{}}, city: {{many: true}}}}\ntext: {rules}")
    return [(row["zip"], row["city"]) for row in wrapind.Wrapper(spec).extract(text)]


@pytest.mark.parametrize(
    ("constraint", "text", "expected"),
    [
        ("{rule: once, fields: [city]}", "near Ely in Wells", [(None, ["Wells"])]),
        ("{rule: once, fields: [city], weight: 0.1}", "near Ely in Wells", [(None, ["Ely", "Wells"])]),
        ("{rule: requires, fields: [city, zip]}", "in Ely", []),
        ("{rule: requires, fields: [city, zip]}", "in Ely 12", [("12", ["Ely"])]),
        ("{rule: excludes, fields: [city, zip]}", "in Ely 12", [("12", None)]),
        ("{rule: before, fields: [city, zip]}", "near Ely 12 in Wells", [("12", ["Ely"])]),
        (
            "{rule: decides, fields: [zip, city], table: {'12': [ELY]}}",
            "in Wells near Ely 012",
            [("012", ["Ely"])],
        ),
        ("{rule: decides, fields: [zip, city], table: {'12': [Ely]}}", "in Wells 13", [("13", ["Wells"])]),
    ],
)
def test_rules_in_the_wrapper_file(constraint, text, expected):
    assert rows(constraint, text) == expected


@pytest.mark.parametrize(
    ("constraint", "more", "message"),
    [
        ("{rule: before, fields: [city]}", "", "needs two `fields`"),
        ("{rule: decides, fields: [zip, city]}", "", "takes a `table`"),
        ("{rule: once, fields: [town]}", "", "'town', which is not under `fields`"),
        ("{rule: once, fields: [city]}", ", rows: many", "a text of one record"),
    ],
)
def test_faulty_constraints_are_named(constraint, more, message):
    with pytest.raises(WrapindError, match=message):
        rows(constraint, "in Ely", more)


def test_the_same_words_take_the_same_field():
    joint = Joint(TextRules(constraints=(Constraint("consistent", ("firm", "town")),)))
    reading = Reading(
        [(0, 3, "firm", 0.95), (4, 7, "town", 0.55)], [(4, 7, "firm", 0.4), (8, 11, "firm", 0.3)]
    )
    assert [value[:3] for value in joint.best("Ely Ely ELY", reading).values] == [
        (0, 3, "firm"),
        (4, 7, "firm"),
        (8, 11, "firm"),
    ]


def test_a_relation_and_its_ends_are_chosen_together():
    ada, town, firm = (0, 3, "person", 0.9), (4, 8, "town", 0.55), (4, 8, "firm", 0.4)
    rules = TextRules(pairs=PairModel("", say=1))
    reading = Reading([ada, town], [firm], [(ada, firm, "works_for", 0.9)])
    assert Joint(rules).best("Ada Acme", reading) == ([ada, firm], (), reading.bonds)
    weak = reading._replace(bonds=[(ada, firm, "works_for", 0.52)])
    assert Joint(rules).best("Ada Acme", weak) == ([ada, town], (), [])


def test_a_relation_keeps_to_the_fields_that_it_links():
    labels = [
        {
            "text": f"{name} knows {other}.",
            "spans": [[0, 3, "person"], [10, 10 + len(other), field]],
            "relations": [[0, 1, "knows"]],
        }
        for name in ("Ada", "Ben", "Cyd")
        for other, field in (("Eve", "person"), ("Ian", "person"), ("1999", "year"), ("2004", "year"))
    ]
    learned = wrapind.induce(labels, method="crf", constraints=["knows links person to person"])
    found = [
        [one.tail for one in learned.examine(text).relations]
        for text in ("Ada knows Ian.", "Ada knows 1999.")
    ]
    assert found == [["Ian"], []]


@pytest.mark.parametrize("seed", range(15))
def test_the_integer_program_finds_the_best_choice(seed):
    chance = random.Random(seed)
    gains = [chance.uniform(-2, 3) for _ in range(6)]
    clauses = [
        Clause(subject, others, chance.random() < 0.5, chance.choice([None, 0.7, 2.0]))
        for subject, *others in (chance.sample(range(6), chance.randint(2, 4)) for _ in range(5))
    ]

    def worth(chosen):
        broken = [c.weight or 1e9 for c in clauses if c.subject in chosen and c.is_broken(chosen)]
        return sum(gains[n] for n in chosen) - sum(broken) - 1e9 * ({0, 1} <= chosen)

    best = max(worth({n for n in range(6) if bits[n]}) for bits in product((0, 1), repeat=6))
    assert worth(set(solve(gains, clauses, [[0, 1]]))) == pytest.approx(best)


def test_only_rules_that_hold_and_help_are_proposed():
    example = Example("a b c", [Span(0, 1, "x"), Span(2, 3, "y")])
    right = [(0, 1, "x", 0.99), (2, 3, "y", 0.99)]
    left_out = [(example, Reading(right))] * 15
    assert helpful(left_out, ["x", "y"], TextRules()) == ()
    left_out += [(example, Reading([*right, (4, 5, "y", 0.6)]))] * 3
    assert [rule.rule for rule in helpful(left_out, ["x", "y"], TextRules())] == ["once"]
    kept, broken = (
        weighed(Constraint("before", pair), [example] * 9).weight for pair in (("x", "y"), ("y", "x"))
    )
    assert (kept, broken) == (2.3, 0.1)


@pytest.mark.parametrize(
    "table",
    [
        "zip,city\n1234,Ely\n1234,Ely Cross\n",
        "\ufeffOur towns\r\n\r\nCity;note;ZIP\r\nEly;;1234\r\nEly Cross;;1234\r\n",
    ],
)
def test_the_command_takes_constraints_and_a_table(table, tmp_path):
    (tmp_path / "zips.csv").write_text(table, "utf-8")
    (tmp_path / "labels.csv").write_text(
        "text,city,zip\n" + "".join(f"{one['text']},{one['text'].replace(' ', ',')}\n" for one in ADDRESSES)
    )
    rules = [
        "--constraint",
        f"zip decides city by '{tmp_path}/zips.csv'",
        "--soft-constraint",
        "city before zip",
    ]
    CliRunner().invoke(
        main,
        [
            "induce",
            str(tmp_path / "labels.csv"),
            "--method",
            "semi-crf",
            *rules,
            "-o",
            str(tmp_path / "w.yaml"),
        ],
    )
    learned = wrapind.load(tmp_path / "w.yaml")
    assert learned.spec.text.constraints == (
        Constraint("decides", ("zip", "city"), table={"1234": ("Ely", "Ely Cross")}),
        Constraint("before", ("city", "zip"), 1.6),
    )
    assert learned.extract("Ely 01234") == [{"city": "Ely", "zip": "01234"}]
    assert learned.extract("Wells 01234") != [{"city": "Wells", "zip": "01234"}]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("city after zip", "cannot read the constraint"),
        ("town once", "no field 'town'"),
        ("x links zip to city", "no relation 'x'"),
    ],
)
def test_faulty_sentences_are_named(sentence, message):
    with pytest.raises(WrapindError, match=message):
        wrapind.induce(ADDRESSES, constraints=sentence)


def test_the_semi_crf_sees_what_no_token_does():
    """Runs of six marks are values, and runs of five or seven are not."""
    chance = random.Random(0)

    def label():
        text, spans = "", []
        for size in chance.choices([5, 6, 7], k=6):
            text += "so " * chance.randint(3, 6)
            spans += [[len(text), len(text) + 2 * size - 1, "run"]] * (size == 6)
            text += "o " * size
        return {"text": text + "so so so", "spans": spans}

    labels, unseen = [label() for _ in range(25)], [label() for _ in range(10)]

    def right(method):
        learned = wrapind.induce(labels, method=method)
        found = [
            [[span.start, span.end, span.field] for span in learned.examine(one["text"], spans=True).spans]
            for one in unseen
        ]
        return sum(own == one["spans"] for own, one in zip(found, unseen))

    assert right("semi-crf") >= 9 > right("crf")


def test_mentions_of_one_value_are_listed_once_but_amounts_are_not():
    labels = [
        {
            "text": f"At {hour}:30 PM, 2 eggs. Again: {hour}:30 pm, 2 figs.",
            "spans": [[3, 10, "time"], [12, 13, "count"], [27, 34, "time"], [36, 37, "count"]],
        }
        for hour in range(1, 7)
    ]
    outcome = wrapind.induce(labels, method="crf").examine(
        "At 7:30 PM, 3 eggs. Again: 7:30 pm, 3 figs.", spans=True
    )
    assert outcome.rows == [{"time": ["7:30 PM"], "count": ["3", "3"]}]
    assert len(outcome.spans) == 4


def test_a_long_text_is_solved_by_passage_or_refused():
    text = ("near Ely in Wells" + " ." * 14_000 + "\n\n") * 3
    assert rows("{rule: once, fields: [city], weight: 5}", text) == [(None, ["Wells"] * 3)]
    assert rows("{rule: once, fields: [city]}", text) == [(None, ["Wells"])]
    with pytest.raises(WrapindError, match="limit of 3000"):
        rows("{rule: once, fields: [city]}", "in Ely " * 3001)
