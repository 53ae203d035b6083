"""The options of `induce` that are for free text."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from wrapind.rules.text import Coreference, EntityType, Knowledge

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


def _entities(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """`--entity date` is short for `--entity date=date`."""
    return {text.partition("=")[0].strip(): text.rpartition("=")[2].strip().lower() for text in given}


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
            "--constraint",
            "constraints",
            multiple=True,
            metavar="RULE",
            help="Free text: a rule that every reading keeps, such as 'zip decides city by zips.csv'.",
        ),
        click.option(
            "--soft-constraint",
            "soft_constraints",
            multiple=True,
            metavar="RULE",
            help="Free text: a rule that may be broken, at a cost that is learned from the labels.",
        ),
        click.option(
            "--threshold",
            type=click.FloatRange(0, 1),
            help="Free text: the confidence that a value needs. Higher gives more blanks, fewer errors.",
        ),
        click.option(
            "--entity",
            "entities",
            multiple=True,
            callback=_entities,
            metavar="FIELD=TYPE",
            help=f"Free text: add a field that needs no labels. Types: {', '.join(get_args(EntityType))}.",
        ),
        click.option(
            "--entity-model",
            metavar="MODEL",
            help="The pretrained tagger of people, organisations and places.",
        ),
        click.option(
            "--spacy", metavar="PIPELINE", help="Free text: learn from this spaCy pipeline's grammar too."
        ),
        click.option(
            "--knowledge",
            multiple=True,
            type=click.Choice(get_args(Knowledge)),
            help="Free text: learn from semantic roles, WordNet's kinds or Link Grammar's phrases too.",
        ),
        click.option(
            "--coreference",
            type=click.Choice(get_args(Coreference)),
            help="Free text: a pronoun or a short name gives the fullest name that it stands for.",
        ),
        click.option(
            "--encoder", metavar="MODEL", help="transformer-crf: a Hugging Face model, by name or folder."
        ),
        click.option(
            "--fine-tune", is_flag=True, default=None, help="transformer-crf: train the encoder too; slower."
        ),
        click.option(
            "--vectors",
            metavar="FILE|MODEL",
            help="bilstm-crf: pretrained word vectors, from a text file or a Hugging Face model.",
        ),
        click.option("--epochs", type=click.IntRange(1), help="Networks: the most passes over the labels."),
        click.option("--seed", type=click.IntRange(0), help="Networks: the seed of the training."),
        click.option("--device", metavar="NAME", help="Networks: train on cpu (the default), cuda or mps."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
