"""How much slower `wrapind extract` is with a folder of 200 wrappers than with the one that the pages need.

    python benchmarks/folder.py CORPUS WRAPPERS [--pages 10000]

WRAPPERS holds a wrapper for each site, as `fit_matcher.py --wrappers` leaves them; copies of those of other
sites make up the 200. Each run is a process of its own on one core, start-up included.
"""

import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import corpus

COUNT = 200


def seconds(wrapper, pages, output):
    command = [sys.executable, "-m", "wrapind", "extract", wrapper, pages, "-j", "1", "-o", output]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        sys.exit("extract failed")
    return usage.ru_utime + usage.ru_stime


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("wrappers", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument(
        "--sites", nargs="+", default=["detail/books-toscrape", "detail/simkl", "detail/timus"]
    )
    args = parser.parse_args()
    for name in args.sites:
        own = args.wrappers / f"{name.replace('/', '--')}.yaml"
        others = [path for path in sorted(args.wrappers.glob("[dr]e*.yaml")) if path != own]
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "wrappers")).mkdir()
            (pages := Path(scratch, "pages")).mkdir()
            for number, path in enumerate([own, *islice(cycle(others), COUNT - 1)]):
                (folder / f"{number}.yaml").write_bytes(path.read_bytes())
            lines = corpus.truth(corpus.site(args.corpus, *name.split("/")))
            for number, line in enumerate(islice(cycle(lines), args.pages)):
                (pages / f"{number}.html").hardlink_to(line["page"])
            one, many = (
                seconds(each, pages, Path(scratch, f"{n}.csv")) for n, each in enumerate([own, folder])
            )
        print(f"{name:28} {many / one:.2f} times as long ({one:.2f} s with one wrapper)")


if __name__ == "__main__":
    main()
