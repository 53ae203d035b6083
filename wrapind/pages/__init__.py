"""Pages: their bytes, markup, visible text and tables."""
