"""Learning where the records of a list are."""
