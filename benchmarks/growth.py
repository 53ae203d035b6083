"""How the time and memory of `wrapind induce` grow with ten times the labelled or unlabelled pages.

    python benchmarks/growth.py CORPUS [--sites detail/books-toscrape]

Each run is a process of its own, start-up included.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus


def induce(labelled, unlabelled):
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        labels = Path(scratch, "labels.jsonl")
        labels.write_text("".join(json.dumps(line) + "\n" for line in corpus.labels(labelled)))
        pages = [line["page"] for line in unlabelled]
        command = [sys.executable, "-m", "wrapind", "induce", labels, *pages, "-o", Path(scratch, "w.yaml")]
        _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        sys.exit("induce failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument(
        "--sites", nargs="+", default=["detail/books-toscrape", "detail/itch-io", "list/books-toscrape"]
    )
    given = parser.parse_args()
    for name in given.sites:
        lines = corpus.truth(corpus.site(given.corpus, *name.split("/")))
        few = min(3, len(lines) // 10)
        runs = {
            "labelled": (induce(lines[:few], []), induce(lines[: 10 * few], [])),
            "unlabelled": (induce(lines[:1], lines[-few:]), induce(lines[:1], lines[-10 * few :])),
        }
        for kind, (small, large) in runs.items():
            print(
                f"{name:24} {few} to {10 * few} {kind:10}: time {large[0] / small[0]:.1f} times "
                f"({small[0]:.1f} s), memory {large[1] / small[1]:.1f} times ({small[1]:.0f} MB)"
            )


if __name__ == "__main__":
    main()
