"""How likely a person is to want a column: a weighted sum of signs, each of which is 0 or about 1."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from math import log2
from pathlib import Path
from statistics import median

from wrapind.discovery.columns import Column
from wrapind.discovery.nodes import Node
from wrapind.discovery.parts import DATE
from wrapind.discovery.survey import Reading
from wrapind.discovery.template import Slot
from wrapind.discovery.wording import label_key
from wrapind.rules.model import PAGE_LEVEL
from wrapind.types.shapes import IMAGE, URL, shape_of

_ASIDE = re.compile(
    r"foot|(?<![a-z])(?:nav|menu|ads?|rec)(?![a-z])|navbar|related|recommend|similar|comment|review|share|social"
    r"|carousel|promo|sponsor|advert|modal|popup|pagina|newsletter|trending|popular|seo|hidden",
    re.IGNORECASE,
)
_FACT = re.compile(
    r"title|name|price|date|author|rating|score|genre|tag|categor|descri|address|phone|year|time|summary"
    r"|synops|plot|isbn|sku|brand|location|publish|type|status|code",
    re.IGNORECASE,
)
WEIGHTS_FILE = Path(__file__).with_name("worth.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
"""Log odds, from benchmarks/fit_worth.py."""


def marks_above(column: Column, count: int) -> str:
    """The classes and roles of the column's nodes and of some levels above them."""
    nodes = [slot.node for slot in column.slot.lineage][:count]
    return " ".join(w for n in nodes for w in (*n.classes[:3], n.role, n.name * column.is_embedded))


def _is_for_machines(column: Column) -> bool:
    return column.is_embedded or any(slot.node.name in ("meta", "title") for slot in column.slot.lineage)


class Appraisal:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.size = len(reading.units)
        self._starts = [[text.start for text in unit.node.texts] for unit in reading.units]
        self._centres = [0 if reading.listing else self._centre(record) for record in range(self.size)]
        declared = (c for c in reading.columns if _is_for_machines(c) and c.variety > 1 and not c.many)
        self._declared = {
            (record, values[0]) for column in declared for record, values in column.values.items()
        }
        self._of_slots: dict[Slot, dict[str, float]] = {}
        self._copies = Counter(tuple(c.values.items()) for c in reading.columns if not c.whole)

    def _centre(self, record: int) -> int:
        """The index of the page's own heading among its texts: the facts stand near it."""
        page = self.reading.units[record].node
        titles = [node.texts[0].value.lower() for node in page.walk() if node.name == "title" and node.texts]
        others = {
            t.value for unit in self.reading.units[:4] if unit.node is not page for t in unit.node.texts
        }

        def promise(node: Node) -> float:
            text = node.texts[0].value
            is_in_title = bool(titles) and len(text) > 2 and text.lower()[:30] in titles[0]
            rank = 3 if node.name == "h1" else 1.5 if node.name in ("h2", "h3") else 0
            return (text not in others) * 3 + is_in_title * (2 + min(len(text), 20) / 20) + rank

        nodes = (node for node in page.walk() if 0 < len(node.texts) < 6 and node.name not in ("", "title"))
        best = max(nodes, key=promise, default=None)
        return bisect_left(self._starts[record], best.texts[0].start) if best else 0

    def is_data(self, column: Column) -> bool:
        """Not the template's own words, nor code."""
        values = [value for each in column.values.values() for value in each][:80]
        if not any(character.isalnum() for value in values for character in value):
            return False
        if column.attribute == "class":
            return bool(column.whole and self.reading.listing) and all(map(str.isalpha, values))
        if len(values[0]) > 100 and values[0][0] in "{[<":
            return False
        is_constant = column.variety == 1 or len(set(map(label_key, values))) == 1
        is_said = column.label and label_key(column.label) not in label_key(values[0])
        is_control = any(slot.node.name in ("a", "button", "label") for slot in column.slot.lineage)
        is_plain = (
            self.reading.listing
            and not is_control
            and values[0][-1] not in ":："
            and len(values[0]) > 2 - values[0].isupper()
        )
        holder = column.slot.node if column.slot.node.name else column.slot.node.parent
        stands_alone = bool(column.whole) or not holder or len(holder.texts) == 1
        is_stated = (
            bool(is_said or (is_plain and stands_alone)) and not column.attribute and not column.is_embedded
        )
        return not is_constant or (is_stated and 2 * len(column.cells) > self.size)

    def worth(self, column: Column, weights: Mapping[str, float] = WEIGHTS) -> float:
        return sum([weights.get(name, 0) * strength for name, strength in self.features(column).items()])

    def features(self, column: Column) -> dict[str, float]:
        """In a list each sign has a second weight, which is added to its first."""
        signs = {name: strength for name, strength in self.signs(column).items() if strength}
        return signs | {f"{name}, in a list": signs[name] for name in signs if self.reading.listing}

    def signs(self, column: Column) -> dict[str, float]:
        return {"base": 1.0, **self._of_values(column), **self._of_making(column), **self._of_place(column)}

    def _of_values(self, column: Column) -> dict[str, float]:
        pairs = [(record, values[0]) for record, values in column.values.items()][:40]
        values = [value for _, value in pairs]
        count = len(values)
        return {
            "missing": 1 - min(len(column.cells) / self.size / 0.9, 1),
            "constant": column.variety == 1,
            "varied": min(1.5 * column.variety / len(column.cells), 1),
            "price": sum(bool(re.search(r"[$£€¥]", v)) and len(v) < 16 for v in values) / count,
            "date": sum(bool(DATE.fullmatch(value)) for value in values) / count,
            "link": shape_of(values[0]) == URL,
            "image": shape_of(values[0]) == IMAGE,
            "long": median(map(len, values)) > 70,
            "declared": not _is_for_machines(column) and sum(p in self._declared for p in pairs) > count / 2,
            "copied": column.variety > 1 and self._copies[tuple(column.values.items())] > 1,
        }

    def _of_making(self, column: Column) -> dict[str, float]:
        slot, label = column.slot, column.label
        nodes = [node for _, node in slot.members[:20]]
        repeated = [each for each in slot.lineage if each.repeats or each.by_place][-1:]
        is_of_records = any(median(len(n.texts) for _, n in each.members[:30]) > 2 for each in repeated)
        is_told_apart = bool(label) and not column.many  # then its place among its like does not matter
        is_loose_text = not slot.node.name and not any(each.repeats for each in slot.lineage[1:2])
        holds_label = bool(label) and label_key(label) in label_key(column.first.value)
        return {
            "label": bool(label),
            "colon": bool(label and label.endswith((":", "："))),
            "holds its label": holds_label and not column.first.value[:1].isdigit(),
            "several texts": not column.attribute and 2 * sum(len(n.texts) > 1 for n in nodes) > len(nodes),
            "fragments": (slot.repeats or slot.by_place) and is_loose_text,
            "many": column.many,
            "very many": max(log2(median(map(len, column.cells.values()))) - 2, 0) / 2,
            "by place": slot.by_place and not (is_told_apart and is_of_records),
            "in records": is_of_records and not is_told_apart,
            "attribute": bool(column.attribute),
            "unlabelled": column.cut == "unlabelled",
            "part": column.cut in ("trimmed", "number", "date"),
            "piece": column.cut in ("piece", "items") or bool(column.whole and column.whole.whole),
        }

    def place(self, column: Column) -> float:
        """How many texts after the page's heading, or into its record, it usually stands."""
        return median(
            bisect_left(self._starts[record], found[0].start) - self._centres[record]
            for record, found in islice(column.cells.items(), 15)
        )

    def _of_place(self, column: Column) -> dict[str, float]:
        if column.slot not in self._of_slots:
            names = [slot.node.name for slot in column.slot.lineage]
            is_aside = _ASIDE.search(marks_above(column, 12)) or {"nav", "footer", "button"} & set(names)
            self._of_slots[column.slot] = {
                "heading": bool({"h1", "h2"} & set(names[:3]) if column.level else "h1" in names[:3]),
                "named": bool(_FACT.search(f"{marks_above(column, 3)} {column.label or ''}")),
                "aside": bool(is_aside),
                "for machines": _is_for_machines(column),
                "in code": column.is_embedded and "ld" not in names,
                "of the page": column.level == PAGE_LEVEL,
            }
        signs = self._of_slots[column.slot]
        away = not signs["for machines"] and not self.reading.listing and self.place(column)
        far = min(log2(1 + (away if away >= 0 else -2.5 * away) / 10) / 3, 1.1 if column.label else 9)
        return signs | {"far": far}
