import pytest

import wrapind
from wrapind import WrapindError
from wrapind.pages.page import Page
from wrapind.rules.model import Field, Spec
from wrapind.rules.text import RelationPattern, TextPattern, TextRules
from wrapind.wrapper import Wrapper

NEWS = "Last year Microsoft quietly bought a small studio. Google was sued by Oracle."
NOUNS = ["dog", "table", "river", "window", "teacher", "garden", "letter", "bridge"]
ADVERBS = ["twice", "again", "often", "today", "there", "too", "once", "well"]


def wrapper(pattern, spacy, **rules):
    text = TextRules(patterns=(TextPattern(pattern, ("a",)),), spacy=spacy, **rules)
    return Wrapper(Spec(format=1, fields={"a": Field(many=True)}, text=text))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{pos:propn}", ["Microsoft", "Google", "Oracle"]),
        ("{_lemma:buy} {chunk:noun}", ["a small studio"]),
        ("{pos:adj pos:noun}", ["Last year", "small studio"]),
        ("{Capitalised&path:nsubj/buy}", ["Microsoft"]),
        ("{Name&path:pobj/by/sue}", ["Oracle"]),
        ("{dep:nsubjpass|dep:dobj}", ["studio", "Google"]),
        ("{Start} {pos:adj}", ["Last"]),
        ("{lemma:sell}", []),
    ],
)
def test_terms_of_grammar_in_patterns(pattern, expected, pipeline):
    assert [value for row in wrapper(pattern, pipeline).extract(NEWS) for value in row["a"]] == expected


def test_grammar_holds_in_later_passages_and_odd_texts_do_no_harm(pipeline):
    texts = ["-" * 29_990 + "\n\n" + NEWS, "", " \n", "\ud800\0"]
    outcomes = wrapper("{_lemma:buy} {chunk:noun}", pipeline).examine_many(list(map(Page, texts)))
    assert [outcome.rows for outcome in outcomes] == [[{"a": ["a small studio"]}], [], [], []]


@pytest.mark.parametrize("method", ["crf", "boundary", "hmm", "whisk", "rapier"])
def test_the_part_of_speech_tells_what_spelling_cannot(method, pipeline):
    labels = [
        {"text": f"we saw that {word} .", "spans": [[12, 12 + len(word), "thing"]] * (word in NOUNS)}
        for word in NOUNS + ADVERBS
    ]
    learned = wrapind.induce(labels, method=method, spacy=pipeline)

    def confidence(word):
        return sum(span.confidence for span in learned.examine(f"we saw that {word} .", spans=True).spans)

    assert min(map(confidence, ["horse", "castle"])) > max(map(confidence, ["soon", "lately"])) + 0.1


def test_a_relation_by_its_dependency_path(pipeline):
    bought = RelationPattern("bought", "a", "a", "{Head} * {Tail}", "nsubj< buy >dobj")
    text = "Microsoft, after long talks, finally bought Skype. Google wants to buy nothing from Oracle."
    found = wrapper("{pos:propn}", pipeline, relations=(bought,)).examine(text).relations
    assert [(one.head, one.tail) for one in found] == [("Microsoft", "Skype")]


@pytest.mark.parametrize(
    ("pattern", "spacy", "message"),
    [
        ("{pos:noun}", None, "needs a parser"),
        ("{pos:nuon}", "en_core_web_sm", "after `pos:` comes one of"),
        ("{pos:noun}", "no_such_pipeline", "python -m spacy download no_such_pipeline"),
        ("{pos:noun}", "click", "no spaCy pipeline 'click'"),
    ],
)
def test_faulty_grammar_is_named(pattern, spacy, message, pipeline):
    with pytest.raises(WrapindError, match=message):
        wrapper(pattern, spacy).extract("a")
