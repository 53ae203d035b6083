"""Label a few pages, and get the rows of all the others."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapind.errors import WrapindError

if TYPE_CHECKING:
    from wrapind.learning.api import induce, suggest
    from wrapind.wrapper import Wrapper, load

__all__ = ["WrapindError", "Wrapper", "induce", "load", "suggest"]

# Imported on first use, so that extracting never pays for the learners' libraries.
_HOMES = {"Wrapper": "wrapper", "load": "wrapper", "induce": "learning.api", "suggest": "learning.api"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
