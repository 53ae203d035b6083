"""`wrapind induce`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, get_args

import click

from wrapind.cli import NEEDS_A_LOOK
from wrapind.cli.inputs import PageInputs, page_inputs
from wrapind.cli.learning import learning_options, print_doubts, print_report
from wrapind.cli.text_options import text_options
from wrapind.errors import WrapindError
from wrapind.rules.model import ValueType


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    for text in given:
        if "=" not in text[1:]:
            raise click.BadParameter(f"write {text!r} as {option.metavar}")
    return [(name.strip(), value) for name, _, value in (text.partition("=") for text in given)]


@click.command(short_help="Learn a wrapper from labelled pages or texts.")
@click.argument("labels")
@page_inputs(required=False)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The wrapper file to write.",
)
@click.option(
    "--example",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=VALUE",
    help="Label on the command line: LABELS is then the page. Give a field again to start the next record.",
)
@click.option(
    "--type",
    "types",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=TYPE",
    help=f"Convert a field: {', '.join(get_args(ValueType)[1:])}.",
)
@click.option("--paragraphs", multiple=True, metavar="FIELD", help="Keep this field's paragraph breaks.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"]),
    help="How the site writes 01/02/03, if its values do not show it.",
)
@click.option(
    "--decimal-mark",
    type=click.Choice([".", ","]),
    help="The site's decimal mark, if its values do not show it.",
)
@click.option(
    "--base-url", metavar="URL", help="The address that relative links start from, for saved pages."
)
@learning_options
@text_options
def command(
    labels: str,
    inputs: PageInputs,
    output: Path,
    example: list[tuple[str, str]],
    types: list[tuple[str, str]],
    **options: Any,
) -> None:
    """Learn a wrapper from LABELS. Further PAGEs of the same site, unlabelled, help to choose its rules.

    \b
      wrapind induce labels.jsonl pages/ -o shop.yaml
      wrapind induce page.html --example title=Tea --example price=£4.50 -o shop.yaml
    """
    from wrapind.learning.api import induce
    from wrapind.rules.file import check_output

    check_output(output)
    if not example and Path(labels).suffix.lower() in (".html", ".htm"):
        raise WrapindError(
            f"{labels} is a page, not labels; add --example FIELD=VALUE, or run `wrapind annotate`"
        )
    given = {name: value for name, value in options.items() if value not in (None, (), [], {})}
    lines = [{"page": labels, "records": _records(example)}] if example else Path(labels)
    wrapper = induce(lines, inputs.read(), types=dict(types), **given)
    wrapper.save(output)
    assert wrapper.report
    print_report(wrapper.report)
    print_doubts(wrapper.report.doubts)
    click.echo(f"Wrote {output}. Next: wrapind extract {output} PAGE... -o rows.csv", err=True)
    if wrapper.report.problems or inputs.skipped:
        sys.exit(NEEDS_A_LOOK)


def _records(examples: list[tuple[str, str]]) -> list[dict[str, str]]:
    records: list[dict[str, str]] = [{}]
    for name, value in examples:
        if name in records[-1]:
            records.append({})
        records[-1][name] = value
    return records
