"""The compiled text kernels on random texts and damaged weights. WRAPIND_FUZZ multiplies the rounds."""

import io
import os
import random
import warnings

import numpy as np
import pytest

import wrapind
from wrapind.text.arrays import pack
from wrapind.text.matching import TextTagger
from wrapind.text.spans import Spans
from wrapind.text.tokens import Tokens

ROUNDS = int(os.environ.get("WRAPIND_FUZZ", "1"))
PIECES = [
    *" \n\t\r\0\x7f.,:;-/'($~é\u0308\u200b\ud800\U0010ffff日。٣½İ🙂",
    *["  ", "\n\n", "1", "23", "1999", "a", "McKay", "USA", "May", "Dr", "pm", "noon", "Ada Quill", "x" * 70],
]
LABELS = [
    {
        "text": f"{name} at {hour} pm.",
        "spans": [[0, len(name), "who"], [len(name) + 4, len(name) + 8, "when"]],
    }
    for hour, name in enumerate(["Ada Quill", "Dr McKay", "Noor", "Ilse B. Varga"], 1)
]


def random_texts(chance):
    return [
        "".join(chance.choices(PIECES, k=chance.choice([0, 1, 2, 5, 40]))) for _ in range(chance.randrange(6))
    ]


@pytest.fixture(scope="module", params=["crf", "semi-crf", "hmm", "boundary"])
def learned(request):
    wrapper = wrapind.induce(
        LABELS, method=request.param, word_lists={"Firm": ["usa", "a a"]}, threshold=0.05
    )
    return wrapper.spec.text, dict(wrapper.weights)


def test_tokens_hold_every_character_but_the_spaces():
    chance = random.Random(0)
    for _ in range(300 * ROUNDS):
        texts = random_texts(chance)
        assert "".join(Tokens(texts).strings()) == "".join("".join(texts).replace("\u200b", "").split())


def test_a_text_gives_the_same_values_alone_as_in_a_batch(learned):
    chance, tagger, count = random.Random(1), TextTagger(*learned), 0
    for _ in range(60 * ROUNDS):
        texts = random_texts(chance)
        for text, values in zip(texts, tagger.tag(texts), strict=True):
            assert [value[:3] for value in values] == [value[:3] for value in tagger.tag([text])[0]]
            edges = [0, *(edge for value in values for edge in value[:2]), len(text)]
            assert edges == sorted(edges)
            count += len(values)
    assert count


def damaged(array, chance):
    if array.dtype.kind == "f" and array.size and chance.random() < 0.7:
        array.flat[:: chance.randint(1, 5)] = chance.choice([np.nan, np.inf, -np.inf, 6e4, -6e4])
        return array
    return array[:: chance.choice([-1, 2, 1000])] if array.ndim else array * chance.randrange(3)


def test_damaged_weights_never_reach_past_an_array(learned):
    (rules, weights), chance, loaded = learned, random.Random(2), 0
    ((name, content),) = weights.items()
    for _ in range(40 * ROUNDS):
        arrays = dict(np.load(io.BytesIO(content)))
        victim = chance.choice(sorted(arrays))
        arrays[victim] = damaged(arrays[victim], chance)
        texts = [*random_texts(chance), LABELS[0]["text"]]
        with warnings.catch_warnings(action="ignore"):
            try:
                found = TextTagger(rules, {name: pack(**arrays)}).tag(texts)
            except (wrapind.WrapindError, ValueError, LookupError, ArithmeticError):
                continue
        assert all(0 <= a < b <= len(text) for text, own in zip(texts, found) for a, b, _, _ in own)
        loaded += 1
    assert loaded


def test_the_best_spans_are_those_of_a_plain_greedy_choice():
    chance = np.random.default_rng(3)
    for _ in range(200 * ROUNDS):
        first = chance.integers(5, 25, chance.integers(12))
        spans = Spans(first, first + chance.integers(1, 5, len(first)), 0 * first, chance.random(len(first)))
        kept = []
        for row in sorted(spans.rows(), key=lambda row: -row[3]):
            if row[3] >= 0.2 and all(row[1] <= other[0] or other[1] <= row[0] for other in kept):
                kept.append(row)
        assert spans.best(0.2).rows() == sorted(kept)
