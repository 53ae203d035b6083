"""Choosing the sink for an output."""

from __future__ import annotations

import re
from pathlib import Path

from wrapind.errors import WrapindError
from wrapind.running.job import columns_of
from wrapind.running.options import Format, RunOptions
from wrapind.sinks.base import Sink
from wrapind.sources.kinds import HEAD_BYTES, is_own_report
from wrapind.wrapper import Wrapper

_FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".db": "sqlite",
    ".sqlite": "sqlite",
    ".sqlite3": "sqlite",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".html": "html",
}
# Our own outputs start with `_page`.
_START_OF_LABELS_OR_WRAPPER = (
    rb'(?i)(?:\xef\xbb\xbf)?(?:\{\s*"(?:page|records|id|text|html)"|"?page"?[,;\t]|(?:#.*\n|\s)*format: \d)'
)


def format_of(output: Path | None, options: RunOptions) -> Format:
    """The format to write, once the output and the options are known to go together."""
    if output is None:
        chosen = options.format or "csv"
        if chosen not in ("csv", "jsonl", "table"):
            raise WrapindError(f"{chosen} cannot go to standard output; name a file with -o")
        if options.resume:
            raise WrapindError("--resume needs the file that the unfinished run was given with -o")
    else:
        known = options.format or _FORMATS.get(output.suffix.lower())
        if known is None or known == "table":
            raise WrapindError(
                f"cannot tell how to write {output}; end its name in one of {', '.join(_FORMATS)}"
            )
        if output.exists() and not output.is_file():
            raise WrapindError(f"cannot write {output}: it is not an ordinary file")
        _spare_users_work(output, known)
        chosen = known
    if not options.time_limit > 0:
        raise WrapindError("--time-limit takes a number of seconds above 0")
    if options.append and chosen != "sqlite":
        raise WrapindError("--append works only with SQLite; write to a file that ends in .db")
    if chosen == "html" and (options.view != "rows" or options.resume or options.scheduler):
        raise WrapindError("a report is written without --spans, --relations, --resume and --scheduler")
    return chosen


def _spare_users_work(output: Path, chosen: Format) -> None:
    """Pages and labels share their suffixes with outputs, and a slip such as `-o *.html` would cost one."""
    try:
        with output.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return
    if chosen == "html" and head and not is_own_report(head):
        raise WrapindError(f"{output} is a page, not an earlier report; delete it, or choose another name")
    if re.match(_START_OF_LABELS_OR_WRAPPER, head):
        raise WrapindError(
            f"{output} holds labels, documents or a wrapper; delete it, or choose another name"
        )


def sink_for(chosen: Format, wrapper: Wrapper, options: RunOptions) -> Sink:
    columns = columns_of(wrapper, options.view)
    match chosen:
        case "csv":
            from wrapind.sinks.delimited import CsvSink

            return CsvSink(columns, exact=options.exact_csv)
        case "jsonl":
            from wrapind.sinks.lines import JsonLinesSink

            return JsonLinesSink(columns)
        case "sqlite":
            from wrapind.sinks.sqlite import SqliteSink

            single = options.view == "rows" and wrapper.spec.record is None and wrapper.spec.text is None
            return SqliteSink(columns, options.table, append=options.append, one_row_a_page=single)
        case "parquet":
            from wrapind.sinks.parquet import ParquetSink

            return ParquetSink(columns)
        case "xlsx":
            from wrapind.sinks.xlsx import XlsxSink

            return XlsxSink(columns)
    return Sink(columns)
