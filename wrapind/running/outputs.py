"""Choosing the sink for an output."""

from __future__ import annotations

from pathlib import Path

from wrapind.errors import WrapindError
from wrapind.running.job import columns_of
from wrapind.running.options import Format, RunOptions
from wrapind.running.overwriting import spare_users_work
from wrapind.sinks.base import Sink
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
_NEARLY_ALWAYS = 0.95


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
        spare_users_work(output, known)
        chosen = known
    if not options.time_limit > 0:
        raise WrapindError("--time-limit takes a number of seconds above 0")
    if options.append and chosen != "sqlite":
        raise WrapindError("--append works only with SQLite; write to a file that ends in .db")
    if chosen == "html" and (options.view != "rows" or options.resume or options.scheduler):
        raise WrapindError("a report is written without --spans, --relations, --resume and --scheduler")
    return chosen


def table_of(wrapper: Wrapper, options: RunOptions) -> str:
    if options.table is not None:
        return options.table
    return (wrapper.name or "records") + ("" if options.view == "rows" else f"_{options.view}")


def _nearly_always_filled(wrapper: Wrapper) -> list[str]:
    known = wrapper.spec.profile.fields if wrapper.spec.profile else {}
    return [name for name in wrapper.spec.fields if name in known and known[name].filled >= _NEARLY_ALWAYS]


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
            return SqliteSink(
                columns,
                table_of(wrapper, options),
                append=options.append,
                one_row_a_page=single,
                expected=[] if options.view == "relations" else _nearly_always_filled(wrapper),
                one_row_a_value=options.view == "spans",
            )
        case "parquet":
            from wrapind.sinks.parquet import ParquetSink

            return ParquetSink(columns)
        case "xlsx":
            from wrapind.sinks.xlsx import XlsxSink

            return XlsxSink(columns)
    return Sink(columns)
