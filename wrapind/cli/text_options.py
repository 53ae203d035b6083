"""The options of `induce` that are for free text."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _word_lists(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    lists = {}
    for text in given:
        name, named, file = text.partition("=")
        path = Path(file if named else text)
        name = name if named else "".join(filter(str.isalnum, path.stem.title()))
        if name in lists:
            raise click.BadParameter(f"two lists are called {name}; write NAME=FILE to tell them apart")
        lists[name] = path
    return lists


def text_options(command: _Command) -> _Command:
    options = [
        click.option(
            "--words",
            "word_lists",
            multiple=True,
            callback=_word_lists,
            metavar="[NAME=]FILE",
            help="Free text: a list of words or phrases of one kind, one a line.",
        ),
        click.option(
            "--at-most-one", multiple=True, metavar="FIELD", help="Free text: no text has two of this field."
        ),
        click.option(
            "--exactly-one", multiple=True, metavar="FIELD", help="Free text: every text has this field once."
        ),
        click.option(
            "--threshold",
            type=click.FloatRange(0, 1),
            help="Free text: the confidence that a value needs. Higher gives more blanks, fewer errors.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
