"""Pretrained word vectors from a text file, as GloVe, word2vec and fastText publish them."""

from __future__ import annotations

import gzip
from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wrapind.errors import WrapindError
from wrapind.text.arrays import Array
from wrapind.text.kernels.lookup import KeyIndex
from wrapind.text.tokens import Tokens

MOST_WORDS = 100_000
"""These files list the commonest words first. Of the later ones, only the labelled texts' are kept."""


class WordVectors:
    """A vector for each word, whatever its letter case; zeros for a word that has none."""

    def __init__(self, keys: Array, table: Tensor) -> None:
        self.keys, self.table = keys, table
        self._index, self._rows = KeyIndex(keys), torch.cat([table, torch.zeros_like(table[:1])])

    def vectors(self, tokens: Tokens) -> Tensor:
        return self._rows[torch.as_tensor(self._index.find(tokens.lower)[tokens.word])]

    @classmethod
    def read(cls, path: Path, wanted: Collection[str]) -> WordVectors:
        words: list[str] = []
        rows: list[Array] = []
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        number = 0
        try:
            with opener(path, "rt", encoding="utf-8-sig") as lines:
                for line in lines:
                    number += 1
                    word, *rest = line.split(None, 1) or [""]
                    if not rest or (len(words) >= MOST_WORDS and word.lower() not in wanted):
                        continue
                    numbers = rest[0].split()
                    is_header = not rows and len(numbers) == 1 and word.isdecimal()
                    if is_header or (rows and len(numbers) > len(rows[0])):  # or a phrase, which no token is
                        continue
                    with np.errstate(over="ignore"):
                        row = np.array(numbers, float).astype(np.float16)
                    if not np.isfinite(row).all() or (rows and len(row) < len(rows[0])):
                        raise ValueError
                    words.append(word)
                    rows.append(row)
        except (OSError, EOFError) as error:
            raise WrapindError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
        except ValueError:
            raise WrapindError(
                f"{path}, line {number or 1}: not a word and its numbers; give a UTF-8 text file in which "
                "each line has a word and as many numbers as the others"
            ) from None
        tokens = Tokens(words)
        whole = np.flatnonzero(tokens.lengths[tokens.document] == 1)
        if not len(whole):
            raise WrapindError(f"{path} holds no word vectors; each line needs a word and its numbers")
        keys, firsts = np.unique(tokens.lower[tokens.word[whole]], return_index=True)
        return cls(keys, torch.as_tensor(np.stack([rows[n] for n in tokens.document[whole][firsts]])))
