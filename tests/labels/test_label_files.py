"""Labels as people save them give the same result as clean ones, or a message that names the cause."""

import csv
import io
import json
from datetime import datetime, time
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import wrapind
from wrapind import WrapindError
from wrapind.cli import main
from wrapind.labels.model import Span, Value
from wrapind.labels.reading import read_labels
from wrapind.labels.sheets import read_csv

PAGE = """<meta charset="utf-8"><ul>
<li><b>Thé; "vert", doux</b><i>£4.50</i><u>green</u><u>mild</u></li>
<li><b>=Assam</b><i>£1,203.00</i><u>black</u></li>
<li><b>Mint</b><i>£2.00</i><u>herbal</u></li></ul>"""
ROWS = [
    ["page", "title", "price", "tags"],
    ["pages/1.html", 'Thé; "vert", doux', "£4.50", '["green", "mild"]'],
    ["pages/1.html", "=Assam", "£1,203.00", '["black"]'],
]
RECORDS = [
    {"title": 'Thé; "vert", doux', "price": "£4.50", "tags": ["green", "mild"]},
    {"title": "=Assam", "price": "£1,203.00", "tags": ["black"]},
]
LINE = json.dumps({"page": "pages/1.html", "records": RECORDS}, ensure_ascii=False)


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pages").mkdir()
    Path("pages/1.html").write_text(PAGE, "utf-8")


def sheet(rows=ROWS, separator=",", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(name)


def texts(labelled):
    def plain(label):
        return [value.text for value in label] if isinstance(label, list) else label and label.text

    return [{name: plain(label) for name, label in record.items()} for record in labelled.records]


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell in (cell for row in book.active.iter_rows() for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    return book


SHEETS = {
    "clean": sheet(),
    "semicolons": sheet(separator=";"),
    "tabs": sheet(separator="\t"),
    "separator line": "sep=;\r\n" + sheet(separator=";"),
    "BOM": sheet().encode("utf-8-sig"),
    "cp1252": sheet(separator=";").encode("cp1252"),
    "UTF-16": sheet(separator="\t", newline="\r\n").encode("utf-16"),
    "CRLF": sheet(newline="\r\n"),
    "CR": sheet(newline="\r"),
    "empty rows": sheet([[], ROWS[0], [""] * 4, ROWS[1], [], ROWS[2], [""] * 4]),
    "empty columns": sheet([["", *row, "", ""] for row in ROWS]),
    "title": sheet([["Tea labels, by page"], [], *ROWS]),
    "letter case": sheet([[" PAGE ", *ROWS[0][1:]], *ROWS[1:]]),
    "backslashes": sheet().replace("pages/", "pages\\"),
    "page named once": sheet([*ROWS[:2], ["", *ROWS[2][1:]]]),
    "page last": sheet([[*row[1:], row[0]] for row in ROWS]),
    "header repeated": sheet([*ROWS[:2], ROWS[0], ROWS[2]]),
    "formula guard": sheet().replace("=Assam", "'=Assam"),
    "curly list": sheet([*ROWS[:2], [*ROWS[2][:3], "[“black”]"]]),
    "numbered by pandas": sheet([[number, *row] for number, row in zip(["", 0, 1], ROWS)]),
}
LINES = {
    "clean": LINE,
    "BOM, CRLF and empty lines": f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig"),
    "UTF-16": LINE.encode("utf-16"),
    "indented array": json.dumps([json.loads(LINE)], indent=2),
    "backslashes": LINE.replace("pages/", "pages\\\\"),
    "another tool's key": LINE[:-1] + ', "checked": true}',
}


@pytest.mark.parametrize(
    ("name", "content"),
    [pytest.param("labels.csv", content, id=f"csv {how}") for how, content in SHEETS.items()]
    + [pytest.param("labels.jsonl", content, id=f"jsonl {how}") for how, content in LINES.items()],
)
def test_the_same_labels_however_they_are_saved(name, content):
    (labelled,) = read(name, content)
    assert texts(labelled) == RECORDS
    assert labelled.page.source() == PAGE
    assert not labelled.complete


def test_a_workbook_with_a_title_notes_and_a_hidden_sheet():
    book = workbook([["Tea labels"], [], *ROWS])
    book.create_sheet("notes").append(["remember", "the milk"])
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save("labels.XLSX")
    assert texts(*read_labels("labels.XLSX")) == RECORDS


@pytest.mark.parametrize(
    ("typed", "kept", "number_format"),
    [
        ("£4.50", 4.5, '"£"#,##0.00'),
        ("1.203,50 €", 1203.5, "#,##0.00 [$€-407]"),
        ("4.50", 4.5, "General"),
        ("00731", 731, "General"),
        ("15%", 0.15, "0%"),
        ("9780000000002", 9780000000002, "0.00E+00"),
        ("4 March 2024", datetime(2024, 3, 4), "d-mmm-yy"),
        ("03/04/2024", datetime(2024, 3, 4), "mm-dd-yy"),
        ("1-2", datetime(2026, 2, 1), "d-mmm"),
        ("4111111111111119", 4111111111111110, "General"),
        ("7:30 pm", time(19, 30), "h:mm AM/PM"),
    ],
)
def test_what_excel_made_a_number_gets_the_pages_spelling_back(typed, kept, number_format):
    Path("pages/1.html").write_text(f'<meta charset="utf-8"><p>14.55</p><p>{typed}</p>', "utf-8")
    book = workbook([["page", "value"], ["pages/1.html", kept]])
    book.active["B2"].number_format = number_format
    book.save("labels.xlsx")
    assert texts(*read_labels("labels.xlsx")) == [{"value": typed}]


@pytest.mark.parametrize(
    ("on_page", "saved", "expected"),
    [
        ("4.50", "4,5", "4.50"),
        ("9780306406157 or 9781861972712", "9.78031E+12", "9780306406157"),
        ("9780306406157", "9,78031E+12", "9780306406157"),
        ("9780306406157 or 9780306406164", "9.78031E+12", "9.78031E+12"),
        ("04/03/2024", "04/03/24", "04/03/2024"),
        ("4 March 2024", "04-Mar-24", "4 March 2024"),
        ("1/2/2024, size 1-2", "01-Feb", "1-2"),
        ("3/4 cup", "4-Mar", "3/4"),
        ("March 2024", "Mar-24", "March 2024"),
        ("10-45", "Oct-45", "10-45"),
        ("12.5%", "12.50%", "12.5%"),
        ("7:30pm", "7:30 PM", "7:30pm"),
        ("2024-03-14 19:30", "14/03/2024 19:30", "2024-03-14 19:30"),
        ("4.50 or 4,5", "4,5", "4,5"),
        ("2024-03-14", "14.03.2024", "2024-03-14"),
        ("4 March 2024", "3/4/2024", "4 March 2024"),
        ("2024-04-03 or 03/04/2024", "03/04/2024", "03/04/2024"),
        ("2024-04-03 or 2024-03-04", "03/04/2024", "03/04/2024"),  # ambiguous, so reported as not found
    ],
)
def test_a_csv_that_excel_saved_in_its_own_notation(on_page, saved, expected):
    Path("pages/1.html").write_text(f"<p>{on_page}</p>")
    assert texts(*read("labels.csv", f"page;value\npages/1.html;{saved}")) == [{"value": expected}]


@pytest.mark.parametrize("types", [[], ["--type", "price=price"]])
@pytest.mark.parametrize("output", ["rows.csv", "rows.jsonl", "rows.xlsx"])
def test_corrected_output_is_labels(output, types):
    Path("labels.jsonl").write_text(LINE, "utf-8")
    run = CliRunner().invoke
    assert run(main, ["induce", "labels.jsonl", "-o", "tea.yaml", *types]).exit_code == 0
    assert run(main, ["extract", "tea.yaml", "pages", "-o", output]).exit_code == 0
    assert run(main, ["evaluate", "tea.yaml", output]).exit_code == 0
    rows = wrapind.induce(output, types={"price": "price"} if types else {}).extract(Path("pages/1.html"))
    assert rows == wrapind.load("tea.yaml").extract(Path("pages/1.html"))
    assert [row["title"] for row in rows] == ['Thé; "vert", doux', "=Assam", "Mint"]


def test_paths_start_from_the_labels_file(monkeypatch):
    Path("labels.jsonl").write_text(LINE, "utf-8")
    monkeypatch.chdir("pages")
    assert read_labels("../labels.jsonl")[0].page.source() == PAGE


def test_unknown_absent_pointed_and_struck_values():
    record = '{"a": 4.50, "b": null, "c": " ", "d": {"value": "Mint", "at": [1, 5]}, "e": []}'
    reject = '[{"field": "a", "value": "x", "at": [0, 1]}]'
    (labelled,) = read("l.jsonl", f'{{"page": "pages/1.html", "records": [{record}], "reject": {reject}}}')
    assert labelled.records == [
        {"a": Value("4.50"), "b": None, "c": None, "d": Value("Mint", (1, 5)), "e": []}
    ]
    assert labelled.reject == [("a", Value("x", (0, 1)))]


def test_an_empty_cell_is_unknown_unless_the_page_is_complete():
    (partial,) = read("a.csv", "page,title,note\npages/1.html,Mint,\n")
    (complete,) = read("b.csv", "page,title,_complete\npages/1.html,Mint,Yes\n")
    assert (texts(partial), partial.complete) == ([{"title": "Mint"}], False)
    assert (texts(complete), complete.complete) == ([{"title": "Mint"}], True)


def test_python_objects():
    page, text = read_labels(
        [{"html": PAGE, "records": RECORDS}, {"id": "ad", "text": "2 rooms", "spans": [(0, 1, "rooms")]}]
    )
    assert texts(page) == RECORDS
    assert (text.page.name, text.spans, text.complete) == ("ad", [Span(0, 1, "rooms")], True)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.text("ab ,;|\t\"\n'é“", min_size=1).map(lambda text: f"x{text}x"), min_size=2, max_size=2),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_a_sheet(cells, separator):
    content = sheet([["page", "a", "b"], ["1.html", *cells]], separator, "\r\n").encode("utf-8-sig")
    (entry,) = read_csv(content, Path("labels.csv"))
    assert entry.data["records"] == [dict(zip("ab", cells))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("l.jsonl", "", "l.jsonl labels no page"),
        ("l.jsonl", LINE + "\n{'page': 1}", "l.jsonl, line 2: this is not JSON.*double quotes"),
        ("l.jsonl", LINE[:-1], "line 1: this is not JSON"),
        ("l.jsonl", LINE.encode("cp1252"), "line 1: this is not UTF-8"),
        ("l.jsonl", "[" * 100_000, "too deep"),
        ("l.jsonl", '"tea"', "line 1: a page's labels are an object"),
        ("l.jsonl", LINE.replace("records", "record"), "did you mean 'records'"),
        ("l.jsonl", '{"page": "pages/1.html", "title": "Mint"}', "neither `records` nor `spans`"),
        ("l.jsonl", LINE.replace("1.html", "2.html"), "line 1: .*2.html"),
        ("l.jsonl", f"{LINE}\n{LINE}", "line 2: .*also labelled at l.jsonl, line 1"),
        ("l.jsonl", '{"page": "<p>", "records": []}', "content as `html`"),
        ("l.jsonl", '{"html": "x", "records": [{"a": ["x", {"b": 1}]}]}', "mixes texts and objects"),
        ("l.jsonl", '{"html": "x", "records": [], "complete": "maybe"}', "true or false"),
        ("l.jsonl", '{"html": "x", "spans": [[0, 1, "a"]]}', "`spans` are for plain text"),
        ("l.jsonl", '{"text": " ", "spans": []}', "the text is empty"),
        ("l.jsonl", '{"text": "tea", "spans": [[0, 4, "a"]]}', "does not fit a text of 3 characters"),
        ("l.jsonl", '{"text": "tea", "spans": [[0, 2, "a"], [1, 3, "b"]]}', "overlap on 'e'"),
        ("l.jsonl", '{"text": "tea", "spans": [[0, 2, "a"]], "relations": [[0, 1, "r"]]}', "does not join"),
        ("l.csv", "file,title\npages/1.html,Mint", "no header row with a `page` column"),
        ("l.csv", "page,tag,tag\npages/1.html,a,b", "line 1: two columns are called 'tag'"),
        ("l.csv", "page,title\npages/1.html,Mint,tea", "line 2: 'tea' is in a column with no name"),
        ("l.csv", 'page,title\npages/1.html,"Mint\npages/1.html,Tea\n', "line 2: a quote is never closed"),
        ("l.csv", "page,title\n,Mint", "line 2: the `page` cell is empty"),
        ("l.csv", "page,title,_complete\npages/1.html,Mint,perhaps", "yes or no"),
        ("l.csv", "_page,field,value,start,end\npages/1.html,a,b,0,1", "--spans"),
        ("l.csv", b"PK\x03\x04", "is a workbook"),
        ("l.xlsx", "page,title", "cannot be read as a workbook"),
        ("l.ods", "", "saved as .jsonl, .csv or .xlsx"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_labels_get_a_message(name, content, message):
    with pytest.raises(WrapindError, match=message):
        read(name, content)


def test_a_missing_file():
    with pytest.raises(WrapindError, match=r"cannot read the labels file lost\.jsonl"):
        read_labels("lost.jsonl")


@pytest.mark.parametrize("saved", ["9.78031E+12", "05-Jun", "#NAME?"])
def test_what_excel_destroyed_is_laid_at_its_door(saved):
    Path("labels.csv").write_text(f"page,value\npages/1.html,{saved}")
    with pytest.raises(WrapindError, match="A spreadsheet made this"):
        wrapind.induce("labels.csv")


def test_a_dataframe_is_labels():
    frame = pandas.DataFrame([{"page": Path("pages/1.html"), **record} for record in RECORDS])
    for labels in (frame, frame.set_index("page"), pandas.DataFrame([json.loads(LINE)])):
        assert texts(*read_labels(labels)) == RECORDS
    numbers = pandas.DataFrame({"page": "pages/1.html", "title": ["=Assam", "Mint"], "price": [None, 2.0]})
    assert texts(*read_labels(numbers)) == [{"title": "=Assam"}, {"title": "Mint", "price": "2.00"}]
    with pytest.raises(WrapindError, match="needs a `page` column"):
        read_labels(frame.drop(columns="page"))
