"""The compiled matcher: a wrapper and a page in, records out."""
