"""Training `bilstm-crf` and `transformer-crf`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from wrapind.rules.text import Model, ModelMethod, TextRules
from wrapind.rules.weights import weights_name
from wrapind.text.extras import require
from wrapind.text.features import VERSION
from wrapind.text.learning.examples import Example
from wrapind.text.learning.settings import NetworkOptions, lasting_name
from wrapind.text.learning.training import Batch, Learned
from wrapind.text.taggers.pairs import Links

DEFAULT_ENCODER = "FacebookAI/roberta-base"
_THRESHOLD = 0.35
_VECTOR_FILES = (".txt", ".vec", ".gz")


def train_network(
    method: ModelMethod,
    examples: Sequence[Example],
    fields: Sequence[str],
    given: TextRules,
    options: NetworkOptions,
    links: Links | None,
) -> Learned:
    require("neural")
    from wrapind.text.taggers.neural.fitting import EPOCHS, fit
    from wrapind.text.taggers.neural.pretrained import Encoder, device_named, shared_encoder
    from wrapind.text.taggers.neural.vectors import WordVectors

    device, batch = device_named(options.device), Batch(examples, fields, given)
    source: Encoder | WordVectors | None = None
    contextual, encoder = method == "transformer-crf", None
    if options.vectors and (Path(options.vectors).is_file() or options.vectors.endswith(_VECTOR_FILES)):
        words = {word.lower() for word in batch.features.tokens.strings()}
        source = WordVectors.read(Path(options.vectors), words)
    elif contextual or options.vectors:
        encoder = lasting_name(options.vectors or options.encoder or DEFAULT_ENCODER)
        source = (Encoder if options.fine_tune else shared_encoder)(encoder, contextual, device)
    tagger, epochs, f1 = fit(
        batch.features,
        batch.truth,
        fields,
        links=links,
        source=source,
        fine_tune=options.fine_tune,
        epochs=options.epochs or EPOCHS,
        seed=options.seed,
        device=device,
    )
    content = tagger.to_bytes()
    name = weights_name(content, ".safetensors")
    if f1 is None:
        notes = [f"trained for {epochs} epochs, on all the labels"]
    else:
        notes = [f"kept epoch {epochs}; F1 on the tenth of the labels that was held back: {f1:.2f}"]
    if options.fine_tune and not tagger.tuned:
        notes.append("fine-tuning did not help on the held-back labels, so the encoder stays as it was")
    models = (Model(method, name, features=VERSION, encoder=encoder),)
    return Learned(replace(given, models=models, threshold=_THRESHOLD), {name: content}, method, notes=notes)
