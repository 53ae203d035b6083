from pathlib import Path

import pytest
from click.testing import CliRunner

import wrapind
from wrapind.cli import main
from wrapind.rules.file import parse_spec

RULES = """
format: 2
fields:
  title: {left: <h1>}
  details:
    region: {head: <table>}
    record: {open: <tr>}
    pairs: true
    fields:
      key: {left: <th>}
      value: {left: <td>}
  offers:
    record: {open: <div class="offer">, close: </div>}
    fields:
      seller: {left: <h3>}
      price: {left: <b>, type: price}
      sizes:
        record: {open: <li>, close: </li>}
        fields:
          size: {left: <i>}
          stock: {left: <u>, type: integer}
"""
PAGE = """<h1>Sencha</h1>
<table><tr><th colspan=2>Facts<tr><th>Origin<td>Japan<tr><th>Weight<td>100 g</table>
<div class=offer><h3>Leaf</h3><b>£4.50</b><ul><li><i>S</i><u>3</u><li><i>L</i></ul></div>
<div class=offer><h3>Pot</h3></div>
<div class=offer><h3>Kettle</h3><b>€5.00</b><ul><li><i>M</i><u>1,200</u></ul></div>
"""


@pytest.fixture
def tea(tmp_path, monkeypatch):
    """The wrapper in tea.yaml, for 1.html and the childless 2.html."""
    monkeypatch.chdir(tmp_path)
    Path("tea.yaml").write_text(RULES, "utf-8")
    Path("1.html").write_text(PAGE, "utf-8")
    Path("2.html").write_text("<h1>Assam</h1>\n", "utf-8")
    return wrapind.load("tea.yaml")


@pytest.fixture(scope="session")
def written():
    return lambda text: wrapind.Wrapper(parse_spec(f"format: 2\n{text}"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
