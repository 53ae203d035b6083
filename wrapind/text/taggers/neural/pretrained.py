"""Hugging Face models, run on texts of any length and read out by our own tokens."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wrapind.errors import WrapindError
from wrapind.text.arrays import Array, ranges, starts_of
from wrapind.text.extras import encodable, first_line
from wrapind.text.memo import Memo
from wrapind.text.tokens import Tokens

_LONGEST_WINDOW = 384
_BATCH_SUBWORDS = 1024
_REMEMBERED_CHARACTERS = 50_000
_BANDS = 3
"""An encoder's layers are averaged in this many bands: the low ones know spelling, the high ones context."""


def device_named(name: str | None) -> torch.device:
    name = name or os.environ.get("WRAPIND_DEVICE") or "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise WrapindError(f"cannot use the device {name!r} ({first_line(error)[:120]}); try cpu") from None
    return device


@contextmanager
def _quietly() -> Iterator[None]:
    """Loading reports every weight that a bare encoder has no use for."""
    from transformers.utils import logging

    logs: Any = logging
    level, bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield
    finally:
        logs.set_verbosity(level)
        if bars:
            logs.enable_progress_bar()


class Pretrained:
    """A model by its name on the hub or its folder. Only safetensors are read, and none of its code runs."""

    def __init__(self, name: str, kind: str, device: torch.device) -> None:
        import transformers

        self.name, self.device = name, device
        if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).is_dir():
            raise WrapindError(
                f"there is no folder {name}; give the folder of the model, or its name on the hub"
            )
        try:
            with _quietly():
                self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                    name, trust_remote_code=False
                )
                self.model: Any = getattr(transformers, kind).from_pretrained(
                    name, trust_remote_code=False, use_safetensors=True
                )
        except Exception as error:  # the hub, the file readers and each architecture raise their own
            place = "folder" if Path(name).is_dir() else "model"
            raise WrapindError(
                f"cannot load the {place} {name!r} ({first_line(error)[:200]}); give the name or folder of a "
                "Hugging Face model that has safetensors weights"
            ) from None
        if not self._tokenizer.is_fast or self.model.config.is_encoder_decoder:
            raise WrapindError(
                f"{name!r} is not an encoder with a fast tokenizer; try one like BERT or RoBERTa"
            )
        self.model.to(device, torch.float32).eval()
        self._tokenizer.truncation_side = "right"
        positions = getattr(self.model.config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
        self._window = min(_LONGEST_WINDOW, positions, self._tokenizer.model_max_length)

    def read(
        self, texts: Sequence[str], run: Callable[[Tensor, Tensor], Tensor], first_only: bool = False
    ) -> list[Tensor]:
        """For each text, a row for each token: the mean of what `run` gives its subwords, or its first's.

        A long text is read in overlapping windows, and a subword is taken from the one with more around it.
        """
        tokens, margin = Tokens(texts), self._window // 12
        windows = self._tokenizer(
            [" " + encodable(text) for text in texts],  # a word is then spelled alike at the start
            truncation=True,
            max_length=self._window,
            stride=2 * margin,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        ids, origins = windows["input_ids"], starts_of(tokens.lengths)
        owners = [*windows["overflow_to_sample_mapping"], -1]
        links = []
        for number, offsets in enumerate(windows["offset_mapping"]):
            owner = owners[number]
            places = np.flatnonzero([part is not None for part in windows.sequence_ids(number)])
            places = places[margin * (owners[number - 1] == owner) :]
            places = places[: len(places) - margin * (owners[number + 1] == owner)]
            start, end = np.array(offsets, np.intp).reshape(-1, 2)[places].T - 1
            own = slice(origins[owner], origins[owner] + tokens.lengths[owner])
            first = np.searchsorted(tokens.start[own] if first_only else tokens.end[own] - 1, start)
            counts = np.maximum(np.searchsorted(tokens.start[own], end) - first, 0)
            links.append((ranges(first + own.start, counts), np.repeat(places, counts)))

        rows, outputs = [], []
        for batch in like_lengths(np.array(list(map(len, ids))), _BATCH_SUBWORDS):
            width = max(len(ids[number]) for number in batch) or 1
            padded = torch.full((len(batch), width), self._tokenizer.pad_token_id or 0)
            mask = torch.zeros_like(padded)
            for row, number in enumerate(batch):
                padded[row, : len(ids[number])] = torch.tensor(ids[number])
                mask[row, : len(ids[number])] = 1
            taken = np.concatenate([row * width + links[number][1] for row, number in enumerate(batch)])
            output = run(padded.to(self.device), mask.to(self.device)).flatten(0, 1)
            outputs.append(output[torch.as_tensor(taken, device=self.device)])
            rows += [links[number][0] for number in batch]
        index = torch.as_tensor(np.concatenate(rows), device=self.device)
        sums = outputs[0].new_zeros(len(tokens), outputs[0].shape[1]).index_add(0, index, torch.cat(outputs))
        means = sums / torch.bincount(index, minlength=len(tokens)).clamp(min=1)[:, None]
        return list(torch.split(means, tokens.lengths.tolist()))


def like_lengths(lengths: Array, room: int, order: Array | None = None) -> list[list[int]]:
    """Batches of indices, shortest first, each of which takes at most `room` places once it is padded."""
    batches: list[list[int]] = []
    for index in (np.argsort(lengths, kind="stable") if order is None else order).tolist():
        if not batches or (len(batches[-1]) + 1) * lengths[index] > room:
            batches.append([])
        batches[-1].append(index)
    return batches


class Encoder(Pretrained):
    """Vectors for tokens: in their context or, without `contextual`, from the model's table of subwords."""

    def __init__(self, name: str, contextual: bool, device: torch.device) -> None:
        super().__init__(name, "AutoModel", device)
        self._contextual = contextual
        self.forget()

    def forget(self) -> None:
        """Call this when the weights have changed."""
        self._memo = Memo(self._frozen, _REMEMBERED_CHARACTERS, "Reading with the encoder")

    def vectors(self, tokens: Tokens) -> Tensor:
        return torch.cat(self._memo(tokens.texts))

    def encode(self, texts: Sequence[str]) -> list[Tensor]:
        """As `vectors`, but text by text, afresh and with gradients."""
        return self.read(texts, self._run)

    @torch.no_grad()
    def _frozen(self, texts: list[str]) -> list[Tensor]:
        return [vectors.to("cpu", torch.float16) for vectors in self.encode(texts)]

    def _run(self, ids: Tensor, mask: Tensor) -> Tensor:
        if not self._contextual:
            embedded: Tensor = self.model.get_input_embeddings()(ids)
            return embedded
        layers = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[1:]
        bands = torch.stack(layers).tensor_split(min(_BANDS, len(layers)))
        return torch.cat([band.mean(dim=0) for band in bands], dim=-1)

    def tunable(self) -> dict[str, Tensor]:
        """All weights but the table of subwords, most of which a few labelled texts would never touch."""
        table = self.model.get_input_embeddings().weight
        return {name: weight for name, weight in self.model.named_parameters() if weight is not table}

    def fingerprint(self) -> Tensor:
        """Some of the weights that are never tuned, to tell this model from another under the same name."""
        table: Tensor = self.model.get_input_embeddings().weight.detach()
        return table[:: len(table) // 16 + 1, :8].cpu().contiguous()


@lru_cache(maxsize=1)
def shared_encoder(name: str, contextual: bool, device: torch.device) -> Encoder:
    """An encoder that nobody tunes."""
    return Encoder(name, contextual, device)
