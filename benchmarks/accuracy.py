"""F1 per site on the pages that were not labelled, for each method named.

    python benchmarks/accuracy.py CORPUS [--method lr --method auto] [--no-classifier] [--only TEXT]

It judges as `wrapind evaluate` does, so only the truth's first spelling of a value counts.
"""

from statistics import mean

import corpus

import wrapind


def measure(kind, site, options):
    """The mean of the fields' F1, and the F1 of whole records."""
    lines = corpus.truth(site)
    try:
        wrapper, rest = corpus.learn(kind, lines, **options)
    except wrapind.WrapindError:
        return 0.0, 0.0
    result = wrapind.evaluate(wrapper, corpus.labels(rest, list(wrapper.spec.fields)))
    return mean(s.f1 for s in result.fields.values() if s.f1 is not None), result.records.f1 or 0.0


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--method", action="append")
    parser.add_argument("--no-classifier", action="store_true")
    parser.add_argument("--only", default="", help="sites whose name holds this")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth site")
    given = parser.parse_args()
    for method in given.method or ["auto"]:
        for kind in ("detail", "list"):
            scores = []
            for site in list(corpus.sites(given.corpus, kind, given.only))[:: given.every]:
                scores.append(measure(kind, site, {"method": method, "classifier": not given.no_classifier}))
                print(f"  {site.name:32} values {scores[-1][0]:.3f}  records {scores[-1][1]:.3f}", flush=True)
            if scores:
                values, records = map(mean, zip(*scores))
                print(f"{method}, {len(scores)} {kind} sites: values {values:.3f}  records {records:.3f}")


if __name__ == "__main__":
    main()
