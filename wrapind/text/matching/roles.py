"""Rows without labels: one for each verb, with the semantic roles that the wrapper names."""

from __future__ import annotations

from collections.abc import Sequence

from wrapind.errors import WrapindError
from wrapind.rules.text import TextRules
from wrapind.text.language.lexicons import verb_frames
from wrapind.text.language.roles import Proposition, role_labeller
from wrapind.text.language.terms import check
from wrapind.text.matching.tagger import Tagged
from wrapind.text.passages import passages


class RoleReader:
    def __init__(self, rules: TextRules) -> None:
        if rules.patterns or rules.models or rules.entities or rules.relations or rules.constraints:
            raise WrapindError("`roles` makes rows of its own; put the other rules in another wrapper")
        if not rules.spacy:
            raise WrapindError("`roles` needs a parser; name a pipeline under `spacy`")
        self._roles, self._verbs = rules.roles, {verb.lower() for verb in rules.verbs}
        for verb in self._verbs:
            if verb.startswith("frame:"):
                check(verb, rules.spacy)
        self._label = role_labeller(rules.spacy)

    def records(self, texts: Sequence[str]) -> list[list[list[Tagged]]]:
        found: list[list[list[Tagged]]] = [[] for _ in texts]
        places = [(number, *passage) for number, text in enumerate(texts) for passage in passages(text)]
        for (number, origin, _), propositions in zip(
            places, self._label([texts[n][a:b] for n, a, b in places])
        ):
            found[number] += filter(None, (self._record(one, origin) for one in propositions))
        return found

    def _record(self, proposition: Proposition, origin: int) -> list[Tagged]:
        verb, arguments = proposition
        names = [verb.lemma, *(f"frame:{frame}" for frame in verb_frames().get(verb.lemma, ()))]
        if (self._verbs and self._verbs.isdisjoint(names)) or all(
            one.role not in self._roles.values() for one in arguments
        ):
            return []
        parts = [
            ("verb", verb.start, verb.end, 1.0),
            *((one.role, one.start, one.end, one.confidence) for one in arguments),
        ]
        return sorted(
            (origin + start, origin + end, field, confidence)
            for role, start, end, confidence in parts
            for field, wanted in self._roles.items()
            if wanted == role
        )
