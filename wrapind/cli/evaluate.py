"""`wrapind evaluate`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wrapind.cli import NEEDS_A_LOOK
from wrapind.sinks.terminal import printable

if TYPE_CHECKING:
    from wrapind.evaluation import Evaluation, Miss, Score

_EXAMPLES = """\b
Examples:
  wrapind evaluate shop.yaml more-labels.jsonl
  wrapind evaluate shop.yaml corrected.csv --html report.html
"""
_SHARES = ("precision", "recall", "f1")
_COUNTS = ("right", "found", "labelled")


@click.command(epilog=_EXAMPLES)
@click.argument("wrapper_file", metavar="WRAPPER", type=click.Path(path_type=Path))
@click.argument("labels", type=click.Path(path_type=Path))
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a page that shows each miss in its context.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the scores and misses as JSON.")
def command(wrapper_file: Path, labels: Path, html: Path | None, as_json: bool) -> None:
    """Score a wrapper against labels, and list each miss.

    Labels that the wrapper was not learned from give the honest figure. The exit status is 3 if there is a
    miss.
    """
    from wrapind.evaluation import evaluate
    from wrapind.report import write_evaluation_report
    from wrapind.wrapper import load

    wrapper = load(wrapper_file)
    evaluation = evaluate(wrapper, labels)
    if html:
        write_evaluation_report(evaluation, html, wrapper.spec.encoding)
    for note in evaluation.notes:
        click.echo(printable(note), err=True)
    click.echo(_as_json(evaluation) if as_json else "\n".join(map(printable, _lines(evaluation))))
    if evaluation.misses:
        sys.exit(NEEDS_A_LOOK)


def _lines(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.misses:
        yield from map(_miss_line, evaluation.misses)
        yield ""
    scores = evaluation.table()
    width = max(len(name) for name, _ in scores)
    yield "field".ljust(width) + "".join(name.replace("f1", "F1").rjust(11) for name in _SHARES + _COUNTS)
    for name, score in scores:
        figures = (
            "-" if figure is None else f"{figure:.3f}" if key in _SHARES else str(figure)
            for key, figure in _figures(score).items()
        )
        yield name.ljust(width) + "".join(figure.rjust(11) for figure in figures)


def _miss_line(miss: Miss) -> str:
    expected, found = (repr(value.text) if value else "nothing" for value in (miss.expected, miss.found))
    return f"{miss.place}: {miss.field}: expected {expected}, found {found}"


def _figures(score: Score) -> dict[str, float | None]:
    return {key: getattr(score, key) for key in _SHARES + _COUNTS}


def _as_json(evaluation: Evaluation) -> str:
    misses = [
        {
            "page": miss.page.name,
            "record": miss.record,
            **({"child": miss.child} if miss.child else {}),
            "field": miss.field,
            "expected": miss.expected.text if miss.expected else None,
            "found": miss.found.text if miss.found else None,
        }
        for miss in evaluation.misses
    ]
    result = {
        "pages": evaluation.pages,
        "values": _figures(evaluation.values),
        "records": _figures(evaluation.records),
        "fields": {name: _figures(score) for name, score in evaluation.fields.items()},
        "children": {name: _figures(score) for name, score in evaluation.children.items()},
        "relations": {name: _figures(score) for name, score in evaluation.relations.items()},
        "misses": misses,
    }
    return json.dumps(result, indent=2)
