"""Free text: patterns and trained taggers in, values and rows out."""

from wrapind.matching.text.rows import TextMatcher
from wrapind.matching.text.tagger import TextTagger

__all__ = ["TextMatcher", "TextTagger"]
