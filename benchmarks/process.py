"""Whole processes side by side on one core: `wrapind extract` beside a hand-written script, and start-up.

    python benchmarks/process.py CORPUS [--kind list] [--files 20000] [--sites spoj itch-io] [--cpu-time]

The script is on frostwork for lists, and on selectolax for detail pages.
That one runs as usually written, and tuned to keep its heap between pages. Each wrapper is learned from three
pages. The rows of all the programs are checked against the truth.
"""

import compileall
import csv
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, median

import corpus
from peers import FROSTWORK_SELECTORS

WRAPIND = [str(Path(sys.executable).with_name("wrapind"))]
LABELLED_PAGES = 3
START_UP_RUNS = 15

# The scripts that an expert would write: the fastest parser, a few selectors, one pass over the folder.
SELECTOLAX = """
from selectolax.lexbor import LexborHTMLParser

def text(node):
    return " ".join(node.text().split()) if node else None

def texts(nodes):
    return json.dumps([text(node) for node in nodes], ensure_ascii=False) if nodes else None

def fields(tree):
{body}

def rows_of(path, content):
    return [(path, *fields(LexborHTMLParser(content)))]
"""
FROSTWORK = """
import frostwork

schema = frostwork.Page().many("rows", {0!r}, {1!r})
as_json = json.JSONEncoder(ensure_ascii=False).encode

def text(value):
    return " ".join(value.split()) if value else None

def texts(values):
    return as_json([text(value) for value in values]) if values else None

def rows_of(path, content):
    return [(path, {2}) for row in schema.extract(content).value("rows")]
"""
SCRIPT = """
import json, os, sys
{rows_of}
folder, output, names = sys.argv[1], sys.argv[2], ["_page", *sys.argv[3:]]

def rows():
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        with open(path, "rb", buffering=0) as file:
            yield from rows_of(path, file.read())

if output.endswith(".csv"):
    import csv
    with open(output, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(names)
        writer.writerows(rows())
else:
    import sqlite3
    with sqlite3.connect(output) as database:
        database.execute(f"CREATE TABLE site ({{', '.join(names)}})")
        database.executemany(f"INSERT INTO site VALUES ({{', '.join('?' * len(names))}})", rows())
"""
# Few would think of this, but on large pages it halves the script's time.
KEEP_HEAP = "bytes(16 * 2**20)  # glibc now keeps freed memory, and does not fault it in again for each page"
DETAIL_SITES = {
    "books-toscrape": (
        "title price upc category description",
        """
    cells = tree.css("table.table td")
    return (text(tree.css_first("h1")), text(cells[2]), text(cells[0]), text(tree.css(".breadcrumb a")[2]),
            text(tree.css_first("#product_description + p")))""",
    ),
    "spoj": (
        "code title date time_limit resource tags",
        """
    code, _, title = text(tree.css_first("#problem-name")).partition(" - ")
    meta = {row.first_child.text(): row for row in tree.css("#problem-meta tr")}
    cell = lambda label: text(meta[label].css("td")[1]) if label in meta else None
    tags = texts(tree.css(".problem-tag"))
    return code, title, cell("Date:"), cell("Time limit:"), cell("Resource:"), tags""",
    ),
    "itch-io": (
        "title status platforms genres tags",
        """
    info = {row.first_child.text(): row.last_child for row in tree.css(".game_info_panel_widget tr")}
    links = lambda label: texts(info[label].css("a")) if label in info else None
    return (text(tree.css_first("h1.game_title")), text(info.get("Status")), links("Platforms"),
            links("Genre"), links("Tags"))""",
    ),
    "imdb-2014": (
        "title year directors genres countries",
        """
    heading = tree.css_first("h1")
    info = {label.text().strip().rstrip("s:"): label.parent for label in tree.css(".info > h5")}
    links = lambda label, kind: texts(info[label].css(f"a[href*='{kind}']")) if label in info else None
    return (heading.text(deep=False).strip(), text(heading.css_first("a[href^='/year/']")),
            links("Director", "/name/"), links("Genre", "/Genres/"), links("Country", "/country/"))""",
    ),
}


def learn_site(folder, name, scratch, fields=None, kind="detail"):
    """(wrapper file, truth) of a site."""
    truth = corpus.labels(corpus.truth(corpus.site(folder, kind, name)), fields)
    labels, wrapper = scratch / "labels.jsonl", scratch / "site.yaml"
    labels.write_text("".join(json.dumps(line) + "\n" for line in truth[:LABELLED_PAGES]))
    seconds([*WRAPIND, "induce", labels, *(line["page"] for line in truth[LABELLED_PAGES:50]), "-o", wrapper])
    return wrapper, truth


def cpu_time_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command, clock=time.perf_counter):
    started = clock()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return clock() - started


def share_right(output, truth, fields, count):
    """The share of all cells that hold the true value."""
    if output.suffix == ".csv":
        with output.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    else:
        with closing(sqlite3.connect(output)) as database:
            database.row_factory = sqlite3.Row
            rows = database.execute("SELECT * FROM site").fetchall()
    right, seen = 0, Counter()
    for row in rows:
        records = truth[int(Path(row["_page"]).stem) % len(truth)]["records"]
        for record in records[seen[row["_page"]] :][:1]:
            for field in fields:
                cell, wanted = row[field] or None, record[field] or None
                right += (json.loads(cell) if cell and isinstance(wanted, list) else cell) == wanted
        seen[row["_page"]] += 1
    return right / (len(fields) * sum(len(truth[number % len(truth)]["records"]) for number in range(count)))


def scripts_for(kind, name):
    """The fields, and each peer's script."""
    if kind == "detail":
        script = SCRIPT.format(rows_of=SELECTOLAX.format(body=DETAIL_SITES[name][1]))
        return DETAIL_SITES[name][0].split(), {"selectolax": script, "tuned selectolax": KEEP_HEAP + script}
    records, fields = FROSTWORK_SELECTORS["list", name]
    cells = (
        f"{'' if '::attr' in rule else 'texts' if 'all' in rule[1:] else 'text'}(row[{field!r}])"
        for field, rule in fields.items()
    )
    return list(fields), {
        "frostwork": SCRIPT.format(rows_of=FROSTWORK.format(records, fields, ", ".join(cells)))
    }


def compare_site(name, options, scratch):
    fields, scripts = scripts_for(options.kind, name)
    wrapper, truth = learn_site(options.corpus, name, scratch, fields, options.kind)
    (folder := scratch / "copies").mkdir()
    for number in range(options.files):
        shutil.copyfile(truth[number % len(truth)]["page"], folder / f"{number:07}.html")
    os.sync()
    ratios = {}
    for suffix in (".csv", ".db"):
        output, times, shares = scratch / f"out{suffix}", {}, {}
        commands = {
            "wrapind": [*WRAPIND, "extract", wrapper, folder, "-o", output, "--jobs", "1"],
            **{
                peer: [sys.executable, "-c", script, folder, output, *fields]
                for peer, script in scripts.items()
            },
        }
        for _ in range(options.runs):
            for program, command in commands.items():
                output.unlink(missing_ok=True)
                times[program] = min(seconds(command, options.clock), times.get(program, float("inf")))
                shares[program] = share_right(output, truth, fields, options.files)
        for program, taken in times.items():
            line = f"{name:15} {suffix:4} {program:16} {taken:6.2f} s, {shares[program]:6.1%} right"
            if program != "wrapind":
                ratios[suffix, program] = ratio = taken / times["wrapind"]
                line += f"; wrapind is {ratio:.2f} times as fast"
            print(line, flush=True)
    return ratios


def compare_start_up(options, scratch):
    wrapper, truth = learn_site(options.corpus, options.sites[0], scratch, kind=options.kind)
    commands = {
        "import bs4": [sys.executable, "-c", "import bs4"],
        "wrapind --help": [*WRAPIND, "--help"],
        "wrapind extract, one page": [*WRAPIND, "extract", wrapper, truth[0]["page"]],
        "the same to SQLite": [*WRAPIND, "extract", wrapper, truth[0]["page"], "-o", scratch / "one.db"],
    }
    runs = [[seconds(command, options.clock) for command in commands.values()] for _ in range(START_UP_RUNS)]
    times = list(map(median, zip(*runs)))
    for name, taken in zip(commands, times):
        print(f"{name:26} {taken * 1000:4.0f} ms  {taken / times[0]:.2f} times `import bs4`")


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--kind", choices=["detail", "list"], default="detail")
    parser.add_argument("--sites", nargs="+")
    parser.add_argument("--runs", type=int, default=1, help="the best of this many counts")
    parser.add_argument(
        "--cpu-time", action="store_true", help="not the time on the wall: for a busy machine"
    )
    options = parser.parse_args()
    options.sites = options.sites or list(
        [name for kind, name in FROSTWORK_SELECTORS if kind == "list"]
        if options.kind == "list"
        else DETAIL_SITES
    )
    options.clock = cpu_time_of_children if options.cpu_time else time.perf_counter
    # An installer does this, as it has for the peers; a checkout may be without it.
    compileall.compile_dir(Path(find_spec("wrapind").origin).parent, quiet=2)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    ratios = []
    for name in options.sites:
        with tempfile.TemporaryDirectory() as scratch:
            ratios.append(compare_site(name, options, Path(scratch)))
    for suffix, program in ratios[0]:
        mean = geometric_mean(site[suffix, program] for site in ratios)
        print(f"geometric mean, {suffix}: {mean:.2f} times as fast as {program}")
    with tempfile.TemporaryDirectory() as scratch:
        compare_start_up(options, Path(scratch))


if __name__ == "__main__":
    main()
