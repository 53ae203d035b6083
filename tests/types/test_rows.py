"""Typed fields in a wrapper."""

import pytest

from wrapind import Wrapper
from wrapind.pages.page import Page
from wrapind.rules.model import Field, Spec, Splitter


def test_a_price_gets_a_currency_column_beside_it_and_a_bad_value_is_noted():
    fields = {"price": Field(left="<b>", type="price"), "sizes": Field(left="<i>", many=True, type="integer")}
    wrapper = Wrapper(Spec(1, record=Splitter(open="<li>"), fields=fields))
    outcome = wrapper.examine("<li><b>£4.50</b><i>8</i><i>10</i><li><b>Ask us</b><li><i>6</i>", spans=True)
    assert [column.name for column in wrapper.columns] == ["price", "price_currency", "sizes"]
    assert [list(row.values()) for row in outcome.rows] == [
        [4.5, "£", [8, 10]],
        ["Ask us", None, None],
        [None, None, [6]],
    ]
    assert outcome.notes == ["price: 'Ask us' stays text, as it holds no number"]
    assert outcome.spans[0].value == "£4.50"


def test_a_field_of_that_name_is_not_overwritten_by_the_currency():
    fields = {"price": Field(left="<b>", type="price"), "price_currency": Field(left="<i>")}
    assert Wrapper(Spec(1, fields=fields)).extract("<b>$4</b><i>CAD</i>") == [
        {"price": 4.0, "price_currency": "CAD"}
    ]


def link_on(head, link="b.html", url=None, base_url=None):
    spec = Spec(1, base_url=base_url, fields={"link": Field(left="<a>", attribute="href", type="url")})
    outcome = Wrapper(spec).examine(Page(f'{head}<a href="{link}">x</a>', url=url))
    return outcome.rows[0]["link"], outcome.notes


@pytest.mark.parametrize(
    ("head", "known", "folder"),
    [
        ("", {"url": "https://a.example/p/1"}, "https://a.example/p/"),
        ("", {"base_url": "https://b.example/q/"}, "https://b.example/q/"),
        ("", {"url": "https://a.example/", "base_url": "https://b.example/"}, "https://a.example/"),
        ("<BASE HREF='https://c.example/R/'>", {"url": "https://a.example/"}, "https://c.example/R/"),
        ("<base href=/r/>", {"url": "https://a.example/p/1"}, "https://a.example/r/"),
        ("<!-- <base href='https://c.example/'> -->", {"url": "https://a.example/"}, "https://a.example/"),
        ("<link href='https://d.example/s/1' rel=canonical>", {}, "https://d.example/s/"),
        ("<meta property='og:url' content='https://e.example/t/1'>", {}, "https://e.example/t/"),
        ("<!-- saved from url=(0021)https://f.example/u/1 -->", {}, "https://f.example/u/"),
    ],
)
def test_a_link_is_made_absolute(head, known, folder):
    assert link_on(head, **known) == (folder + "b.html", [])


def test_an_absolute_link_needs_no_base():
    assert link_on("", "https://a.example/x?y=1&amp;z") == ("https://a.example/x?y=1&z", [])


@pytest.mark.parametrize(
    ("head", "link", "why"),
    [
        ("", "/b.html", "--base-url"),
        ("<base href='https://a.example/'>", "javascript:go()", "script"),
        ("<base href='https://a.example/'>", "//[broken", "not an address"),
        ("<!-- saved from url=(0018)https://f.example/ -->", "./Tea_files/1.png", "copy"),
    ],
)
def test_a_link_that_cannot_be_made_absolute_stays_and_is_noted(head, link, why):
    value, [note] = link_on(head, link)
    assert value == link and why in note
