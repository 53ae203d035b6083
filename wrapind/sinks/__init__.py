"""Outputs: CSV, JSON Lines, SQLite, Parquet, xlsx and a table on the terminal."""

from wrapind.sinks.delimited import write_csv

__all__ = ["write_csv"]
