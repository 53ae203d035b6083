import pytest

from wrapind import WrapindError
from wrapind.text.taggers.boundary import BoundaryModel


def page(name, price):
    words = (
        f"<p> home shop </p> <h1> {name} </h1> <i> 7 left </i> Price <b> {price} </b> <p> bye </p>".split()
    )
    spans = [(5, words.index("</h1>"), "name"), (words.index("<b>") + 1, words.index("</b>"), "price")]
    return [(word, "digit" if word.isdigit() else "tag" if "<" in word else "word") for word in words], spans


@pytest.fixture(scope="module", params=[{}, {"second_level": True, "ensemble": 3}])
def model(request):
    pages = [page("green tea", 4), page("black tea leaves", 12), page("mint", 3)]
    return BoundaryModel.train(*zip(*pages), **request.param)


def test_it_finds_the_values_of_a_new_page(model):
    tokens, spans = page("white jasmine", 9)
    found, nothing = model.predict([tokens, []])
    assert ([span[:3] for span in found], nothing) == (spans, [])


def test_a_look_alike_scores_far_below_the_value(model):
    tokens, spans = page("oolong", 9)
    [[price, stock]] = model.scores([tokens], [[spans[1], (8, 9, "price")]])
    assert 0 < stock < 0.3 < price < 1


def test_it_survives_saving(model):
    tokens, _ = page("oolong", 9)
    loaded = BoundaryModel.from_bytes(model.to_bytes())
    assert (loaded.predict([tokens]), loaded.to_bytes()) == (model.predict([tokens]), model.to_bytes())


def test_bad_input(model):
    with pytest.raises(WrapindError, match="not a span"):
        model.scores([[("a",)]], [[(0, 2, "name")]])
    with pytest.raises(WrapindError, match="seen no 'colour'"):
        model.scores([[("a",)]], [[(0, 1, "colour")]])
    with pytest.raises(WrapindError, match="at least one"):
        BoundaryModel.train([[("a",)]], [[]])
    with pytest.raises(WrapindError, match="induce the wrapper again"):
        BoundaryModel.from_bytes(model.to_bytes()[:200])
