"""A million pages into SQLite: peak memory beside that for a tenth of them, and two cores beside one.

    python benchmarks/scale.py CORPUS [--pages 1000000] [--compared-pages 300000] [--site books-toscrape]

The pages are hard links to those of one detail site, all in one folder. Memory is that of the command and
its children together. The cores are compared on fewer pages, which keeps the whole to about five minutes.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import corpus
import psutil
from process import WRAPIND, cpu_time_of_children, learn_site

LINKS_A_FILE = 30_000  # file systems allow only so many
SAMPLE_SECONDS = 0.1


def add_pages(folder, originals, numbers):
    for number in numbers:
        round_, index = divmod(number, len(originals))
        first_copy = (round_ - round_ % LINKS_A_FILE) * len(originals) + index
        if first_copy == number:
            shutil.copyfile(originals[index], f"{folder}/{number:08}.html")
        else:
            os.link(f"{folder}/{first_copy:08}.html", f"{folder}/{number:08}.html")
    os.sync()


def measure(wrapper, folder, pages, cores):
    """(seconds, peak bytes, a checksum of the rows in their order) of one run."""
    output = folder.with_name("out.db")
    output.unlink(missing_ok=True)
    started, cpu_before, peak = time.perf_counter(), cpu_time_of_children(), 0
    run = psutil.Popen(
        [*WRAPIND, "extract", wrapper, folder, "-o", output, "--jobs", str(len(cores))],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in (run, *run.children())))
        time.sleep(SAMPLE_SECONDS)
    taken, cpu = time.perf_counter() - started, cpu_time_of_children() - cpu_before
    rows = checksum = 0
    with closing(sqlite3.connect(output)) as database:
        for *row, _run in database.execute("SELECT * FROM site"):
            rows, checksum = rows + 1, hash((checksum, *row))
    if rows != pages:
        sys.exit(f"{pages:,} pages gave {rows:,} rows")
    costs = f"{taken:6.1f} s, {cpu:6.1f} s of CPU, {peak / 2**20:4.0f} MB"
    print(f"{pages:9,} pages on {len(cores)} core(s): {costs}", flush=True)
    return taken, peak, checksum


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--compared-pages", type=int, help="by default, three tenths of --pages")
    parser.add_argument("--site", default="books-toscrape")
    options = parser.parse_args()
    cores, tenth = sorted(os.sched_getaffinity(0))[:2], options.pages // 10
    compared = options.compared_pages or 3 * tenth
    if len(cores) < 2 or not 0 < tenth <= compared <= options.pages:
        parser.error("it takes two cores, and --compared-pages between a tenth and all of --pages")
    with tempfile.TemporaryDirectory() as scratch:
        wrapper, truth = learn_site(options.corpus, options.site, Path(scratch))
        originals = [line["page"] for line in truth]
        (folder := Path(scratch, "links")).mkdir()
        add_pages(folder, originals, range(tenth))
        _, small_peak, _ = measure(wrapper, folder, tenth, cores)
        add_pages(folder, originals, range(tenth, compared))
        one_seconds, _, one_rows = measure(wrapper, folder, compared, cores[:1])
        two_seconds, peak, two_rows = measure(wrapper, folder, compared, cores)
        if compared < options.pages:
            add_pages(folder, originals, range(compared, options.pages))
            _, peak, _ = measure(wrapper, folder, options.pages, cores)
    if one_rows != two_rows:
        sys.exit("one core and two gave different rows")
    print(f"ten times the pages take {peak / small_peak:.2f} times the memory")
    print(f"two cores are {one_seconds / two_seconds:.2f} times as fast as one")


if __name__ == "__main__":
    main()
