"""Learning from free text: patterns (WHISK, RAPIER) and trained taggers (CRF, HMM, boundaries)."""

from wrapind.text.learning.fallback import induce_tagger
from wrapind.text.learning.learner import induce_text

__all__ = ["induce_tagger", "induce_text"]
