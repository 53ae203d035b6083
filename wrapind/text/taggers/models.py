"""The trained taggers of a wrapper, run together on texts of any length."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from msgspec.structs import astuple

from wrapind.errors import WrapindError
from wrapind.rules.text import Model, ModelMethod, TextRules, Vote
from wrapind.text.arrays import Array, sigmoid, starts_of
from wrapind.text.features import VERSION, Features
from wrapind.text.kernels.paths import round_off
from wrapind.text.lattice import Chain, States
from wrapind.text.passages import PASSAGE, passages
from wrapind.text.spans import Spans
from wrapind.text.taggers.boundary import BoundaryModel
from wrapind.text.taggers.constraints import broken, constrained_path
from wrapind.text.taggers.crf import Crf, SemiCrf
from wrapind.text.taggers.hmm import Hmm
from wrapind.text.taggers.pairs import Pairs
from wrapind.text.taggers.sampling import informative
from wrapind.text.taggers.vote import circumstances, pooled

_BATCH = 30_000
"""Characters. More would share more words, but their tables would not stay in the processor's cache."""
_Places = list[tuple[int, int, int]]
_Found = list[list[tuple[int, int, str, float]]]
_NO_VOTE = Vote()


class Tagger(Protocol):
    """What a model must offer to take part in a wrapper."""

    fields: list[str]

    def propose(self, features: Features) -> Spans:
        """Every span that is plausible at all, `typed`."""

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
        return self._model.propose(features.evidence).typed()

    def to_bytes(self) -> bytes:
        return self._model.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> TextBoundaries:
        return cls(BoundaryModel.from_bytes(content))


MODELS: dict[ModelMethod, type[Crf | Hmm | TextBoundaries]] = {
    "crf": Crf,
    "semi-crf": SemiCrf,
    "hmm": Hmm,
    "boundary": TextBoundaries,
}


def batches(texts: Sequence[str], rules: TextRules) -> Iterator[tuple[Features, _Places]]:
    """The features of some passages at a time, with each one's text (by index), start and end."""
    pieces: list[str] = []
    places: _Places = []
    size = 0
    for number, text in enumerate(texts):
        for start, end in passages(text) if len(text) > PASSAGE else [(0, len(text))]:
            if size >= _BATCH:
                yield from _batch(pieces, places, rules)
                pieces, places, size = [], [], 0
            pieces.append(text[start:end])
            places.append((number, start, end))
            size += end - start
    yield from _batch(pieces, places, rules)


def _batch(pieces: list[str], places: _Places, rules: TextRules) -> list[tuple[Features, _Places]]:
    features = Features(pieces, rules.word_lists, rules.language)
    return [(features, places)] if features.kernel.size else []


def _loaded(model: Model, content: bytes) -> Tagger:
    if model.method in MODELS:
        return MODELS[model.method].from_bytes(content)
    from wrapind.text.taggers.neural.tagger import NeuralTagger

    return NeuralTagger.load(model, content)


def voted(features: Features, proposals: Sequence[Spans], models: Sequence[Model], vote: Vote) -> Spans:
    """The proposals with one confidence each. A lone model's are its own."""
    if len(models) == 1 and models[0].say == 1 and vote == _NO_VOTE:
        return proposals[0]
    spans, opinions = pooled(proposals)
    odds = opinions @ [model.say for model in models] + circumstances(features, spans) @ astuple(vote)
    return spans._replace(confidence=sigmoid(odds)).typed()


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

    def tag(self, texts: Sequence[str], rivals: _Found | None = None) -> _Found:
        """Each text's values. All that is plausible in it is added to its list of `rivals`."""
        found: _Found = [[] for _ in texts]
        for features, places in batches(texts, self._rules):
            proposals = self._proposals(features)
            spans, chosen = proposals, proposals.chosen(self._rules.threshold)
            if self._limited or self._required:
                spans = self._constrained(features, spans.take(np.array(chosen, np.intp)), proposals).typed()
                chosen = list(range(len(spans.first)))
            _add(found, features.tokens.kernel.placed(spans, chosen, self.fields), places)
            if rivals is not None:
                _add(rivals, everything(features, proposals, self.fields), places)
        return found

    def link_odds(self, pairs: Pairs) -> Array | None:
        """The log-odds of each link, by a network that has learned them along with the values."""
        odds = getattr(self._taggers[0], "link_odds", None)
        return odds(pairs) if odds else None

    def _proposals(self, features: Features) -> Spans:
        proposals = [tagger.propose(features) for tagger in self._taggers]
        spans = voted(features, proposals, self._rules.models, self._rules.vote)
        round_off(spans.confidence)
        return spans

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


def everything(features: Features, spans: Spans, fields: Sequence[str]) -> _Found:
    """Each text's spans, in characters."""
    return features.tokens.kernel.placed(spans.typed(), list(range(len(spans.first))), list(fields))


def _add(found: _Found, of_passages: _Found, places: _Places) -> None:
    for (number, origin, _), values in zip(places, of_passages):
        found[number] += [(v[0] + origin, v[1] + origin, v[2], v[3]) for v in values] if origin else values


def _rated(spans: Spans, start: int, proposals: Spans) -> Spans:
    """The spans of a passage, counted from the batch's start, with the confidence that was proposed."""
    known = {row[:3]: row[3] for row in proposals.rows()}
    spans = spans._replace(first=spans.first + start, end=spans.end + start)
    confidence: Array = np.array([known.get(row[:3], 0.0) for row in spans.rows()])
    return spans._replace(confidence=confidence)
