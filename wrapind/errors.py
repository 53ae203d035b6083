"""The errors that wrapind raises on purpose."""


class WrapindError(Exception):
    """Bad input or a job that cannot be done. The message names the cause and the remedy."""


class PageError(WrapindError):
    """One page cannot be read. A run over many pages skips it and goes on."""


class NoSuchPage(PageError):
    """The server says that there is no such page."""


class NoFieldFound(WrapindError):
    """None of the fields that were looked for without labels is on the pages."""
