"""Training the taggers, and weighing them by cross-validation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wrapind.rules.text import Model, ModelMethod, TextRules, Vote
from wrapind.rules.weights import weights_name
from wrapind.text.arrays import Array, sigmoid
from wrapind.text.evidence import combine
from wrapind.text.features import VERSION, Features
from wrapind.text.learning.examples import Example, Tally, folds, token_spans
from wrapind.text.matching.joint import Reading
from wrapind.text.matching.tagger import reading_of
from wrapind.text.spans import Spans
from wrapind.text.taggers.hmm import Hmm
from wrapind.text.taggers.linear import minimize
from wrapind.text.taggers.models import MODELS, Tagger, everything
from wrapind.text.taggers.vote import circumstances, pooled

FOLDS = 3
THRESHOLDS: dict[ModelMethod, float] = {"crf": 0.35, "semi-crf": 0.35, "boundary": 0.25, "hmm": 0.5}
"""F1 is highest below one half: a miss costs as much as an error, and rivals share the probability."""
_VOTERS: tuple[ModelMethod, ...] = ("crf", "semi-crf", "boundary", "hmm")
_MOST_SEMI_FIELDS = 16
"""With more, the semi-Markov CRF has too many states to be worth its time in a vote."""
_VOTE_THRESHOLD = THRESHOLDS["crf"]
_LEAST_SAY = 0.08
"""A tagger with less is not worth its time."""
_LOYALTY = 8.0
"""How firmly the vote is held to "the CRF alone" until left-out labels show better."""
_UNLABELLED_WEIGHTS = (0.05, 0.3)


class Learned(NamedTuple):
    rules: TextRules
    weights: dict[str, bytes]
    shape: str
    left_out: Tally | None = None
    """How it did on labelled texts that it had not learned from."""
    notes: Sequence[str] = ()
    readings: Sequence[tuple[Example, Reading]] = ()
    """What it made of each of those texts."""


class Batch:
    """Examples as arrays."""

    def __init__(self, examples: Sequence[Example], fields: Sequence[str], given: TextRules) -> None:
        self.examples, self.fields = examples, fields
        self.features = Features([example.text for example in examples], given.word_lists, given.language)
        self.truth, _ = token_spans(self.features.tokens, examples, fields)

    def fit(self, method: ModelMethod) -> Tagger:
        return MODELS[method].fit(self.features, self.truth, self.fields)

    def is_right(self, spans: Spans) -> Array:
        return np.isin(combine(*spans[:3]), combine(*self.truth[:3]))

    def readings(self, spans: Spans, threshold: float) -> Iterator[tuple[Example, Reading]]:
        values, plausible = (
            everything(self.features, own, self.fields) for own in (spans.best(threshold), spans)
        )
        return zip(self.examples, map(reading_of, values, plausible))

    def tally(self, spans: Spans, threshold: float) -> Tally:
        chosen = spans.best(threshold)
        return Tally(int(self.is_right(chosen).sum()), len(chosen.first), len(self.truth.first))


def _splits(
    examples: Sequence[Example], fields: Sequence[str], given: TextRules
) -> list[tuple[Batch, Batch]]:
    return [(Batch(kept, fields, given), Batch(left, fields, given)) for kept, left in folds(examples, FOLDS)]


def _saved(
    given: TextRules, voters: Sequence[tuple[ModelMethod, Tagger, float]], threshold: float
) -> Learned:
    contents = [tagger.to_bytes() for _, tagger, _ in voters]
    names = [weights_name(content, ".npz") for content in contents]
    models = tuple(Model(method, name, say, VERSION) for (method, _, say), name in zip(voters, names))
    rules = replace(given, models=models, threshold=threshold)
    return Learned(rules, dict(zip(names, contents)), " + ".join(model.method for model in models))


def train(
    method: ModelMethod, examples: Sequence[Example], fields: Sequence[str], given: TextRules
) -> Learned:
    return _saved(given, [(method, Batch(examples, fields, given).fit(method), 1.0)], THRESHOLDS[method])


def train_hmm(
    examples: Sequence[Example], fields: Sequence[str], given: TextRules, unlabelled: Sequence[str]
) -> Learned:
    """An HMM, re-estimated on the unlabelled texts only if that helps on left-out labels."""
    others, threshold = Features(unlabelled, given.word_lists, given.language), THRESHOLDS["hmm"]

    def fit(batch: Batch, weight: float) -> Hmm:
        model = Hmm.fit(batch.features, batch.truth, fields)
        # The unlabelled texts get a fixed share of the say, however many they are.
        share = weight * min(1, len(batch.features.tokens) / len(others.tokens))
        return model.reestimated(others, share) if weight else model

    splits = _splits(examples, fields, given)
    tallies = {
        weight: Tally.summed(
            left.tally(fit(kept, weight).propose(left.features), threshold) for kept, left in splits
        )
        for weight in (0, *_UNLABELLED_WEIGHTS)
    }
    best = max(tallies, key=lambda weight: tallies[weight].f1)
    if best:
        note = (
            f"Baum-Welch on the unlabelled texts raised F1 from {tallies[0].f1:.2f} to {tallies[best].f1:.2f}"
        )
    else:
        note = "Baum-Welch on the unlabelled texts did not help on left-out labels, so it is not used"
    learned = _saved(given, [("hmm", fit(Batch(examples, fields, given), best), 1.0)], threshold)
    return learned._replace(left_out=tallies[best] if splits else None, notes=[note])


def train_vote(examples: Sequence[Example], fields: Sequence[str], given: TextRules) -> Learned:
    """All the taggers in a vote fitted to their left-out proposals (stacking), if it beats the CRF."""
    methods = [method for method in _VOTERS if method != "semi-crf" or len(fields) <= _MOST_SEMI_FIELDS]
    trials = [
        (left, {method: kept.fit(method).propose(left.features) for method in methods})
        for kept, left in _splits(examples, fields, given)
    ]
    if not trials:
        return train("crf", examples, fields, given)
    says, vote, voted = _fitted_vote(trials, methods)
    if len(heard := [method for method in methods if says[method] >= _LEAST_SAY]) < len(methods):
        says, vote, voted = _fitted_vote(trials, heard or ["crf"])
    lefts, alone = [left for left, _ in trials], [proposals["crf"] for _, proposals in trials]

    def tally(spans: Sequence[Spans]) -> Tally:
        return Tally.summed(left.tally(own, _VOTE_THRESHOLD) for left, own in zip(lefts, spans))

    if tally(voted).f1 <= tally(alone).f1:
        learned, voted = train("crf", examples, fields, given), alone
    else:
        whole = Batch(examples, fields, given)
        voters = [(method, whole.fit(method), say) for method, say in says.items()]
        learned = _saved(replace(given, vote=vote), voters, _VOTE_THRESHOLD)
    readings = [one for left, own in zip(lefts, voted) for one in left.readings(own, _VOTE_THRESHOLD)]
    return learned._replace(left_out=tally(voted), readings=readings)


def _fitted_vote(
    trials: Sequence[tuple[Batch, dict[ModelMethod, Spans]]], methods: Sequence[ModelMethod]
) -> tuple[dict[ModelMethod, float], Vote, list[Spans]]:
    ballots = []
    for left, proposals in trials:
        spans, opinions = pooled([proposals[method] for method in methods])
        ballots.append((left, spans, np.hstack([opinions, circumstances(left.features, spans)])))
    say = _regression(
        np.vstack([terms for _, _, terms in ballots]),
        np.concatenate([left.is_right(spans) for left, spans, _ in ballots]),
    )
    voted = [spans._replace(confidence=sigmoid(terms @ say)) for _, spans, terms in ballots]
    return dict(zip(methods, say.tolist())), Vote(*say[len(methods) :].tolist()), voted


def _regression(terms: Array, right: Array) -> Array:
    """Logistic regression, drawn towards the first term alone."""
    prior = np.eye(terms.shape[1])[0]

    def objective(change: Array) -> tuple[float, Array]:
        odds = terms @ (prior + change)
        return float(np.logaddexp(0, odds).sum() - odds @ right), (sigmoid(odds) - right) @ terms

    change = minimize(objective, (terms**2).sum(axis=0) / 10, _LOYALTY, 100, tolerance=1e-6)
    say: Array = (prior + change).round(2) + 0.0
    return say
