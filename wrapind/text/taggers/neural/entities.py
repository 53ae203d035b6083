"""People, organisations and places, by a tagger that somebody else has trained."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import torch
from torch import Tensor

from wrapind.errors import WrapindError
from wrapind.text.arrays import Array
from wrapind.text.memo import Memo
from wrapind.text.passages import passages
from wrapind.text.taggers.neural.pretrained import Pretrained, device_named
from wrapind.text.tokens import Tokens

_TYPES = {
    "person": ("PER", "PERSON"),
    "organisation": ("ORG", "ORGANIZATION", "ORGANISATION"),
    "place": ("LOC", "LOCATION", "GPE"),
}
_TYPE_OF = {label: kind for kind, labels in _TYPES.items() for label in labels}
_REMEMBERED_CHARACTERS = 200_000
Entity = tuple[int, int, str, float]


class EntityTagger(Pretrained):
    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModelForTokenClassification", device_named(None))
        labels = [label.upper() for _, label in sorted(self.model.config.id2label.items())]
        self._kinds = [_TYPE_OF.get(label.rpartition("-")[2]) for label in labels]
        self._opens = [label[:2] in ("B-", "S-", "U-") for label in labels]
        self._memo = Memo(self._find, _REMEMBERED_CHARACTERS, "Finding entities")

    def check(self, kinds: Collection[str]) -> None:
        if missing := [kind for kind in kinds if kind not in self._kinds]:
            raise WrapindError(
                f"the model {self.name!r} has no label for a {missing[0]}, such as {_TYPES[missing[0]][0]}; "
                "name one that was trained on named entities"
            )

    def find(self, texts: Sequence[str]) -> list[list[Entity]]:
        places = [(number, *passage) for number, text in enumerate(texts) for passage in passages(text)]
        found: list[list[Entity]] = [[] for _ in texts]
        for (number, start, _), entities in zip(places, self._memo([texts[n][a:b] for n, a, b in places])):
            found[number] += [(start + first, start + end, kind, sure) for first, end, kind, sure in entities]
        return found

    @torch.no_grad()
    def _find(self, texts: Sequence[str]) -> list[list[Entity]]:
        chances = self.read(texts, self._chances, first_only=True)
        return [list(self._entities(text, own.cpu().numpy())) for text, own in zip(texts, chances)]

    def _chances(self, ids: Tensor, mask: Tensor) -> Tensor:
        chances: Tensor = self.model(input_ids=ids, attention_mask=mask).logits.softmax(dim=-1)
        return chances

    def _entities(self, text: str, chances: Array) -> Iterator[Entity]:
        tokens, runs = Tokens([text]), list[tuple[int, int, str]]()
        for token, label in enumerate(chances.argmax(axis=1).tolist()):
            if (kind := self._kinds[label]) and chances[token, label]:
                goes_on = runs and runs[-1][1:] == (token, kind)
                # The model's words are wider than our tokens: "B2B" opens a name once, not three times.
                joined = goes_on and not (self._opens[label] and tokens.gap[token])
                runs.append((runs.pop()[0] if joined else token, token + 1, kind))
        for first, end, kind in runs:
            confidence = chances[first:end, [own == kind for own in self._kinds]].sum(axis=1).mean()
            yield int(tokens.start[first]), int(tokens.end[end - 1]), kind, round(float(confidence), 3)


entity_tagger = lru_cache(maxsize=1)(EntityTagger)
