"""Payloads of our own data, in the forms that React's server renderer and the two devalue libraries write."""

import json

import pytest

from wrapind.matching.payloads import payload_of
from wrapind.pages.tape import Tape

FLIGHT = (
    ':HL["/a.css","style"]\n1:[1]\n5:I[44,["page.js"],"List"]\n2:T5,$é\n!'
    '0:["$","$L5",null,{"shows":[{"title":"Tea é","host":{"name":"Ivo \\"I\\"","fee":"$$5",'
    '"shows":"$0:props:shows"},"n":0.5,"at":"$D1970-01-01","u":"$undefined","s":"$W1","note":"$2"},'
    '{"title":"$$$x","host":"$0:props:shows:0:host"}]}]\n'
)
NUXT_3 = (
    '<script type="application/json" id="__NUXT_DATA__">[["ShallowReactive",1],{"shows":2},[3,12],'
    '{"title":4,"host":5,"n":8,"at":9,"u":-1,"s":10,"note":14},"Tea é",{"name":6,"fee":7,"shows":2},'
    '"Ivo \\"I\\"","$5",0.5,["Date","1970-01-01"],["Set",11],1,["null","title",13,"host",15],"$$x",'
    '"$é\\n!",["Ref",5]]</script>'
)
NUXT_2 = (
    '<script>window.__NUXT__=(function(a,b,c){a[0]={title:"Tea é",host:b,n:.5,at:"1970-01-01",u:void 0,'
    's:new Set([c]),note:"$é\\n!"};a[1]={"title":"$$x",host:b};b.name="Ivo \\"I\\"";b["fee"]="$5";b.shows=a;'
    "return {shows:a}}(Array(2),{},1));</script>"
)


def pushed(stream, size):
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    pushes = "".join(f"<script>self.__next_f.push({json.dumps([1, chunk])})</script>" for chunk in chunks)
    return "<script>(self.__next_f=self.__next_f||[]).push([0])</script>" + pushes


PAGES = [("next", pushed(FLIGHT, 7)), ("next", pushed(FLIGHT, 999)), ("nuxt", NUXT_3), ("nuxt", NUXT_2)]


@pytest.mark.parametrize(("framework", "html"), PAGES)
def test_a_payload_gives_back_the_data(framework, html):
    root = payload_of(Tape(html.encode()), framework).root
    first, second = shows = (root["0"][3] if framework == "next" else root)["shows"]
    host = first.pop("host")
    assert first == {"title": "Tea é", "n": "0.5", "at": "1970-01-01", "u": None, "s": ["1"], "note": "$é\n!"}
    assert (host["name"], host["fee"], second["title"]) == ('Ivo "I"', "$5", "$$x")
    assert second["host"] is host and host["shows"] is shows


@pytest.mark.parametrize(("framework", "html"), PAGES)
def test_records_at_any_depth_come_once_though_they_refer_to_their_list(written, framework, html):
    wrapper = written(f"record: {{payload: {framework}, json: ..shows}}\nfields: {{t: {{json: title}}}}")
    assert wrapper.extract(html) == [{"t": "Tea é"}, {"t": "$$x"}]


def test_rules_read_a_payload(written):
    wrapper = written(
        "record: {payload: nuxt, json: shows}\nfields:\n  title: {json: title}\n  host: {json: host.name}\n"
        "  first: {payload: nuxt, json: 'shows[0].n', level: page}"
    )
    assert wrapper.extract(NUXT_3) == [
        {"title": title, "host": 'Ivo "I"', "first": "0.5"} for title in ("Tea é", "$$x")
    ]


@pytest.mark.parametrize(("framework", "html"), PAGES[1:])
def test_a_damaged_payload_raises_nothing(written, framework, html):
    wrapper = written(f"fields: {{t: {{left: <h1>}}, x: {{payload: {framework}, json: shows.title}}}}")
    for cut in range(len(html)):
        assert wrapper.extract(f"<h1>T</h1>{html[:cut]}{html[cut + 1 :]}\n")[0]["t"] == "T"


def test_references_that_go_round_in_a_circle_are_no_payload():
    assert payload_of(Tape(pushed('0:"$1"\n1:"$0"\n', 99).encode()), "next") is None
    assert payload_of(Tape(b'<script id="__NUXT_DATA__">[["Ref",0]]</script>'), "nuxt") is None
