"""Learning: labels in, a wrapper out."""
