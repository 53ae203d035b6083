"""Self-contained HTML pages for checking results by eye."""

from wrapind.report.extraction import write_extraction_report
from wrapind.report.scores import write_evaluation_report

__all__ = ["write_evaluation_report", "write_extraction_report"]
