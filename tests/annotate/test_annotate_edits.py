"""What an edit does to the labels, and how the command starts. These need no browser."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from wrapind import WrapindError, load
from wrapind.annotator import actions
from wrapind.annotator.rows import Marks, Table
from wrapind.cli import main
from wrapind.discovery.siblings import siblings
from wrapind.labels.model import Value, values_of
from wrapind.pages.page import Page


def pointed(source, text):
    return Value(text, (source.index(text), source.index(text) + len(text)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>é</p><ul><li>ash<li>oak<li>elm<li>fir</ul><ul><li>other</ul>", ["ash", "oak", "elm", "fir"]),
        ("Trees: <a>oak</a>, <a>elm</a>, <a>fir</a><br>Shrubs: <a>box</a>", ["oak", "elm", "fir"]),
        ('<p><a class="t">oak</a><a class="t">elm</a><a class="more">more</a></p>', ["oak", "elm"]),
        ("<table><tr><td>oak<td>1<tr><td>elm<td>2</table>", ["oak", "elm"]),
        ("<table><tr><td>oak<td>1<tr><td>elm<td>2<tr><td>fir<td>3</table>", ["oak", "elm", "fir"]),
        (
            '<p><a><img alt="oak"></a> <a><img alt="elm"></a> <a><img alt="fir"></a></p>',
            ["oak", "elm", "fir"],
        ),
        ("<p>oak<br>elm<br>fir</p>", ["oak", "elm", "fir"]),
        ("<p>Trees: oak, elm, Scots pine</p>", ["oak", "elm", "Scots pine"]),
        ("<p>An oak stands by the elm and the gate</p>", []),
        ("<h1>oak</h1><p>elm</p><p>fir</p>", []),
    ],
)
def test_two_values_bring_the_rest_of_their_list(source, expected):
    found = siblings(Page(source), pointed(source, "oak"), pointed(source, "elm"))
    assert found == [pointed(source, text) for text in expected]


def table(labelled=1):
    cells = [{"name": [Value(name, (i * 10, i * 10 + 1))]} for i, name in enumerate("abcde")]
    return Table(Marks([{"name": each["name"][0]} for each in cells[:labelled]]), cells, set(), True), cells


def names(edited, field="name"):
    return [value.text for record in edited.marks().records for value in values_of(record.get(field))]


def test_labels_skip_no_record():
    edited, _ = table()
    edited.give(2, "note", Value("x", (22, 23)), "set", lambda *_: [])
    assert (names(edited), names(edited, "note")) == (["a", "b", "c"], ["x"])


def test_a_struck_row_ends_up_between_labelled_ones():
    edited, cells = table()
    edited.strike_row(2)
    assert names(edited) == ["a", "b", "d"]
    assert edited.still_extracted(cells) == [("name", cells[2]["name"][0])]
    assert edited.still_extracted(cells[:2]) == []


def test_a_predicted_list_is_labelled_whole():
    tags = [Value(name, (i, i + 1)) for i, name in enumerate("abc")]
    confirmed, struck = (Table(Marks(), [{"name": tags}], {"name"}, False) for _ in range(2))
    confirmed.give(0, "name", tags[0], "add", lambda *_: [])
    struck.strike(0, "name", 1)
    assert (names(confirmed), names(struck)) == (["a", "b", "c"], ["a", "c"])


def test_a_replaced_prediction_does_not_come_back_with_the_next_value():
    wrong, first, second = (Value(name, (i, i + 1)) for i, name in enumerate("xab"))
    edited = Table(Marks(), [{"name": [wrong]}], {"name"}, False)
    edited.give(0, "name", first, "set", lambda *_: [])
    edited.give(0, "name", second, "add", lambda *_: [])
    assert names(edited) == ["a", "b"]


def test_rename_delete_and_undo_reach_every_page(site, serve):
    site({"1.html": "<h1>Oak</h1><p>tall</p>", "2.html": "<h1>Elm</h1><p>wide</p>"})
    project = serve().project

    def do(kind, page=0, **details):
        with project.changed:
            project.apply(kind(page=page, revision=project.revision, model=project.model_number, **details))
        lines = map(json.loads, Path("labels.jsonl").read_text().splitlines())
        return [list(record) for line in lines for record in line["records"]]

    do(actions.Give, field="name", text="Oak", at=(4, 7))
    do(actions.Give, field="shape", text="tall", at=(15, 19), row=0)
    do(actions.Give, 1, field="NAME", text="Elm", at=(4, 7))
    assert do(actions.Rename, field="name", to="tree") == [["tree", "shape"], ["tree"]]
    with pytest.raises(WrapindError, match="already a field"):
        do(actions.Rename, field="tree", to="shape")
    with pytest.raises(WrapindError, match="_page"):
        do(actions.Rename, field="tree", to="_page")
    assert do(actions.Delete, field="tree") == [["shape"]]
    assert do(actions.Undo) == [["tree", "shape"], ["tree"]]
    assert do(actions.Empty, 1) == [["tree", "shape"]]


@pytest.mark.parametrize("new", ["tree", None])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            [{"spans": [[0, 3, "name"]]}, {"spans": []}, {"spans": [[0, 3, "shape"]]}],
            lambda new: [[[0, 3, new]] if new else [], [], [[0, 3, "shape"]]],
        ),
        (
            [{"records": [{"name": "Oak", "shape": "is"}]}, {"records": [{"name": None, "shape": None}]}],
            lambda new: [
                [({new: name} if new else {}) | {"shape": shape}]
                for name, shape in (("Oak", "is"), (None, None))
            ],
        ),
    ],
)
def test_renaming_or_deleting_a_field_keeps_all_other_labels(site, serve, before, after, new):
    site({"1.txt": "Elm"})
    lines = [{"id": f"t{n}", "text": f"Oak is {n}", **labels} for n, labels in enumerate(before)]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    project = serve().project
    with project.changed:
        seen = {"page": 0, "revision": project.revision, "model": project.model_number, "field": "name"}
        project.apply(actions.Rename(**seen, to=new) if new else actions.Delete(**seen))
    lines = map(json.loads, Path("labels.jsonl").read_text().splitlines())
    assert [line.get("spans", line.get("records")) for line in lines] == after(new)


def test_on_resuming_the_rows_wait_for_the_labels_to_be_learned(site, serve):
    site({"1.html": "<h1>Oak</h1><p>tall</p>"})
    Path("labels.jsonl").write_text('{"page": "pages/1.html", "records": [{"name": "Oak"}]}')
    Path("start.yaml").write_text("format: 1\nfields: {shape: {left: <p>}}")
    project = serve(start=load("start.yaml")).project
    with project.changed:
        assert project.rows_as_csv().decode("utf-8-sig").split() == ["_page,name", "pages/1.html,Oak"]


@pytest.mark.parametrize(
    ("labels", "content", "message"),
    [
        ("labels.csv", "page,name\n", "name the file labels.jsonl"),
        ("labels.jsonl", "{broken", "line 1: this is not JSON"),
        ("rows.jsonl", '{"_page": "pages/1.html", "name": "Oak"}', "holds extracted rows"),
        ("lost.jsonl", '{"page": "gone.html", "records": []}', "gone.html"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_left_alone(site, labels, content, message):
    site({"1.html": "<h1>Oak</h1>"})
    Path(labels).write_text(content)
    result = CliRunner().invoke(main, ["annotate", "pages", "-o", labels, "--no-browser"])
    assert (result.exit_code, Path(labels).read_text()) == (1, content)
    assert message in result.stderr
