import csv
import io
import json

import pytest
from upkeep.upkeep_sites import ORIGINS, details, document, new_detail, run, saved, tea

import wrapind
from wrapind.pages.page import Page

HERBS = ["Mint", "Sage", "Thyme", "Basil", "Dill", "Chervil"]


def listed(items, kind="herbs"):
    return f'<ul class="{kind}">' + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def texts(expansion):
    return [member.text for member in expansion.members]


@pytest.mark.parametrize("ranking", ["walk", "pmi"])
def test_what_more_lists_hold_comes_first(ranking):
    pages = [
        Page(document("A", listed([*HERBS[:4], "Contact us"]) + listed(["Spade", "Rake"], "tools")), "a"),
        Page(document("B", "<p>We grow: mint, sage, thyme, basil and dill.</p>"), "b"),
        Page(document("C", listed(["Mint", "Coin", "Vault"], "money")), "c"),
    ]
    expansion = wrapind.expand(pages, ["mint", "Sage"], ranking=ranking)
    assert set(map(str.title, texts(expansion)[:2])) == {"Thyme", "Basil"}
    assert not {"Spade", "Coin", "Home"} & set(texts(expansion))
    assert expansion.members[0].pages == ["a", "b"]


def test_seeds_that_never_share_a_page():
    expansion = wrapind.expand(details(new_detail, range(40)), ORIGINS[:2])
    assert sorted(texts(expansion)) == sorted(ORIGINS[2:])
    nepal = next(member for member in expansion.members if member.text == "Nepal")
    assert nepal.pages == [f"tea-{n}.html" for n in range(40) if tea(n)["origin"] == "Nepal"]


def test_members_vouch_for_a_list_without_seeds():
    pages = [listed(HERBS[:5]), listed(HERBS[2:], "more")]
    assert texts(wrapind.expand(pages, HERBS[:2]))[-1] == "Chervil"


def test_a_comma_in_a_name_and_a_pair_are_no_lists():
    names = listed(["Peru", "Chile", "Cuba", "Mali", "Korea, South"])
    assert "Korea, South" in texts(wrapind.expand([names], ["Peru", "Mali"]))
    pairs = listed(["Lima, Peru", "Bamako, Mali", "Havana, Cuba", "Oslo, Norway"])
    assert texts(wrapind.expand([pairs], ["Peru", "Mali"])) == ["Cuba", "Norway"]


def test_lines_of_a_text():
    assert len(wrapind.expand([Page("\n".join(HERBS), is_text=True)], HERBS[:2]).members) == 4


@pytest.mark.parametrize(
    ("seeds", "message"),
    [(["Mint", "mint"], "two or three"), (["Mint", " "], "1 to 80"), (["Oak", "Ash"], "'Oak'")],
)
def test_seeds_that_will_not_do(seeds, message):
    with pytest.raises(wrapind.WrapindError, match=message):
        wrapind.expand([listed(HERBS)], seeds)


def test_the_command(tmp_path):
    folder = saved(tmp_path / "pages", [Page(listed([*HERBS[:3], "=SUM(A1)"]), "a.html")])
    seeds = ["--seed", "Mint", "--seed", "Sage"]
    rows = list(csv.DictReader(io.StringIO(run("expand", folder, *seeds).stdout)))
    assert [row["member"] for row in rows] == ["Thyme", "'=SUM(A1)"]
    result = run("expand", folder, *seeds, "--seed", "Oak", "--json", "--top", 1, status=3)
    assert json.loads(result.stdout) == {"text": "Thyme", "score": 1, "pages": [str(folder / "a.html")]}
    assert "'Oak'" in result.stderr
