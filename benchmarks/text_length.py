"""Time and memory for one document of 1 MB and one of 10 MB, which should differ ten times at most.

    OMP_NUM_THREADS=1 python benchmarks/text_length.py CORPUS

The document is the test texts of the seminars, over and over.
"""

import time
import tracemalloc

from corpus import arguments
from text_corpus import read_set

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


def compare(corpus, name, methods):
    train, test = read_set(corpus, name)
    texts = "\n\n".join(document["text"] for document in test)
    for method in methods:
        wrapper = wrapind.induce(train[:LABELLED], method=method)
        small, large = (measured(wrapper, (texts * (size // len(texts) + 1))[:size]) for size in SIZES)
        print(
            f"{method:9} 10 MB: {large[0]:5.1f} s, {large[1]:4.0f} MB at the peak, {large[2]:,} values; "
            f"{large[0] / small[0]:.1f} times the time and {large[1] / small[1]:.1f} times the memory of 1 MB"
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--method", action="append", choices=METHODS)
    given = parser.parse_args()
    compare(given.corpus, "seminars", given.method or METHODS)
