import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import wrapind
from wrapind import WrapindError
from wrapind.cli import main
from wrapind.labels.reading import read_labels
from wrapind.pages.page import Page
from wrapind.rules.file import parse_spec
from wrapind.text.learning.locate import examples_of
from wrapind.text.matching.links import Link
from wrapind.text.matching.records import anchored
from wrapind.wrapper import Wrapper

BY_HAND = """
format: 1
fields: {person: {many: true}, firm: {many: true}}
text:
  patterns: [{pattern: '{Person}', fields: [person]}, {pattern: '{Firm}', fields: [firm]}]
  word_lists: {Person: [Ada, Bo], Firm: [Acme, Brill]}
  relations: [{relation: works_for, head: person, tail: firm, %s}]
"""


def relations(wrapper, documents):
    outcomes = wrapper.examine_many([Page(document["text"]) for document in documents])
    return {(n, r.relation, r[2:4], r[5:7]) for n, outcome in enumerate(outcomes) for r in outcome.relations}


def labelled(documents):
    return {
        (n, name, tuple(document["spans"][head][:2]), tuple(document["spans"][tail][:2]))
        for n, document in enumerate(documents)
        for head, tail, name in document["relations"]
    }


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result


def lines(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


@pytest.mark.parametrize("part", ["relations", "pairs"])
def test_patterns_and_classifier_each_find_the_relations_of_unseen_texts(part, staff):
    wrapper = wrapind.induce(staff[:50], method="crf")
    alone = replace(wrapper.spec.text, **({"pairs": None} if part == "relations" else {"relations": ()}))
    assert relations(Wrapper(replace(wrapper.spec, text=alone), wrapper.weights), staff[50:]) == labelled(
        staff[50:]
    )


def test_whisk_writes_relations_as_patterns_alone(staff):
    wrapper = wrapind.induce(staff[:30], method="whisk")
    assert not wrapper.weights
    assert {"{Head} works for {Tail}", "{Tail} hired {Head}"} <= {
        r.pattern for r in wrapper.spec.text.relations
    }


def test_relations_through_the_commands(staff, tmp_path):
    labels, wrapper, rows = (tmp_path / name for name in ("labels.jsonl", "staff.yaml", "rows.jsonl"))
    labels.write_text("".join(json.dumps(document) + "\n" for document in staff[:40]))
    (text := tmp_path / "new.txt").write_text("Last year Gorka Ltd hired Mintu Selda.")
    assert "relation works_for: " in run("induce", labels, "-o", wrapper).stderr
    run("extract", wrapper, text, "--relations", "-o", rows)
    assert [list(row.values())[1:] for row in lines(rows)] == [
        ["works_for", "Mintu Selda", 26, 37, "Gorka Ltd", 10, 19]
    ]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("{Head} works for {Tail}", "Ada  WORKS for\nAcme; Bo works hard for Brill", [("Ada", "Acme")]),
        ("{Tail} {Head}", "Acme Ada, Brill and Bo", [("Ada", "Acme")]),
        ("{Head}, {_Determiner} {_Word} at {Tail}", "Ada, a cook at Acme", [("Ada", "Acme")]),
        ("{Head} * at {Tail}", "Ada told Bo of a job at Acme, not at Brill", [("Bo", "Acme")]),
        ("{Head} * at {Tail}", "Ada left. Nobody is at Acme", []),
    ],
)
def test_relation_patterns_by_hand(pattern, text, expected):
    wrapper = Wrapper(parse_spec(BY_HAND % f"pattern: '{pattern}'"))
    assert [(one.head, one.tail) for one in wrapper.examine(text).relations] == expected


def test_relations_keep_their_offsets_in_a_long_text():
    text = "Nothing happened that day.\n\n" * 2000 + "Ada works for Acme."
    (found,) = Wrapper(parse_spec(BY_HAND % "pattern: '{Head} works for {Tail}'")).examine(text).relations
    assert (text[found.head_start : found.head_end], text[found.tail_start : found.tail_end]) == (
        "Ada",
        "Acme",
    )


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("pattern: '{Head} works'", "at one end"),
        ("pattern: '{Head} and {Head}'", "at one end"),
        ("pattern: '{Head} {_Wrod} {Tail}'", "no class"),
        ("pattern: '{Head} * {Tail}', path: 'nsubj<'", "needs a parser"),
    ],
)
def test_a_faulty_relation_pattern_is_named(rule, message):
    with pytest.raises(WrapindError, match=message):
        Wrapper(parse_spec(BY_HAND % rule)).extract("Ada")


def test_a_relation_out_of_reach_or_without_a_name_is_reported():
    text = "Ada" + " and so on" * 50 + " Acme"
    label = {"text": text, "spans": [[0, 3, "person"], [len(text) - 4, len(text), "firm"]]}
    problems = wrapind.induce([label | {"relations": [[0, 1, "works_for"]]}], method="crf").report.problems
    assert any("1 of 1 labelled relations or roles cannot be learned" in problem for problem in problems)
    with pytest.raises(WrapindError, match="relation's name"):
        wrapind.induce([label | {"relations": [[0, 1, " "]]}])


def test_acquisition_news_becomes_rows(news, tmp_path):
    taught = (news / "acquisitions.jsonl").read_text("utf-8")
    wanted = [
        {"_page": text["id"]} | row
        for text in lines(news / "acquisitions-truth.jsonl")
        for row in text["records"]
    ]
    assert not any(row[role] in taught for row in wanted for role in ("acquirer", "target"))
    run("induce", news / "acquisitions.jsonl", "-o", wrapper := tmp_path / "deals.yaml")
    run("extract", wrapper, news / "acquisitions-new.jsonl", "-o", rows := tmp_path / "deals.jsonl")
    found = lines(rows)
    assert 2 * sum(row in wanted for row in found) / (len(found) + len(wanted)) >= 0.85
    deals = wrapind.load(wrapper)
    assert deals.extract("Google acquired DeepMind in 2014 for $500 million") == [
        {"acquirer": "Google", "target": "DeepMind", "time": "2014", "price": "$500 million"}
    ]
    shared = "In 2018, Ulmet bought Fernway for $4 million and Tarn Labs for $9 million."
    assert [list(row.values()) for row in deals.extract(shared)] == [
        ["Ulmet", "Fernway", "2018", "$4 million"],
        ["Ulmet", "Tarn Labs", "2018", "$9 million"],
    ]


def test_an_entity_field_joins_the_nearest_event(news):
    deals = wrapind.induce(news / "acquisitions.jsonl", method="crf", entities={"hour": "time"})
    rows = deals.extract("Ulmet bought Fernway for $4 million. Sorva acquired Tarn Labs, it said at noon.")
    assert [(row["target"], row["hour"]) for row in rows] == [("Fernway", None), ("Tarn Labs", ["noon"])]


def test_records_share_a_value_unless_they_have_one_of_their_own():
    text = "Acme bought Brill and Corvo. Acme sold nothing. Later Acme bought Dyne."
    records = [{"buyer": "Acme", "firm": firm} for firm in ("Brill", "Corvo", "Dyne")]
    labels = read_labels([{"text": text, "records": records, "complete": True}])
    (example,) = examples_of(labels, ["buyer", "firm"], True, [])
    assert [record[0].start for record in example.records] == [0, 0, text.rindex("Acme")]


def test_an_anchor_takes_its_likeliest_roles_and_strays_make_a_record_only_together():
    fields = ["buyer", "firm", "price", "price", "firm", "buyer", "price"]
    values = [(n, n + 1, field, 1.0) for n, field in enumerate(fields)]
    roles = [Link(1, 0, "", 0.9), Link(4, 0, "", 0.8), Link(1, 3, "", 0.5), Link(1, 2, "", 0.7)]
    records = anchored(values, roles, "firm", ())
    assert [[value[0] for value in record] for record in records] == [[0, 1, 2], [0, 4], [5, 6]]
