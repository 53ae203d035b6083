"""An encoder's attention from one word to another. Some heads follow pronouns (Clark et al. 2019)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from wrapind.text.arrays import Array
from wrapind.text.extras import encodable
from wrapind.text.taggers.neural.pretrained import Pretrained, device_named

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
_LAYERS = 10
"""The last ones serve the encoder's own training, and add nothing here."""
_BEFORE, _AFTER = 360, 80
"""The characters that are read around a pronoun."""


class Attention(Pretrained):
    def __init__(self) -> None:
        super().__init__(ENCODER, "AutoModel", device_named(None))
        self.model.set_attn_implementation("eager")
        del self.model.encoder.layer[_LAYERS:]
        self.model.pooler = None

    @torch.no_grad()
    def around(self, text: str, start: int) -> tuple[Array, Array]:
        """The ends of the subwords near a word; for each, every head's attention from and to the word."""
        low = max(start - _BEFORE, 0)
        window = self._tokenizer(
            encodable(text[low : start + _AFTER]),
            return_offsets_mapping=True,
            truncation=True,
            return_tensors="pt",
        )
        ends = window.pop("offset_mapping")[0, 1:-1, 1].numpy() + low
        own = min(int(np.searchsorted(ends, start, "right")), len(ends) - 1)
        heads = torch.cat(self.model(**window.to(self.device), output_attentions=True).attentions, dim=1)[
            0, :, 1:-1, 1:-1
        ]
        return ends, torch.cat([heads[:, own], heads[:, :, own]]).T.cpu().numpy()

    def between(self, text: str, start: int, places: Sequence[tuple[int, int]]) -> Array:
        """For each place: the logarithm of each head's attention from the word at `start`, and to it."""
        ends, heads = self.around(text, start)
        summed = np.array(
            [heads[(first < ends) & (ends <= end)].sum(axis=0, dtype=float) for first, end in places]
        )
        shares: Array = np.log(summed + 0.003)
        return shares


@cache
def attention() -> Attention:
    return Attention()
