"""A trained network as a tagger, and its safetensors file."""

from __future__ import annotations

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from wrapind.errors import WrapindError
from wrapind.rules.text import Model
from wrapind.text.arrays import Array
from wrapind.text.extras import first_line
from wrapind.text.features import Features
from wrapind.text.kernels.lookup import KeyIndex
from wrapind.text.lattice import Lattice
from wrapind.text.spans import Spans
from wrapind.text.taggers.neural.inputs import Sheet
from wrapind.text.taggers.neural.network import Layout, Network
from wrapind.text.taggers.neural.pretrained import Encoder, device_named, like_lengths, shared_encoder
from wrapind.text.taggers.neural.vectors import WordVectors
from wrapind.text.taggers.pairs import Pairs

VERSION = 1
"""Of the network and its inputs. Raise it with any change that old weights do not fit."""
_BATCH_TOKENS = 4096
_BATCH_PAIRS = 2048


class NeuralTagger:
    def __init__(
        self, network: Network, keys: Array, source: Encoder | WordVectors | None, tuned: bool = False
    ) -> None:
        """`keys` are those of the features that have embeddings; `source` gives the pretrained vectors."""
        self.network, self.keys, self.source, self.tuned = network.eval(), keys, source, tuned
        self.fields, self.states = network.layout.fields, network.scheme.states
        self.chain = network.scheme.chain(network.crf.transitions.detach().cpu().numpy())
        self._index, self._lattice = KeyIndex(keys), Lattice(self.chain, self.states)

    @torch.no_grad()
    def _states(self, features: Features) -> Tensor:
        sheet, device = Sheet(features, self._index), self.network.aspects.device
        vectors = self.source.vectors(features.tokens) if self.source else None
        states = torch.empty(len(features.tokens), self.network.emitting.in_features, device=device)
        for pieces in like_lengths(sheet.lengths, _BATCH_TOKENS):
            rows = torch.as_tensor(sheet.rows(pieces))
            own = None if vectors is None else vectors[rows]
            states[rows] = self.network(sheet.inputs(pieces, own, device))
        return states

    @torch.no_grad()
    def emissions(self, features: Features) -> Array:
        emissions: Array = self.network.emissions(self._states(features)).cpu().numpy()
        return emissions

    def propose(self, features: Features) -> Spans:
        return self._lattice.plausible_spans(self.emissions(features), features.tokens.lengths)

    @torch.no_grad()
    def link_odds(self, pairs: Pairs) -> Array | None:
        if not self.network.layout.link_outputs:
            return None
        blocks = np.array_split(np.arange(len(pairs)), len(pairs) // _BATCH_PAIRS + 1)
        states = self._states(pairs.features)
        odds = [self.network.link_odds(states, pairs, rows) for rows in blocks]
        stacked: Array = torch.cat(odds).cpu().numpy()
        return stacked

    def to_bytes(self) -> bytes:
        tensors = {f"network.{name}": weight for name, weight in self.network.state_dict().items()}
        tensors["layout"] = torch.tensor(list(msgspec.json.encode(self.network.layout)), dtype=torch.uint8)
        tensors["keys"] = torch.tensor(self.keys.view(np.int64))
        if isinstance(self.source, WordVectors):
            tensors |= {"words": torch.tensor(self.source.keys.view(np.int64)), "vectors": self.source.table}
        elif self.source:
            tensors["fingerprint"] = self.source.fingerprint()
            if self.tuned:
                tensors |= {
                    f"encoder.{name}": weight.half() for name, weight in self.source.tunable().items()
                }
        return save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})

    @classmethod
    def load(cls, model: Model, content: bytes) -> NeuralTagger:
        device = device_named(None)
        try:
            tensors = load(content)
            layout = msgspec.json.decode(tensors["layout"].numpy().tobytes(), type=Layout)
            if layout.version != VERSION or layout.features != len(tensors["keys"]):
                raise ValueError("it is of another version")
            with torch.random.fork_rng([]):
                network = Network(layout)
            network.load_state_dict(_under("network.", tensors))
            source = _source(model, tensors, device)
        except (SafetensorError, LookupError, ValueError, RuntimeError) as error:
            raise WrapindError(
                f"the weights file is not this kind of model ({first_line(error)}); induce the wrapper again"
            ) from None
        return cls(network.to(device), tensors["keys"].numpy().view(np.uint64), source)


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _source(model: Model, tensors: dict[str, Tensor], device: torch.device) -> Encoder | WordVectors | None:
    if "vectors" in tensors:
        return WordVectors(tensors["words"].numpy().view(np.uint64), tensors["vectors"])
    if "fingerprint" not in tensors:
        return None
    if not model.encoder:
        raise WrapindError(f"the model {model.weights!r} needs the `encoder` that it was trained on; name it")
    tuned, contextual = _under("encoder.", tensors), model.method == "transformer-crf"
    encoder = (Encoder if tuned else shared_encoder)(model.encoder, contextual, device)
    if not torch.equal(encoder.fingerprint(), tensors["fingerprint"]):
        raise WrapindError(
            f"{model.encoder!r} is not the encoder that this wrapper was trained on; "
            "name that one under `encoder`, or induce the wrapper again"
        )
    encoder.model.load_state_dict(tuned, strict=False)
    return encoder
