"""What each of the textbook shapes can express, and what it cannot."""

import pytest

from wrapind import WrapindError

CODES = [("Congo", "242"), ("Egypt", "20"), ("France", "30")]
OTHER_CODES = [("Belize", "501"), ("Spain", "34")]


def countries(codes):
    return "".join(f"<B>{name}</B> <I>{code}</I><BR>" for name, code in codes)


def rows(codes):
    return [{"country": name, "code": code} for name, code in codes]


def fits(learn, page, records, method):
    try:
        return learn([(page, records)], method=method).extract(page) == records
    except WrapindError:
        return False


@pytest.mark.parametrize("method", ["lr", "hlrt", "oclr", "nhlrt", "tree", "auto"])
def test_the_lr_example(learn, method):
    if method == "tree":  # a tree rule needs an element for each record

        def page(codes):
            return "".join(f"<p>{countries([each])}</p>" for each in codes)
    else:
        page = countries
    wrapper = learn([(page(CODES), rows(CODES))], method=method)
    assert wrapper.extract(page(CODES)) == rows(CODES)
    assert wrapper.extract(page(OTHER_CODES)) == rows(OTHER_CODES)


def test_auto_takes_the_simplest_shape(learn):
    assert learn([(countries(CODES), rows(CODES))]).report.shape == "LR"


def test_the_hlrt_example(learn):
    title = "<TITLE><B>List of Countries</B></TITLE>"
    wrapper = learn([(title + countries(CODES), rows(CODES))], method="hlrt")
    assert wrapper.extract(title + countries(CODES)) == rows(CODES)
    assert wrapper.extract(title + countries(OTHER_CODES)) == rows(OTHER_CODES)


def test_only_a_head_and_a_tail_keep_out_look_alikes(learn):
    """To a browser the <B> in a title is text, so here the look-alikes stand in the body."""

    def page(codes):
        return f"<B>List of Countries</B> <I>1997</I><BR><P>{countries(codes)}<HR><B>End</B> <I>7</I><BR>"

    assert not fits(learn, page(CODES), rows(CODES), "lr")
    wrapper = learn([(page(CODES), rows(CODES))], method="hlrt")
    assert wrapper.report.shape == "HLRT"
    assert wrapper.extract(page(OTHER_CODES)) == rows(OTHER_CODES)


def test_only_a_close_keeps_out_what_lies_between_records(learn):
    def page(codes):
        items = (
            f"<li><b>{name}</b>{f' <i>{code}</i>' if code else ''}</li> <i>{n}0</i>"
            for n, (name, code) in enumerate(codes, 7)
        )
        return "".join(items)

    codes = [("Congo", "242"), ("Atlantis", None), ("France", "30"), ("Lemuria", None)]
    wrapper = learn([(page(codes), rows(codes))], method="oclr")
    assert wrapper.report.shape == "OCLR"
    others = [("Narnia", None), ("Spain", "34")]
    assert wrapper.extract(page(others)) == rows(others)


def test_a_record_with_no_close_runs_on_into_what_follows_it(written):
    page = "<li><b>Atlantis</b></li> <i>70</i><li><b>Spain</b> <i>34</i></li>"
    fields = "fields: {country: {left: <b>}, code: {left: <i>}}"
    assert written("record: {open: <li>}\n" + fields).extract(page)[0]["code"] == "70"
    assert written("record: {open: <li>, close: </li>}\n" + fields).extract(page)[0]["code"] is None


def test_only_nesting_gives_each_record_its_heading(learn):
    def page(groups):
        return "".join(f"<h2>{name}</h2>{countries(codes)}" for name, codes in groups.items())

    def nested(groups):
        return [{"continent": name, **row} for name, codes in groups.items() for row in rows(codes)]

    groups = {"Africa": CODES[:2], "Europe": [CODES[2], ("Italy", "39"), ("Malta", "356")]}
    for method in ("lr", "hlrt", "oclr"):
        assert not fits(learn, page(groups), nested(groups), method)
    wrapper = learn([(page(groups), nested(groups))], method="nhlrt")
    assert wrapper.report.shape == "NHLRT"
    others = {
        "America": [("Belize", "501"), ("Peru", "51")],
        "Asia": [("Laos", "856")],
        "Europe": OTHER_CODES[1:],
    }
    assert wrapper.extract(page(others)) == nested(others)


def test_the_boundary_classifier_extracts_alone(learn):
    def page(n):
        return f"<p>Item: <b>Tea{'abcdefgh'[n]}</b></p><p>Stock: <i>{n + 11}</i></p><p>Call <i>555</i></p>"

    labelled = [(page(n), [{"item": f"Tea{'abcdefgh'[n]}", "stock": str(n + 11)}]) for n in range(4)]
    wrapper = learn(labelled, method="boundary")
    assert all(field.boundary and not field.left for field in wrapper.spec.fields.values())
    assert wrapper.extract(page(6)) == [{"item": "Teag", "stock": "17"}]
