"""Writing a learned wrapper over an earlier one, which a person may have edited."""

from __future__ import annotations

from collections import ChainMap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wrapind.errors import WrapindError
from wrapind.sinks.terminal import printable
from wrapind.sources.kinds import BYTE_ORDER_MARKS_16

if TYPE_CHECKING:
    from wrapind.wrapper import Wrapper

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the wrapper whole; do not keep what was edited in it by hand."
)


def save_keeping_edits(learned: Wrapper, path: Path, labels: Any, overwrite: bool) -> bool:
    """Returns whether an edit that was kept needs a look, going by the labels if there are any."""
    if overwrite or not path.is_file() or not path.stat().st_size:
        learned.save(path)
        return False
    from wrapind.evaluation import evaluate
    from wrapind.rules.edits import with_edits_kept
    from wrapind.rules.file import write_spec
    from wrapind.rules.weights import StoredWeights
    from wrapind.wrapper import Wrapper

    try:
        spec, text, kept, may_not_fit = with_edits_kept(learned.spec, _text_of(path.read_bytes()))
    except WrapindError as error:
        raise WrapindError(
            f"{path} is left as it was: {error}. Add --overwrite, or choose another name"
        ) from None
    stored: Any = StoredWeights(path.resolve().parent, spec.weights)
    merged = Wrapper(spec, ChainMap(dict(learned.weights), stored))
    doubts = [
        f"{name}: records are now cut another way than when its rule was written" for name in may_not_fit
    ]
    if kept and labels:
        with_edits, without = evaluate(merged, labels).fields, evaluate(learned, labels).fields
        worse = [
            name
            for name in without
            if name in spec.paths and name in with_edits and with_edits[name].right < without[name].right
        ]
        doubts += [f"{name}: with your edits it gives fewer of the labelled values" for name in worse]
    write_spec(spec, merged.weights, path, text)
    for line in [f"Kept your edits of {', '.join(kept)}; --overwrite drops them."] * bool(kept) + doubts:
        click.echo(printable(line), err=True)
    return bool(doubts)


def _text_of(content: bytes) -> str:
    encoding = "utf-16" if content.startswith(BYTE_ORDER_MARKS_16) else "utf-8-sig"
    return content.decode(encoding).replace("\r\n", "\n")
