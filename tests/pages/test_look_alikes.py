"""What looks like a value or a record, and is none."""

import random

TEAS = ["Sencha", "Assam", "Keemun", "Oolong", "Matcha", "Nilgiri", "Hojicha", "Yunnan", "Ceylon", "Bancha"]


def test_an_optional_value_is_not_taken_from_another_part_of_the_page(learn):
    def page(n, own, other):
        def box(kind, origin):
            row = f"<tr><th>Origin:</th><td>{origin}</td></tr>" if origin else ""
            return f"<table class={kind}><tr><th>Kind:</th><td>Tea</td></tr>{row}</table>"

        html = f"<h1>{TEAS[n]}</h1><div>{box('product', own)}{box('related', other)}</div>"
        return html, [{"name": TEAS[n], "origin": own}]

    labelled = [page(0, "Japan", None), page(1, None, None), page(2, "China", None)]
    others = [page(3, "Taiwan", None), page(4, None, "Kenya"), page(5, "India", None), page(6, "Nepal", None)]
    wrapper = learn(labelled, [html for html, _ in others])
    assert [wrapper.extract(html) for html, _ in others] == [records for _, records in others]


def test_an_optional_value_is_not_taken_from_a_later_mention(learn):
    def page(*rows):
        items, records = "", []
        for name, partner, mention in rows:
            head = f"<b>{name}</b> {name[::-1]}" + (f" <i class=tea>{partner}</i>" if partner else "")
            note = f"Unlike <i class=tea>{mention}</i>." if mention else "A classic."
            price = f"£{len(records) + 3}.50"
            items += f"<li><p class=column_head>{head}</p><p>{note}</p><u>{price}</u></li>"
            records.append({"name": name, "partner": partner, "price": price})
        return f"<ul>{items}</ul>", records

    wrapper = learn([page(("Sencha", "Assam", "Keemun"), ("Oolong", None, None), ("Matcha", "Yunnan", None))])
    html, records = page(("Bancha", None, "Ceylon"), ("Assam", "Sencha", None))
    assert wrapper.extract(html) == records


def test_a_flat_grid_is_cut_at_its_first_cell_though_that_repeats(learn):
    def page(seed):
        names = random.Random(seed).sample(TEAS, 10)
        records = [{"form": "loose" if i < 9 - seed else "in bags", "name": n} for i, n in enumerate(names)]
        records = [record | {"note": f"Picked on day {i + seed}"} for i, record in enumerate(records)]
        shared = "stock listing shelf"
        cells = (
            f'<div class="col-first {shared}"><b>{record["form"]}</b></div>'
            f'<div class="col-second {shared}"><b><a class="tea">{record["name"]}</a></b></div>'
            f'<div class="col-last {shared}"><p class="note">{record["note"]}</p></div>'
            for record in records
        )
        return f"<h1>Teas</h1><div>{''.join(cells)}</div>", records

    wrapper = learn([page(0)], [page(1)[0]])
    assert wrapper.extract(page(4)[0]) == page(4)[1]


def catalogue(seed, entry):
    """Teas and other things, mixed in sections that nest differently on each page."""
    chance, html, records = random.Random(seed), "", []
    for number, name in enumerate(chance.sample(TEAS, 8)):
        is_tea = number < 6 if seed < 2 else number % 3 == 1
        html += entry(name, is_tea, seed * 10 + number)
        records += [{"name": name, "price": f"£{seed * 10 + number}.50"}] * is_tea
    for depth in range(1 if seed < 2 else 2 + seed % 3):
        theme = TEAS[(seed + depth) % 10]
        html = f"<section id={theme}><h2>{theme} week</h2>{html}</section>"
    return f"<main><h1>Wares</h1>{html}</main>", records


def test_a_class_that_marks_no_labelled_record_marks_none_elsewhere(learn):
    def entry(name, is_tea, n):
        kind = "tea" if is_tea else "pot" if n < 20 else ["pot", "cup", "tin"][n % 3]
        return f'<dl class="ware {kind}"><dt class=name>{name}</dt><dd class=price>£{n}.50</dd></dl>'

    wrapper = learn([catalogue(0, entry), catalogue(1, entry)], [catalogue(n, entry)[0] for n in range(2, 8)])
    for html, records in (catalogue(n, entry) for n in range(6, 10)):
        assert wrapper.extract(html) == records


def test_what_lacks_a_field_as_the_labelled_junk_does_gives_no_row(learn):
    def entry(name, is_tea, n):
        title = f"<b class=name>{name}</b>" if is_tea else f"<b>Postage to zone {n}</b>"
        return f"<div class=entry><a name=ref-{name}{n}></a>{title}<u class=price>£{n}.50</u></div>"

    wrapper = learn([catalogue(0, entry), catalogue(1, entry)], [catalogue(n, entry)[0] for n in range(2, 8)])
    for html, records in (catalogue(n, entry) for n in range(6, 10)):
        assert wrapper.extract(html) == records
