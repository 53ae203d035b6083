"""The BiLSTM-CRF (Huang, Xu and Yu 2015; characters as in Ma and Hovy 2016).

A token goes in as the embeddings of its word and other features, a convolution over its characters and,
where there is one, a pretrained vector. With an encoder's vectors this is the transformer + CRF.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional

from wrapind.text.arrays import Array, ranges
from wrapind.text.taggers.pairs import Pairs
from wrapind.text.taggers.scheme import TagScheme

CHARACTER_CODES = 1024
_FEATURE_SIZE, _CHARACTER_SIZE, _SPELLING_SIZE, _VECTOR_SIZE = 64, 16, 32, 192
_STATE_SIZE = 128
_PAIR_SIZE = 128
_DROPOUT, _FEATURE_DROPOUT, _VECTOR_DROPOUT, _PAIR_DROPOUT = 0.4, 0.6, 0.3, 0.3
_DISTANCES = np.array([0, 1, 2, 3, 4, 6, 9, 14, 22, 40])


class Layout(Struct, frozen=True):
    """What settles the shapes of the weights; it is saved with them."""

    version: int
    fields: list[str]
    features: int
    vector_size: int = 0
    link_outputs: int = 0


class Inputs(NamedTuple):
    """Sequences laid end to end."""

    lengths: Tensor
    features: Tensor
    spellings: Tensor
    """The characters of each distinct word."""
    words: Tensor
    vectors: Tensor | None


class CrfLayer(nn.Module):
    """The likelihood of a path, for training. Decoding is left to the lattice that all taggers share."""

    forbidden: Tensor
    ending: Tensor

    def __init__(self, scheme: TagScheme) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(scheme.size, scheme.size))
        _, forbidden, ending = scheme.chain(np.zeros((scheme.size, scheme.size)))
        self.register_buffer("forbidden", torch.tensor(forbidden, dtype=torch.float32), persistent=False)
        self.register_buffer("ending", torch.tensor(ending, dtype=torch.float32), persistent=False)

    def forward(self, emissions: Tensor, path: Tensor, lengths: Tensor) -> Tensor:
        """The negative log-likelihood of the path, added over sequences that are laid end to end."""
        moves = self.transitions + self.forbidden
        previous = path.roll(1).index_fill(0, lengths.cumsum(0) - lengths, 0)
        score = emissions.gather(1, path[:, None]).sum() + moves[previous, path].sum()
        return self.log_partition(emissions, lengths) - score

    def log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        peaks = emissions.detach().amax(dim=1, keepdim=True)
        emitted, real = _padded((emissions - peaks).clamp(min=-30).exp(), lengths, 1.0)
        moves = (self.transitions + self.forbidden).exp()
        here, forwards, totals = moves[0], [], []
        for step in emitted.unbind(1):
            here = here * step
            # Any scale cancels out, so it needs no gradient.
            totals.append(here.detach().sum(dim=1, keepdim=True))
            forwards.append(here / totals[-1])
            here = forwards[-1] @ moves
        endings = torch.stack(forwards, 1)[torch.arange(len(lengths)), lengths - 1] @ self.ending.exp()
        return peaks.sum() + torch.cat(totals, 1)[real].log().sum() + endings.log().sum()


def _padded(rows: Tensor, lengths: Tensor, filler: float = 0.0) -> tuple[Tensor, Tensor]:
    """Rows by sequence and step, and which of them are real."""
    real = torch.arange(int(lengths.max()), device=rows.device) < lengths[:, None]
    return rows.new_full((*real.shape, rows.shape[1]), filler).index_put((real,), rows), real


class Network(nn.Module):
    aspects: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout, self.scheme = layout, TagScheme(len(layout.fields))
        self.features = nn.EmbeddingBag(layout.features + 1, _FEATURE_SIZE, mode="sum")
        nn.init.normal_(self.features.weight, std=0.02)
        self.characters = nn.Embedding(CHARACTER_CODES, _CHARACTER_SIZE, padding_idx=0)
        self.spelling = nn.Conv1d(_CHARACTER_SIZE, _SPELLING_SIZE, 3, padding=1)
        width = _FEATURE_SIZE + _SPELLING_SIZE
        if layout.vector_size:
            self.register_buffer("centre", torch.zeros(layout.vector_size))
            self.register_buffer("spread", torch.ones(layout.vector_size))
            self.narrowing = nn.Linear(layout.vector_size, _VECTOR_SIZE)
            width += _VECTOR_SIZE
        # Two plain LSTMs are exact on padded batches, and on a CPU far quicker than one on packed ones.
        self.rightwards = nn.LSTM(width, _STATE_SIZE, batch_first=True)
        self.leftwards = nn.LSTM(width, _STATE_SIZE, batch_first=True)
        self.register_buffer("aspects", torch.tensor(self.scheme.aspects()), persistent=False)
        self.emitting = nn.Linear(2 * _STATE_SIZE, len(self.aspects))
        self.crf = CrfLayer(self.scheme)
        if layout.link_outputs:
            self.pair_states = nn.Linear(6 * _STATE_SIZE, _PAIR_SIZE)
            self.pair_facts = nn.Embedding(2 * len(layout.fields) + len(_DISTANCES) + 1, _PAIR_SIZE)
            nn.init.normal_(self.pair_facts.weight, std=0.1)
            self.linking = nn.Linear(_PAIR_SIZE, layout.link_outputs)

    def forward(self, inputs: Inputs) -> Tensor:
        """The state of each token."""
        known = (inputs.features < self.layout.features).float()
        parts = [
            self.features(inputs.features, per_sample_weights=self._dropped(known, _FEATURE_DROPOUT)),
            self.spelling(self.characters(inputs.spellings).transpose(1, 2)).amax(dim=2)[inputs.words],
        ]
        if inputs.vectors is not None:
            standard = (inputs.vectors - self.centre) / self.spread
            parts.append(self.narrowing(self._dropped(standard, _VECTOR_DROPOUT)))
        rows, lengths = self._dropped(torch.cat(parts, dim=1), _DROPOUT), inputs.lengths
        ends = lengths.cumsum(0)
        mirror = (2 * ends - lengths - 1).repeat_interleave(lengths) - torch.arange(len(rows)).to(ends)
        (ahead, real), (behind, _) = _padded(rows, lengths), _padded(rows[mirror], lengths)
        states = torch.cat([self.rightwards(ahead)[0][real], self.leftwards(behind)[0][real][mirror]], dim=1)
        return self._dropped(states, _DROPOUT)

    def emissions(self, states: Tensor) -> Tensor:
        emissions: Tensor = self.emitting(states) @ self.aspects
        return emissions

    def link_odds(self, states: Tensor, pairs: Pairs, rows: Array, shift: Array | int = 0) -> Tensor:
        """Log-odds for some of the pairs, from the states of each value and of the words between the two.

        `shift` takes a pair's tokens to their rows in `states`.
        """
        values, left, right = pairs.values, pairs.left[rows], pairs.right[rows]
        inner = values.end[left] - 1
        stretches = [
            (values.first[left], values.end[left]),
            (inner, np.maximum(values.first[right], inner) + 1),
            (values.first[right], values.end[right]),
        ]
        pooled = []
        for first, end in stretches:
            tokens = torch.as_tensor(ranges(first + shift, end - first), device=states.device)
            offsets = torch.as_tensor(np.cumsum(end - first) - (end - first), device=states.device)
            pooled.append(functional.embedding_bag(tokens, states, offsets, mode="max"))
        count = len(self.layout.fields)
        distance = np.searchsorted(_DISTANCES, values.first[right] - values.end[left])
        facts = np.stack([values.field[left], count + values.field[right], 2 * count + distance], axis=1)
        hidden = self.pair_states(torch.cat(pooled, dim=1))
        hidden = hidden + self.pair_facts(torch.as_tensor(facts, device=states.device)).sum(dim=1)
        odds: Tensor = self.linking(self._dropped(hidden.relu(), _PAIR_DROPOUT))
        return odds

    def _dropped(self, values: Tensor, share: float) -> Tensor:
        # torch's own dropout draws its mask several times as slowly on a CPU.
        return values * (torch.rand_like(values) >= share) / (1 - share) if self.training else values
