"""The rules for free text."""

from wrapind.rules.base import Part


class TextRules(Part, frozen=True):
    """How fields are found in a text that has no template."""
