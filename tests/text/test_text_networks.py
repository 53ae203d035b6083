import shutil
import string

import numpy as np
import pytest

import wrapind
from wrapind import WrapindError
from wrapind.pages.page import Page
from wrapind.text.lattice import Lattice
from wrapind.text.spans import Spans
from wrapind.text.taggers.scheme import TagScheme
from wrapind.text.tokens import Tokens

pytestmark = pytest.mark.usefixtures("torch")
CHARACTERS = string.ascii_lowercase + string.digits + ".,:"


def tiny_encoder(folder, seed):
    """An untrained BERT that reads a character at a time, in windows of 46."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CHARACTERS, *(f"##{c}" for c in CHARACTERS)]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=48, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def encoder(torch, tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), 0)


def spans(wrapper, documents):
    outcomes = wrapper.examine_many([Page(document["text"]) for document in documents], spans=True)
    return {(n, span.start, span.end, span.field) for n, o in enumerate(outcomes) for span in o.spans}


def f1(wrapper, documents):
    got, want = spans(wrapper, documents), {(n, *s) for n, d in enumerate(documents) for s in d["spans"]}
    return 2 * len(got & want) / (len(got) + len(want))


def reloaded(wrapper, folder):
    wrapper.save(folder / "wrapper.yaml")
    return wrapind.load(folder / "wrapper.yaml")


@pytest.mark.parametrize("seed", range(5))
def test_the_crf_layer_agrees_with_the_lattice(seed, torch):
    from wrapind.text.taggers.neural.network import CrfLayer

    random, scheme = np.random.default_rng(seed), TagScheme(2)
    lengths = np.array([4, *random.integers(1, 30, 3)])
    emissions = 3 * random.normal(size=(lengths.sum(), scheme.size)).astype(np.float32)
    transitions = random.normal(size=(scheme.size, scheme.size)).astype(np.float32)
    path, chain = scheme.path(Spans.of([(1, 4, 1), (4, 5, 0)]), lengths), scheme.chain(transitions)
    layer, scores = CrfLayer(scheme), torch.tensor(emissions, requires_grad=True)
    layer.load_state_dict({"transitions": torch.tensor(transitions)})
    loss = layer(scores, torch.tensor(path), torch.tensor(lengths))
    loss.backward()

    posterior = Lattice(chain).posterior(emissions, lengths)
    sequences = np.split(path, np.cumsum(lengths)[:-1])
    moves = sum(chain.start[own[0]] + chain.transitions[own[:-1], own[1:]].sum() for own in sequences)
    true_score = emissions[np.arange(len(path)), path].sum() + moves
    assert loss.item() == pytest.approx(posterior.log_partition - true_score, rel=1e-4)
    assert scores.grad.numpy() == pytest.approx(posterior.marginals - np.eye(scheme.size)[path], abs=1e-4)


def test_bilstm_crf_learns_saves_and_keeps_constraints(talks, tmp_path):
    learned = wrapind.induce(talks[:30], method="bilstm-crf", epochs=5, exactly_one="speaker")
    wrapper = reloaded(learned, tmp_path)
    assert [name.endswith(".safetensors") for name in wrapper.weights] == [True]
    assert f1(wrapper, talks[30:]) >= 0.9
    assert wrapper.extract("Dear all, at noon.")[0]["speaker"]
    odd = [{"text": text} for text in ("", "\n", "\u0301", "\ud800 \0", "?" * 500, talks[40]["text"] * 9)]
    alone = {(n, *span[1:]) for n, text in enumerate(odd) for span in spans(wrapper, [text])}
    assert spans(wrapper, odd) == alone


def test_the_seed_settles_the_weights(talks):
    first, again, other = (
        wrapind.induce(talks[:3], method="bilstm-crf", epochs=1, seed=seed).spec.weights for seed in (1, 1, 2)
    )
    assert first == again != other


def test_training_stops_when_held_back_labels_gain_no_more(talks, encoder, monkeypatch):
    from wrapind.text.taggers.neural import fitting

    monkeypatch.setattr(fitting, "_PATIENCE", 1)
    # Without an early stop this would outlast any test run.
    wrapper = wrapind.induce(talks[:70], method="bilstm-crf", vectors=str(encoder), epochs=10**6)
    assert "held back" in wrapper.report.notes[0]
    assert f1(wrapper, talks[70:]) >= 0.8


def test_transformer_crf_learns_values_and_relations_on_a_model_named_on_the_hub(staff, downloaded, tmp_path):
    name = downloaded("sentence-transformers/all-MiniLM-L6-v2")
    wrapper = reloaded(wrapind.induce(staff[:50], method="transformer-crf", encoder=name, epochs=4), tmp_path)
    assert f1(wrapper, staff[50:]) >= 0.95
    found = wrapper.examine("Kani Tuda, an engineer at Gorka Ltd, met Mintu Selda of Faon Ltd.").relations
    assert [(one.head, one.tail) for one in found] == [
        ("Kani Tuda", "Gorka Ltd"),
        ("Mintu Selda", "Faon Ltd"),
    ]


def test_fine_tuned_weights_are_saved_with_the_wrapper(talks, encoder, tmp_path):
    from safetensors.torch import load, load_file

    learned = wrapind.induce(talks[:20], method="transformer-crf", encoder=encoder, fine_tune=True, epochs=3)
    wrapper, name = reloaded(learned, tmp_path), "encoder.layer.0.output.dense.weight"
    tuned = load(wrapper.weights[wrapper.spec.weights[0]])[f"encoder.{name}"]
    assert not tuned.equal(load_file(encoder / "model.safetensors")[name].half())
    assert wrapper._matcher.tagger.ensemble._taggers[0].source.tunable()[name].half().equal(tuned)
    assert f1(wrapper, talks[30:]) >= 0.8


def test_each_token_of_a_long_text_is_read_once_from_overlapping_windows(encoder, torch):
    from wrapind.text.taggers.neural.pretrained import Encoder

    model, random = Encoder(str(encoder), True, torch.device("cpu")), np.random.default_rng(0)
    texts = [" ".join(random.choice(list(CHARACTERS), size)) for size in (3, 0, 44, 45, 300)]
    ids = model.read(texts, lambda ids, _: ids[:, :, None].float())
    assert [[CHARACTERS[int(n) - 5] for n in own] for own in ids] == [text.split() for text in texts]
    places = model.read(
        texts[-1:], lambda ids, _: torch.arange(ids.shape[1]).expand(ids.shape)[:, :, None].float()
    )
    assert places[0][3:].min() > 3 and places[0][:-3].max() < 42


def test_an_encoder_that_has_changed_is_refused(talks, encoder, tmp_path):
    from wrapind.text.taggers.neural.pretrained import shared_encoder

    folder = shutil.copytree(encoder, tmp_path / "encoder")
    reloaded(wrapind.induce(talks[:2], method="transformer-crf", encoder=folder, epochs=1), tmp_path)
    shared_encoder.cache_clear()
    shutil.rmtree(folder)
    tiny_encoder(folder, 1)
    with pytest.raises(WrapindError, match="not the encoder that this wrapper was trained on"):
        wrapind.load(tmp_path / "wrapper.yaml")


def test_pretrained_vectors_tell_what_context_cannot(tmp_path):
    herbs = ["sage", "dill", "mint", "basil", "thyme", "chive"]
    others = ["rope", "glue", "soap", "chalk", "twine", "nails"]
    rows = [f"{word} {' 1 0' * 8 if word in herbs else ' 0 1' * 8}\r\n" for word in herbs + others]
    (file := tmp_path / "vectors.txt").write_text("12 16\n" + "".join(rows))
    labels = [
        {"text": f"we sell {word} here", "spans": [[8, 8 + len(word), "herb"]] * (word in herbs)}
        for word in herbs[:-1] + others[:-1]
    ]
    learned = wrapind.induce(labels, method="bilstm-crf", vectors=file, epochs=4)
    file.unlink()
    wrapper = reloaded(learned, tmp_path)
    assert [wrapper.extract(f"we sell {w} here") for w in ("chive", "nails")] == [[{"herb": "chive"}], []]


def test_a_models_own_table_gives_a_word_one_vector_wherever_it_stands(talks, encoder, tmp_path):
    wrapper = reloaded(wrapind.induce(talks[:2], method="bilstm-crf", vectors=encoder, epochs=1), tmp_path)
    first, second, third = wrapper._matcher.tagger.ensemble._taggers[0].source.vectors(Tokens(["ab cd ab"]))
    assert first.equal(third) and not first.equal(second)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"a 1 2\nb 1\n", "line 2"),
        (b"a one two\n", "line 1"),
        (b"a \xff\xfe", "UTF-8"),
    ],
)
def test_a_faulty_vectors_file_is_named(content, message, talks, tmp_path):
    (file := tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(WrapindError, match=message):
        wrapind.induce(talks[:2], method="bilstm-crf", vectors=file)


def test_faulty_options_are_named(talks, tmp_path):
    for options, message in [
        ({"method": "crf", "fine_tune": True}, "--fine-tune is for --method transformer-crf"),
        ({"method": "bilstm-crf", "epochs": 0}, "epochs"),
        ({"method": "bilstm-crf", "device": "abacus"}, "cannot use the device 'abacus'"),
        ({"method": "bilstm-crf", "vectors": "glove.txt"}, "cannot read glove.txt"),
        ({"method": "transformer-crf", "encoder": tmp_path}, "cannot load the folder"),
        ({"method": "transformer-crf", "encoder": "./no/such/folder"}, "there is no folder"),
    ]:
        with pytest.raises(WrapindError, match=message):
            wrapind.induce(talks[:2], **options)
