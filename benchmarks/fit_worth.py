"""Fits how likely a person is to want a column, by which `discover` chooses, and writes the weights.

    python benchmarks/fit_worth.py CORPUS [--dry-run]

A column counts as wanted where it gives a labelled field. The figure is how many of those are among the
40 columns that are chosen, before rules are learned for them: as fitted, and with the site left out.
"""

import gc
import operator

import corpus
import fitting
import numpy as np
from labelled_columns import Site
from scipy import sparse

from wrapind.discovery import worth
from wrapind.discovery.choosing import best_columns

PAGES = 10
COLUMNS = 40
FOLDS = 10


def questions(name, site, names):
    """Is it wanted, for each column. Those that give the same field share its weight."""
    appraisal = worth.Appraisal(site.reading)
    columns = [column for column in site.reading.columns if appraisal.is_data(column)]
    gives = np.array([site.f1(field, columns, operator.eq) >= 0.9 for field in site.fields])
    shares = (gives / np.sqrt(np.maximum(gives.sum(axis=1, keepdims=True), 1))).max(axis=0)
    for column, share in zip(columns, shares):
        features = {
            names.setdefault(key, len(names)): amount for key, amount in appraisal.features(column).items()
        }
        yield features, np.array([share > 0, share == 0]), name, share or 1.0


def found(site, weights):
    chosen = best_columns(site.reading, COLUMNS, weights)
    return sum(site.f1(field, chosen, operator.eq).max(initial=0) >= 0.9 for field in site.fields)


def measure(sites):
    """The weights, and the fields found: with them, and with those fitted without each site's publisher."""
    groups = {
        name: name.removeprefix("swde-").split("-")[name.startswith(("wien", "clustvx", "exalg"))]
        for _, name in sites
    }
    names = {}
    rows = [row for (_, name), site in sites.items() for row in questions(groups[name], site, names)]
    asked = [
        fitting.Question(
            sparse.csr_array(
                (list(map(float, row.values())), list(row), [0, len(row), len(row)]), (2, len(names))
            ),
            *rest,
        )
        for row, *rest in rows
    ]
    weights = fitting.fit(asked, list(names))
    without = fitting.left_out(asked, list(names), FOLDS)
    fitted = sum(found(site, weights) for site in sites.values())
    return weights, fitted, sum(found(site, without[groups[name]]) for (_, name), site in sites.items())


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--dry-run", action="store_true", help="write no weights")
    args = parser.parse_args()
    gc.disable()
    sites = {
        (kind, folder.name): Site(corpus.truth(folder)[:PAGES], kind == "list")
        for kind in ("detail", "list")
        for folder in corpus.sites(args.corpus, kind)
    }
    sites = {key: site for key, site in sites.items() if site.fields}
    weights, fitted, unseen = measure(sites)
    total = sum(len(site.fields) for site in sites.values())
    print(f"of {total} labelled fields, {fitted} are chosen as fitted, and {unseen} with the site left out")
    if not args.dry_run:
        fitting.save(weights, worth.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
