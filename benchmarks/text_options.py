"""What an option of `induce` adds: exact-span F1, and relation F1, without it and with it.

python benchmarks/text_options.py CORPUS wikigold --method crf --with spacy=en_core_web_sm
python benchmarks/text_options.py CORPUS wikigold --method transformer-crf --with fine_tune
python benchmarks/text_options.py CORPUS conll04 --method crf --with knowledge=roles --beside spacy=NAME
"""

import time

from corpus import arguments
from text_corpus import read_set

import wrapind
from wrapind.pages.page import Page


def f1(want, got):
    return 2 * len(want & got) / (len(want) + len(got))


def scored(train, test, **options):
    start = time.process_time()
    wrapper = wrapind.induce(train, **options)
    seconds = time.process_time() - start
    outcomes = list(enumerate(wrapper.examine_many([Page(text["text"]) for text in test], spans=True)))
    spans = {(n, *span) for n, text in enumerate(test) for span in text["spans"]}
    found = {(n, span.start, span.end, span.field) for n, outcome in outcomes for span in outcome.spans}
    line = f"spans {f1(spans, found):.3f}"
    if relations := {
        (n, name, *text["spans"][head][:2], *text["spans"][tail][:2])
        for n, text in enumerate(test)
        for head, tail, name in text.get("relations", ())
    }:
        found = {(n, r.relation, *r[2:4], *r[5:7]) for n, outcome in outcomes for r in outcome.relations}
        line += f", relations {f1(relations, found):.3f}"
    return f"{line}, trained in {seconds:.0f} s of CPU"


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("name", help="the set of texts")
    parser.add_argument("--method", action="append", required=True)
    parser.add_argument("--with", dest="option", required=True, metavar="NAME[=VALUE]")
    parser.add_argument("--only-with", action="store_true", help="leave out the run without the option")
    parser.add_argument("--docs", type=int, help="train on the first N texts")
    parser.add_argument("--beside", action="append", default=[], metavar="NAME=VALUE", help="in both runs")
    given = parser.parse_args()
    train, test = read_set(given.corpus, given.name)
    name, _, value = given.option.partition("=")
    beside = dict(option.split("=", 1) for option in given.beside)
    for method in given.method:
        for options in [{}, {name: int(value) if value.isdecimal() else value or True}][given.only_with :]:
            result = scored(train[: given.docs], test, method=method, **options, **beside)
            print(
                f"{given.name} {method} {'with' if options else 'without'} {name}: {result}",
                flush=True,
            )
