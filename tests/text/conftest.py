import random
from pathlib import Path

import pytest

SYLLABLES = ["ka", "lor", "min", "da", "ves", "tu", "bri", "on", "sel", "fa", "gor", "ni"]
OPENINGS = ["Dear all,\n\n", "Reminder from Front Desk, sent 9:15.\n", "", "Weekly Series\n\n"]
SENTENCES = [
    ["Our guest ", "speaker", " will speak at ", "time", " in ", "room", "."],
    ["Come to ", "room", " at ", "time", " to hear ", "speaker", " on tides."],
    ["Speaker: ", "speaker", "\nWhere: ", "room", "\nWhen: ", "time", "\n"],
]


def _talk(chance):
    def word():
        return "".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))).title()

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
