"""Label a few pages, and get the rows of all the others."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapind.errors import WrapindError

if TYPE_CHECKING:
    from wrapind.discovery.api import discover, templates
    from wrapind.evaluation import evaluate
    from wrapind.expansion.api import expand
    from wrapind.learning.api import induce, suggest
    from wrapind.pages.page import Page
    from wrapind.running import RunOptions, extract_to
    from wrapind.upkeep.checking import check
    from wrapind.upkeep.remembering import remember
    from wrapind.upkeep.repairing import repair
    from wrapind.wrapper import Wrapper, load

__all__ = [
    "Page",
    "RunOptions",
    "WrapindError",
    "Wrapper",
    "check",
    "discover",
    "evaluate",
    "expand",
    "extract_to",
    "induce",
    "load",
    "remember",
    "repair",
    "suggest",
    "templates",
]

# Imported on first use, so that extracting never pays for the learners' libraries.
_HOMES = {
    "Wrapper": "wrapper",
    "load": "wrapper",
    "induce": "learning.api",
    "suggest": "learning.api",
    "Page": "pages.page",
    "RunOptions": "running",
    "extract_to": "running",
    "evaluate": "evaluation",
    "check": "upkeep.checking",
    "remember": "upkeep.remembering",
    "repair": "upkeep.repairing",
    "discover": "discovery.api",
    "templates": "discovery.api",
    "expand": "expansion.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
