"""A value is what a person sees, whichever kind of rule reaches it."""

import pytest

RULES = ['left: <td class="v">', "css: td.v", "xpath: //td", "column: Value"]
TEXTS = {
    "a shadow root": '<x-a><template shadowrootmode="open">One <b>two</b></template></x-a>',
    "a shadow root as Chromium saves it": '<x-a><template shadowmode="open">One two</template></x-a>',
    "another template": "One <template>no</template>two",
    "an icon's title": "<svg><title>Star</title><desc>Gold</desc><path/></svg> One two",
    "noscript": "One <noscript>Turn scripts <b>on</b></noscript>two",
    "U+FEFF": "\ufeffOn\ufeffe t&#xfeff;wo",
    "a stray end tag": "One</h3> t</span>w</div>o",
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("markup", TEXTS.values(), ids=TEXTS)
def test_the_text_of_a_value(written, rule, markup):
    page = f'<table><tr><th>Value<tr><td class="v">{markup}</td></table>'
    assert written(f"fields: {{a: {{{rule}}}}}").extract(page) == [{"a": "One two"}]


@pytest.mark.parametrize("rule", ["left: <b>", "css: b"])
def test_a_rule_reaches_into_a_shadow_root(written, rule):
    page = '<template><b>no</b></template><x-a><template shadowrootmode="open"><b>4</b></template></x-a>'
    assert written(f"fields: {{a: {{{rule}}}}}").extract(page) == [{"a": "4"}]


@pytest.mark.parametrize("rule", ["left: <h1>", "css: h1"])
@pytest.mark.parametrize("empty", ['<script src="a.js"/>', "<title/>", "<textarea />", "<iframe/>"])
def test_an_empty_element_of_xhtml_does_not_swallow_the_page(written, rule, empty):
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><head>{empty}</head><body><h1>Tea</h1></body></html>'
    assert written(f"fields: {{a: {{{rule}}}}}").extract(page) == [{"a": "Tea"}]


def test_in_html_a_script_runs_to_its_end_tag(written):
    page = '<script src="a.js"/><h1>no</h1></script><h1>Tea</h1>'
    assert written("fields: {a: {left: <h1>}}").extract(page) == [{"a": "Tea"}]
