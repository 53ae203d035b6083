from pathlib import Path

import pytest

import wrapind

WRAPPER = """format: 1
record: {open: '<li>'}
fields:
  name: {left: '<b>'}
  price: {left: '<i>', type: price}
  tags: {left: '<u>', many: true}
"""
PAGE = """<ul><li>Try <b>Sencha</b> for <i>£4.50</i><u>green</u><u>mild</u></li>
<li><b>Assam</b><i>£3.00</i></li><li><b>Advert</b></li><li><b>Mint</b><i>£2.00</i></li></ul>"""


@pytest.fixture
def wrapper(tmp_path, monkeypatch):
    """The working folder holds `tea.yaml` and `1.html`."""
    monkeypatch.chdir(tmp_path)
    Path("tea.yaml").write_text(WRAPPER)
    Path("1.html").write_text('<meta charset="utf-8">' + PAGE, "utf-8")
    return wrapind.load("tea.yaml")
