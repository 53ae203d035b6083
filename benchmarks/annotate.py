"""How soon the annotator's preview follows a label, in Chromium, on pages of about 300 kB.

    python benchmarks/annotate.py CORPUS [--sizes 200 450] [--sites NAME...]

On the first page of each detail or list site of that size, the first record is labelled field by field,
and on a list the second record is then begun.
Each time runs from sending the label until the new predictions are drawn. CPU time is that of the server,
the learner and the browser together, and is the figure to go by on a busy machine.
"""

import os
import shutil
import statistics
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import corpus
import psutil
from playwright.sync_api import sync_playwright

import wrapind
from wrapind.annotator.launch import annotator
from wrapind.labels.pairing import extracted_cells
from wrapind.labels.reading import read_labels

LABEL = """async (action) => {
  const { dataset } = document.body;
  const drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (+dataset.revision > action.revision && dataset.learning !== "learn") resolve(observer.disconnect());
    });
    observer.observe(document.body, { attributes: true });
  });
  const start = performance.now();
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("action", { method: "POST", headers, body: JSON.stringify(action) });
  if (!response.ok) throw new Error((await response.json()).error);
  await drawn;
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def cpu_seconds(children):
    total = time.process_time()
    for child in children:
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:2])
    return total


def clicks(truth):
    """What a person would click. A wrapper learned from the truth knows the places."""
    rows = extracted_cells(wrapind.induce(truth[:3], classifier=False).examine(truth[0].page, spans=True))
    first = [(name, i, value) for name, values in rows[0].items() for i, value in enumerate(values[:2])]
    made = [
        {"field": name, "text": value.text, "at": value.at, "how": "add" if i else "set"}
        for name, i, value in first
        if value.at
    ]
    for click in made[1:]:
        click["rows"] = [["#0", *(f"@{each['at'][0]}" for each in made)]]
    for row in rows[1:2]:
        name, (value, *_) = next(iter(row.items()))
        made.append({"field": name, "text": value.text, "at": value.at})
    return made


def measure(browser, truth):
    """The seconds, and the CPU seconds, after each click."""
    planned = clicks(truth)
    with (
        tempfile.TemporaryDirectory() as scratch,
        annotator([each.page for each in truth], Path(scratch, "labels.jsonl")) as server,
        closing(browser.new_page()) as tab,
    ):
        tab.goto(server.url)
        tab.wait_for_selector("body[data-page]")
        for click in planned:
            time.sleep(2 if click is planned[0] else 0)  # a person looks at the page first
            project = server.sitting.project
            seen = {"tab": "", "page": 0, "revision": project.revision, "model": project.model_number}
            children = psutil.Process().children(recursive=True)
            before = cpu_seconds(children)
            yield tab.evaluate(LABEL, {"do": "give", **seen, **click}), cpu_seconds(children) - before


def report(name, times):
    figures = [pick(column) for column in zip(*times) for pick in (statistics.median, max)]
    print(f"{name:38}{len(times):7}" + "".join(f"{figure:11.2f}" for figure in figures), flush=True)


def chosen_sites(options):
    for kind in ("detail", "list"):
        for name in options.sites or [""]:
            yield from (site for site in corpus.sites(options.corpus, kind, name) if name in ("", site.name))


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=(200, 450), metavar="KB")
    parser.add_argument("--sites", nargs="+")
    options = parser.parse_args()
    print(f"{'site':38} clicks   median s    worst s median CPU  worst CPU")
    everything = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for site in chosen_sites(options):
            truth = read_labels(line for line in corpus.truth(site) if line["records"])
            size = len(truth[0].page.content) // 1000
            if options.sites or options.sizes[0] <= size <= options.sizes[1]:
                times = list(measure(browser, truth))
                report(f"{site.parent.name}/{site.name}, {size} kB", times)
                everything += times
    report("all", everything)
    within = [sum(each <= 0.4 for each in column) for column in zip(*everything)]
    print(f"within 0.4 s: {within[0]}, by CPU time {within[1]}; load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
