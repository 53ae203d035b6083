"""Time and memory for one document of 1 MB and one of 10 MB, which should differ ten times at most.

    OMP_NUM_THREADS=1 python benchmarks/text_length.py CORPUS

A corpus is a folder with train.jsonl and test.jsonl. The document is its test texts, over and over.
"""

import argparse
import json
import time
import tracemalloc
from pathlib import Path

import wrapind

METHODS = ("auto", "crf", "boundary", "hmm", "whisk", "rapier")
LABELLED = 20
SIZES = (1_000_000, 10_000_000)


def measured(wrapper, text):
    start = time.process_time()
    values = len(wrapper.examine(text, spans=True).spans)
    seconds = time.process_time() - start
    tracemalloc.start()
    wrapper.examine(text, spans=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6, values


def compare(corpus, methods):
    train, test = (
        [json.loads(line) for line in (corpus / name).read_bytes().splitlines()]
        for name in ("train.jsonl", "test.jsonl")
    )
    texts = "\n\n".join(document["text"] for document in test)
    for method in methods:
        wrapper = wrapind.induce(train[:LABELLED], method=method)
        small, large = (measured(wrapper, (texts * (size // len(texts) + 1))[:size]) for size in SIZES)
        print(
            f"{method:9} 10 MB: {large[0]:5.1f} s, {large[1]:4.0f} MB at the peak, {large[2]:,} values; "
            f"{large[0] / small[0]:.1f} times the time and {large[1] / small[1]:.1f} times the memory of 1 MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--method", action="append", choices=METHODS)
    arguments = parser.parse_args()
    compare(arguments.corpus, arguments.method or METHODS)
