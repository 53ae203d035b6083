import os
import random
import re
from ctypes.util import find_library
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from wrapind import WrapindError

SYLLABLES = ["ka", "lor", "min", "da", "ves", "tu", "bri", "on", "sel", "fa", "gor", "ni"]
OPENINGS = ["Dear all,\n\n", "Reminder from Front Desk, sent 9:15.\n", "", "Weekly Series\n\n"]
SENTENCES = [
    ["Our guest ", "speaker", " will speak at ", "time", " in ", "room", "."],
    ["Come to ", "room", " at ", "time", " to hear ", "speaker", " on tides."],
    ["Speaker: ", "speaker", "\nWhere: ", "room", "\nWhen: ", "time", "\n"],
]
POSTINGS = [
    ("person works for firm.", [(0, 1)]),
    ("Last year firm hired person.", [(1, 0)]),
    ("person visited firm.", []),
    ("person, an engineer at firm, met person of firm.", [(0, 1), (2, 3)]),
    ("person, a director at firm, wrote to person.", [(0, 1)]),
]


def _word(chance):
    return "".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))).title()


def _talk(chance):
    def word():
        return _word(chance)

    values = {
        "speaker": f"{word()} {word()}",
        "time": f"{chance.randint(1, 12)}:{chance.choice(['00', '30'])} pm",
        "room": chance.choice([f"Room {chance.randint(1, 400)}", f"{word()} Hall"]),
    }
    text, spans = chance.choice(OPENINGS), []
    for piece in chance.choice(SENTENCES):
        if piece in values:
            spans.append([len(text), len(text) + len(values[piece]), piece])
        text += values.get(piece, piece)
    return {"text": f"{text} Questions go to {word()} {word()}.", "spans": spans}


@pytest.fixture(scope="session")
def talks():
    """Announcements with invented names, and a name and a time that are no values."""
    chance = random.Random(0)
    return [_talk(chance) for _ in range(80)]


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "fixtures" / "text"


@pytest.fixture(scope="session")
def news(samples):
    return samples.parent / "news"


@pytest.fixture(scope="session")
def staff():
    """Sentences about people and firms, with who works for which. A visit is no relation."""
    chance = random.Random(0)
    return [_posting(chance) for _ in range(90)]


def _posting(chance):
    sentence, jobs = chance.choice(POSTINGS)
    text, spans = "", []
    for piece in re.split(r"(person|firm)", sentence):
        if piece in ("person", "firm"):
            value = f"{_word(chance)} {_word(chance) if piece == 'person' else 'Ltd'}"
            spans.append([len(text), len(text) + len(value), piece])
            piece = value
        text += piece
    return {"text": text, "spans": spans, "relations": [[*job, "works_for"] for job in jobs]}


def _missing(reason):
    """CI installs every extra, so there a test must not skip for want of one."""
    (pytest.fail if os.environ.get("WRAPIND_REQUIRE_EXTRAS") == "1" else pytest.skip)(
        f"{reason}; .ci/text-extras installs it"
    )


def _need(*modules):
    for module in modules:
        if not find_spec(module):
            _missing(f"needs {module}")


@pytest.fixture(scope="session")
def torch():
    _need("torch", "transformers", "safetensors")
    return import_module("torch")


@pytest.fixture(scope="session")
def pipeline():
    _need("spacy", "en_core_web_sm")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def lexicons():
    _need("nltk")
    from wrapind.text.language import lexicons

    try:
        return lexicons.is_kind("vehicle"), lexicons.verb_frames(), lexicons.given_names()
    except WrapindError as error:
        _missing(str(error))


@pytest.fixture(scope="session")
def link_grammar():
    if not find_library("link-grammar"):
        _missing("needs the Link Grammar library")


@pytest.fixture(scope="session")
def downloaded(torch):
    """Gives back a model's name if it is in the Hugging Face cache, so that no test starts a download."""
    from huggingface_hub import try_to_load_from_cache

    def name(model):
        if not isinstance(try_to_load_from_cache(model, "model.safetensors"), str):
            _missing(f"needs the model {model}")
        return model

    return name
