"""A model's fields can be renamed, dropped, or left unknown in a labelled text."""

from msgspec.structs import replace

import wrapind

FLATS = [
    ("Mill Lane", 450),
    ("Castle Street", 720),
    ("Park Road", 610),
    ("Abbey Walk", 395),
    ("Dock Row", 540),
]


def labelled(street, rent, *fields):
    text = f"To let: a flat in {street}, at {rent} a month."
    values = {"street": street, "rent": str(rent)}
    spans = [
        [text.index(values[name]), text.index(values[name]) + len(values[name]), name] for name in fields
    ]
    return {"text": text, "spans": spans}


NEW = wrapind.Page(labelled("Ferry Road", 830)["text"], is_text=True)


def test_a_renamed_field_keeps_its_model():
    learned = wrapind.induce([labelled(*flat, "street", "rent") for flat in FLATS], method="crf")
    fields = {"street": replace(learned.spec.fields["rent"], learned_as="rent")}
    spec = replace(learned.spec, fields=fields, text=replace(learned.spec.text, dropped=("street",)))
    outcome = wrapind.Wrapper(spec, learned.weights).examine(NEW, spans=True)
    assert outcome.rows == [{"street": "830"}]
    assert [span[:3] for span in outcome.spans] == [(0, "street", "830")]


def test_an_unknown_field_is_not_taught_as_absent():
    earlier = [labelled(*flat, "street") for flat in FLATS[1:]]
    later = [labelled(*FLATS[0], "street", "rent")]
    for unknown, rent in (([], None), (["rent"], "830")):
        learned = wrapind.induce([{**line, "unknown": unknown} for line in earlier] + later, method="crf")
        assert learned.extract(NEW) == [{"street": "Ferry Road", "rent": rent}]
