"""The text sets of the corpus: text/NAME, each with train.jsonl and test.jsonl."""

import json

from corpus import site


def read_set(corpus, name):
    """The training and the test texts; each has `text`, `spans` and maybe `relations`."""
    folder = site(corpus, "text", name)
    return [
        [json.loads(line) for line in (folder / file).read_bytes().splitlines()]
        for file in ("train.jsonl", "test.jsonl")
    ]
