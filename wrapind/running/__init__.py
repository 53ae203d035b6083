"""A whole run: many pages in, one output out, on one core, all of them or a cluster."""

from wrapind.running.extraction import extract_to
from wrapind.running.options import RunOptions
from wrapind.running.summary import Summary
from wrapind.sinks.base import Problem

__all__ = ["Problem", "RunOptions", "Summary", "extract_to"]
