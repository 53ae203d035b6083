"""The column matcher: which column of some pages is which known field."""
