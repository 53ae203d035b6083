"""What a pattern takes from a page's value."""

import pytest

from wrapind.matching.patterns import Pattern


@pytest.mark.parametrize(
    ("pattern", "text", "value"),
    [
        ("{Text} (", "(Quill) v. Varga \n(2031)", "(Quill) v. Varga"),
        ("{Text} review", "Preview Rooms  REVIEW", "Preview Rooms"),
        ("{Text} {_Number}", "Ely - east -4.5", "Ely - east"),
        ("{Text} , {Text} ,", "a , b , c", "a , b"),
        ("{Text} (", "no bracket", None),
        ("{Number} m", "5 m² by 7 m", "7"),
        ("{Number} point(s)", "no. 3: 1 204 Points", "1 204"),
        ("{Word}", "12 m² each", "m²"),
        ("{Currency} {Integer}", "from US$ 1,200.50", "US$ 1,200"),
        ("in stock", "In  Stock now", "In  Stock now"),
    ],
)
def test_take_and_bounds_agree(pattern, text, value):
    bounds = Pattern(pattern).bounds(text)
    assert Pattern(pattern).take(text) == value
    assert (bounds and text[slice(*bounds)]) == value


def test_no_slot_ends_in_white_space():
    assert list(Pattern("{Text} , {Text} ;").find_all("a , b  ;")) == [((0, 1), (4, 5))]
