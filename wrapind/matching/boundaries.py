"""A page as the boundary classifier sees it: a run of tags and words, each with its features."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache

from wrapind.matching.fields import IN_ATTRIBUTE, IN_TEXT, Found
from wrapind.matching.places import byte_span
from wrapind.pages.syntax import ATTRIBUTE, COMMENT, DECLARATION, TAG
from wrapind.pages.tape import Tape
from wrapind.pages.text import attribute_text, plain_text, visible_text
from wrapind.text.taggers.boundary import BoundaryModel

WINDOW = 6
_TOKEN = re.compile(
    b"|".join([TAG.pattern, COMMENT, DECLARATION, rb"(&#?\w+;|[a-z\x80-\xff]+|\d+|[^\s\x01])"])
)
_NAMING = (b"class", b"id", b"itemprop", b"name", b"property", b"rel", b"data-testid")
_LOOK_AROUND = 3 * WINDOW


@lru_cache(maxsize=20_000)
def _tag_features(slash: bytes, name: bytes, attributes: bytes) -> tuple[str, ...]:
    features = [b"<" + slash + name, b"tag" + slash]
    for match in ATTRIBUTE.finditer(attributes):
        value = re.sub(rb"\d+", b"0", b"".join(filter(None, match.groups()[1:])))
        words = value.split()[:6] if match[1] in _NAMING else [value[:6]]
        features += [match[1] + b"=" + word for word in words]
    return tuple(feature.decode(errors="replace") for feature in features[:12])


@lru_cache(maxsize=20_000)
def _word_features(source: bytes) -> tuple[str, ...]:
    word = plain_text(source)
    if word.isdigit():
        return "text", "number", f"digits={min(len(word), 9)}"
    kind = (
        "mark"
        if not word.isalpha()
        else "upper"
        if word.isupper()
        else "capital"
        if word.istitle()
        else "lower"
    )
    return ("text", kind, f"word={word.lower()[:20]}") if word else ()


class Tokens:
    """The tokens of a stretch that starts outside any tag and has its decoys masked."""

    def __init__(self, tape: Tape, start: int, end: int) -> None:
        self.tape = tape
        self.features: list[tuple[str, ...]] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        for match in _TOKEN.finditer(tape.folded, start, end):
            if match[2]:
                attributes = bytes(tape.folded[match.end(2) : min(match.end(), match.end(2) + 400)])
                features = _tag_features(bytes(match[1]), bytes(match[2]), attributes)
            else:
                features = _word_features(tape.data[match.start() : match.end()]) if match[3] else ()
            if features:
                self.features.append(features)
                self.starts.append(match.start())
                self.ends.append(match.end())

    def covering(self, found: Found) -> tuple[int, int] | None:
        """A value's tokens; for a value in an attribute, its tag."""
        span = byte_span(self.tape, found) if found.kind in (IN_TEXT, IN_ATTRIBUTE) else None
        if not span:
            return None
        first, end = bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1])
        return (first, end) if first < end else None


def _window(tape: Tape, found: Found) -> Tokens:
    start, end = found.start, found.end
    for _ in range(_LOOK_AROUND // 2):
        start = max(tape.folded.rfind(b"<", max(start - 2000, 0), start), min(start, 0)) or start
        end = tape.folded.find(b">", end, end + 2000) + 1 or end
    return Tokens(tape, start, end)


class PageClassifier:
    def __init__(self, model: BoundaryModel) -> None:
        self.model = model

    def scores(self, field: str, values: list[tuple[Tape, Found]]) -> list[float | None]:
        """How likely each value is to be this field; None for one in a script."""
        sequences, spans, asked = [], [], []
        for index, (tape, found) in enumerate(values if field in self.model.fields else ()):
            tape.mask(0, len(tape.data))
            tokens = _window(tape, found) if found.kind in (IN_TEXT, IN_ATTRIBUTE) else None
            if tokens and (place := tokens.covering(found)):
                first = max(place[0] - WINDOW, 0)
                sequences.append(tokens.features[first : place[1] + WINDOW])
                spans.append([(place[0] - first, place[1] - first, field)])
                asked.append(index)
        scores = dict(zip(asked, self.model.scores(sequences, spans) if asked else ()))
        return [scores[index][0] if index in scores else None for index in range(len(values))]

    def find(self, tape: Tape, field: str, attribute: str | None) -> list[Found]:
        """The field's values on the whole page, by the classifier alone."""
        if self not in tape.cache:
            tape.mask(0, len(tape.data))
            tokens = Tokens(tape, 0, len(tape.data))
            tape.cache[self] = tokens, self.model.predict([tokens.features], 0.3)[0]
        tokens, spans = tape.cache[self]
        values = []
        for first, end, _, confidence in (span for span in spans if span[2] == field):
            start, stop = tokens.starts[first], tokens.ends[end - 1]
            if not attribute:
                values.append(Found(visible_text(tape.data[start:stop]), start, stop, confidence=confidence))
            for name, at, to in tape.attributes(start, stop) if attribute else ():
                if name.decode(errors="replace") == attribute:
                    values.append(
                        Found(attribute_text(tape.data[at:to]), at, to, IN_ATTRIBUTE, 0, confidence)
                    )
        return values
