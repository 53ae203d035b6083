"""Writes the files that are made from the code: the command reference and the wrapper's JSON Schema."""

import json
from pathlib import Path

import click

from wrapind.cli import COMMANDS, main
from wrapind.rules.file import json_schema

ROOT = Path(__file__).parents[1]


def command_reference():
    top = click.Context(
        main, info_name="wrapind", terminal_width=100, max_content_width=100, **main.context_settings
    )
    parts = [
        "# Commands\n\nGenerated from `--help` by `python docs/generate.py`.",
        f"```text\n{main.get_help(top)}\n```",
    ]
    for name in COMMANDS:
        command = main.get_command(top, name)
        parts += [f"## {name}", f"```text\n{command.get_help(click.Context(command, top, name))}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(command_reference(), "utf-8")
    (ROOT / "rules/wrapper.schema.json").write_text(json.dumps(json_schema(), indent=1) + "\n", "utf-8")
