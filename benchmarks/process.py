"""Whole processes side by side on one core: `wrapind extract` beside a selectolax script, and start-up.

    python benchmarks/process.py CORPUS [--files 20000] [--sites spoj itch-io] [--cpu-time]

CORPUS holds detail/SITE.tar.xz or detail/SITE/, each with pages/ and truth.jsonl. Each wrapper is learned
from three pages. The script runs as usually written, and tuned to keep its heap between pages. The rows of
all three programs are checked against the truth.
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
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, median

import corpus

WRAPIND = [str(Path(sys.executable).with_name("wrapind"))]
LABELLED_PAGES = 3
START_UP_RUNS = 15

# The script that an expert would write: the fastest parser, a few selectors, one pass over the folder.
PEER = """
import json, os, re, sys
from selectolax.lexbor import LexborHTMLParser

def text(node):
    return " ".join(node.text().split()) if node else None

def texts(nodes):
    return json.dumps([text(node) for node in nodes], ensure_ascii=False) if nodes else None

def fields(tree):
{body}

folder, output, names = sys.argv[1], sys.argv[2], ["_page", *sys.argv[3:]]

def rows():
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        with open(path, "rb", buffering=0) as file:
            yield (path, *fields(LexborHTMLParser(file.read())))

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
# Few would think of this, but wrapind does it, and on large pages it halves the script's time.
KEEP_HEAP = "bytes(16 * 2**20)  # glibc now keeps freed memory, and does not fault it in again for each page"
SITES = {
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


def learn_site(folder, name, scratch, fields=None):
    """(wrapper file, truth) of a detail site."""
    truth = corpus.labels(corpus.truth(corpus.site(folder, "detail", name)), fields)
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
    right = 0
    for row in rows:
        record = truth[int(Path(row["_page"]).stem) % len(truth)]["records"][0]
        for field in fields:
            cell, wanted = row[field] or None, record[field] or None
            right += (json.loads(cell) if cell and isinstance(wanted, list) else cell) == wanted
    return right / (count * len(fields))


def compare_site(name, options, scratch):
    fields, body = SITES[name][0].split(), SITES[name][1]
    wrapper, truth = learn_site(options.corpus, name, scratch, fields)
    (peer := scratch / "peer.py").write_text(PEER.format(body=body))
    (tuned := scratch / "tuned.py").write_text(KEEP_HEAP + peer.read_text())
    (folder := scratch / "copies").mkdir()
    for number in range(options.files):
        shutil.copyfile(truth[number % len(truth)]["page"], folder / f"{number:07}.html")
    os.sync()
    ratios = {}
    for suffix in (".csv", ".db"):
        output, times, shares = scratch / f"out{suffix}", {}, {}
        commands = {
            "wrapind": [*WRAPIND, "extract", wrapper, folder, "-o", output, "--jobs", "1"],
            "selectolax": [sys.executable, peer, folder, output, *fields],
            "tuned selectolax": [sys.executable, tuned, folder, output, *fields],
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
    wrapper, truth = learn_site(options.corpus, options.sites[0], scratch)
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
    parser.add_argument("--sites", nargs="+", choices=SITES, default=list(SITES))
    parser.add_argument("--runs", type=int, default=1, help="the best of this many counts")
    parser.add_argument(
        "--cpu-time", action="store_true", help="not the time on the wall: for a busy machine"
    )
    options = parser.parse_args()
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
