import pytest
from upkeep.upkeep_sites import batch, details, lists, old_detail, only, table, tea, written

import wrapind
from wrapind.labels.model import LabelledPage, Value

BY_PLACE = """record: {open: '<tr class="tea">', close: </tr>}
fields:
  name: {left: <td>}
  origin: {left: <td>, nth: 2}
  price: {left: <td>, nth: 3}
  stock: {left: <td>, nth: 4}"""


def _labelled(page, records):
    def label(value):
        return list(map(Value, value)) if isinstance(value, list) else Value(value)

    return LabelledPage(page, [{name: label(v) for name, v in r.items()} for r in records], True)


@pytest.fixture(scope="session")
def list_wrapper():
    pages = lists(table, range(4))
    records = only(batch(0), "name", "url", "origin", "price", "stock")
    return wrapind.induce([_labelled(pages[0], records)], pages[1:])


@pytest.fixture(scope="session")
def detail_wrapper():
    pages = details(old_detail, range(10))
    labels = [_labelled(pages[n], only([tea(n)], "name", "price", "origin", "tastes")) for n in range(3)]
    return wrapind.induce(labels, pages[3:])


@pytest.fixture
def by_place(tmp_path):
    """Counts cells, so that a change of columns makes it wrong and not blank."""
    return wrapind.remember(written(tmp_path, BY_PLACE), lists(table, range(4)))
