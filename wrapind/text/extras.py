"""The heavy libraries are extras. Where one is missing, the user gets the line that installs it."""

from __future__ import annotations

from importlib.util import find_spec

from wrapind.errors import WrapindError

_MODULES = {"neural": ("torch", "safetensors", "transformers"), "spacy": ("spacy",), "language": ("nltk",)}


def require(extra: str) -> None:
    for module in _MODULES[extra]:
        if not find_spec(module):
            raise WrapindError(f"this needs {module}; install it with: pip install 'wrapind[{extra}]'")


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, which compiled tokenizers refuse. Offsets do not move."""
    return text.encode(errors="replace").decode()
