"""How strongly a column of the new pages suggests that it is a field that we remember."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from math import log2, sqrt
from statistics import median

from wrapind.discovery.columns import Column
from wrapind.discovery.matcher.memory import (
    Memory,
    is_a_date,
    is_price_shape,
    style_of,
    trigrams,
    with_synonyms,
)
from wrapind.discovery.names import header_of
from wrapind.discovery.survey import Reading
from wrapind.discovery.worth import marks_above
from wrapind.drift.monitor import is_same_label
from wrapind.drift.observations import evenly
from wrapind.drift.surroundings import is_struck, prefix_of, text_before, unit_after, words_near, words_of
from wrapind.types.shapes import CODE, IMAGE, TEXT, URL, as_example, shape_of

CONTRADICTED = -2.5
"""The points for a label that names something else."""
_SUPERSEDED = frozenset(("list", "was", "old", "previous", "former", "original", "regular", "rrp", "msrp"))
"""Words that make a label name another value: a list price is not the price."""
_VALUES = 60
_PLACES = 4
_NUMERIC = re.compile(r"9(?:[.,]9)?")


class Candidate:
    """A column, with what is worked out once for all the fields."""

    def __init__(self, column: Column, reading: Reading) -> None:
        self.column = column
        self.reading = reading
        self.values = [
            value for values in evenly(list(column.values.values()), _VALUES) for value in values[:4]
        ]
        self.shapes = Counter(map(shape_of, self.values))

    @cached_property
    def known(self) -> set[str]:
        return {as_example(value).casefold() for values in self.column.values.values() for value in values}

    @cached_property
    def dates(self) -> float:
        return sum(map(is_a_date, self.values[:12])) / len(self.values[:12])

    @cached_property
    def trigrams(self) -> Counter[str]:
        return trigrams(map(as_example, self.values[:30]))

    @cached_property
    def _surroundings(self) -> tuple[set[str], str | None, str | None]:
        words: Counter[str] = Counter()
        labels, units = [], []
        places = evenly(list(self.column.cells.items()), _PLACES)
        for record, found in places:
            sample, node = self.reading.units[record]
            floor = 0 if self.column.level else min(node.start, found[0].start)
            words.update(words_near(sample.tape, found[0], floor))
            text, is_label = text_before(sample.tape, found[0], floor)
            labels.append(text if is_label else None)
            units.append(unit_after(sample.tape, found[0], len(sample.tape.data)))
        usual = {word for word, count in words.items() if count >= 0.75 * len(places)}
        return usual, Counter(labels).most_common(1)[0][0], Counter(units).most_common(1)[0][0]

    @cached_property
    def prefix(self) -> str | None:
        """Words that stand right before each of its values."""
        texts = set()
        for record, found in evenly(list(self.column.cells.items()), _PLACES):
            sample, node = self.reading.units[record]
            texts.add(prefix_of(sample.tape, found[0], min(node.start, found[0].start)))
        return texts.pop() if len(texts) == 1 else None

    @cached_property
    def is_struck(self) -> bool:
        places = evenly(list(self.column.cells.items()), _PLACES)
        return all(is_struck(self.reading.units[record].sample.tape, found[0]) for record, found in places)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Of the nearest element around its values that has any."""
        nearest = list(self.column.slot.lineage())[:3]
        return next((slot.node.classes for slot in nearest if slot.node.classes), ())

    @cached_property
    def own_words(self) -> set[str]:
        """Of its own element and the next above it."""
        names = [slot.node.name for slot in self.column.slot.lineage()][:3]
        telling = {name for name in names if name in ("h1", "h2", "h3", "time", "img")}
        return set(words_of(marks_above(self.column, 3))) | telling

    @property
    def words(self) -> set[str]:
        return self._surroundings[0] | self.own_words

    @cached_property
    def label(self) -> str | None:
        column = self.column
        said = column.word if column.cut == "unlabelled" else None
        return self._surroundings[1] or header_of(column, self.reading) or column.label or said

    @property
    def has_firm_label(self) -> bool:
        """A header, or words with a colon; other fixed words before a value may be about anything."""
        column = self.column
        return bool(self._surroundings[1] or header_of(column, self.reading) or ":" in (column.label or ""))

    @property
    def unit(self) -> str | None:
        return self._surroundings[2]


def shape_fit(memory: Memory, candidate: Candidate) -> float:
    """From 0 to 1. A date or a number may come back in another notation."""
    total = len(candidate.values)
    if memory.is_date:
        return candidate.dates * (0.85 + 0.15 * sum(candidate.shapes[s] for s in memory.shapes) / total)
    if not memory.shapes and not memory.is_price:
        return 0.6 * (1 - (candidate.shapes[URL] + candidate.shapes[IMAGE]) / total)

    def fit(shape: str) -> float:
        if shape in memory.shapes:
            return 1.0 if memory.shapes[shape] >= 0.2 else 0.6
        if memory.is_price:
            return 0.8 if is_price_shape(shape) else 0.45 * bool(_NUMERIC.fullmatch(shape))
        usual = max(memory.shapes, key=memory.shapes.__getitem__)
        if {shape, usual} == {URL, IMAGE} or (CODE in (shape, usual) and " " not in shape + usual):
            return 0.5
        if usual == TEXT:
            return 0.4 * ("a" in shape and not candidate.dates)
        if _NUMERIC.fullmatch(usual):
            return 0.5 if _NUMERIC.fullmatch(shape) else 0.4 * bool(re.fullmatch(r"9(?:[.,]9)?a", shape))
        if _NUMERIC.sub("9", shape) == _NUMERIC.sub("9", usual):
            return 0.8
        return 0.45 * ("9" in shape and "9" in usual and ("a" in shape) == ("a" in usual))

    return sum(fit(shape) * count for shape, count in candidate.shapes.items()) / total


def _outline(address: str) -> str:
    """`/ann/tools` and `/bob/site` are both `/a/a`."""
    return re.sub(r"[\w%.+~-]+", "a", address) if "…" not in address else ""


def _cosine(first: Counter[str], second: Counter[str]) -> float:
    sizes = [sqrt(sum(count * count for count in each.values())) for each in (first, second)]
    return sum(count * second[gram] for gram, count in first.items()) / (sizes[0] * sizes[1] or 1)


def of_values(memory: Memory, candidate: Candidate) -> dict[str, float]:
    """Each kind of evidence, in points: 1 is a hint and 3 is close to proof."""
    column, profile, size = candidate.column, memory.profile, len(candidate.reading.units)
    points = {"shape": 4 * shape_fit(memory, candidate) - 2}
    if memory.is_date or memory.is_price or IMAGE in memory.shapes:
        points["shape"] += 0.8 * (points["shape"] > 1)  # few columns have such a shape by chance
    gap = abs(len(column.cells) / size - profile.filled)
    points["fill"] = (
        -min(gap, 0.15) - 2.5 * max(gap - 0.15, 0) - 2 * (len(column.cells) < 0.2 * size * profile.filled)
    )
    points["fill"] -= 1.5 * min(gap, 0.2) * (profile.filled > 0.95)
    several = sum(len(found) > 1 for found in column.cells.values()) / len(column.cells)
    points["count"] = -1.5 * abs(several - profile.several) if memory.field.many else -4.0 * column.many
    if not column.whole and not column.attribute and (not profile.length or profile.length[1] < 120):
        nodes = [node for _, node in column.slot.members[:10]]
        points["composite"] = -1.0 * (2 * sum(len(node.texts) > 2 for node in nodes) > len(nodes))
    if not memory.has_profile:
        points["variety"] = -2.0 * (column.variety == 1 < size)
        return points
    if len(column.cells) > 2:
        distinct = len(set(candidate.values)) / len(candidate.values)
        points["variety"] = -2.0 * max(abs(distinct - profile.distinct) - 0.35, 0)
        points["variety"] -= 3.0 * (column.variety == 1 and profile.distinct > 0.3)
    if profile.length and not memory.is_date:
        length, (low, high) = median(map(len, candidate.values)), profile.length
        points["length"] = -2 * max(log2((low + 1) / (length + 1)), log2((length + 1) / (high + 1)), 0)
        points["length"] -= 0.7 * abs(log2((length + 1) / sqrt((low + 1) * (high + 1))))
        points["length"] *= 0.4 if {URL, IMAGE} & memory.shapes.keys() else 1
    if memory.examples:
        telling = [text for text in memory.examples if len(text) > 3 or not text.replace(".", "").isdigit()]
        met = sum(text.casefold() in candidate.known for text in telling)
        points["known values"] = 3.5 * sqrt(met / len(telling)) if met and not memory.is_date else 0
        # The spelling of figures says little that their shape has not.
        weight = 0 if memory.is_date else 2.0 if any(map(str.isalpha, "".join(memory.shapes))) else 1.0
        points["spelling"] = weight * _cosine(trigrams(memory.examples), candidate.trigrams)
        if URL in memory.shapes:
            old, new = (Counter(map(_outline, each)) for each in (memory.examples, candidate.values[:20]))
            points["spelling"] += 0.8 * _cosine(old, new)
        if TEXT in memory.shapes:
            styles = zip(style_of(memory.examples), style_of([as_example(v) for v in candidate.values]))
            points["style"] = -0.7 * sum(max(abs(old - new) - 0.35, 0) for old, new in styles)
    return points


def of_place(memory: Memory, candidate: Candidate, others: list[Memory]) -> dict[str, float]:
    column, field = candidate.column, memory.field
    points = {"label": _label_points(memory, candidate, others)}
    if memory.profile.unit and candidate.unit:
        points["unit"] = 2.5 if candidate.unit[:3] == memory.profile.unit[:3] else -2.0
    elif candidate.unit and set(words_of(candidate.unit)) & (memory.name_words | memory.words):
        points["unit"] = 1.5
    named = max(
        2.0
        * any(
            mine in theirs for mine in memory.name_words for theirs in candidate.own_words if len(mine) > 3
        ),
        2.0 * bool(memory.name_words & candidate.own_words),
        1.5 * bool(with_synonyms(memory.name_words) & candidate.own_words),
        1.0 * bool(with_synonyms(memory.name_words) & candidate.words),
    )
    shared = len((memory.words - memory.name_words) & candidate.words)
    points["markup"] = named + min(0.6 * shared, 1.5)
    tags = [slot.node.name for slot in column.slot.lineage()][:3]
    if "h1" in tags and not column.level and ("h1" in memory.words or memory.name_words & {"title", "name"}):
        points["heading"] = 1.0
    if column.attribute == field.attribute == "href" and {"h1", "h2", "h3", "h4"} & set(tags):
        points["heading"] = 0.8 * (memory.name_words <= {"url", "link", "href"})
    was_embedded = field.script is not None or field.json is not None
    if column.is_embedded != was_embedded:
        points["source"] = -0.8
    elif column.attribute != field.attribute:
        points["source"] = -0.3 if field.attribute else -0.9
    elif "title" in tags and "<title>" not in (field.left or ""):
        points["source"] = -1.5
    if not memory.profile.struck and memory.has_profile and candidate.is_struck:
        points["struck"] = -4.0
    if bool(column.level) != bool(field.level):
        points["level"] = -1.5
    return points


def is_named(memory: Memory, candidate: Candidate) -> bool:
    """Its markup or its label has the field's name or a synonym, or it has the field's old class."""
    names = with_synonyms(memory.name_words | set(words_of(memory.label or "")))
    label = set(words_of(candidate.label or ""))
    if label - names:  # "Manager name" is not "Name"
        label = set()
    is_part = any(
        len(name) > 3 and name in word for name in memory.name_words for word in candidate.own_words
    )
    is_marked = any(name.casefold() == memory.mark for name in candidate.classes)
    return bool(names & (candidate.own_words | label)) or is_part or is_marked


def is_called_otherwise(memory: Memory, candidate: Candidate) -> bool:
    """Its label, or else its own class, has words, and the field was known by none of them."""
    said = candidate.label or candidate.prefix or " ".join(candidate.classes)
    words = set(words_of(said))
    known = with_synonyms(memory.name_words | set(words_of(memory.label or ""))) | memory.words
    return bool(words) and not words & known


def _label_points(memory: Memory, candidate: Candidate, others: list[Memory]) -> float:
    label = candidate.label
    if not label:
        return 0.0
    if label.casefold() == "by":
        label = "byline"
    words, old = set(words_of(label)), set(words_of(memory.label or ""))
    if memory.label and is_same_label(label, memory.label.rstrip(":")):
        return 3.5
    if words and (words == memory.name_words or "".join(words_of(label)) in memory.name_words):
        return 3.0
    if label.casefold() == memory.mark:
        return 3.0
    if (words & _SUPERSEDED) - old - memory.name_words - memory.words:
        return CONTRADICTED
    if any(other.label and is_same_label(label, other.label.rstrip(":")) for other in others):
        return CONTRADICTED
    if any(len(known) > 1 and known <= words for known in (old, memory.name_words)):
        return 2.6
    if words & (old | memory.name_words):
        return 1.8 if len(words) < 4 else 0.8
    if words & (with_synonyms(old | memory.name_words) | memory.words):
        return 1.2
    # The page calls it something else, which counts the more if it once had a name for the field.
    if candidate.column.attribute or not candidate.has_firm_label:
        return -0.7 * bool(memory.label and not candidate.column.attribute)
    return CONTRADICTED if memory.label else -0.7
