"""What the `fit*.py` scripts share: L-BFGS near priors, and a softmax over options with named features.

The weights go into a JSON file of names and numbers, beside the module that reads them.
"""

import json
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse


class Question(NamedTuple):
    """Some options, of which one or more are right. A row of zeros is the option "none of these"."""

    features: sparse.csr_array
    """A row for each option, and a column for each name."""
    right: np.ndarray
    group: str
    """Its site or family, which is left out as a whole."""
    weight: float = 1.0


def least(loss, prior, pull, start=None, **settings):
    """The weights of least loss, held to the prior by `pull`. `loss` gives its value and its gradient."""

    def pulled(weights):
        (value, slope), drift = loss(weights), weights - prior
        return value + pull * drift @ drift / 2, slope + pull * drift

    return optimize.minimize(
        pulled, prior if start is None else start, jac=True, method="L-BFGS-B", **settings
    ).x


def fit(questions, names, priors=None, strength=1.0, start=None):
    """The weights under which the right options are likeliest.

    `strength` holds them to their priors, and one that has a prior keeps its sign.
    """
    features = sparse.vstack([question.features for question in questions], format="csr", dtype=float)
    right = np.concatenate([question.right for question in questions])
    sizes = np.array([len(question.right) for question in questions])
    counts = np.array([question.weight for question in questions])
    firsts, owners = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    prior, first = (np.array([(w or {}).get(name, 0.0) for name in names]) for w in (priors, start or priors))

    def softmax(scores):
        tops = np.maximum.reduceat(scores, firsts)
        odds = np.exp(scores - tops[owners])
        totals = np.add.reduceat(odds, firsts)
        return tops + np.log(totals), odds / totals[owners]

    def loss(weights):
        scores = features @ weights
        (whole, chances), (part, wanted) = softmax(scores), softmax(np.where(right, scores, -1e4))
        return counts @ (whole - part), features.T @ ((chances - wanted) * counts[owners])

    bounds = optimize.Bounds(np.where(prior > 0, 0, -np.inf), np.where(prior < 0, 0, np.inf))
    best = least(loss, prior, strength, first, bounds=bounds, options={"ftol": 1e-6, "maxcor": 30})
    return dict(zip(names, best.tolist()))


def left_out(questions, names, folds=None, **options):
    """For each group, weights that were fitted without it. With `folds`, several groups share a fit."""
    groups = sorted({question.group for question in questions})
    weights = {}
    for fold in (groups[start :: folds or len(groups)] for start in range(folds or len(groups))):
        rest = [question for question in questions if question.group not in fold]
        weights |= dict.fromkeys(fold, fit(rest, names, **options))
    return weights


def save(weights, path):
    rounded = {name: round(weight, 2) + 0.0 for name, weight in sorted(weights.items())}
    path.write_text(json.dumps(rounded, indent=0, ensure_ascii=False) + "\n", "utf-8")
