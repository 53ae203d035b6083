"""Training the boundary classifier on the places where the chosen rules read the labels."""

from __future__ import annotations

from collections import defaultdict

from wrapind.learning.examples import Sample
from wrapind.learning.scoring.choosing import Choice
from wrapind.matching.boundaries import WINDOW, PageClassifier, Tokens
from wrapind.matching.fields import Found
from wrapind.text.taggers.boundary import BoundaryModel

_MOST_VALUES = 25
_MOST_PAGES = 8
_AROUND = 1200


def _stretches(sample: Sample, values: list[Found], is_whole: bool) -> list[tuple[int, int]]:
    """What to learn from. Past the labelled values there may be more that nobody labelled."""
    if is_whole:
        return [(0, len(sample.tape.data))]
    stretches: list[tuple[int, int]] = []
    for found in sorted(values, key=lambda found: found.start):
        start, end = (
            max(sample.tape.data.rfind(b"<", 0, max(found.start - _AROUND, 0)), 0),
            found.end + _AROUND,
        )
        if stretches and start <= stretches[-1][1]:
            start, end = stretches[-1][0], max(end, stretches.pop()[1])
        stretches.append((start, end))
    return stretches


def train(choices: dict[str, Choice], is_list: bool, alone: bool) -> PageClassifier | None:
    """`alone`: it is to extract by itself, so it has to see all that is not a value."""
    values: dict[Sample, list[tuple[str, Found]]] = defaultdict(list)
    limits: dict[Sample, tuple[int, int]] = {}
    for name, choice in choices.items():
        for example in choice.task.examples:
            if example.wanted and choice.gets(example):
                values[example.context.sample] += [(name, found) for found in choice.find(example.context)]
    if is_list:
        scopes = defaultdict(list)
        for context, _ in max(choices.values(), key=lambda choice: len(choice.task.examples)).task.examples:
            scopes[context.sample].append(context.scope)
        kept = {sample: found if alone else found[:_MOST_VALUES] for sample, found in scopes.items()}
        limits = {sample: (found[0].start, found[-1].end) for sample, found in kept.items()}
    sequences, spans = [], []
    for sample in list(values)[: None if alone else _MOST_PAGES]:
        found = [each for _, each in values[sample]]
        is_whole = alone and (sample.complete or not is_list)
        for start, end in (
            [limits[sample]] if sample in limits and not is_whole else _stretches(sample, found, is_whole)
        ):
            tokens = Tokens(sample.tape, start, end)
            places = (
                (tokens.covering(each), name) for name, each in values[sample] if start <= each.start < end
            )
            sequences.append(tokens.features)
            spans.append([(*place, name) for place, name in places if place])
    if not any(spans):
        return None
    return PageClassifier(BoundaryModel.train(sequences, spans, window=WINDOW, second_level=alone))
