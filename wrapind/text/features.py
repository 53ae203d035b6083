"""The one feature set of the text learners: its channels. `kernels.channels` fills the built-in ones."""

from __future__ import annotations

import numpy as np

from wrapind.text.evidence import Channel, Evidence, combine, grouped, keys_of, table
from wrapind.text.kernels.channels import Description
from wrapind.text.kernels.lookup import Table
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
            self._evidence = Evidence(self.tokens.lengths, tables, self.kernel.size)
        return self._evidence

    def _of_lists(self) -> Table:
        marks = np.hstack([self.listed, keys_of(self.word_lists) * (self.listed > 0)])
        kinds, sample = grouped(combine(*marks.T))
        return table(_LISTS, marks[sample] + combine(np.arange(marks.shape[1]), 1), kinds)
