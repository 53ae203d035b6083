"""Pronouns, semantic roles, WordNet's kinds and Link Grammar."""

from pathlib import Path

import pytest

import wrapind
from wrapind import WrapindError
from wrapind.rules.model import FORMAT, Field, Spec
from wrapind.rules.text import TextPattern, TextRules
from wrapind.text.language.coreference import Resolved

pytestmark = pytest.mark.usefixtures("lexicons")
EXAMPLE = Path(__file__).parents[2] / "rules" / "text-roles.yaml"
DEALS = "Google bought YouTube in 2006. It acquired DeepMind in 2014."


def found(pattern, text, **rules):
    spec = Spec(
        format=FORMAT,
        fields={"a": Field(many=True)},
        text=TextRules(patterns=(TextPattern(pattern, ("a",)),), **rules),
    )
    return [value for row in wrapind.Wrapper(spec).extract(text) for value in row["a"]]


def test_rows_of_roles_name_the_buyer_and_spans_keep_the_pronoun(pipeline):
    text = f"{DEALS} Skype was purchased by Microsoft. Oracle sued Sun."
    outcome = wrapind.load(EXAMPLE).examine(text, spans=True)
    assert [(row["buyer"], row["target"], row["time"]) for row in outcome.rows] == [
        ("Google", "YouTube", "2006"),
        ("Google", "DeepMind", "2014"),
        ("Microsoft", "Skype", None),
    ]
    assert [span.value for span in outcome.spans if span.field == "buyer"] == ["Google", "It", "Microsoft"]
    assert all(text[span.start : span.end] == span.value for span in outcome.spans)


@pytest.mark.parametrize(
    ("text", "buyers"),
    [
        ("Anna Varga met Peter Quill. She bought a boat. He bought a car.", ["Anna Varga", "Peter Quill"]),
        ("Anna Varga lives in Ely. Last year Varga bought a boat.", ["Anna Varga"]),
        ("Anna Varga met Peter Varga. Then Varga bought a boat.", ["Varga"]),
        ("Google grew. A small firm opened in Ely. It bought a boat.", ["It"]),
        ("She bought a boat.", ["She"]),
    ],
)
def test_pronouns_and_short_names_lead_to_the_fullest_name(text, buyers, pipeline):
    assert found("{role:arg0/buy}", text, spacy=pipeline, coreference="plain") == buyers


def test_the_neural_resolver(pipeline, downloaded):
    from wrapind.text.taggers.neural.attention import ENCODER

    downloaded(ENCODER)
    text = "Anna Varga met Peter Quill. She bought a boat. He bought a car."
    assert found("{role:arg0/buy}", text, spacy=pipeline, coreference="neural") == [
        "Anna Varga",
        "Peter Quill",
    ]


def test_a_tagger_that_never_saw_a_pronoun_reads_one(pipeline):
    firms = [
        ("Microsoft", "Skype"),
        ("Oracle", "Sun"),
        ("Apple", "Shazam"),
        ("Amazon", "Twitch"),
        ("Intel", "Altera"),
    ]
    labels = [
        {
            "text": f"{a} bought {b} in 2011. {second} acquired {c} in 2019.",
            "records": [{"buyer": a, "target": b}, {"buyer": a, "target": c}],
            "complete": True,
        }
        for (a, b), (_, c) in zip(firms, firms[1:] + firms)
        for second in [a, "It"]
    ]
    learned = wrapind.induce(labels, method="crf", spacy=pipeline, coreference="plain", knowledge=["roles"])
    assert learned.extract(DEALS) == [
        {"buyer": "Google", "target": "YouTube"},
        {"buyer": "Google", "target": "DeepMind"},
    ]


def test_offsets_are_carried_both_ways():
    text = Resolved("It ran its shop", [(0, 2, "Acme Co"), (7, 10, "Acme's")], [])
    assert text.text == "Acme Co ran Acme's shop"
    for written, resolved in [((0, 2), (0, 7)), ((3, 6), (8, 11)), ((7, 15), (12, 23)), ((2, 7), (7, 12))]:
        assert (text.as_resolved(*written), text.as_written(*resolved)) == (resolved, written)
    assert text.as_written(5, 7) == (0, 2)


def test_one_pattern_covers_the_verbs_of_a_frame_in_both_voices(pipeline):
    text = (
        "Oracle bought Sun. Skype was acquired by Microsoft. Apple purchased a small studio. Intel sued Via."
    )
    assert found("{role:arg1/frame:getting}", text, spacy=pipeline) == ["Sun", "Skype", "a small studio"]
    assert found("{frame:commerce_buy}", text, spacy=pipeline) == ["bought", "purchased"]


def test_kinds_need_no_parser():
    assert found("{kind:vehicle}", "Two trucks, a pear, a fire engine and the BICYCLE.") == [
        "trucks",
        "fire engine",
        "BICYCLE",
    ]


@pytest.mark.parametrize("method", ["crf", "rapier"])
def test_wordnet_leads_to_words_that_no_label_has(method):
    words = dict.fromkeys(["truck", "bicycle", "tractor", "scooter", "wagon", "jeep"], True) | dict.fromkeys(
        ["pear", "letter", "cloud", "poem", "walnut", "rumour"], False
    )
    labels = [
        {"text": f"we saw a {word} today", "spans": [[9, 9 + len(word), "a"]] * is_one}
        for word, is_one in words.items()
    ]
    learned = wrapind.induce(labels, method=method, knowledge="wordnet")
    assert [learned.extract(f"we saw a {word} today") for word in ("limousine", "sonnet")] == [
        [{"a": "limousine"}],
        [],
    ]


def test_links_and_constituents(link_grammar):
    text = "Olé\0! The old firm bought three studios. A dog barked."
    assert found("{link:s/left}", text) == ["firm", "dog"]
    assert found("{link:o/right}", text) == ["studios"]
    assert found("{phrase:np} bought", text) == ["The old firm"]
    assert found("{phrase:np}", "\ud800 [NP ] " + "word " * 100) == []


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{kind:vehicel}", "name a noun of WordNet"),
        ("{role:agent}", "after `role:` comes one of"),
        ("{role:arg0/frame:buyng}", "name a FrameNet frame"),
        ("{link:s}", "as in link:s/left"),
    ],
)
def test_faulty_terms_are_named(pattern, message, pipeline):
    with pytest.raises(WrapindError, match=message):
        found(pattern, "a", spacy=pipeline)
