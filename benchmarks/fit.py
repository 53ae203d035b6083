"""Fit the page learner's weights, and say how they do on sites that the fitting did not see.

    python benchmarks/fit.py CORPUS --write

First the features of single values and records are fitted to whether those are right, by logistic
regression. Then the features of options are, so that the option that does best on other pages costs least.
Both start from the priors and are held near them. Only the weights are kept, and no text of any site.
"""

import gc
import pickle
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import corpus
import decisions
import fitting
import numpy as np
from scipy import sparse
from scipy.special import expit

from wrapind.learning.costs import WEIGHTS_FILE
from wrapind.learning.features import PRIORS

NAMES = {name: index for index, name in enumerate(PRIORS)}
PRIOR = np.array(list(PRIORS.values()), float)
FOLDS = 5
FIND_PULL = 0.3
OPTION_PULL = 0.5
"""How hard a weight is held to its prior, in sites' worth of loss."""
SHARPNESS = 2
"""Of the soft choice that stands in for taking the cheapest option."""
NEEDLESS_RULE = 0.05
"""What a further rule must earn, so that wrappers stay short."""


def matrix(rows):
    entries = [(row, NAMES[name], amount) for row, terms in enumerate(rows) for name, amount in terms]
    row, column, amount = zip(*entries)
    return sparse.csr_array((np.array(amount, float), (row, column)), shape=(len(rows), len(NAMES)))


def fold_of(site):
    """Sites of one maker, such as `ca3_p` and `ca3_u` or all those of IMDb, stay together."""
    words = [
        word
        for word in re.split(r"[-_.]", site.partition("/")[2])
        if word not in ("wien", "clustvx", "exalg")
    ]
    return zlib.crc32(words[-1 if words[0] == "swde" else 0].encode()) % FOLDS


class Table:
    """All decisions as arrays."""

    def __init__(self, found):
        self.decisions = found
        counts = Counter(decision.site for decision in found)
        self.share = np.array([1 / counts[decision.site] for decision in found])
        self.fold = np.array([fold_of(decision.site) for decision in found])
        options = [option for decision in found for option in decision.options]
        self.owner = np.repeat(range(len(found)), [len(decision.options) for decision in found])
        self.starts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        self.own = matrix([terms for terms, *_ in options])
        self.f1 = np.array([option[3] for option in options])
        self.best = np.maximum.reduceat(self.f1, self.starts)
        self.kind = np.array([decision.kind for decision in found])[self.owner]
        finds = [find for decision in found for find in decision.finds]
        self.finds = matrix([terms for terms, _ in finds])
        self.is_right = np.array([np.nan if is_right is None else is_right for _, is_right in finds])
        sizes = [len(decision.finds) for decision in found]
        self.find_owner = np.repeat(range(len(found)), sizes)
        offsets = np.cumsum([0, *sizes])[self.owner]
        lengths = [len(option[1]) for option in options]
        columns = np.concatenate(
            [np.array(option[1], int) + offset for option, offset in zip(options, offsets)]
        )
        scales = np.repeat([option[2] for option in options], lengths)
        self.members = sparse.csr_array(
            (scales, columns, np.cumsum([0, *lengths])), (len(options), len(finds))
        )

    def features(self, weights):
        """Each option's own features, and how many right and wrong finds it is expected to have."""
        right = expit(-(self.finds @ weights))
        total = self.own
        for kind in ("values", "records"):
            for name, chances in ((f"right {kind}", right), (f"wrong {kind}", 1 - right)):
                rows = np.flatnonzero(self.kind == kind)
                places = (rows, np.full(len(rows), NAMES[name]))
                total = total + sparse.csr_array(((self.members @ chances)[rows], places), self.own.shape)
        return total

    def chosen(self, weights):
        """The F1 of each decision's cheapest option."""
        order = np.lexsort((self.features(weights) @ weights, self.owner))
        return self.f1[order[self.starts]]

    def fit(self, used):
        share = self.share * used
        sizes = np.bincount(self.find_owner, minlength=len(share))
        counts = (share / np.sqrt(np.maximum(sizes, 1)))[self.find_owner] * ~np.isnan(self.is_right)
        is_wrong = 1 - np.nan_to_num(self.is_right)

        def of_finds(weights):
            costs = self.finds @ weights
            return counts @ (np.logaddexp(0, costs) - is_wrong * costs), self.finds.T @ (
                counts * (expit(costs) - is_wrong)
            )

        weights = fitting.least(of_finds, PRIOR, FIND_PULL)
        features = self.features(weights)
        spare = self.own[:, [NAMES["spare rule"], NAMES["rule for the blanks"]]].sum(axis=1)
        merit = 1 - np.sqrt(self.best[self.owner] - self.f1)  # the root makes small losses count
        merit = np.maximum(merit - NEEDLESS_RULE * spare, 0)

        def of_options(weights):
            costs = SHARPNESS * (features @ weights)
            odds = np.exp(np.minimum.reduceat(costs, self.starts)[self.owner] - costs)
            chance = odds / np.add.reduceat(odds, self.starts)[self.owner]
            success = np.add.reduceat(chance * merit, self.starts)
            floored = success + 0.3  # some truths are wrong, or out of any feature's reach
            slope = chance * (merit - success[self.owner]) * (share / floored)[self.owner]
            return -share @ np.log(floored), SHARPNESS * (features.T @ slope)

        return fitting.least(of_options, weights, OPTION_PULL)


def gather(root, only):
    found = []
    gc.disable()
    for name, folder in decisions.sites(root, only):
        found += decisions.of_site(name, folder)
        gc.collect(0)
    return found


def report(table, columns):
    groups = defaultdict(lambda: defaultdict(list))
    for index, decision in enumerate(table.decisions):
        for group in (decision.site.partition("/")[0], "all"):
            groups[decision.kind, group][decision.site].append(index)
    print(
        f"{'mean F1 of the chosen option':28}{'sites':>6}{'choices':>8}", *(f"{name:>9}" for name in columns)
    )
    for (kind, group), sites in sorted(groups.items()):
        means = (np.mean([f1[indexes].mean() for indexes in sites.values()]) for f1 in columns.values())
        print(
            f"{kind:9}{group:19}{len(sites):6}{sum(map(len, sites.values())):8}",
            *(f"{m:9.4f}" for m in means),
        )


def save(weights, path):
    """Only those that have left their priors."""
    fitting.save(
        {n: float(weights[i]) for n, i in NAMES.items() if abs(weights[i] - PRIOR[i]) >= 0.005}, path
    )


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--only", default="", help="sites whose name holds this")
    parser.add_argument("--cache", type=Path, help="keep the decisions in this file, and reuse them")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    parser.add_argument("--folds", type=Path, help="write the weights of each fold into this folder")
    args = parser.parse_args()
    if args.cache and args.cache.exists():
        found = pickle.loads(args.cache.read_bytes())
    else:
        found = gather(args.corpus, args.only)
        if args.cache:
            args.cache.write_bytes(pickle.dumps(found))
    found = [decision for decision in found if any(option[3] for option in decision.options)]
    # People label the first rows, so other tasks would mislead on what comes before those.
    found = [decision for decision in found if (decision.task, decision.kind) != ("later rows", "records")]
    table = Table(found)
    weights, left_out = table.fit(True), np.zeros(len(found))
    for fold in range(FOLDS):
        others = table.fit(table.fold != fold)
        left_out += table.chosen(others) * (table.fold == fold)
        if args.folds:
            save(others, args.folds / f"{fold}.json")
    columns = {"priors": table.chosen(PRIOR), "left out": left_out, "fitted": table.chosen(weights)}
    report(table, columns | {"best": table.best})
    if args.write:
        save(weights, WEIGHTS_FILE)


if __name__ == "__main__":
    main()
