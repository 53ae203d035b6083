import json

import pytest
from click.testing import CliRunner

import wrapind
from wrapind import WrapindError
from wrapind.cli import main
from wrapind.labels.reading import read_labels
from wrapind.pages.page import Page
from wrapind.text.features import Features
from wrapind.text.lattice import Lattice
from wrapind.text.learning import induce_tagger
from wrapind.text.learning.locate import examples_of
from wrapind.text.matching import TextTagger
from wrapind.text.spans import Spans
from wrapind.text.taggers.hmm import Hmm

METHODS = ["auto", "crf", "boundary", "hmm", "whisk", "rapier"]


def f1(wrapper, documents):
    outcomes = wrapper.examine_many([Page(document["text"]) for document in documents], spans=True)
    got = {
        (n, span.start, span.end, span.field) for n, outcome in enumerate(outcomes) for span in outcome.spans
    }
    want = {(n, *span) for n, document in enumerate(documents) for span in document["spans"]}
    return 2 * len(got & want) / (len(got) + len(want))


def typed(document):
    return {
        "text": document["text"],
        "records": [{f: document["text"][a:b] for a, b, f in document["spans"]}],
    }


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_saves_and_repeats_itself(method, talks, tmp_path):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
        wrapind.induce(talks[:30], method=method).save(tmp_path / folder / "talks.yaml")
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / f).iterdir()} for f in ("first", "second"))
    assert first == second
    assert f1(wrapind.load(tmp_path / "first" / "talks.yaml"), talks[30:]) >= 0.9


@pytest.mark.parametrize("method", METHODS)
def test_one_tiny_example_is_learned_with_a_warning_and_odd_texts_do_no_harm(method):
    wrapper = wrapind.induce([{"text": "costs 5 euros", "spans": [[6, 7, "price"]]}], method=method)
    assert "price: only one example" in wrapper.report.problems[0]
    texts = ["", "\n", "x", "\u0301", "\ud800 \0", "?" * 500, "costs 5 euros"]
    assert wrapper.examine_many(list(map(Page, texts)))[-1].rows == [{"price": "5"}]
    assert [wrapper.extract(text) for text in texts][:2] == [[], []]


def test_the_whisk_example():
    ads = [
        ("Has 3 bedrooms, deposit $ 90 <BR> for 12 months we ask $ 995 , negotiable", "3", "995"),
        ("Cosy: 2 rooms to sleep in; fee $ 40. <BR> Flat 16 goes at just $ 675 monthly.", "2", "675"),
    ]
    labels = [{"text": text, "records": [{"bedrooms": rooms, "price": price}]} for text, rooms, price in ads]
    wrapper = wrapind.induce(labels, method="whisk")
    assert [rule.pattern for rule in wrapper.spec.text.patterns] == ["* {Digit} * <br> * $ {Number}"]
    rows = wrapper.extract("There are 2 bedrooms. <BR> The price is $ 500 for one month.")
    assert rows == [{"bedrooms": "2", "price": "500"}]


def test_rapier_generalises_a_pair():
    labels = [
        {"text": "Acme has offices in Atlanta, Georgia.", "records": [{"city": "Atlanta"}]},
        {"text": "Brill is located in Kansas City, Missouri.", "records": [{"city": "Kansas City"}]},
    ]
    wrapper = wrapind.induce(labels, method="rapier")
    assert wrapper.extract("Corvo opened in Salt Lake City, Utah.") == [{"city": "Salt Lake City"}]


def test_typed_values_teach_as_spans_do_and_a_field_left_out_is_not_absent(talks):
    labels = list(map(typed, talks[:40]))
    for label in labels[12:]:
        del label["records"][0]["room"]
    assert f1(wrapind.induce(labels, method="crf"), talks[40:]) >= 0.97


def test_a_value_that_occurs_twice_is_placed_by_the_other_texts():
    texts = {"bus 2 stops near 12 flats with 2 bedrooms": "2", "house with 3 bedrooms": "3"}
    labelled = read_labels([{"text": text, "records": [{"n": value}]} for text, value in texts.items()])
    assert examples_of(labelled, ["n"], False, [])[0].spans == [(31, 32, "n")]


def test_typed_values_are_matched_forgivingly_and_a_missing_one_is_reported():
    labels = [
        {"text": "by Zoe\u0308\u00a0O’Hara today", "records": [{"who": "Zoë O'Hara"}]},
        {"text": "by Ilse Varga today", "records": [{"who": "Ilsa Varga"}]},
    ]
    wrapper = wrapind.induce(labels, method="crf")
    assert wrapper.extract(labels[0]["text"]) == [{"who": "Zoe\u0308 O’Hara"}]
    assert "'Ilsa Varga' is not in the text; the nearest is 'Ilse Varga'" in wrapper.report.problems[0]


@pytest.mark.parametrize("method", ["auto", "whisk"])
def test_several_records_in_a_text(method):
    stock = [("Tea", "4"), ("Mint", "12"), ("Cocoa", "4"), ("Sage", "30")]
    text = "".join(f"{name} costs {price} euros.\n" for name, price in [*stock, ("Basil", "9")])
    wrapper = wrapind.induce(
        [{"text": text, "records": [{"name": n, "price": p} for n, p in stock]}], method=method
    )
    rows = wrapper.extract("Dill costs 8 euros.\nThyme costs 15 euros.")
    assert rows == [{"name": "Dill", "price": "8"}, {"name": "Thyme", "price": "15"}]


@pytest.mark.parametrize("method", ["crf", "boundary", "whisk"])
def test_a_word_list_tells_what_context_cannot(method):
    herbs, others = ["sage", "dill", "mint", "basil", "thyme"], ["rope", "glue", "soap", "chalk", "twine"]
    labels = [
        {"text": f"we sell {w} here", "spans": [[8, 8 + len(w), "herb"]] * (w in herbs)}
        for w in herbs + others
    ]
    wrapper = wrapind.induce(labels, method=method, word_lists={"Herb": [*herbs, "chive"]})
    assert [wrapper.extract(f"we sell {word} here") for word in ("chive", "nails")] == [
        [{"herb": "chive"}],
        [],
    ]


@pytest.mark.parametrize("method", ["crf", "hmm", "boundary", "auto"])
def test_constraints(method, talks):
    def speakers(text, **options):
        wrapper = wrapind.induce(talks[:20], method=method, **options)
        return sum(
            span[2] == "speaker" for span in TextTagger(wrapper.spec.text, wrapper.weights).tag([text])[0]
        )

    two = f"{talks[0]['text']}\n{talks[1]['text']}"
    assert (speakers(two), speakers(two, at_most_one="speaker")) == (2, 1)
    if method != "boundary":
        assert (speakers("Dear all, at noon."), speakers("Dear all, at noon.", exactly_one="speaker")) == (
            0,
            1,
        )


def test_offsets_hold_across_the_passages_of_a_long_text(talks):
    text, spans = "", []
    for document in talks[30:] * 60:
        spans += [(start + len(text), end + len(text), field) for start, end, field in document["spans"]]
        text += document["text"] + "\n\n"
    wrapper = wrapind.induce(talks[:30], method="crf")
    found = {span[:3] for span in TextTagger(wrapper.spec.text, wrapper.weights).tag([text])[0]}
    assert len(found.intersection(spans)) > 0.9 * max(len(spans), len(found))


def test_baum_welch_makes_the_unlabelled_texts_likelier(talks):
    model = Hmm.fit(Features(["Our guest Ada will speak"]), Spans.of([(2, 3, 0)]), ["speaker"])
    others = Features([document["text"] for document in talks])
    before, after = (
        Lattice(hmm.chain).posterior(hmm.emissions(others), others.tokens.lengths).log_partition
        for hmm in (model.reestimated(others, 1, rounds=1), model.reestimated(others, 1, rounds=4))
    )
    assert after > before


def test_baum_welch_is_dropped_where_it_cannot_help(talks):
    alone = wrapind.induce(talks[:1], method="hmm")
    helped = wrapind.induce(talks[:1], [document["text"] for document in talks[1:]], method="hmm")
    assert helped.weights == alone.weights
    assert "did not help" in helped.report.notes[0]


def test_doubts_name_the_text_that_is_unlike_the_labels(talks):
    familiar = Page(talks[0]["text"] + " ", "familiar", is_text=True)
    report = wrapind.induce(
        talks[:3], [familiar, Page("nothing of the kind", "strange", is_text=True)]
    ).report
    assert {doubt.pages for doubt in report.doubts} == {("strange",)}


def test_a_tagger_for_one_field_is_rated_on_left_out_pages(talks):
    examples = [(d["text"], [(a, b) for a, b, field in d["spans"] if field == "room"]) for d in talks[:20]]
    rules, weights, precision, recall = induce_tagger("room", examples, False)
    assert min(precision, recall) >= 0.9
    assert [span[:3] for span in TextTagger(rules, weights).tag(["Come to Room 77 at 1:00 pm"])[0]] == [
        (8, 15, "room")
    ]
    assert induce_tagger("room", examples[:1], False)[2:] == (0, 0)


@pytest.mark.parametrize(
    ("spans", "options", "message"),
    [
        ([[0, 3, "a"], [2, 5, "b"]], {}, "overlap"),
        ([[0, 99, "a"]], {}, "does not fit"),
        ([], {}, "no value"),
        ([[0, 3, "a"]], {"wordlists": {}}, "no option 'wordlists'"),
        ([[0, 3, "a"]], {"at_most_one": ["b"]}, "no field 'b'"),
        ([[0, 3, "a"]], {"threshold": 3}, "threshold"),
        ([[0, 3, "a"]], {"word_lists": {"Herb": [" "]}}, "Herb is empty"),
        ([[0, 3, "a"]], {"word_lists": {"Herb": "no-such-file.txt"}}, "cannot read"),
    ],
)
def test_bad_input_is_named(spans, options, message):
    with pytest.raises(WrapindError, match=message):
        wrapind.induce([{"text": "one two", "spans": spans}], **options)


def test_the_commands(samples, tmp_path):
    (areas := tmp_path / "areas.txt").write_text("Eastwick\nMillbrook\nCopper Hill\n")
    wrapper, rows = tmp_path / "rentals.yaml", tmp_path / "rows.jsonl"
    for words in (
        ["induce", samples / "rentals.jsonl", "-o", wrapper, "--words", areas, "--at-most-one", "price"],
        ["extract", wrapper, samples / "rentals-new.jsonl", "-o", rows],
    ):
        result = CliRunner().invoke(main, list(map(str, words)))
        assert result.exit_code == 0, result.output
    assert list(wrapind.load(wrapper).spec.text.word_lists) == ["Areas"]
    assert list(map(json.loads, rows.read_text().splitlines())) == [
        {"_page": "new-1", "bedrooms": "2", "price": "500", "area": None},
        {"_page": "new-2", "bedrooms": "3", "price": "1,100", "area": "Copper Hill"},
    ]
