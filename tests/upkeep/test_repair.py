import pytest
from upkeep.upkeep_sites import (
    batch,
    cards,
    details,
    document,
    lists,
    new_detail,
    old_detail,
    only,
    run,
    saved,
    shell,
    table,
    tea,
    written,
)

import wrapind
from wrapind.pages.page import Page

FACTS = ("name", "price", "origin", "tastes")


def states(result):
    return {change.name: change.state for change in result.changes}


def test_a_table_becomes_cards(list_wrapper):
    result = wrapind.repair(list_wrapper, lists(cards))
    assert result.wrapper.extract(cards(batch(9))) == only(batch(9), *list_wrapper.spec.fields)
    assert [problem.partition(":")[0] for problem in result.problems] == ["stock is unsure"]
    assert wrapind.check(result.wrapper, lists(cards, range(8, 12))).fits


def test_a_new_detail_page_with_a_look_alike_first(detail_wrapper):
    result = wrapind.repair(detail_wrapper, details(new_detail))
    assert result.wrapper.extract(new_detail(tea(40))) == only([tea(40)], *FACTS)


def test_from_a_single_page(detail_wrapper):
    row = wrapind.repair(detail_wrapper, details(new_detail)[:1]).wrapper.extract(new_detail(tea(40)))[0]
    assert (row["price"], row["origin"]) == (tea(40)["price"], tea(40)["origin"])


def test_the_data_moves_into_a_script(list_wrapper):
    result = wrapind.repair(list_wrapper, lists(shell))
    names = ("name", "origin", "price", "stock")
    assert only(result.wrapper.extract(shell(batch(9))), *names) == only(batch(9), *names)
    assert states(result)["url"] == "blank"


def test_a_field_that_is_gone_stays_blank_though_its_like_is_there(detail_wrapper):
    pages = details(new_detail, facts=("postage", "origin"))
    result = wrapind.repair(detail_wrapper, pages)
    price = next(change for change in result.changes if change.name == "price")
    assert (price.state, price.page_to_label) == ("blank", "tea-20.html")
    assert result.wrapper.extract(pages[0])[0]["price"] is None
    assert [finding.field for finding in wrapind.check(result.wrapper, pages).findings] == ["price"]
    again = wrapind.repair(result.wrapper, details(new_detail))
    assert again.wrapper.extract(new_detail(tea(40)))[0]["price"] == tea(40)["price"]


def test_two_columns_that_nothing_tells_apart(list_wrapper):
    def two(t):
        other = tea(int(t["url"][5:]) - 1000 ^ 1)  # its neighbour, so both columns hold the same prices
        return f'<b class="k">{other["price"]}</b><u class="m">{t["price"]}</u>'

    pages = lists(cards, price=two)
    result = wrapind.repair(list_wrapper, pages)
    assert states(result)["price"] == "blank"
    assert "it could be" in result.problems[0]


def test_only_the_wrong_fields_change(by_place):
    columns = ("name", "origin", "postage", "price", "stock")
    result = wrapind.repair(by_place, lists(table, columns=columns))
    assert states(result) == {"name": "kept", "origin": "kept", "price": "repaired", "stock": "repaired"}
    assert result.wrapper.spec.record == by_place.spec.record
    assert result.wrapper.extract(table(batch(9), columns)) == only(batch(9), *by_place.spec.fields)


def test_a_site_that_is_half_changed(detail_wrapper):
    result = wrapind.repair(detail_wrapper, details(old_detail, range(10, 15)) + details(new_detail))
    for layout in (old_detail, new_detail):
        assert result.wrapper.extract(layout(tea(40))) == only([tea(40)], *FACTS)


def test_a_wrapper_written_by_hand_keeps_its_types(tmp_path):
    fields = """fields:
      price: {left: 'Price: <b>', type: price}
      origin: {left: 'Origin: <i>'}"""
    result = wrapind.repair(written(tmp_path, fields), details(new_detail))
    row = result.wrapper.extract(new_detail(tea(40)))[0]
    assert (str(row["price"]), row["origin"]) == (tea(40)["price"][1:], tea(40)["origin"])


def test_an_optional_field_is_mended_along_with_the_others(detail_wrapper):
    pages = [page.content for page in details(old_detail)]
    some_without = [page.replace("Origin: <i>", "<u>") for page in pages[:4]] + pages[4:]
    wrapper = wrapind.remember(detail_wrapper, some_without)
    changed = [page.replace("Origin: <i>", "Origin: <em>").replace("h2", "h1") for page in pages[:2]]
    assert wrapind.repair(wrapper, changed).wrapper.extract(changed[0]) == only([tea(20)], *FACTS)


def test_a_healthy_wrapper_is_left_alone(list_wrapper):
    assert wrapind.repair(list_wrapper, lists(table)).wrapper.spec == list_wrapper.spec


def test_error_pages_give_no_wrapper(detail_wrapper):
    pages = [Page(document("404", f"<h1>Page {n} not found</h1>"), f"{n}.html") for n in range(4)]
    with pytest.raises(wrapind.WrapindError, match="error page"):
        wrapind.repair(detail_wrapper, pages)


def test_pages_with_a_heading_but_no_records_give_no_wrapper(tmp_path):
    fields = "record: {open: <article>}\nfields: {title: {left: <title>, level: page}, price: {left: <b>}}"
    wrapper = wrapind.remember(
        written(tmp_path, fields), [f"<title>Tea {n}</title><article><b>£4.50" for n in "AB"]
    )
    pages = [f"<title>Tea {n}</title><ul><li>{n} one<li>{n} two<li>{n} three</ul>" for n in "ABC"]
    with pytest.raises(wrapind.WrapindError, match="none of the fields"):
        wrapind.repair(wrapper, pages)


def test_the_command(detail_wrapper, tmp_path):
    detail_wrapper.save(old := tmp_path / "old.yaml")
    folder, before = saved(tmp_path / "pages", details(new_detail)), old.read_bytes()
    assert "another name" in run("repair", old, folder, "-o", old, status=1).stderr
    (tmp_path / "elsewhere").mkdir()
    shown = run("repair", old, folder, "-o", new := tmp_path / "elsewhere" / "new.yaml").stderr
    assert "price: repaired" in shown and tea(20)["price"] in shown
    assert old.read_bytes() == before
    assert tea(21)["price"] in run("extract", new, folder, "--spans").stdout
