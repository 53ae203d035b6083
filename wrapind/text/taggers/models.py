"""The trained taggers of a wrapper, run together on texts of any length."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy as np
from msgspec.structs import astuple

from wrapind.errors import WrapindError
from wrapind.rules.text import Model, ModelMethod, TextRules, Vote
from wrapind.text.arrays import Array, sigmoid, starts_of
from wrapind.text.features import VERSION, Features
from wrapind.text.lattice import Chain
from wrapind.text.passages import passages
from wrapind.text.spans import Spans
from wrapind.text.taggers.boundary import BoundaryModel
from wrapind.text.taggers.constraints import broken, constrained_path
from wrapind.text.taggers.crf import Crf
from wrapind.text.taggers.hmm import Hmm
from wrapind.text.taggers.pairs import Pairs
from wrapind.text.taggers.sampling import informative
from wrapind.text.taggers.scheme import States
from wrapind.text.taggers.vote import circumstances, pooled

_BATCH = 250_000


class Tagger(Protocol):
    """What a model must offer to take part in a wrapper."""

    fields: list[str]

    def propose(self, features: Features) -> Spans: ...

    def to_bytes(self) -> bytes: ...


@runtime_checkable
class Chained(Protocol):
    """A tagger with a lattice, on which constraints can be decoded."""

    states: States
    chain: Chain

    def emissions(self, features: Features) -> Array: ...


class TextBoundaries:
    """The boundary classifier over the text features."""

    def __init__(self, model: BoundaryModel) -> None:
        self.fields, self._model = model.fields, model

    @classmethod
    def fit(cls, features: Features, truth: Spans, fields: Sequence[str]) -> TextBoundaries:
        evidence, truth = informative(features, truth)
        return cls(BoundaryModel.fit(evidence, truth, fields, second_level=True, ensemble=3, balanced=False))

    def propose(self, features: Features) -> Spans:
        return self._model.propose(features.evidence)

    def to_bytes(self) -> bytes:
        return self._model.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> TextBoundaries:
        return cls(BoundaryModel.from_bytes(content))


MODELS: dict[ModelMethod, type[Crf | Hmm | TextBoundaries]] = {
    "crf": Crf,
    "hmm": Hmm,
    "boundary": TextBoundaries,
}


def batches(texts: Sequence[str], rules: TextRules) -> Iterator[tuple[Features, list[tuple[int, int, int]]]]:
    """The features of some passages at a time, with each one's text (by index), start and end."""
    places = [(number, *passage) for number, text in enumerate(texts) for passage in passages(text)]
    sizes = np.cumsum([end - start for _, start, end in places]) // _BATCH
    for low, high in pairwise([0, *(np.flatnonzero(np.diff(sizes)) + 1), len(places)]):
        features = Features([texts[n][a:b] for n, a, b in places[low:high]], rules.word_lists, rules.spacy)
        if len(features.tokens):
            yield features, places[low:high]


def _loaded(model: Model, content: bytes) -> Tagger:
    if model.method in MODELS:
        return MODELS[model.method].from_bytes(content)
    from wrapind.text.taggers.neural.tagger import NeuralTagger

    return NeuralTagger.load(model, content)


def voted(features: Features, proposals: Sequence[Spans], models: Sequence[Model], vote: Vote) -> Spans:
    """The proposals with one confidence each. A lone model's are its own."""
    if len(models) == 1 and models[0].say == 1 and vote == Vote():
        return proposals[0]
    spans, opinions = pooled(proposals)
    odds = opinions @ [model.say for model in models] + circumstances(features, spans) @ astuple(vote)
    return spans._replace(confidence=sigmoid(odds))


class Ensemble:
    """The `models` of some text rules."""

    def __init__(self, rules: TextRules, weights: Mapping[str, bytes]) -> None:
        self._rules = rules
        if missing := [model.weights for model in rules.models if model.weights not in weights]:
            raise WrapindError(f"the model {missing[0]!r} is not listed under `weights`; add it there")
        if any(model.features != VERSION for model in rules.models):
            raise WrapindError(
                "the `models` were trained on another version's features; induce the wrapper again"
            )
        self._taggers: list[Tagger] = [_loaded(model, weights[model.weights]) for model in rules.models]
        self.fields = self._taggers[0].fields
        if any(tagger.fields != self.fields for tagger in self._taggers):
            raise WrapindError("the `models` were trained on different fields; induce the wrapper again")
        self._limited, self._required = (
            [number for number, field in enumerate(self.fields) if field in names]
            for names in (rules.at_most_one, rules.exactly_one)
        )

    def tag(self, texts: Sequence[str]) -> list[list[tuple[int, int, str, float]]]:
        found: list[list[tuple[int, int, str, float]]] = [[] for _ in texts]
        for features, passages_read in batches(texts, self._rules):
            owner, start, _ = np.array(passages_read).T
            tokens, spans = features.tokens, self._spans(features)
            piece = tokens.document[spans.first]
            places = Spans(
                start[piece] + tokens.start[spans.first], start[piece] + tokens.end[spans.end - 1], *spans[2:]
            )
            for number, (first, last, field, confidence) in zip(owner[piece].tolist(), places.rows()):
                found[number].append((first, last, self.fields[field], confidence))
        return found

    def link_odds(self, pairs: Pairs) -> Array | None:
        """The log-odds of each link, by a network that has learned them along with the values."""
        odds = getattr(self._taggers[0], "link_odds", None)
        return odds(pairs) if odds else None

    def _spans(self, features: Features) -> Spans:
        rules = self._rules
        proposals = voted(
            features, [tagger.propose(features) for tagger in self._taggers], rules.models, rules.vote
        )
        proposals = proposals._replace(confidence=np.minimum(proposals.confidence, 1).round(3))
        spans = proposals.best(rules.threshold)
        return self._constrained(features, spans, proposals) if self._limited or self._required else spans

    def _constrained(self, features: Features, spans: Spans, proposals: Spans) -> Spans:
        """Each passage that breaks a constraint is decoded again on a lattice, where a model has one."""
        chained = next((tagger for tagger in self._taggers if isinstance(tagger, Chained)), None)
        emissions = chained.emissions(features) if chained else np.empty(0)
        lengths, parts = features.tokens.lengths, []
        for start, end in zip(starts_of(lengths), np.cumsum(lengths)):
            part = spans.take(np.arange(*np.searchsorted(spans.first, [start, end])))
            if end > start and broken(part.field, self._limited, self._required):
                rivals = proposals.take((start <= proposals.first) & (proposals.first < end))
                if chained:
                    path = constrained_path(
                        emissions[start:end], chained.chain, chained.states, self._limited, self._required
                    )
                    part = _rated(chained.states.spans_of(path), start, rivals)
                else:
                    missing = np.isin(rivals.field, np.setdiff1d(self._required, part.field))
                    part = Spans.joined([part, rivals.take(missing)]).best(0)
            parts.append(part)
        return Spans.joined(parts)


def _rated(spans: Spans, start: int, proposals: Spans) -> Spans:
    """The spans of a passage, counted from the batch's start, with the confidence that was proposed."""
    known = {row[:3]: row[3] for row in proposals.rows()}
    spans = spans._replace(first=spans.first + start, end=spans.end + start)
    confidence: Array = np.array([known.get(row[:3], 0.0) for row in spans.rows()])
    return spans._replace(confidence=confidence)
