"""How many of the labelled fields `discover` finds without labels, and in how many columns.

    python benchmarks/discover.py CORPUS [--only TEXT] [--pages 10]

CORPUS has `detail/SITE` and `list/SITE`, each with its pages and a `truth.jsonl` of complete labels. It sees
the first pages of each site, and is scored on up to 40, the unseen ones too. A field is found when one column
matches it at a value F1 of 0.9 or more.
"""

import time
import unicodedata
from collections import Counter
from statistics import median

import corpus

import wrapind
from wrapind.matching.outcome import values_by_path

SCORED_PAGES = 40


def texts(value):
    items = value if isinstance(value, list) else [value]
    return tuple(unicodedata.normalize("NFC", " ".join(str(item).split())) for item in items if item)


def flattened(row):
    """A field of child records counts as the list of its values."""
    columns = {}
    for path, value in values_by_path([row]):
        columns.setdefault(path, []).append(value)
    return columns


def f1(truth, rows, field, column):
    want, got = Counter(), Counter()
    for number, (page, found) in enumerate(zip(truth, rows)):
        spellings = set(map(texts, page.get("also", {}).get(field, [])))
        want.update((number, text) for record in page["records"] for text in texts(record.get(field)))
        for values in (texts(row.get(column)) for row in found):
            got.update(
                (number, v) for v in (texts(page["records"][0][field]) if values in spellings else values)
            )
    return 2 * (want & got).total() / (want.total() + got.total() or 1)


def measure(site, shown):
    """Each labelled field's best F1, the number of columns, and the seconds of CPU."""
    truth = corpus.truth(site)[:SCORED_PAGES]
    fields = list(dict.fromkeys(name for page in truth for record in page["records"] for name in record))
    started = time.process_time()
    try:
        wrapper = wrapind.discover([page["page"] for page in truth[:shown]])
    except wrapind.WrapindError:
        return dict.fromkeys(fields, 0.0), 0, time.process_time() - started
    seconds = time.process_time() - started
    rows = [list(map(flattened, wrapper.extract(page["page"]))) for page in truth]
    columns = [path for path, field in wrapper.spec.paths.items() if not field.fields]
    return {f: max(f1(truth, rows, f, column) for column in columns) for f in fields}, len(columns), seconds


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--only", action="append", help="sites whose path holds this")
    parser.add_argument("--pages", type=int, default=10, help="how many pages of a site it sees")
    args = parser.parse_args()
    results = {"detail": [], "list": []}
    for kind, measured in results.items():
        for site in corpus.sites(args.corpus, kind):
            if any(text in f"{kind}/{site.name}" for text in args.only or [""]):
                scores, columns, seconds = measure(site, args.pages)
                measured.append((sum(s >= 0.9 for s in scores.values()), len(scores), columns, seconds))
                missed = " ".join(f"{name}={score:.2f}" for name, score in scores.items() if score < 0.9)
                print(f"{kind}/{site.name:30} {columns:3} columns {seconds:5.1f} s  {missed}", flush=True)
    for kind, measured in {**results, "all": results["detail"] + results["list"]}.items():
        if measured:
            found, fields, columns, seconds = zip(*measured)
            print(
                f"{kind}: {sum(found)} of {sum(fields)} fields ({sum(found) / sum(fields):.1%}); "
                f"median {median(columns)} columns, {median(seconds):.1f} s; slowest {max(seconds):.1f} s"
            )


if __name__ == "__main__":
    main()
