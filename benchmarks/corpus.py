"""The corpus that the benchmarks run on: KIND/SITE/ or KIND/SITE.tar.xz, each with pages/ and truth.jsonl."""

import argparse
import json
import tarfile
import tempfile
from pathlib import Path

import wrapind

MOST_UNLABELLED = 50
_unpacked = tempfile.TemporaryDirectory()


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    return parser


def site(corpus, kind, name):
    folder = corpus / kind / name
    if folder.is_dir():
        return folder.resolve()
    home = Path(_unpacked.name, kind)
    if not (home / name).exists():
        with tarfile.open(corpus / kind / f"{name}.tar.xz") as archive:
            archive.extractall(home, filter="data")
    return home / name


def sites(corpus, kind, only=""):
    """`nested` has no pages of its own: NAME.jsonl is another truth for the detail site of that name."""
    if kind == "nested":
        return (site(corpus, "detail", p.stem) for p in sorted((corpus / kind).iterdir()) if only in p.stem)
    names = sorted({path.name.removesuffix(".tar.xz") for path in (corpus / kind).iterdir()})
    return (site(corpus, kind, name) for name in names if only in name)


def truth(folder, file="truth.jsonl"):
    """Every page's complete labels, with its path made absolute."""
    lines = map(json.loads, filter(str.strip, (folder / file).read_text("utf-8").split("\n")))
    return [{**line, "page": folder / line["page"]} for line in lines]


def labels(lines, fields=None):
    return [
        {
            "page": str(line["page"]),
            "records": [{name: record.get(name) for name in fields or record} for record in line["records"]],
            "complete": True,
        }
        for line in lines
    ]


def learn(kind, lines, fields=None, **options):
    """A wrapper from three detail or two list pages, with half of the rest unlabelled; and that rest."""
    count = 3 if kind != "list" else 2 if len(lines) > 3 else 1
    rest = lines[count:]
    unlabelled = [line["page"] for line in rest[: min(MOST_UNLABELLED, len(rest) // 2)]]
    return wrapind.induce(labels(lines[:count], fields), unlabelled, **options), rest
