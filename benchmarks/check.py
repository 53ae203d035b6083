"""How often `check` is quiet where a wrapper is right, what it catches, and what it costs `extract`.

    python benchmarks/check.py CORPUS [--only TEXT] [--keep FOLDER]

CORPUS has `detail/SITE` and `list/SITE`, each with its pages and a `truth.jsonl` of complete labels. A
wrapper is learned from the first 3 pages (2 of a list site) with up to 12 more unlabelled, and checked on all
but the labelled ones. It is right at a value F1 of 0.95 or more. Then each pair of neighbouring fields is
made to read the other's values, which `check` should catch.
"""

import argparse
import time
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import mean, median

from discover import f1, read_truth
from msgspec.structs import replace

import wrapind
from wrapind.matching.health import Health, Monitor
from wrapind.pages.page import read_file

UNLABELLED = 12
TIMED_PAGES = 10_000


def learned(site, labelled, others, keep):
    path = keep and keep / f"{site.parent.name}_{site.name}.yaml"
    if path and path.exists():
        return wrapind.remember(wrapind.load(path), [row["page"] for row in labelled + others])
    labels = [{"page": str(row["page"]), "records": row["records"], "complete": True} for row in labelled]
    wrapper = wrapind.induce(labels, [row["page"] for row in others], classifier=False)
    if path:
        wrapper.save(path)
    return wrapper


def swaps_caught(wrapper, pages):
    fields, caught = wrapper.spec.fields, []
    for one, other in pairwise(fields):
        swapped = replace(wrapper.spec, fields=fields | {one: fields[other], other: fields[one]})
        caught.append(not wrapind.check(wrapind.Wrapper(swapped, wrapper.weights), pages).fits)
    return caught


def overhead(wrapper, pages):
    """The tally's share of the matching time, over a run of `TIMED_PAGES`."""
    started = time.process_time()
    outcomes = [(page, wrapper.examine(page)) for page in pages]
    matching = (time.process_time() - started) / len(pages) * TIMED_PAGES
    monitor, health = Monitor(wrapper.spec, wrapper.weights), Health()
    started = time.process_time()
    for page, outcome in islice(cycle(outcomes), TIMED_PAGES):
        if monitor.count(page, outcome, health):
            monitor.look(page, health)
    return (time.process_time() - started) / matching


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", default="", help="sites whose name holds this")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the wrappers between runs")
    args = parser.parse_args()
    quiet, singles, caught, costs = [], [], [], []
    for site in sorted([*args.corpus.glob("detail/*/"), *args.corpus.glob("list/*/")]):
        if args.only not in site.name:
            continue
        truth = read_truth(site)
        count = 3 if site.parent.name == "detail" else 2 if len(truth) > 3 else 1
        labelled, rest = truth[:count], truth[count:]
        wrapper = learned(site, labelled, rest[: min(len(rest) // 2, UNLABELLED)], args.keep)
        pages = [read_file(row["page"]) for row in rest]
        rows = [wrapper.extract(page) for page in pages]
        score = mean(f1(rest, rows, name, name) for name in wrapper.spec.fields)
        findings = wrapind.check(wrapper, pages).findings
        if findings or score < 0.95:
            said = [each[:2] for each in findings] or "quiet"
            print(f"{site.parent.name}/{site.name:30} F1 {score:.2f}  {said}", flush=True)
        if score >= 0.95:
            quiet.append(not findings)
            singles += [wrapind.check(wrapper, [page]).fits for page in pages[-5:]]
            caught += [] if findings else swaps_caught(wrapper, pages[-6:])
            costs.append(overhead(wrapper, pages[:10]))
    print(f"quiet on {sum(quiet)} of the {len(quiet)} sites where the wrapper is right ({mean(quiet):.1%})")
    print(f"quiet on {sum(singles)} of {len(singles)} single pages ({mean(singles):.1%})")
    print(f"caught {sum(caught)} of {len(caught)} swaps of two fields ({mean(caught):.1%})")
    print(f"the tally adds {median(costs):.1%} to matching at the median, and {max(costs):.1%} at most")


if __name__ == "__main__":
    main()
