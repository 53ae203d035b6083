"""What the commands that learn share: their options, and how a report is shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from wrapind.learning.induction import METHODS, Doubt, Report
from wrapind.sinks.terminal import printable

if TYPE_CHECKING:
    from wrapind.rules.model import Spec

_DOUBTS_SHOWN = 5


def learning_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = [
        click.option(
            "--method",
            type=click.Choice(METHODS),
            default="auto",
            metavar="NAME",
            help=f"One of {', '.join(METHODS)}. The default suits nearly all pages and texts.",
        ),
        click.option("--many", is_flag=True, help="Pages hold many records, though you labelled one a page."),
        click.option(
            "--encoding", metavar="NAME", help="The pages' encoding, where they declare a wrong one."
        ),
        click.option(
            "--classifier/--no-classifier",
            default=True,
            help="Let the boundary classifier weigh where a value is cut from a longer text.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def say(line: str, **style: Any) -> None:
    click.secho(printable(line), err=True, **style)


def print_report(report: Report, spec: Spec) -> None:
    learned = "a list of records" if spec.record else "one record a page"
    say(f"Learned {learned if spec.text is None else 'to find values in free text'} ({report.shape})")
    for field in report.fields:
        figures = f"{field.right} of {field.labelled} labels right" + f", {field.extra} wrong" * bool(
            field.extra
        )
        if field.fill is not None:
            figures += f"; {field.fill:.0%} filled on the other pages"
        say(f"{field.name}: {figures}", bold=True)
        say(f"  rule  {field.rule}")
        if field.samples:
            say(
                "  e.g.  "
                + " | ".join(text if len(text) <= 32 else text[:31] + "…" for text in field.samples)
            )
    for note in report.notes:
        say(f"Note: {note}")
    for problem in report.problems:
        say(f"Problem: {problem}", fg="red")


def print_doubts(doubts: list[Doubt]) -> None:
    for doubt in doubts[:_DOUBTS_SHOWN]:
        label = f"; label {doubt.pages[0]}" if doubt.pages else ""
        say(f"Doubt: {doubt.field + ': ' if doubt.field else ''}{doubt.reason}{label}", fg="yellow")
    if len(doubts) > _DOUBTS_SHOWN:
        say(f"... and {len(doubts) - _DOUBTS_SHOWN} smaller doubts")
