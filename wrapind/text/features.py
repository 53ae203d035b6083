"""The one feature set of the text learners: its channels. `kernels.channels` fills the built-in ones."""

from __future__ import annotations

import numpy as np

from wrapind.rules.text import Knowledge
from wrapind.text.evidence import Channel, Evidence, combine, grouped, keys_of, table, table_of_strings
from wrapind.text.kernels.channels import Description
from wrapind.text.kernels.lookup import Table
from wrapind.text.language.terms import features_in
from wrapind.text.words import Words

VERSION = 1
"""Saved with the weights, which mean nothing under other features. Raise it with any change to them."""

# Features of long runs can tell one training sentence from another without saying anything general.
CHANNELS = (
    Channel("spelling", caution=0.5),
    Channel("word", range(-2, 3)),
    Channel("leftwards"),
    Channel("rightwards"),
    Channel("place"),
    Channel("token"),
    Channel("chunk", caution=2),
    Channel("name"),
    Channel("clause", caution=5),
    Channel("line", caution=5),
    Channel("mentions", caution=0.5),
)
_LISTS = Channel("lists", range(-1, 2), caution=0.2)
_KNOWLEDGE = {
    "roles": Channel("roles", caution=2),
    "wordnet": Channel("wordnet", range(-1, 2)),
    "link-grammar": Channel("link-grammar", caution=2),
}
_MOST_TERMS = 24


class Features(Words):
    """Everything that the models see of a batch of texts."""

    _evidence: Evidence | None = None

    @property
    def evidence(self) -> Evidence:
        if not self._evidence:
            tables = Description(self.kernel).tables(CHANNELS)
            if self.word_lists:
                tables.append(self._of_lists())
            if self.grammar:
                tables += self.grammar.tables()
            tables += map(self._of_knowledge, self.language.knowledge)
            self._evidence = Evidence(self.tokens.lengths, tables, self.kernel.size)
        return self._evidence

    def _of_knowledge(self, source: Knowledge) -> Table:
        """A token has each term that covers it, and is told where one begins and ends."""
        tokens = self.tokens
        rows: list[list[str]] = [[] for _ in range(len(tokens))]
        for text, terms in enumerate(features_in(tokens.texts, source, self.language.spacy)):
            places = tokens.covering(text, [term[1:] for term in terms])
            for (term, _, _), (first, end) in zip(terms, places):
                for token in range(first, end):
                    rows[token].append(f"{term} {token == first} {token == end - 1}")
        return table_of_strings(_KNOWLEDGE[source], [tuple(dict.fromkeys(row))[:_MOST_TERMS] for row in rows])

    def _of_lists(self) -> Table:
        marks = np.hstack([self.listed, keys_of(self.word_lists) * (self.listed > 0)])
        kinds, sample = grouped(combine(*marks.T))
        return table(_LISTS, marks[sample] + combine(np.arange(marks.shape[1]), 1), kinds)
