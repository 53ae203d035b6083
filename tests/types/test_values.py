"""Single values under each type."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wrapind.types.convert import convert_text


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("integer", "42", 42),
        ("integer", "1,234 reviews", 1234),
        ("integer", "1.000", 1000),
        ("integer", "(87)", 87),
        ("integer", "−7", -7),
        ("integer", "SKU-123", 123),
        ("integer", "No.5", 5),
        ("integer", "1 234 567", 1234567),
        ("integer", "120 m2", 120),
        ("integer", "１２３", 123),
        ("integer", "3.0", 3),
        ("number", "4.5", 4.5),
        ("number", "4,5 stars", 4.5),
        ("number", "0.125", 0.125),
        ("number", ".5", 0.5),
        ("number", "1234.567", 1234.567),
        ("number", "1,234.5", 1234.5),
        ("number", "1.234.567", 1234567),
        ("number", "1.5e-3", 0.0015),
        ("number", "12 km", 12),
        ("number", "80 miles", 80),
        ("number", "-3.5%", -3.5),
        ("date", "2024-03-04", "2024-03-04"),
        ("date", "20240304", "2024-03-04"),
        ("date", "25/12/2024", "2024-12-25"),
        ("date", "12/25/24", "2024-12-25"),
        ("date", "04.04.2024", "2024-04-04"),
        ("date", "Posted on March 3rd, 2024", "2024-03-03"),
        ("date", "14 October 1994 (USA)", "1994-10-14"),
        ("date", "4 Mar 24, 19:30 Uhr", "2024-03-04T19:30:00"),
        ("date", "Mar 4 '24", "2024-03-04"),
        ("date", "Mon Mar  4 19:30:00 2024", "2024-03-04T19:30:00"),
        ("date", "17. lipnja 2024.", "2024-06-17"),
        ("date", "3 fevrier 2024", "2024-02-03"),
        ("date", "٢٠٢٤/٠٣/٠٤", "2024-03-04"),
        ("date", "03-Mar-55", "1955-03-03"),
        ("date", "Sept. 9, 2001", "2001-09-09"),
        ("date", "3 de março de 2024", "2024-03-03"),
        ("date", "3. März 2024", "2024-03-03"),
        ("date", "2024年3月4日", "2024-03-04"),
        ("date", "2024-03-04T10:30:00.000Z", "2024-03-04T10:30:00+00:00"),
        ("date", "Mon, 4 Mar 2024 10:00 -0500", "2024-03-04T10:00:00-05:00"),
        ("date", "March 4, 2024 at 3pm", "2024-03-04T15:00:00"),
        ("date", "March 4, 2024 12:05 a.m.", "2024-03-04T00:05:00"),
        ("date", "4 Mar 2024 7:30 pm EST", "2024-03-04T19:30:00-05:00"),
        ("date", "4 Mar 2024, 19:30 (CET)", "2024-03-04T19:30:00+01:00"),
        ("date", "2024-03-04T10:00-05:00", "2024-03-04T10:00:00-05:00"),
        ("date", "Montag, 4. März 2024 um 19:30 Uhr", "2024-03-04T19:30:00"),
        ("date", "terça-feira, 5 de março de 2024", "2024-03-05"),
        ("date", "2024年3月4日(月) 午前12:30", "2024-03-04T00:30:00"),
        ("date", "1700000000", "2023-11-14T22:13:20+00:00"),
    ],
)
def test_a_value_that_can_mean_one_thing_converts(kind, text, value):
    assert convert_text(text, kind, None, None) == (value, None, None)


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("£4.50", 4.5, "£"),
        ("R$ 1.234,56", 1234.56, "R$"),
        ("1\u202f234,50\u00a0€", 1234.5, "€"),
        ("12€50", 12.5, "€"),
        ("CHF 1'200.50", 1200.5, "CHF"),
        ("Rs. 1,23,456", 123456, "Rs"),
        ("-$4.50", -4.5, "$"),
        ("Price - $4", 4, "$"),
        ("415元", 415, "元"),
        ("49,- kr", 49, "kr"),
        ("4.50 each", 4.5, None),
        ("Now only £450 pcm", 450, "£"),
        ("R$ 900/Mês", 900, "R$"),
        ("£5 + VAT", 5, "£"),
        ("US $5.00", 5, "US $"),
        ("59,95 $ CA", 59.95, "$ CA"),
        ("59,95 $US", 59.95, "$US"),
        ("C $5", 5, "C $"),
        ("JP¥500", 500, "JP¥"),
        ("$5 AU", 5, "$ AU"),
        ("5 US dollars", 5, "US dollars"),
        ("R 50", 50, "R"),
        ("59,95 euros", 59.95, "euros"),
        ("$5 CAD", 5, "CAD"),
        ("980円(税込)", 980, "円"),
        ("500 руб.", 500, "руб."),
        ("Free", 0, None),
    ],
)
def test_a_price_keeps_its_currency(text, amount, currency):
    assert convert_text(text, "price", None, None) == (amount, currency, None)


@pytest.mark.parametrize(
    ("kind", "text", "why"),
    [
        ("integer", "4.5", "whole"),
        ("integer", "n/a", "no number"),
        ("integer", "9" * 20, "too large"),
        ("integer", "1.2k", "multiplier"),
        ("number", "1,234", "--decimal-mark"),
        ("number", "4.5 out of 5", "more than one"),
        ("number", "4½", "more than one"),
        ("number", "1.2.3", "groups"),
        ("number", "3 million", "multiplier"),
        ("price", "€1.799", "1.799 or 1799"),
        ("price", "$10 - $20", "more than one"),
        ("price", "$4 99", "more than one"),
        ("price", "$1.2m", "multiplier"),
        ("price", "($4.50)", "minus"),
        ("price", "50% off", "percentage"),
        ("price", "99p", "'p'"),
        ("price", "50¢", "'¢'"),
        ("price", "Rp 1,5 jt", "'jt'"),
        ("price", "3 tỷ", "'tỷ'"),
        ("price", "Free delivery over £50", "'Free'"),
        ("price", "from $5", "'from'"),
        ("price", "$5 off", "'off'"),
        ("price", "12 reviews", "'reviews'"),
        ("price", "- $5", "'-'"),
        ("price", "5.00-", "'-'"),
        ("price", "$(4.50)", "minus"),
        ("number", "<5", "'<'"),
        ("number", "~5", "'~'"),
        ("number", "3 tỷ", "'tỷ'"),
        ("integer", "10+", "'+'"),
        ("integer", "5m", "'m'"),
        ("integer", "5 m views", "'m'"),
        ("integer", "2 dozen", "'dozen'"),
        ("date", "4 Mar 2024 7:30 pm CST", "'CST'"),
        ("date", "4 Mar 2024 7:30 pm CT", "'CT'"),
        ("date", "4 Mar 2024 7:30 (Moscow time)", "'Moscow'"),
        ("date", "4 Mar 2024, 7:30 in the evening", "'in'"),
        ("date", "4 Mar 2024 10:00-12:00", "more than one"),
        ("date", "before 4 March 2024", "'before'"),
        ("date", "15 March 44 BC", "'BC'"),
        ("date", "01/02/2024", "2024-02-01 or 2024-01-02"),
        ("date", "25/12/24", "--date-order"),
        ("date", "March 2024", "a day"),
        ("date", "March 4-10", "a year"),
        ("date", "Mar 4/10", "a year"),
        ("date", "March 4 10", "a year"),
        ("date", "4 March-10", "a year"),
        ("date", "March 4, 10-11am", "a year"),
        ("date", "4 March 10 - 11:30", "a year"),
        ("date", "4. März 19 Uhr", "a year"),
        ("date", "4.3. 19 Uhr", "a year"),
        ("date", "4 mars 20h", "a year"),
        ("date", "4 March 1930 h", "a year"),
        ("date", "March 4, 7:30 pm", "a year"),
        ("date", "17. listopada 2024.", "10 in hr"),
        ("date", "29 February 1900", "calendar"),
        ("date", "2 days ago", "a day"),
        ("date", "3-5 March 2024", "more than one"),
        ("date", "31 February 2024", "calendar"),
        ("date", "2024-03-04 27:00", "clock"),
    ],
)
def test_any_other_value_keeps_its_text_and_says_why(kind, text, why):
    converted = convert_text(text, kind, None, None)
    assert converted.value == text
    assert why in converted.fault


@pytest.mark.parametrize(
    ("kind", "text", "order", "mark", "value"),
    [
        ("date", "01/02/2024", "dmy", None, "2024-02-01"),
        ("date", "01/02/2024", "mdy", None, "2024-01-02"),
        ("date", "01/02/03", "ymd", None, "2001-02-03"),
        ("date", "2024-01-02", "dmy", None, "2024-01-02"),
        ("number", "1,234", None, ".", 1234),
        ("number", "1,234", None, ",", 1.234),
        ("number", "4.5", None, ",", 4.5),
    ],
)
def test_the_conventions_decide_only_what_is_open(kind, text, order, mark, value):
    assert convert_text(text, kind, order, mark).value == value


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.text("0123456789٣.,-/:+eE $€'T", max_size=24), st.sampled_from(["integer", "number", "price", "date"])
)
def test_no_text_raises(text, kind):
    converted = convert_text(text, kind, None, None)
    assert converted.fault is None or converted.value == text
