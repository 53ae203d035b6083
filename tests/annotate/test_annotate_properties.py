"""After any series of edits and restarts, the saved wrapper gives what the screen shows."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from annotate.driver import do, seen

import wrapind
from wrapind.annotator import actions
from wrapind.annotator.choosing import choices
from wrapind.annotator.project import Project
from wrapind.annotator.saving import save_wrapper
from wrapind.annotator.screen import screen
from wrapind.sources import read_pages

SERIES = int(os.environ.get("WRAPIND_SERIES", "1"))
"""Of each kind. Raise it for a longer search."""
STEPS = 12
START = """format: 1
record: {open: '<li class="product">'}
fields:
  title: {left: <h2>, required: true}
  price: {left: '<span class="price">', type: price}
  tags: {region: {head: '<ul class="tags">'}, left: <li>, many: true}
"""
PLACES = ["Mill Lane", "Castle Street", "Park Road", "Abbey Walk"]
TEXTS = {
    f"{n}.txt": f"To let: a flat in {place}, at {450 + 95 * n} a month." for n, place in enumerate(PLACES)
}


def values_on(view, rows=None, above=()):
    """Each value with its field's id, and the keys of its rows."""
    kinds = {field["id"]: field["kind"] for field in view["fields"]}
    for row in view["rows"] if rows is None else rows:
        trail = [*above, row["keys"]]
        for number, cell in row["cells"].items():
            if kinds[number] == "value":
                yield from ((number, trail, value) for value in cell)
            else:
                yield from values_on(view, cell, trail)


class Fumbler:
    """Someone who clicks anything, and sometimes does not wait for the learner."""

    def __init__(self, seed, start):
        self.random, self.start, self.clicked = random.Random(seed), start, set()
        self.project = None
        self.restart()

    def restart(self):
        if self.project:
            self.project.close()
        self.project = Project(list(read_pages(["pages"])), Path("labels.jsonl"), self.start)

    def view(self, page, *, is_patient=True):
        with self.project.changed:
            assert not is_patient or self.project.changed.wait_for(lambda: self.project.is_settled, 60)
            return screen(self.project, page)

    def click(self, page, view):
        source, pick = self.project.book.pages[page].source(), self.random.choice
        spots = re.finditer(r"\w+" if view["isText"] else r"(?<=>)[^<>\s][^<>]*(?=</(?:a|span|li)>)", source)
        with self.project.changed:
            asked = choices(
                self.project, actions.Seen(**seen(self.project, page)), pick(list(spots)[:24]).span(), []
            )
        offer, rows = asked["offers"][0], [asked["places"].get("", {}).get("keys")]
        field = offer.get("likely") if self.random.random() < 0.7 else None
        details = {
            "field": pick(["a", "b", "c.d"]) if field is None else field,
            "how": pick(["set", "set", "add"]),
        }
        self.clicked.add((page, offer["at"]))
        do(
            self.project,
            actions.Give,
            page,
            text=offer["text"],
            at=offer["at"],
            rows=pick([rows, rows, []]),
            **details,
        )

    def step(self):
        pick, project = self.random.choice, self.project
        page = pick([0, 0, 1])
        view = self.view(page, is_patient=self.random.random() < 0.7)
        values, field = list(values_on(view)), pick([each["id"] for each in view["fields"]] or [0])
        kind = pick(
            ["click"] * 6
            + ["strike", "strike", "row", "accept", "change", "change", "delete", "undo", "empty"]
        )
        if kind == "click" or not values:
            self.click(page, view)
        elif kind == "strike":
            number, rows, value = pick(values)
            do(project, actions.Strike, page, field=number, rows=rows, text=value["text"], at=value["at"])
        elif kind == "row" and not view["isText"]:
            do(project, actions.StrikeRow, page, rows=pick(values)[1][:1])
        elif kind == "accept":
            with project.changed:
                self.clicked |= {(page, value["at"]) for *_, value in values_on(screen(project, page))}
                do(project, actions.Accept, page)
        elif kind == "change":
            change = pick(
                [{"name": pick("abxyz")}, {"type": pick(["price", "text"])}, {"many": pick([True, False])}]
            )
            do(project, actions.Change, page, field=field, **change)
        elif kind == "delete":
            do(project, actions.Delete, page, fields=[field])
        else:
            do(project, actions.Undo if kind == "undo" else actions.Empty, page)

    def check(self):
        project, views = self.project, [self.view(page) for page in range(3)]
        assert not any("learner failed" in problem["text"] for problem in views[0]["problems"])
        for page, view in enumerate(views):
            solid = {value["at"] for *_, value in values_on(view) if value["state"] == "label"}
            assert {(page, at) for at in solid} <= self.clicked
        if not views[0]["hasWrapper"]:
            return
        with project.changed:
            save_wrapper(project, actions.Seen(**seen(project, 0)), overwrite=True)
        saved = wrapind.load("labels.yaml")
        for view, page in zip(views, project.book.pages):
            assert shown_on(view) == given_by(saved, page, view["isText"])
            for other in view["others"]:
                rows = saved.extract(project.book.pages[other["page"]])
                assert other["count"] == len(rows)
        types = {field["path"]: field["type"] for field in views[0]["fields"]}
        assert {path: field.type for path, field in saved.spec.paths.items()}.items() <= types.items()


def shown_on(view):
    """A value is extracted unless it is marked as a missed label."""
    paths = {field["id"]: field["path"] for field in view["fields"]}
    rows = (values_on(view, [row]) for row in view["rows"])
    rows = (sorted((paths[n], v["text"]) for n, _, v in row if v["state"] != "missed") for row in rows)
    return list(filter(None, rows))


def given_by(wrapper, page, is_text):
    outcome = wrapper.examine(page, spans=True)
    rows = [[] for _ in outcome.rows]
    for span in outcome.spans:
        rows[0 if is_text else span.row].append((span.field, span.value))
    return [sorted(row) for row in rows if row]


@pytest.mark.parametrize("seed", range(SERIES))
@pytest.mark.parametrize("kind", ["list", "from a wrapper", "detail", "text"])
def test_the_saved_wrapper_gives_what_the_screen_shows(site, kind, seed):
    site({"text": TEXTS, "detail": "recipes"}.get(kind, "shop"))
    Path("start.yaml").write_text(START)
    fumbler = Fumbler(f"{kind} {seed}", Path("start.yaml") if kind == "from a wrapper" else None)
    try:
        for step in range(STEPS):
            with suppress(wrapind.WrapindError):  # a refusal is an answer too
                fumbler.step()
            if step == STEPS // 2:
                fields = fumbler.view(0)["fields"]
                fumbler.restart()
                assert settings(fumbler.view(0)["fields"]) == settings(fields)
            if step % 2:
                fumbler.check()
    finally:
        fumbler.project.close()


def settings(fields):
    return [[field[key] for key in ("path", "type", "repeats")] for field in fields]
