"""Pronouns on GAP's test set; with --fit, first fit the shipped weights to its development set.

python benchmarks/text_pronouns.py CORPUS [--neural] [--fit]

The resolver is given the text and the pronoun, but not GAP's two candidates. A candidate counts as chosen if
it overlaps a mention of the name that is chosen. F1 is over both candidates, as in GAP's own scorer.
"""

import csv
from pathlib import Path

import numpy as np
from corpus import arguments, site

from wrapind.text.arrays import pack, starts_of
from wrapind.text.evidence import Evidence
from wrapind.text.grammar import parser
from wrapind.text.language import pronouns
from wrapind.text.taggers.linear import Design, minimize

PIPELINE = "en_core_web_sm"
PENALTY, HEAD_PENALTY = 4.0, 40.0


def cases(path):
    """The parsed text, the pronoun's word, and for each candidate: the names that it is, and its truth."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row, words in zip(rows, parser(PIPELINE, entities=True)([row["Text"] for row in rows])):
        discourse = pronouns.Discourse(row["Text"], words)
        pronoun = next(
            (
                n
                for n, word in enumerate(words)
                if (word.start, discourse.spelled(n)) == (int(row["Pronoun-offset"]), row["Pronoun"])
            ),
            None,
        )
        candidates = []
        for side in "AB":
            start, places = int(row[f"{side}-offset"]), map(discourse.place, discourse.names)
            names = {
                name
                for name, (a, b) in zip(discourse.fullest, places)
                if a < start + len(row[side]) and start < b
            }
            candidates.append((names, row[f"{side}-coref"] == "TRUE"))
        yield discourse, pronoun, candidates


def fit(labelled, method):
    """The likelihood of any mention of the right name; where neither candidate is right, of anything else."""
    features, right, attended = [], [], []
    for discourse, pronoun, candidates in labelled:
        if pronoun is None or not discourse.nearby(pronoun):
            continue
        names = [*(discourse.fullest[n] for n in discourse.nearby(pronoun)), None]
        wanted = [own for own, is_true in candidates if is_true]
        fits = [
            name in wanted[0] if wanted else name not in candidates[0][0] | candidates[1][0] for name in names
        ]
        if any(fits):
            features.append(discourse.described(pronoun))
            right += fits
            heads = discourse.attended(pronoun) if method == "neural" else np.zeros((len(names) - 1, 0))
            attended.append(np.pad(heads, ((0, 1), (0, 0))))
    evidence, right, attended = Evidence.of_strings(features, 0), np.array(right), np.vstack(attended)
    design = Design(evidence, right[:, None] * 1.0, common=1)
    count, starts = len(design.cells), starts_of(evidence.lengths)

    def objective(parameters):
        scores = design.scores(parameters[:count])[:, 0] + attended @ parameters[count:]
        loss = pull = 0
        for sign, own in ((1, scores), (-1, np.where(right, scores, -np.inf))):
            totals = np.logaddexp.reduceat(own, starts)
            loss, pull = loss + sign * totals.sum(), pull + sign * np.exp(own - totals[evidence.sequence])
        return loss, np.append(design.totals(pull[:, None]), pull @ attended)

    curvature = 0.1 * np.append(design.totals(right[:, None] * 1.0), right @ attended**2)
    penalty = np.repeat([PENALTY, HEAD_PENALTY], [count, attended.shape[1]])
    best = minimize(objective, curvature, penalty, 200, tolerance=1e-5)
    return pronouns.Model(design.linear(best[:count]), best[count:])


def score(labelled, method, model=None):
    right = total = 0
    for discourse, pronoun, candidates in labelled:
        name = None if pronoun is None else discourse.person(pronoun, method, model)
        for names, is_true in candidates:
            right, total = right + (is_true and name in names), total + is_true + (name in names)
    return 2 * right / total


if __name__ == "__main__":
    options = arguments(__doc__)
    options.add_argument("--fit", action="store_true")
    options.add_argument("--neural", action="store_true")
    given = options.parse_args()
    folder, method = site(given.corpus, "language", "gap"), "neural" if given.neural else "plain"
    if given.fit:
        linear, heads = fit(cases(folder / "development.tsv"), method)
        path = Path(pronouns.__file__).with_name(f"pronouns-{method}.npz")
        path.write_bytes(pack(heads=heads, **linear.to_arrays()))
    print(f"{method}: F1 {score(cases(folder / 'test.tsv'), method):.3f}")
