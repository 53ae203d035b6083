"""The table of a plain text: one row, whose lists are the text's spans, and the relations between them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from wrapind.annotator.marks import Link, Marks
from wrapind.annotator.rows import Row, Said, Shown, overlap, same, start_of
from wrapind.annotator.table import How, Table, Trail
from wrapind.errors import WrapindError
from wrapind.labels.model import Record, Value, values_of
from wrapind.matching.outcome import Outcome
from wrapind.pages.page import Page


class SpanTable(Table):
    """Until a text is accepted its fields are `unknown`, so a label says nothing of the other predictions."""

    def __init__(self, page: Page, marks: Marks, outcome: Outcome, names: Collection[str]) -> None:
        """`names` are those of all fields and relations."""
        self.names = names
        self.unknown = set(names if marks.is_blank else marks.unknown)
        self.links = list(marks.links)
        self._found_links = [
            Link(each.relation, (each.head_start, each.head_end), (each.tail_start, each.tail_end))
            for each in outcome.relations
        ]
        self._labels = [v for record in marks.records for label in record.values() for v in values_of(label)]
        found: Record = {}
        for span in dict.fromkeys(span._replace(row=0) for span in outcome.spans):
            value = Value(span.value, (span.start or 0, span.end or 0))
            found[span.field] = [*values_of(found.get(span.field)), value]
        super().__init__(page, marks, [found] if found else [], names, False)

    def _judge(self, path: str, value: Value, is_labelled: bool) -> Said:
        is_overruled = path not in self.unknown or any(overlap(value, label) for label in self._labels)
        return "wrong" if is_overruled and not is_labelled else super()._judge(path, value, is_labelled)

    def relations(self) -> list[tuple[Link, Shown]]:
        wrong = {shown.value.at for _, shown in self.everything() if shown.said == "wrong"}
        wrong -= {label.at for label in self._labels}
        shown = [(link, Shown(self._quoted(link), "label", link in self._found_links)) for link in self.links]
        for link in self._found_links:
            if link not in self.links:
                is_wrong = link.name not in self.unknown or (link.name, self._quoted(link)) in self.reject
                is_wrong |= link.head in wrong or link.tail in wrong
                shown.append((link, Shown(self._quoted(link), "wrong" if is_wrong else "open", True)))
        return sorted(shown, key=lambda each: each[0][1:])

    def _quoted(self, link: Link) -> Value:
        head, tail = (" ".join(self.page.source()[slice(*at)].split()) for at in link[1:])
        return Value(f"{head} → {tail}", (link.head[0], link.tail[0]))

    def unmet(self) -> dict[str, Shown]:
        faults = {link.name: s for link, s in self.relations() if s.is_missed or s.said == "wrong"}
        return super().unmet() | faults

    def marks(self) -> Marks:
        records: list[Record] = [
            {n: v for n, v in row.labels.items() if v} for row in self.rows if row.is_labelled
        ]
        places = {value.at for record in records for label in record.values() for value in values_of(label)}
        links = [link for link in self.links if link.head in places and link.tail in places]
        return Marks(
            records, not self.unknown, self.reject, frozenset(), True, links, frozenset(self.unknown)
        )

    def give(self, trail: Trail, value: Value, how: How) -> None:
        if len(trail) > 1 or not value.at:
            raise WrapindError("in a plain text, a value is a part of the text, and records have no children")
        name = trail[0][1]
        self.unknown.add(name)
        self.reject = [(other, v) for other, v in self.reject if not (other == name and same(v, value))]
        self._label(name, value)

    def _label(self, name: str, value: Value) -> None:
        if not self.rows:
            self.rows.append(Row(self.rows, {}, {}))
        labels = self.rows[0].labels
        for other in labels:
            labels[other] = [span for span in values_of(labels[other]) if not overlap(span, value)]
        labels[name] = sorted([*values_of(labels.get(name)), value], key=start_of)

    def strike(self, trail: Trail, value: Value) -> None:
        name = trail[0][1]
        for row in self.rows:
            self._strike(row, name, value, [other for other in row.labelled(name) if not same(other, value)])

    def relate(self, link: Link) -> None:
        """Both ends become labels, since both were clicked."""
        values = {
            shown.value.at: (name, shown.value) for name, shown in self.everything() if shown.said != "wrong"
        }
        if link.head == link.tail or not {link.head, link.tail} <= values.keys():
            raise WrapindError("a relation joins two labelled or predicted values")
        for end in link[1:]:
            self._label(*values[end])
        self.links += [link] * (link not in self.links)
        self.reject = [each for each in self.reject if each != (link.name, self._quoted(link))]
        self.unknown.add(link.name)

    def unrelate(self, link: Link) -> None:
        self.links = [other for other in self.links if other != link]
        self.reject.append((link.name, self._quoted(link)))

    def accept(self) -> None:
        self.links = [link for link, shown in self.relations() if shown.said != "wrong"]
        self.adopt()
        self.unknown.clear()

    def clear(self) -> None:
        super().clear()
        self.unknown.clear()

    def vouch_for(self, names: Iterable[str]) -> None:
        """These fields' predictions have been adopted, and the relations between them go along."""
        links = [link for link, shown in self.relations() if shown.said != "wrong"]
        self.unknown -= {*names, *(link.name for link in links)}
        self.links = links
