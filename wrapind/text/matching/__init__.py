"""Free text: patterns and trained taggers in, values and rows out."""

from wrapind.text.matching.rows import TextMatcher
from wrapind.text.matching.tagger import TextTagger

__all__ = ["TextMatcher", "TextTagger"]
