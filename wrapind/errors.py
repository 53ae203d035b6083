"""The errors that wrapind raises on purpose."""


class WrapindError(Exception):
    """Bad input or a job that cannot be done. The message names the cause and the remedy."""


class PageError(WrapindError):
    """One page cannot be read. A run over many pages skips it and goes on."""
