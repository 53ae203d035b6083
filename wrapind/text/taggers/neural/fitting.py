"""Training the network: Adam, a running mean of the weights, and early stopping."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from wrapind.text.arrays import Array, ranges
from wrapind.text.evidence import combine
from wrapind.text.features import Features
from wrapind.text.kernels.lookup import KeyIndex
from wrapind.text.lattice import viterbi
from wrapind.text.progress import progress
from wrapind.text.spans import Spans
from wrapind.text.taggers.neural.inputs import Sheet, vocabulary
from wrapind.text.taggers.neural.network import Layout, Network
from wrapind.text.taggers.neural.pretrained import Encoder, like_lengths
from wrapind.text.taggers.neural.tagger import VERSION, NeuralTagger
from wrapind.text.taggers.neural.vectors import WordVectors
from wrapind.text.taggers.pairs import Links

EPOCHS = 30
_TUNING_EPOCHS = 2
_PATIENCE = 4
_RATE, _TUNING_RATE = 6e-3, 3e-5
_BATCH_TOKENS = 512
_LEAST_STEPS = 12
"""With few labels, an epoch goes over them several times."""
_HELD_BACK = 10
_ENOUGH_VALUES = 200
"""With fewer, a tenth of them is too few to judge by and too many to spare."""
_UNCHECKED_EPOCHS = 12
_SCRATCH_EPOCHS, _SCRATCH_MEAN = 24, 5
"""From scratch a network gains slowly for long, by less than chance moves a held-back F1. So it learns from
all the labels for so many epochs, and its weights are a mean over about so many."""
_LINK_WEIGHT = 2.0


class Fitted(NamedTuple):
    tagger: NeuralTagger
    epochs: int
    held_back_f1: float | None


def fit(
    features: Features,
    truth: Spans,
    fields: Sequence[str],
    *,
    links: Links | None,
    source: Encoder | WordVectors | None,
    fine_tune: bool,
    epochs: int,
    seed: int,
    device: torch.device,
) -> Fitted:
    """The head is trained on frozen vectors first, so that fine-tuning starts from one that works."""
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        training = _Training(features, truth, fields, links, source, np.random.default_rng(seed), device)
        done, merit = training.train(epochs)
        tuned = False
        if fine_tune and isinstance(source, Encoder):
            tuned, merit = training.tune(source, min(epochs, _TUNING_EPOCHS), merit)
    return Fitted(NeuralTagger(training.network, training.keys, source, tuned), done, merit)


class _Training:
    def __init__(
        self,
        features: Features,
        truth: Spans,
        fields: Sequence[str],
        links: Links | None,
        source: Encoder | WordVectors | None,
        random: np.random.Generator,
        device: torch.device,
    ) -> None:
        self._links, self._random, self._device = links, random, device
        self.keys = vocabulary(features)
        uncut = np.zeros(len(features.tokens), bool)
        uncut[ranges(truth.first + 1, truth.end - truth.first - 1)] = True
        self._sheet = sheet = Sheet(features, KeyIndex(self.keys), uncut)
        self._vectors = source.vectors(features.tokens) if source else None
        size = 0 if self._vectors is None else self._vectors.shape[1]
        outputs = links.targets.shape[1] if links else 0
        self.network = Network(Layout(VERSION, list(fields), len(self.keys), size, outputs)).to(device)
        if self._vectors is not None:
            sample = self._vectors[:: len(self._vectors) // 20_000 + 1].float()
            self.network.centre[:] = sample.mean(dim=0)
            self.network.spread[:] = (spread := sample.std(dim=0, correction=0)) + spread.mean() / 10 + 1e-6
        self._path = self.network.scheme.path(truth, sheet.lengths)

        # Names recur within a text, so whole texts are held back where there are enough of them.
        groups = features.tokens.document[sheet.starts]
        groups = groups if groups[-1] >= 3 * _HELD_BACK else np.arange(len(groups))
        held = random.permutation(groups[-1] + 1)[groups] % _HELD_BACK == _HELD_BACK - 1
        held_values = held[np.searchsorted(sheet.starts, truth.first, "right") - 1]
        self._is_plenty = len(held_values) >= _ENOUGH_VALUES
        held &= self._is_plenty and source is not None and 0 < held_values.mean() < 0.5
        self._taught, self._held = np.flatnonzero(~held), np.flatnonzero(held)
        self._room = int(np.clip(sheet.lengths.sum() // _LEAST_STEPS, _BATCH_TOKENS // 4, _BATCH_TOKENS))
        self._steps = max(len(like_lengths(sheet.lengths[self._taught], self._room)), _LEAST_STEPS)
        if links:
            values = links.pairs.values
            piece = np.searchsorted(sheet.starts, values.first, "right") - 1
            left, right = piece[links.pairs.left], piece[links.pairs.right]
            self._piece_of_pair = np.where(left == right, left, -1)

    def train(self, epochs: int) -> tuple[int, float | None]:
        """Gives the epoch whose weights were kept, and their F1 on the held-back labels."""
        learner, self.network = self.network.train(), deepcopy(self.network).eval()
        optimizer = torch.optim.AdamW(learner.parameters(), _RATE, fused=True)
        memory = 2
        if self._is_plenty and self._vectors is None:
            epochs, memory = min(epochs, _SCRATCH_EPOCHS), _SCRATCH_MEAN
        elif not len(self._held):
            epochs = min(epochs, _UNCHECKED_EPOCHS)
        best, best_epoch, batches = 0.0, 0, enumerate(self._batches(), 1)
        with progress("Training", epochs * self._steps) as advance:
            for epoch in range(1, epochs + 1):
                for step, pieces in islice(batches, self._steps):
                    self._step(learner, optimizer, pieces, None)
                    with torch.no_grad():
                        for mean, weight in zip(self.network.parameters(), learner.parameters()):
                            mean.lerp_(weight, max(4 / (step + 3), 1 / (memory * self._steps)))
                    advance(1)
                merit = self._merit(None)
                if not best or (merit or 0) > best:
                    kept, result = deepcopy(self.network.state_dict()), (epoch, merit)
                    best, best_epoch = merit or 0, epoch
                elif epoch - best_epoch >= _PATIENCE:
                    break
        self.network.load_state_dict(kept)
        return result

    def tune(self, encoder: Encoder, epochs: int, best: float | None) -> tuple[bool, float | None]:
        """Train the encoder too. Gives whether any of that is kept, and the F1 that then holds.

        The encoder's own dropout stays off: the head has plenty, and was trained on vectors without it.
        """
        encoder.model.get_input_embeddings().requires_grad_(False)
        head, body = list(self.network.parameters()), list(encoder.tunable().values())
        groups = [{"params": head, "lr": _RATE / 20}, {"params": body, "lr": _TUNING_RATE}]
        optimizer, total = torch.optim.AdamW(groups, fused=True), epochs * self._steps
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(10 * (step + 1) / total, 1 - step / total)
        )
        tuned, kept, batches = False, [weight.detach().clone() for weight in head + body], self._batches()
        with progress("Fine-tuning", total) as advance:
            for _ in range(epochs):
                self.network.train()
                for pieces in islice(batches, self._steps):
                    self._step(self.network, optimizer, pieces, encoder)
                    schedule.step()
                    advance(1)
                self.network.eval()
                merit = self._merit(encoder)
                if merit is None or best is None or merit >= best:
                    tuned, best, kept = True, merit, [weight.detach().clone() for weight in head + body]
        for weight, value in zip(head + body, kept):
            weight.data = value
        encoder.forget()
        return tuned, best

    def _batches(self) -> Iterator[list[int]]:
        lengths = self._sheet.lengths[self._taught]
        while True:
            order = np.argsort(lengths * self._random.uniform(0.85, 1.15, len(lengths)))
            batches = like_lengths(lengths, self._room, order)
            yield from (self._taught[batches[n]].tolist() for n in self._random.permutation(len(batches)))

    def _run(
        self, network: Network, pieces: list[int], encoder: Encoder | None
    ) -> tuple[Tensor, Array, Tensor, Tensor]:
        """The emissions and the true path; and the odds and truth of each link that these pieces may hold."""
        sheet, rows = self._sheet, self._sheet.rows(pieces)
        vectors = None if self._vectors is None else self._vectors[torch.as_tensor(rows)]
        if encoder:
            vectors = torch.cat(encoder.encode(sheet.texts(pieces)))
        states = network(sheet.inputs(pieces, vectors, self._device))
        odds = wanted = states.new_zeros(0)
        if self._links and len(chosen := np.flatnonzero(np.isin(self._piece_of_pair, pieces))):
            pairs, _, targets, allowed = self._links
            shift = np.zeros(len(sheet.lengths), np.intp)
            shift[pieces] = np.cumsum(sheet.lengths[pieces]) - sheet.lengths[pieces] - sheet.starts[pieces]
            odds = network.link_odds(states, pairs, chosen, shift[self._piece_of_pair[chosen]])
            field = pairs.values.field
            possible = allowed[field[pairs.left[chosen]], field[pairs.right[chosen]]]
            odds, wanted = (
                odds[torch.as_tensor(possible)],
                torch.as_tensor(targets[chosen][possible]).to(odds),
            )
        return network.emissions(states), self._path[rows], odds, wanted

    def _step(
        self, network: Network, optimizer: torch.optim.Optimizer, pieces: list[int], encoder: Encoder | None
    ) -> None:
        emissions, path, odds, wanted = self._run(network, pieces, encoder)
        tags, lengths = (torch.as_tensor(a, device=self._device) for a in (path, self._sheet.lengths[pieces]))
        loss = network.crf(emissions, tags, lengths)
        loss = loss + _LINK_WEIGHT * binary_cross_entropy_with_logits(odds, wanted, reduction="sum")
        (loss / self._room).backward()
        torch.nn.utils.clip_grad_norm_([w for group in optimizer.param_groups for w in group["params"]], 1.0)
        optimizer.step()
        optimizer.zero_grad()

    @torch.no_grad()
    def _merit(self, encoder: Encoder | None) -> float | None:
        """F1 on the held-back pieces, of their values and links together."""
        if not len(self._held):
            return None
        scheme, right, total = self.network.scheme, 0, 0
        chain = scheme.chain(self.network.crf.transitions.cpu().numpy())
        for batch in like_lengths(self._sheet.lengths[self._held], 4 * _BATCH_TOKENS):
            pieces = self._held[batch].tolist()
            emissions, path, odds, wanted = self._run(self.network, pieces, encoder)
            guess, _ = viterbi(emissions.cpu().numpy(), self._sheet.lengths[pieces], chain)
            found, true = (combine(*scheme.states.spans_of(states)[:3]) for states in (guess, path))
            right += int(np.isin(found, true).sum()) + int(wanted[odds > 0].sum())
            total += len(found) + len(true) + int((odds > 0).sum() + wanted.sum())
        return 2 * right / total
