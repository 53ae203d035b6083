"""`repair`: find a wrapper's broken fields on new pages, label them, and learn as usual."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wrapind.discovery.api import MOST_PAGES, samples_of
from wrapind.discovery.matcher.doubts import reconsider, trespassers
from wrapind.discovery.matcher.search import Finder, Match, Matching
from wrapind.discovery.survey import Survey
from wrapind.drift.check import check
from wrapind.drift.merging import merged, outputs
from wrapind.drift.monitor import FOREIGN_CAUSES
from wrapind.drift.observations import evenly
from wrapind.drift.relabelling import from_columns, labelled_page
from wrapind.drift.remember import remember
from wrapind.errors import WrapindError
from wrapind.labels.model import LabelledPage
from wrapind.learning.api import induce
from wrapind.learning.examples import Sample
from wrapind.learning.given import distinct_sample, named_pages
from wrapind.matching.misfits import likely_cause
from wrapind.matching.records import PageMatcher
from wrapind.pages.page import PageLike
from wrapind.pages.text import visible_text
from wrapind.rules.file import one_line
from wrapind.rules.model import Field
from wrapind.types.shapes import as_example
from wrapind.wrapper import Wrapper

_ALIGNED_PAGES = 12
_BRIEF = 1500
_MOST_LAYOUTS = 3
_LEAST_AGREEMENT = 0.7


class Change(Struct):
    name: str
    state: Literal["kept", "repaired", "blank"]
    reason: str
    """The evidence for a repair, or why the field is blank."""
    old_rule: str
    new_rule: str | None
    old_samples: list[str]
    """Values from when the wrapper was healthy."""
    new_samples: list[str]
    page_to_label: str | None = None


class Repair(Struct):
    wrapper: Wrapper
    changes: list[Change]
    """One for each field."""
    problems: list[str]


def repair(wrapper: Wrapper, pages: Iterable[PageLike]) -> Repair:
    """A wrapper for the site as it now is. A field that cannot be found for sure is left blank, and named."""
    if wrapper.spec.text is not None:
        raise WrapindError(
            "a wrapper for free text has no template to repair; label more texts and run `induce`"
        )
    return _Repairer(wrapper, pages).run()


class _Repairer:
    def __init__(self, old: Wrapper, pages: Iterable[PageLike]) -> None:
        self.old, self.spec = old, old.spec
        self.problems: list[str] = []
        given = distinct_sample(named_pages(pages, self.problems), MOST_PAGES)
        self.pages = samples_of(given, self.spec.encoding, self.problems)
        self.matcher = matcher = PageMatcher(self.spec, old.weights)
        self.records = {
            sample: [record for _, record in matcher.records(sample.tape)]
            if matcher.belongs(sample.tape)
            else []
            for sample in self.pages
        }
        findings = check(old, self.pages.values()).findings
        self.has_frame = all(finding.field for finding in findings)
        self.wrong = {finding.field for finding in findings if finding.field and finding.kind != "blank"}
        # Too few pages may hide a break from `check`, but whoever asks for a repair has seen one.
        self.broken = {finding.field for finding in findings if finding.field} | self._usual(self._vanished())
        if not self.has_frame:
            self.broken = set(self.spec.fields)
        self.reasons: dict[str, str] = {}
        self.ask: dict[str, str] = {}
        self.unsure: set[str] = set()

    def _vanished(self) -> set[str]:
        """The fields that no row has. An optional one counts as broken only if it is found elsewhere."""
        rows = [record for records in self.records.values() for record in records]
        return {name for name in self.spec.fields if not any(record[name] for record in rows)}

    def _usual(self, names: set[str]) -> set[str]:
        """Those that nearly every record had."""
        known = self.spec.profile.fields if self.spec.profile else {}
        return {name for name in names if name not in known or known[name].filled > 0.9}

    def run(self) -> Repair:
        new = self._without_trespassers(self._mended() if self.broken else self.old)
        if self.broken:
            new = self._with_profile(new)
        found = outputs(new, list(self.pages))
        changes = [self._change(name, new.spec.fields[name], found[name]) for name in self.spec.fields]
        for change in (change for change in changes if change.state == "blank"):
            self.problems.append(
                f"{change.name} is left blank: {change.reason}. Label it on {change.page_to_label} "
                "(wrapind annotate --wrapper starts from the other fields)"
            )
        for change in (c for c in changes if c.name in self.unsure and c.state == "repaired"):
            self.problems.append(
                f"{change.name} is unsure: neither a label nor a remembered value confirms "
                f"{', '.join(repr(as_example(value)) for value in change.new_samples)}. "
                f"Compare them with {self.ask[change.name]}, and label that page if they are wrong"
            )
        if self.broken:
            self.problems += [f.message for f in check(new, self.pages.values()).findings if not f.field]
            if lacking := [s.name for s, rows in self._rows(new).items() if not rows and self._is_content(s)]:
                self.problems.append(f"{len(lacking)} of the pages still give no rows, such as {lacking[0]}")
        return Repair(new, changes, self.problems)

    def _without_trespassers(self, new: Wrapper) -> Wrapper:
        """When a field goes, its rule may slide onto the next field's value, and still seem to work."""
        matcher = PageMatcher(new.spec, new.weights)
        pages = [sample.tape for sample in self.pages if matcher.belongs(sample.tape)]
        records = [record for tape in pages for _, record in matcher.records(tape)]
        lost = dict(trespassers(self.spec, new.spec, records))
        for name, other in lost.items():
            self.reasons[name] = f"its rule reads the same place on the page as that of {other}"
            self.broken.add(name)
        kept = [name for name in new.spec.fields if name not in lost]
        return merged(new, None, kept, [], list(self.pages)) if lost else new

    def _rows(self, wrapper: Wrapper) -> dict[Sample, int]:
        return {sample: len(wrapper.extract(page)) for sample, page in self.pages.items()}

    def _is_content(self, sample: Sample) -> bool:
        """An article may well have "error" in its title, but then it has more to say than an error page."""
        is_foreign = likely_cause(sample.tape, False, False).startswith(FOREIGN_CAUSES)
        is_brief = is_foreign and len(visible_text(sample.tape)) < _BRIEF
        return bool(self.records[sample]) or not is_brief

    def _is_healthy(self, sample: Sample) -> bool:
        """A site may change a part at a time, and then the new wrapper has to read both layouts."""
        usual = self._usual(self.broken)
        records = self.records[sample]
        is_filled = all(2 * sum(bool(record[name]) for record in records) > len(records) for name in usual)
        return bool(records and usual) and is_filled and not self.wrong

    def _matchings(self, changed: list[Sample]) -> list[Matching]:
        """One for each layout: the pages that the first leaves out may have another."""
        matchings: list[Matching] = []
        waiting = evenly(changed, _ALIGNED_PAGES)
        while waiting and len(matchings) < _MOST_LAYOUTS:
            has_frame = self.has_frame and any(self.records[sample] for sample in waiting)
            finder = Finder(self.matcher, self.wrong)
            matching = finder.best(Survey(waiting), has_frame)
            if not matching or (matchings and len(matching.found) < max(0.7 * len(matchings[0].found), 2)):
                break
            matchings.append(matching)
            waiting = matching.left_out(waiting) if matching.found else []
            self.unsure |= reconsider(matching, finder.memories, self.broken | self._vanished())
        return matchings

    def _mended(self) -> Wrapper:
        content = [sample for sample in self.pages if self._is_content(sample)]
        if not content:
            first = next(iter(self.pages))
            cause = likely_cause(first.tape, False, False)
            raise WrapindError(
                f"no page has data to repair from. {first.name}: {cause}. Fetch the pages again"
            )
        changed = [sample for sample in content if not self._is_healthy(sample)] or content
        matchings = self._matchings(changed)
        self.broken |= self._vanished() & (matchings[0].found.keys() if matchings else set())
        kept = [name for name in self.spec.fields if name not in self.broken]
        matches = {
            n: match for n, match in (matchings[0].found if matchings else {}).items() if n in self.broken
        }
        for name in self.broken - matches.keys():
            self._explain_doubt(name, matchings[0] if matchings else None, changed[0])
        if not matches:
            if not kept:
                lines = [f"{name}: {self.reasons[name]}" for name in self.spec.fields]
                advice = f"Label {changed[0].name} with `wrapind annotate`, and run `wrapind induce`"
                raise WrapindError("\n".join(["found none of the fields on these pages", *lines, advice]))
            return merged(self.old, None, kept, [], list(self.pages))
        labels = self._labels(matchings, [sample for sample in content if sample not in changed])
        fields = {
            name: self.spec.fields[name] for page in labels for record in page.records for name in record
        }
        learned = induce(
            labels,
            [self.pages[sample] for sample in content],
            many=self.spec.record is not None,
            types={name: field.type for name, field in fields.items() if field.type != "text"},
            encoding=self.spec.encoding,
            base_url=self.spec.base_url,
            classifier=self.spec.boundary is not None,
        )
        repaired = [name for name, match in matches.items() if self._is_learned(name, match, learned)]
        if not repaired and not kept:
            raise WrapindError(
                f"no rule reads the fields that were found; label {changed[0].name} and run `induce`"
            )
        self._settle(learned, repaired)
        return merged(self.old, learned, kept, repaired, list(self.pages))

    def _labels(self, matchings: list[Matching], healthy: list[Sample]) -> list[LabelledPage]:
        """The fields that still work are labelled too, since a list's frame is learned from them all."""
        names = list(matchings[0].found)
        labels = []
        for matching in matchings:
            columns = {name: matching.found[name].column for name in names if name in matching.found}
            labels += from_columns(matching.reading, columns, self.pages, self.spec)
        for sample in evenly(healthy, 2):
            records = [{name: record[name] for name in names} for record in self.records[sample]]
            labels.append(labelled_page(sample, self.pages[sample], records, self.spec, True))
        return labels

    def _explain_doubt(self, name: str, matching: Matching | None, first: Sample) -> None:
        rivals = matching.doubts[name] if matching else []
        shown = [repr(as_example(match.column.first.value)) for match in rivals]
        self.reasons[name] = (
            "nothing on the pages resembles it",
            f"it may be {shown[0]}, but too little speaks for that" if shown else "",
            f"it could be {' or '.join(shown)}",
        )[len(rivals)]
        holder = (
            matching.reading.units[next(iter(rivals[0].column.cells))].sample
            if matching and rivals
            else first
        )
        self.ask[name] = holder.name

    def _is_learned(self, name: str, match: Match, learned: Wrapper) -> bool:
        """Does the rule give the column's values, on the pages that it was not shown too?"""
        units = match.candidate.reading.units
        samples = list(dict.fromkeys(unit.sample for unit in units))
        given = dict(zip(samples, outputs(learned, samples).get(name, [])))
        sets = {sample: set(rows) for sample, rows in given.items()}
        agreeing = [values in sets.get(units[i].sample, ()) for i, values in match.column.values.items()]
        is_learned = sum(agreeing) >= _LEAST_AGREEMENT * len(agreeing)
        example = as_example(match.column.first.value)
        self.reasons[name] = (
            f"evidence: {match.reasons}" if is_learned else f"it may be {example!r}, but no rule reads it"
        )
        self.ask[name] = units[next(iter(match.column.cells))].sample.name
        return is_learned

    def _settle(self, learned: Wrapper, repaired: list[str]) -> None:
        """A redesign may write dates or numbers so that they no longer convert."""
        assert learned.report
        for problem in learned.report.problems:
            if problem.partition(":")[0] in repaired and "cannot be given the type" in problem:
                self.problems.append(problem)

    def _with_profile(self, new: Wrapper) -> Wrapper:
        """A blank field keeps its old profile: it is still reported as missing, and may be found later."""
        profile = remember(new, self.pages.values()).spec.profile
        assert profile
        known = self.spec.profile.fields if self.spec.profile else {}
        blank = {
            name: known[name] for name, field in new.spec.fields.items() if field.is_blank and name in known
        }
        return Wrapper(
            replace(new.spec, profile=replace(profile, fields=profile.fields | blank)), new.weights
        )

    def _change(self, name: str, field: Field, found: list[list[tuple[str, ...]]]) -> Change:
        old = self.spec.fields[name]
        known = self.spec.profile.fields.get(name) if self.spec.profile else None
        values = dict.fromkeys(", ".join(values) for rows in found for values in rows if values)
        is_blank = field.is_blank and not field.otherwise
        return Change(
            name,
            "blank" if is_blank else "kept" if field == old and name not in self.wrong else "repaired",
            self.reasons.get(name, "no rule of the new layout reads it" * is_blank)
            if is_blank or field != old
            else "",
            one_line(old),
            None if is_blank else one_line(field),
            list(known.examples[:3]) if known else [],
            list(values)[:3],
            self.ask.get(name, next(iter(self.pages)).name) if is_blank else None,
        )
