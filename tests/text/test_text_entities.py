import subprocess
import sys

import pytest

import wrapind
from wrapind import WrapindError
from wrapind.rules.file import parse_spec
from wrapind.wrapper import Wrapper

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "safetensors", "spacy"]))
import wrapind
labels = [{"text": "Ada of Acme", "spans": [[0, 3, "a"], [7, 11, "b"]], "relations": [[0, 1, "of"]]}]
print(len(wrapind.induce(labels, entities={"when": "date"}).examine("Ada of Acme").relations))
for options in ({"method": "bilstm-crf"}, {"entities": {"who": "person"}}, {"spacy": "en_core_web_sm"}):
    try:
        wrapind.induce(labels, **options)
    except wrapind.WrapindError as error:
        print(str(error).partition("pip install ")[2])
"""


def found(kind, text, more=""):
    spec = parse_spec(f"format: 1\nfields: {{a: {{many: true}}}}\ntext: {{entities: {{a: {kind}}}{more}}}")
    return [value for row in Wrapper(spec).extract(text) for value in row["a"]]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("date", "due 4 May 2031, paid 2031-06-02 for 12 boxes", ["4 May 2031", "2031-06-02"]),
        ("time", "from 9:30 am to 11pm, 7 days", ["9:30 am", "11pm"]),
        (
            "money",
            "$500 million, US$4.50, €2bn and £3m for 20 men",
            ["$500 million", "US$4.50", "€2bn", "£3m"],
        ),
        ("money", "EUR 40, 12,50 € or 3 million dollars; 5 km", ["EUR 40", "12,50 €", "3 million dollars"]),
        ("money", "in 2019 €40 was enough", ["€40"]),
    ],
)
def test_entities_by_pattern(kind, text, expected):
    assert found(kind, text) == expected


def test_an_entity_field_takes_what_the_learned_fields_leave(talks):
    wrapper = wrapind.induce(talks[:20], method="crf", entities={"other": "time"})
    (row,) = wrapper.extract(
        "Reminder from Front Desk, sent 9:15.\nCome to Room 7 at 4:30 pm to hear Kaon Tuda on tides."
    )
    assert (row["time"], row["other"]) == ("4:30 pm", ["9:15"])


def test_the_example_wrapper_finds_people_organisations_and_places(downloaded, samples):
    downloaded("dslim/bert-base-NER")
    wrapper = wrapind.load(samples.parents[1] / "rules" / "text-entities.yaml")
    assert wrapper.extract(
        "Marie Curie left Warsaw, and on 4 May 1906 the University of Paris paid her 900 francs."
    ) == [
        {
            "people": ["Marie Curie"],
            "organisations": ["University of Paris"],
            "places": ["Warsaw"],
            "dates": ["4 May 1906"],
            "sums": ["900 francs"],
        }
    ]


def test_a_model_that_knows_no_entities_is_refused(downloaded):
    with pytest.raises(WrapindError, match="no label for a person"):
        found("person", "Ada", f", entity_model: {downloaded('sentence-transformers/all-MiniLM-L6-v2')}")


@pytest.mark.parametrize(
    ("entities", "message"),
    [({"a": "colour"}, "no entity type 'colour'"), ({"b": "date", "c": "date"}, "same type")],
)
def test_faulty_entities_are_named(entities, message, talks):
    with pytest.raises(WrapindError, match=message):
        wrapind.induce(talks[:2], entities=entities)


def test_the_base_install_does_relations_and_says_how_to_get_the_rest():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1", "'wrapind[neural]'", "'wrapind[neural]'", "'wrapind[spacy]'"]
