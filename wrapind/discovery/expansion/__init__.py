"""Set expansion: from a few members of a set, the others that some pages hold."""
