"""Our CRF beside python-crfsuite, from raw text to spans, in CPU time on one core.

OMP_NUM_THREADS=1 python benchmarks/text_speed.py CORPUS [--only NAME] [--others]

With --others: the other methods and relations, each against `crf` on the same texts.
"""

import re
import tempfile
import time
from functools import lru_cache
from pathlib import Path

import pycrfsuite
import scipy.optimize  # noqa: F401 - imports are not timed
from corpus import arguments
from text_corpus import read_set

import wrapind
from wrapind.labels.reading import read_labels
from wrapind.learning.induction import Options
from wrapind.text.learning import induce_text
from wrapind.text.matching import TextTagger

TOKEN = re.compile(r"(\s*)([^\W\d_]+|\d+|\S)")
SHAPES = [(re.compile(run), mark) for run, mark in (("[A-Z]+", "X"), ("[a-z]+", "x"), (r"\d+", "9"))]
TAGGING_RUNS = 5
SHORT = 200
"""Characters."""
SETS = ("seminars", "wikigold", "cora", "addresses")


@lru_cache(maxsize=2**16)
def shape(word):
    for run, mark in SHAPES:
        word = run.sub(mark, word)
    return word


def peer_features(tokens):
    """The lower-case word, its shape and the space before it in a window of two; and its affixes."""
    own = [(t[2].lower(), shape(t[2]), "n" if "\n" in t[1] else "s" if t[1] else "") for t in tokens]
    rows = []
    for index, (word, _, _) in enumerate(own):
        row = [f"p2={word[:2]}", f"p3={word[:3]}", f"s2={word[-2:]}", f"s3={word[-3:]}"]
        for other in range(max(index - 2, 0), min(index + 3, len(own))):
            offset, (lower, form, space) = other - index, own[other]
            row += [f"w{offset}={lower}", f"f{offset}={form}", f"g{offset}={space}"]
        rows.append(row)
    return rows


def train_peer(documents, folder):
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for document in documents:
        tokens = list(TOKEN.finditer(document["text"]))
        inside = {at: f"I-{field}" for start, end, field in document["spans"] for at in range(start, end)}
        tags = inside | {start: f"B-{field}" for start, _, field in document["spans"]}
        trainer.append(peer_features(tokens), [tags.get(token.start(2), "O") for token in tokens])
    trainer.train(model := str(Path(folder) / "peer.crfsuite"))
    tagger = pycrfsuite.Tagger()
    tagger.open(model)

    def tag(text):
        tokens, spans, going_on = list(TOKEN.finditer(text)), [], None
        for token, label in zip(tokens, tagger.tag(peer_features(tokens))):
            if label != "O":
                start = spans.pop()[0] if label == going_on else token.start(2)
                spans.append((start, token.end(), label[2:]))
            going_on = f"I-{label[2:]}"
        return spans

    return lambda texts: list(map(tag, texts))


def train_ours(documents):
    labels = read_labels({"text": document["text"], "spans": document["spans"]} for document in documents)
    induction = induce_text(labels, [], Options(method="crf"))
    return TextTagger(induction.spec.text, induction.weights).tag


def timed(job, *inputs):
    start = time.process_time()
    result = job(*inputs)
    return time.process_time() - start, result


def singly(tag, texts):
    return [tag([text]) for text in texts]


def span_f1(documents, found):
    want = {(index, *span) for index, document in enumerate(documents) for span in document["spans"]}
    got = {(index, *span[:3]) for index, spans in enumerate(found) for span in spans}
    return 2 * len(want & got) / (len(want) + len(got))


def compare(corpus, name):
    train, test = read_set(corpus, name)
    texts = [document["text"] for document in test + train]  # some test sets are too small to time
    short = [text[:SHORT] for text in texts[:300]]
    tokens = sum(len(TOKEN.findall(text)) for text in texts)
    with tempfile.TemporaryDirectory() as folder:
        trained = {"crfsuite": timed(train_peer, train, folder), "wrapind": timed(train_ours, train)}
        # In turns, so that both meet the same state of the machine.
        runs = [
            {tool: (timed(tag, texts)[0], timed(singly, tag, short)[0]) for tool, (_, tag) in trained.items()}
            for _ in range(TAGGING_RUNS)
        ]
        seconds = {}
        for tool, (training, tag) in trained.items():
            tagging, calls = map(min, zip(*(run[tool] for run in runs)))
            seconds[tool] = training, tagging, calls
            print(
                f"{name:10} {tool:9} trains in {training:5.1f} s, "
                f"tags {tokens / tagging:9,.0f} tokens/s, {1e6 * calls / len(short):4.0f} µs a short text, "
                f"F1 {span_f1(test, tag(texts[: len(test)])):.3f}"
            )
    training, tagging, calls = (peer / ours for peer, ours in zip(seconds["crfsuite"], seconds["wrapind"]))
    print(f"{name:10} times as fast: {tagging:.1f} in a batch, {calls:.1f} a call, {training:.1f} to train")


def compare_others(corpus, name):
    """From 40 labelled texts to rows, through `Wrapper`."""
    train, test = read_set(corpus, name)
    texts, plain = (
        [document["text"] for document in test],
        [{"text": d["text"], "spans": d["spans"]} for d in train[:40]],
    )
    jobs = {method: (plain, method) for method in ("crf", "semi-crf", "auto", "whisk")}
    if any(document.get("relations") for document in train):
        jobs["relations"] = train[:40], "crf"
    seconds = {}
    for job, (labels, method) in jobs.items():
        wrapper = wrapind.induce(labels, method=method)
        seconds[job] = min(timed(list, wrapper.extract_many(texts))[0] for _ in range(3))
    print(
        f"{name}, time against crf:",
        ", ".join(f"{job} {own / seconds['crf']:.1f}" for job, own in seconds.items()),
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", action="append", metavar="NAME")
    parser.add_argument("--others", action="store_true")
    given = parser.parse_args()
    for name in given.only or (("seminars", "conll04") if given.others else SETS):
        (compare_others if given.others else compare)(given.corpus, name)
