"""Semantic roles on the Universal Propositions' English test set; with --fit, first fit the shipped weights.

python benchmarks/text_roles.py CORPUS [--fit]

The text is raw. An argument is right if its verb, its role and its head word are; the verbs are those that
the set tags as VERB and gives a frame. Only the development set is fitted to.
"""

from collections import Counter
from pathlib import Path

import numpy as np
from corpus import arguments, site

from wrapind.rules.text import ARGUMENTS
from wrapind.text.arrays import pack
from wrapind.text.evidence import Evidence
from wrapind.text.grammar import parser
from wrapind.text.language import roles
from wrapind.text.taggers.linear import Design, regress

PIPELINE = "en_core_web_sm"
NAMES = dict(zip(("ARG0", "ARG1", "ARG2", "ARGM-TMP", "ARGM-LOC"), ARGUMENTS))
PENALTY = 0.5


def sentences(path):
    """Each text, with {start of a verb: {start of an argument's head: role}}.

    The set takes a name's first word as its head and spaCy its last, so each word of a name counts as that.
    """
    for block in path.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdecimal()]
        text, starts = "", []
        for row in rows:
            starts.append(len(text))
            text += row[1] + " " * ("SpaceAfter=No" not in row[9])
        heads = {start: starts[int(row[6]) - 1] for start, row in zip(starts, rows) if row[7] == "flat"}
        predicates = [n for n, row in enumerate(rows) if row[10:] and row[10] not in ("_", "")]
        verbs = {
            starts[n]: {start: NAMES[row[column]] for start, row in zip(starts, rows) if row[column] in NAMES}
            for column, n in enumerate(predicates, 11)
            if rows[n][3] == "VERB"
        }
        if verbs:
            yield text, verbs, heads


def fit(labelled):
    features, targets = [], []
    for (_, verbs, heads), words in zip(labelled, parser(PIPELINE)([text for text, _, _ in labelled])):
        for candidate in roles.Tree(words).candidates():
            if (truth := verbs.get(words[candidate.verb].start)) is not None:
                start = words[candidate.head].start
                features.append(candidate.features)
                targets.append([truth.get(heads.get(start, start)) == role for role in ARGUMENTS])
    targets = np.array(targets, np.float32)
    design = Design(Evidence.of_strings([features], 0), targets, common=1)
    return design.linear(regress(design, targets, np.ones_like(targets), PENALTY), least=0.03)


def scores(labelled, classifier=None):
    right, total = Counter(), Counter()
    for (_, verbs, heads), words in zip(labelled, parser(PIPELINE)([text for text, _, _ in labelled])):
        want = {(verb, head, role) for verb, own in verbs.items() for head, role in own.items()}
        got = {
            (verb.start, heads.get(words[one.head].start, words[one.head].start), one.role)
            for verb, own in roles.propositions(words, classifier)
            for one in own
            if verb.start in verbs
        }
        right.update(name for *_, role in want & got for name in (role, "all"))
        total.update(name for *_, role in (*want, *got) for name in (role, "all"))
    return ", ".join(f"{name} {2 * right[name] / total[name]:.3f}" for name in ("all", *ARGUMENTS))


if __name__ == "__main__":
    options = arguments(__doc__)
    options.add_argument("--fit", action="store_true")
    given = options.parse_args()
    folder = site(given.corpus, "language", "up-english-ewt")
    if given.fit:
        weights = fit(list(sentences(folder / "dev.conllu")))
        Path(roles.__file__).with_suffix(".npz").write_bytes(pack(**weights.to_arrays()))
    print("labelled F1:", scores(list(sentences(folder / "test.conllu"))))
